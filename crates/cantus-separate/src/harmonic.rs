//! The separator of Virtanen, Mesaros and Ryynänen (2008): mask the melody's harmonics, model the backing from
//! the other bins, and take that model away under the mask.

use cantus_math::{flat, rows_mut};
use ndarray::Array2;

use crate::error::{Error, require_frames};
use crate::mask::Mask;
use crate::melody::Melody;
use crate::nmf::NmfParams;
use crate::salience::nearest_harmonic;
use crate::spectrogram::Spectrogram;

/// The mask's width to each side of a harmonic, as in the paper.
const HALF_WIDTH_HERTZ: f32 = 25.0;
/// The share of a bin's frequency that is added to that width, since upper harmonics sweep further within a frame.
const HALF_WIDTH_GROWTH: f32 = 0.008;
/// Consonants are looked for this many frames (120 ms) to each side of a voiced one.
const CONSONANT_FRAMES: usize = 6;
/// They lie from this bin (2.5 kHz) upwards.
const FIRST_CONSONANT_BIN: usize = 160;
/// The NMF bases that model the backing of one piece.
const BACKING_COMPONENTS: usize = 16;
/// The plain multiplicative updates that fit them, as in the paper.
const BACKING_ITERATIONS: usize = 30;
/// Keeps the ratio to a silent bin finite.
const MIN_MAGNITUDE: f32 = 1e-9;

impl Mask {
    /// 1 on the harmonics of voiced frames and 0 elsewhere. The paper loses the consonants, so the upper bins of
    /// the frames beside a voiced one count too.
    pub fn harmonic(melody: &Melody) -> Self {
        let mut shares = Array2::zeros((melody.pitches.len(), Spectrogram::BINS));
        for (frame, (row, pitch)) in rows_mut(&mut shares).zip(&melody.pitches).enumerate() {
            if pitch.voiced {
                mark_harmonics(pitch.hertz, row);
                continue;
            }
            let first = frame.saturating_sub(CONSONANT_FRAMES);
            let mut around = melody.pitches[first..].iter().take(2 * CONSONANT_FRAMES + 1);
            if around.any(|pitch| pitch.voiced) {
                row[FIRST_CONSONANT_BIN..].fill(1.0);
            }
        }
        Self { shares }
    }

    /// The harmonic mask, less what an NMF model of the backing explains.
    ///
    /// # Errors
    /// [`Error::Frames`] if the melody belongs to other audio.
    pub fn by_nmf(spectrogram: &Spectrogram, melody: &Melody) -> Result<Self, Error> {
        require_frames(spectrogram.frames(), melody.pitches.len())?;
        let mut mask = Self::harmonic(melody);
        let has_voice = cantus_math::max(&flat(&mask.shares)) > 0.0;
        if !has_voice {
            return Ok(mask);
        }
        let params =
            NmfParams { iterations: BACKING_ITERATIONS, momentum: 0.0, ..NmfParams::new(BACKING_COMPONENTS) };
        let unmasked = 1.0 - &mask.shares;
        let backing = params.fit(spectrogram.magnitudes(), Some(unmasked.view()))?.model()?;
        ndarray::azip!((share in &mut mask.shares, mixture in &spectrogram.magnitudes, backing in &backing) {
            *share *= (1.0 - backing / (mixture + MIN_MAGNITUDE)).max(0.0);
        });
        Ok(mask)
    }
}

fn mark_harmonics(fundamental: f32, shares: &mut [f32]) {
    for (bin, share) in shares.iter_mut().enumerate() {
        let hertz = bin as f32 * Spectrogram::BIN_HERTZ;
        let distance = (hertz - nearest_harmonic(hertz, fundamental)).abs();
        *share = f32::from(distance < HALF_WIDTH_HERTZ + HALF_WIDTH_GROWTH * hertz);
    }
}
