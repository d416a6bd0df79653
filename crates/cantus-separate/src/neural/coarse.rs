//! The coarse network's output, and the pitch network's input.

use std::sync::LazyLock;

use cantus_features::song::Spectra;
use cantus_math::{Real, flat, product, rows_mut};
use ndarray::{Array2, ArrayView2, s};

use super::estimate::VoiceEstimate;
use super::sigmoid::sigmoid;
use crate::error::{Error, require_frames, require_shape};
use crate::salience::{HARMONIC_BINS, PITCHES, pitch_hertz, salience};
use crate::spectrogram::Spectrogram;

/// The multiples of a pitch at which the spectrum is read. The halves tell it from the octave below.
const MULTIPLES: [f32; 9] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// The pitch network's windows reach only upwards, so its input begins with this many empty pitches.
const PADDING: usize = 4;
/// Brings a clear tone's salience to about the range of the levels.
const SALIENCE_SCALE: f32 = 8.0;
/// Added to each posterior. Tinier ones would be slow subnormal numbers in products.
const POSTERIOR_FLOOR: f32 = 1e-12;

/// Bands by bins: interpolates a value for each mel band over the bins.
static BANDS_TO_BINS: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let mut weights = Spectra::BANK.weights::<f32>(Spectrogram::STFT.fft_size).expect("the bank is valid");
    for (bin, mut row) in weights.rows_mut().into_iter().enumerate() {
        // A bin that no filter covers takes the value of the band at its end of the spectrum.
        let outermost = if bin < HARMONIC_BINS { 0 } else { Spectra::BANDS - 1 };
        row[outermost] += 1e-6;
        row /= row.sum();
    }
    weights.reversed_axes()
});

/// The output of a [`VoiceModel`](crate::VoiceModel)'s coarse network. Only a trainer needs it.
#[derive(Debug, Clone, PartialEq)]
pub struct CoarseEstimate {
    pitch_logits: Array2<f32>,
    share_logits: Array2<f32>,
}

impl CoarseEstimate {
    /// The values in a frame: logits of each pitch, of none, and of the voice's share of each mel band.
    pub const WIDTH: usize = PITCHES + 1 + Spectra::BANDS;
    /// The values that the pitch network takes for a pitch.
    pub const FEATURES: usize = MULTIPLES.len() + 3;
    /// The pitches in its frames, padding included.
    pub const POSITIONS: usize = PITCHES + PADDING;

    /// Reads frames by [`Self::WIDTH`] logits.
    ///
    /// # Errors
    /// [`Error::Shape`] for another width.
    pub fn new(logits: ArrayView2<f32>) -> Result<Self, Error> {
        require_shape((logits.nrows(), Self::WIDTH), logits.dim())?;
        let (pitches, bands) = logits.split_at(ndarray::Axis(1), PITCHES + 1);
        Ok(Self {
            pitch_logits: pitches.as_standard_layout().into_owned(),
            share_logits: product(bands, BANDS_TO_BINS.view())?,
        })
    }

    /// The pitch network's input. A frame has [`Self::FEATURES`] values for each of [`Self::POSITIONS`] pitches: the level
    /// of the coarsely separated voice at nine multiples of the pitch, the pitch's salience in that voice and in the
    /// mixture, and its height from -1 to 1.
    ///
    /// # Errors
    /// [`Error::Frames`] if the spectrogram belongs to other audio.
    pub fn features(&self, spectrogram: &Spectrogram) -> Result<Array2<f32>, Error> {
        require_frames(spectrogram.frames(), self.share_logits.nrows())?;
        let voice = Spectrogram { magnitudes: sigmoid(self.share_logits.clone()) * &spectrogram.magnitudes };
        let voice_salience = salience(&voice)?;
        let mixture_salience = salience(spectrogram)?;
        let levels = relative_levels(voice);
        let multiples: Vec<_> = (0..PITCHES)
            .map(|pitch| MULTIPLES.map(|multiple| BetweenBins::at(multiple * pitch_hertz(pitch))))
            .collect();

        let mut features = Array2::zeros((levels.nrows(), Self::POSITIONS * Self::FEATURES));
        for (frame, row) in rows_mut(&mut features).enumerate() {
            let inputs = [&levels, &voice_salience, &mixture_salience].map(|array| flat(array.row(frame)));
            let [levels, voice_salience, mixture_salience] = inputs.each_ref().map(|row| &row[..]);
            let (pitches, _) = row.as_chunks_mut::<{ Self::FEATURES }>();
            for (pitch, (out, multiples)) in pitches[PADDING..].iter_mut().zip(&multiples).enumerate() {
                let [at_multiples @ .., in_voice, in_mixture, height] = out;
                for (level, position) in at_multiples.iter_mut().zip(multiples) {
                    *level = position.read(levels);
                }
                *in_voice = SALIENCE_SCALE * voice_salience[pitch];
                *in_mixture = SALIENCE_SCALE * mixture_salience[pitch];
                *height = 2.0 * pitch as f32 / PITCHES as f32 - 1.0;
            }
        }
        Ok(features)
    }

    /// Adds the pitch network's output, frames by [`Self::POSITIONS`], to the pitches' logits, and turns them into
    /// posteriors.
    ///
    /// # Errors
    /// [`Error::Shape`] for another shape.
    pub fn refined(self, corrections: ArrayView2<f32>) -> Result<VoiceEstimate, Error> {
        let mut pitches = self.pitch_logits;
        require_shape((pitches.nrows(), Self::POSITIONS), corrections.dim())?;
        pitches.slice_mut(s![.., ..PITCHES]).scaled_add(1.0, &corrections.slice(s![.., ..PITCHES]));
        for frame in rows_mut(&mut pitches) {
            cantus_math::softmax(frame);
            for posterior in frame {
                *posterior += POSTERIOR_FLOOR;
            }
        }
        Ok(VoiceEstimate { pitches, share_logits: self.share_logits })
    }
}

/// The log magnitudes of each frame, over the 40 dB below its peak.
fn relative_levels(spectrogram: Spectrogram) -> Array2<f32> {
    /// What the peak of a loud frame is scaled to, and what is added to every bin then.
    const PEAK: f32 = 30.0;
    const FLOOR: f32 = 0.3;
    /// Frames that peak below this magnitude are not raised all the way, so that silence stays low.
    const QUIET_MAGNITUDE: f32 = 10.0;
    let mut levels = spectrogram.magnitudes;
    for frame in rows_mut(&mut levels) {
        let scale = PEAK / (cantus_math::max(frame) + QUIET_MAGNITUDE);
        for level in frame.iter_mut() {
            *level = *level * scale + FLOOR;
        }
        f32::ln_in_place(frame);
    }
    levels
}

/// A frequency between two bins of a spectrogram.
struct BetweenBins {
    below: usize,
    fraction: f32,
}

impl BetweenBins {
    fn at(hertz: f32) -> Self {
        let position = (hertz / Spectrogram::BIN_HERTZ).min(Spectrogram::BINS as f32 - 2.0);
        Self { below: position as usize, fraction: position.fract() }
    }

    fn read(&self, spectrum: &[f32]) -> f32 {
        spectrum[self.below] + (spectrum[self.below + 1] - spectrum[self.below]) * self.fraction
    }
}
