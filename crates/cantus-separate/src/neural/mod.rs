//! Three small networks. The first hears roughly where the voice is, from mel bands. The second finds its pitch
//! among the harmonics of that, and the third sharpens the mask bin by bin, with the pitch and the stereo image.

mod hearing;
mod rough;

use cantus_features::song::{MidSide, Spectra};
use cantus_math::{Real, vectorised};
use cantus_nn::Network;
use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

pub use self::{hearing::Hearing, rough::Rough};
use crate::{Error, Mask, Spectrogram, require, values_mut};

/// The logistic function of each logit.
fn to_shares(mut logits: Array2<f32>) -> Array2<f32> {
    let shares = values_mut(&mut logits);
    vectorised!(shares.iter_mut().for_each(|logit| *logit = (-*logit).min(30.0)));
    f32::exp_in_place(shares);
    vectorised!(shares.iter_mut().for_each(|odds| *odds = (1.0 + *odds).recip()));
    logits
}

/// The learned part of melody tracking and separation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Network; 3]", into = "[Network; 3]")]
pub struct VoiceModel {
    rough: Network,
    pitch: Network,
    fine: Network,
}

/// The networks that give a [`Rough`], that sharpen its pitches, and that sharpen a [`Hearing`]'s mask.
impl TryFrom<[Network; 3]> for VoiceModel {
    type Error = Error;

    fn try_from(networks: [Network; 3]) -> Result<Self, Error> {
        let expected = [
            (Spectra::WIDTH, Rough::WIDTH),
            (Rough::PLACES * Rough::CLUES, Rough::PLACES),
            (Hearing::PLACES * Hearing::CLUES, Hearing::PLACES),
        ];
        require(
            networks.each_ref().map(|network| (network.inputs(), network.outputs())) == expected,
            "the networks have other sizes",
        )?;
        let [rough, pitch, fine] = networks;
        Ok(Self { rough, pitch, fine })
    }
}

impl From<VoiceModel> for [Network; 3] {
    fn from(model: VoiceModel) -> Self {
        [model.rough, model.pitch, model.fine]
    }
}

impl VoiceModel {
    /// Listens for the voice in a piece of up to a minute or so.
    pub fn hear(&self, sound: &MidSide, spectrogram: &Spectrogram) -> Result<Hearing, Error> {
        let rough = Rough::new(self.rough.run(Spectra::new()?.compute(sound)?.view())?.view())?;
        let changes = self.pitch.run(rough.clues(spectrogram)?.view())?;
        rough.sharpened(changes.view())
    }

    /// The voice's share of each bin.
    pub fn mask(&self, sound: &MidSide, spectrogram: &Spectrogram, hearing: &Hearing) -> Result<Mask, Error> {
        let changes = self.fine.run(hearing.clues(sound, spectrogram)?.view())?;
        let (mut logits, low) = (hearing.share_logits.clone(), s![.., ..Hearing::FINE_BINS]);
        logits.slice_mut(low).scaled_add(1.0, &changes.slice(low));
        Ok(Mask(to_shares(logits)))
    }
}

impl cantus_store::Stored for VoiceModel {
    const KIND: [u8; 2] = *b"VM";
    const NAME: &str = "voice model";
    const VERSION: u32 = 1;
}

#[cfg(feature = "models")]
impl VoiceModel {
    /// The shipped model of melody tracking and separation.
    pub fn shipped() -> Result<Self, cantus_store::Error> {
        cantus_store::Stored::from_bytes(cantus_models_separate::VOICE)
    }
}
