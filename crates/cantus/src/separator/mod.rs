//! Tracks the sung melody, and parts the voice from the band.

mod method;
mod piece;
#[cfg(feature = "plot")]
mod plot;
mod solo;
mod stems;

use std::sync::Arc;

use cantus_features::song::RATE;
use cantus_separate::{Melody, VoiceModel};

pub use self::method::Method;
pub use self::solo::solo_melody;
pub use self::stems::Stems;
use crate::pass::{NATIVE_CONTEXT_SECONDS, Needs, Stage};
use crate::{Error, Input};

/// A voice model and a method. One separator serves any number of songs and threads.
///
/// ```
/// # #[cfg(feature = "models")] {
/// use cantus::{Audio, Method, Separator};
///
/// let song = Audio::new(vec![0.0; 2 * 44_100], 2, 44_100)?;
/// let separator = Separator::new(Method::default())?;
/// assert!(separator.melody(&song)?.notes().is_empty());
/// assert_eq!(separator.separate(&song)?.accompaniment.frames(), song.frames());
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Separator {
    model: Arc<VoiceModel>,
    method: Method,
}

impl Separator {
    /// What the networks and the tracker need. A mask covers the same seconds as the audio that it is applied to.
    pub(crate) const NEEDS: Needs =
        Needs { context: NATIVE_CONTEXT_SECONDS * RATE as usize, native: false, cost: 5.0 };

    /// A separator with a model of your own.
    pub fn from_parts(model: impl Into<Arc<VoiceModel>>, method: Method) -> Self {
        Self { model: model.into(), method }
    }

    /// The same model with another method.
    pub fn with_method(&self, method: Method) -> Self {
        Self { model: self.model.clone(), method }
    }

    /// The sung pitch every 20 ms. It does not depend on the method.
    ///
    /// # Errors
    ///
    /// Those of the [`Input`].
    #[doc(alias = "f0")]
    pub fn melody<'a>(&self, input: impl Into<Input<'a>>) -> Result<Melody, Error> {
        input.into().run(self.melody_stage())
    }

    pub(crate) fn melody_stage(&self) -> Stage<'_, Melody> {
        let stage = Stage::new(Self::NEEDS, Vec::new(), |piece| {
            let voice = self.analyse(piece)?;
            Ok(voice.melody.pitches[voice.own_frames.clone()].to_vec())
        });
        stage.map(|gathered| Ok(Melody { pitches: gathered.parts.concat() }))
    }
}
