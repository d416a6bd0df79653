//! The interface of an acoustic model.

use cantus_features::song::MidSide;
use ndarray::Array2;

use super::classes::Classes;
use crate::Error;

/// An acoustic model: it scores each frame of a sound against each of its classes.
///
/// A pipeline cuts the audio into pieces of about 24 s, adds [`context`](Self::context) on each side, calls
/// [`score`](Self::score) for several pieces at once on different threads, and drops the context's frames again.
/// Wherever a pipeline takes `impl Into<Listener>`, it takes your model.
///
/// ```
/// use cantus::acoustic::{Classes, FrameScorer, MidSide};
/// use cantus::{Error, Input, Listener, ndarray::Array2};
///
/// /// Hears an "a" in every frame that is not silent.
/// #[derive(Debug)]
/// struct Loudness(Classes);
///
/// impl FrameScorer for Loudness {
///     fn hop(&self) -> usize {
///         160
///     }
///
///     fn context(&self) -> usize {
///         0
///     }
///
///     fn classes(&self) -> &Classes {
///         &self.0
///     }
///
///     fn score(&self, sound: &MidSide) -> Result<Array2<f32>, Error> {
///         let mut scores = Array2::from_elem((sound.mid.len().div_ceil(160), 6), -9.0);
///         for (frame, samples) in sound.mid.chunks(160).enumerate() {
///             let is_loud = samples.iter().any(|sample| sample.abs() > 0.1);
///             scores[[frame, usize::from(is_loud)]] = 0.0;
///         }
///         Ok(scores)
///     }
/// }
///
/// let model = Loudness(Classes::from_labels(&["rest", "a", "e", "i", "o", "u"], 0)?);
/// let heard = Listener::from(model).listen(Input::from_f32(&[0.5; 16_000], 1, 16_000))?;
/// assert_eq!(heard.emissions().best_label(50), Some("a"));
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "acoustic model")]
pub trait FrameScorer: std::fmt::Debug + Send + Sync {
    /// The samples from one frame to the next, at 16 kHz. Frame `i` is centred on sample `i * hop`.
    ///
    /// Pieces must hold whole frames, so it must divide 384,000, as 160, 256, 320, 480, 512 and 640 do.
    fn hop(&self) -> usize;

    /// The frames to each side that a frame's scores depend on: half of the receptive field.
    fn context(&self) -> usize;

    /// What the columns of the scores mean, and the units that they make up.
    fn classes(&self) -> &Classes;

    /// Natural-log scores, frames by classes, for up to a minute of sound at 16 kHz. A constant within a frame does
    /// not matter, so logits will do. There must be a frame for each hop that the sound begins; more are ignored.
    ///
    /// # Errors
    ///
    /// Whatever keeps the model from scoring. Wrap your own errors with [`Error::external`].
    fn score(&self, sound: &MidSide) -> Result<Array2<f32>, Error>;
}
