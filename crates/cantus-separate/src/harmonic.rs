//! The separator of Virtanen, Mesaros and Ryynänen (2008): mask the melody's harmonics, model the backing from
//! the other bins, and take that model away under the mask.

use ndarray::Array2;

use crate::{Error, Mask, Melody, NmfParams, Spectrogram, values};

/// The paper's half width around each harmonic, and what is added for each hertz, since upper harmonics sweep more.
const HALF_WIDTH: (f32, f32) = (25.0, 0.008);
/// Consonants lie within this many frames of a voiced one, and above this bin (2.5 kHz).
const CONSONANTS: (usize, usize) = (6, 160);

impl Mask {
    /// 1 on the harmonics of voiced frames and 0 elsewhere. The paper loses the consonants, so the upper bins of
    /// the frames beside a voiced one count too.
    pub fn harmonic(melody: &Melody) -> Self {
        let mut mask = Array2::zeros((melody.pitches.len(), Spectrogram::BINS));
        for (frame, (mut row, pitch)) in mask.rows_mut().into_iter().zip(&melody.pitches).enumerate() {
            let near_voice = melody
                .pitches
                .iter()
                .skip(frame.saturating_sub(CONSONANTS.0))
                .take(2 * CONSONANTS.0 + 1)
                .any(|pitch| pitch.voiced);
            for (bin, share) in row.iter_mut().enumerate().filter(|_| near_voice) {
                let hertz = bin as f32 * Spectrogram::BIN_HERTZ;
                let harmonic = ((hertz / pitch.hertz + 0.5) as u32).max(1) as f32 * pitch.hertz;
                *share = f32::from(if pitch.voiced {
                    (hertz - harmonic).abs() < HALF_WIDTH.0 + HALF_WIDTH.1 * hertz
                } else {
                    bin >= CONSONANTS.1
                });
            }
        }
        Self(mask)
    }

    /// The harmonic mask, less what an NMF model of the backing explains.
    pub fn by_nmf(spectrogram: &Spectrogram, melody: &Melody) -> Result<Self, Error> {
        spectrogram.require_frames(melody.pitches.len())?;
        let Self(mut mask) = Self::harmonic(melody);
        if cantus_math::max(values(&mask)) > 0.0 {
            // The paper's updates.
            let params = NmfParams { iterations: 30, momentum: 0.0, ..NmfParams::new(16) };
            let backing = params.fit(spectrogram.magnitudes(), Some((1.0 - &mask).view()))?.model()?;
            ndarray::azip!((share in &mut mask, mixture in &spectrogram.0, backing in &backing) {
                *share *= (1.0 - backing / (mixture + 1e-9)).max(0.0);
            });
        }
        Ok(Self(mask))
    }
}
