use cantus_features::song::{MidSide, Spectra};
use cantus_nn::Network;
use ndarray::s;
use serde::{Deserialize, Serialize};

use super::coarse::CoarseEstimate;
use super::estimate::VoiceEstimate;
use super::sigmoid::sigmoid;
use crate::error::{Error, require};
use crate::mask::Mask;
use crate::spectrogram::Spectrogram;

/// The learned part of melody tracking and separation.
///
/// ```
/// # #[cfg(feature = "models")] {
/// use cantus_separate::{Melody, MidSide, RATE, Spectrogram, VoiceModel};
///
/// # let samples: Vec<f32> = (0..16_000).map(|n| (n as f32 * 0.01375).fract() - 0.5).collect();
/// let model = VoiceModel::shipped()?;
/// let sound = MidSide::from_interleaved(&samples, 1);
/// let spectrogram = Spectrogram::new(&sound)?;
/// let estimate = model.estimate(&sound, &spectrogram)?;
/// let melody = Melody::track(&spectrogram, Some(&estimate))?;
/// let mask = model.mask(&sound, &spectrogram, &estimate)?.near_voice(&melody);
/// let voice = mask.apply(&samples, RATE)?;
/// assert_eq!(voice.len(), samples.len());
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[Network; 3]", into = "[Network; 3]")]
pub struct VoiceModel {
    coarse: Network,
    pitch: Network,
    mask: Network,
}

/// From the coarse, the pitch and the mask network. Other sizes give [`Error::NetworkSizes`].
impl TryFrom<[Network; 3]> for VoiceModel {
    type Error = Error;

    fn try_from([coarse, pitch, mask]: [Network; 3]) -> Result<Self, Error> {
        let require_sizes = |network: &Network, inputs: usize, outputs: usize| {
            require(network.inputs() == inputs && network.outputs() == outputs, Error::NetworkSizes)
        };
        require_sizes(&coarse, Spectra::WIDTH, CoarseEstimate::WIDTH)?;
        require_sizes(
            &pitch,
            CoarseEstimate::POSITIONS * CoarseEstimate::FEATURES,
            CoarseEstimate::POSITIONS,
        )?;
        require_sizes(&mask, VoiceEstimate::POSITIONS * VoiceEstimate::FEATURES, VoiceEstimate::POSITIONS)?;
        Ok(Self { coarse, pitch, mask })
    }
}

impl From<VoiceModel> for [Network; 3] {
    fn from(model: VoiceModel) -> Self {
        [model.coarse, model.pitch, model.mask]
    }
}

impl cantus_store::Stored for VoiceModel {
    const KIND: [u8; 2] = *b"VM";
    const NAME: &str = "voice model";
    const VERSION: u32 = 1;
}

impl VoiceModel {
    /// The shipped model of melody tracking and separation.
    ///
    /// # Errors
    /// Only if the compiled-in bytes are damaged.
    #[cfg(feature = "models")]
    pub fn shipped() -> Result<Self, cantus_store::Error> {
        cantus_store::Stored::from_bytes(cantus_models_separate::VOICE)
    }

    /// Runs the coarse and the pitch network on a piece of up to a minute or so.
    ///
    /// # Errors
    /// [`Error::Frames`] if the spectrogram belongs to other audio, and [`Error::Features`] for NaN or infinity.
    pub fn estimate(&self, sound: &MidSide, spectrogram: &Spectrogram) -> Result<VoiceEstimate, Error> {
        let mel_features = Spectra::new()?.compute(sound)?;
        let coarse = CoarseEstimate::new(self.coarse.run(mel_features.view())?.view())?;
        let corrections = self.pitch.run(coarse.features(spectrogram)?.view())?;
        coarse.refined(corrections.view())
    }

    /// Runs the mask network, which gives the voice's share of each bin.
    ///
    /// # Errors
    /// [`Error::Frames`] if the three arguments do not belong to the same audio.
    pub fn mask(
        &self,
        sound: &MidSide,
        spectrogram: &Spectrogram,
        estimate: &VoiceEstimate,
    ) -> Result<Mask, Error> {
        let corrections = self.mask.run(estimate.features(sound, spectrogram)?.view())?;
        let corrected_bins = s![.., ..VoiceEstimate::CORRECTED_BINS];
        let mut logits = estimate.share_logits().to_owned();
        logits.slice_mut(corrected_bins).scaled_add(1.0, &corrections.slice(corrected_bins));
        Ok(Mask { shares: sigmoid(logits) })
    }
}
