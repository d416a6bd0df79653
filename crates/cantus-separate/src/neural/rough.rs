use std::sync::LazyLock;

use cantus_features::song::Spectra;
use cantus_math::{Real, product};
use ndarray::{Array2, ArrayView2, s};

use super::{Hearing, to_shares};
use crate::salience::{HARMONIC_BINS, pitch_hertz};
use crate::{Error, PITCHES, Spectrogram, require, salience, values, values_mut};

/// The multiples of a pitch that are looked at. The halves tell it from the octave below.
const MULTIPLES: [f32; 9] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// Bands by bins: spreads a value for each mel band over the bins.
static SPREAD: LazyLock<Array2<f32>> = LazyLock::new(|| {
    let mut weights = Spectra::BANK.weights::<f32>(Spectrogram::STFT.fft_size).expect("the bank is valid");
    for (bin, mut row) in weights.rows_mut().into_iter().enumerate() {
        row[if bin < HARMONIC_BINS { 0 } else { Spectra::BANDS - 1 }] += 1e-6;
        row /= row.sum();
    }
    weights.reversed_axes()
});

/// The first network's output. Only a trainer needs it.
#[derive(Debug, Clone, PartialEq)]
pub struct Rough {
    pitch_logits: Array2<f32>,
    share_logits: Array2<f32>,
}

impl Rough {
    /// The values in a frame: logits of each pitch, of none, and of the voice's share of each mel band.
    pub const WIDTH: usize = PITCHES + 1 + Spectra::BANDS;
    /// The values that the pitch network takes for a pitch.
    pub const CLUES: usize = MULTIPLES.len() + 3;
    /// The pitches in its frames. Its windows reach only upwards, so its input begins with some empty ones.
    pub const PLACES: usize = PITCHES + 4;

    /// Reads frames by [`Rough::WIDTH`] logits.
    pub fn new(logits: ArrayView2<f32>) -> Result<Self, Error> {
        require(logits.ncols() == Self::WIDTH, "the logits have another width")?;
        let pitch_logits = logits.slice(s![.., ..=PITCHES]).as_standard_layout().into_owned();
        Ok(Self { pitch_logits, share_logits: product(logits.slice(s![.., PITCHES + 1..]), SPREAD.view())? })
    }

    /// The pitch network's input: for each pitch, the roughly separated voice at its multiples, and its salience.
    pub fn clues(&self, spectrogram: &Spectrogram) -> Result<Array2<f32>, Error> {
        spectrogram.require_frames(self.share_logits.nrows())?;
        let voice = Spectrogram(to_shares(self.share_logits.clone()) * &spectrogram.0);
        let saliences = [salience(&voice)?, salience(spectrogram)?];
        let Spectrogram(mut levels) = voice;
        for frame in values_mut(&mut levels).chunks_exact_mut(Spectrogram::BINS) {
            let scale = 30.0 / (cantus_math::max(frame) + 10.0);
            frame.iter_mut().for_each(|level| *level = *level * scale + 0.3);
            f32::ln_in_place(frame);
        }
        let place = |hertz: f32| {
            let at = (hertz / Spectrogram::BIN_HERTZ).min(Spectrogram::BINS as f32 - 2.0);
            (at as usize, at.fract())
        };
        let places: Vec<_> = (0..PITCHES)
            .map(|pitch| MULTIPLES.map(|multiple| place(multiple * pitch_hertz(pitch))))
            .collect();
        let mut clues = Array2::zeros((levels.nrows(), Self::PLACES * Self::CLUES));
        for (frame, row) in values_mut(&mut clues).chunks_exact_mut(Self::PLACES * Self::CLUES).enumerate() {
            let levels = &values(&levels)[frame * Spectrogram::BINS..][..Spectrogram::BINS];
            let pitches = row.chunks_exact_mut(Self::CLUES).skip(Self::PLACES - PITCHES);
            for (pitch, (out, places)) in pitches.zip(&places).enumerate() {
                for (out, &(bin, share)) in out.iter_mut().zip(places) {
                    *out = levels[bin] + (levels[bin + 1] - levels[bin]) * share;
                }
                let [voice, mixture] =
                    saliences.each_ref().map(|saliences| 8.0 * values(saliences)[frame * PITCHES + pitch]);
                out[MULTIPLES.len()..].copy_from_slice(&[
                    voice,
                    mixture,
                    2.0 * pitch as f32 / PITCHES as f32 - 1.0,
                ]);
            }
        }
        Ok(clues)
    }

    /// Adds the pitch network's output, frames by [`Rough::PLACES`], to the pitches' logits.
    pub fn sharpened(self, changes: ArrayView2<f32>) -> Result<Hearing, Error> {
        let Self { pitch_logits: mut pitches, share_logits } = self;
        require(changes.dim() == (pitches.nrows(), Self::PLACES), "the changes have another shape")?;
        pitches.slice_mut(s![.., ..PITCHES]).scaled_add(1.0, &changes.slice(s![.., ..PITCHES]));
        for frame in values_mut(&mut pitches).chunks_exact_mut(PITCHES + 1) {
            cantus_math::softmax(frame);
            // Tinier probabilities would be slow subnormal numbers in products.
            frame.iter_mut().for_each(|probability| *probability += 1e-12);
        }
        Ok(Hearing { pitches, share_logits })
    }
}
