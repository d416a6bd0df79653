//! The result of the first two networks, and the mask network's input.

use std::ops::RangeInclusive;

use cantus_features::song::MidSide;
use cantus_features::{Moments, SlidingNorm, Smooth};
use cantus_math::{Real, flat, flat_mut, product, rows_mut};
use ndarray::{Array2, ArrayView2, s};

use crate::error::{Error, require_frames};
use crate::salience::{COMBS, HARMONIC_BINS, PITCHES};
use crate::spectrogram::Spectrogram;

/// Added to the magnitudes of a signal at unit level before their logarithm is taken.
const MAGNITUDE_FLOOR: f32 = 0.02;
/// The frames (0.6 s) to each side over which a bin's usual level is measured.
const NOVELTY_RADIUS: usize = 30;
/// The side's level is kept within these natural logs of the mid's magnitude (-22 to 9 dB).
const SIDE_LEVELS: RangeInclusive<f32> = -2.5..=1.0;
/// The mask network's windows reach only upwards, so its input begins with this many empty bins.
const PADDING: usize = 8;

/// A [`VoiceModel`](crate::VoiceModel)'s estimate of the voice in each frame: its pitch, and its coarse share of each
/// bin.
#[derive(Debug, Clone, PartialEq)]
pub struct VoiceEstimate {
    pub(super) pitches: Array2<f32>,
    pub(super) share_logits: Array2<f32>,
}

impl VoiceEstimate {
    /// The column of [`Self::pitches`] that holds the probability of no pitch.
    pub const UNVOICED: usize = PITCHES;
    /// The values that the mask network takes for a bin.
    pub const FEATURES: usize = 6;
    /// The bins that it corrects: those up to 4 kHz.
    pub const CORRECTED_BINS: usize = HARMONIC_BINS;
    /// The bins in its frames, padding included.
    pub const POSITIONS: usize = HARMONIC_BINS + PADDING;

    /// The posterior probability of each of the [`PITCHES`], and then of none, frames by pitches.
    pub fn pitches(&self) -> ArrayView2<'_, f32> {
        self.pitches.view()
    }

    /// The logit of the voice's share of each bin, before the mask network corrects it.
    pub fn share_logits(&self) -> ArrayView2<'_, f32> {
        self.share_logits.view()
    }

    /// The mask network's input. A frame has [`Self::FEATURES`] values for each of [`Self::POSITIONS`] bins: the bin's
    /// level relative to its frame and to its usual level, the side's level, how near it is to a harmonic of the
    /// pitch, its coarse share, and its frequency. Only a trainer needs this.
    ///
    /// # Errors
    /// [`Error::Frames`] if the sound or the spectrogram belongs to other audio.
    pub fn features(&self, sound: &MidSide, spectrogram: &Spectrogram) -> Result<Array2<f32>, Error> {
        let side_spectrogram = Spectrogram::of_signal(&sound.side, sound.unit_gain())?;
        require_frames(spectrogram.frames(), self.pitches.nrows())?;
        require_frames(spectrogram.frames(), side_spectrogram.frames())?;
        let mid = log_magnitudes(spectrogram);
        let side = log_magnitudes(&side_spectrogram);
        let novelty = SlidingNorm::new(NOVELTY_RADIUS, Moments::Mean).apply(mid.view())?;
        let expected_comb = product(self.pitches.slice(s![.., ..PITCHES]), COMBS.view())?;

        let mut features = Array2::zeros((mid.nrows(), Self::POSITIONS * Self::FEATURES));
        for (frame, row) in rows_mut(&mut features).enumerate() {
            let inputs = [&mid, &side, &novelty, &expected_comb, &self.share_logits]
                .map(|array| flat(array.row(frame)));
            let [mid, side, novelty, comb, share_logits] = inputs.each_ref().map(|row| &row[..HARMONIC_BINS]);
            let frame_level = cantus_math::sum(mid) / HARMONIC_BINS as f32;
            let voiced = 1.0 - self.pitches[[frame, Self::UNVOICED]];
            let (bins, _) = row.as_chunks_mut();
            for (bin, out) in bins[PADDING..].iter_mut().enumerate() {
                let side_level = (side[bin] - mid[bin]).clamp(*SIDE_LEVELS.start(), *SIDE_LEVELS.end());
                // The factors and offsets bring each value to about -1 to 1.
                *out = [
                    0.7 * (mid[bin] - frame_level),
                    novelty[bin],
                    side_level + 1.25,
                    3.0 * comb[bin] - voiced,
                    0.4 * share_logits[bin],
                    16.0 / (8.0 + bin as f32),
                ];
            }
        }
        Ok(features)
    }
}

/// Frames by [`HARMONIC_BINS`].
fn log_magnitudes(spectrogram: &Spectrogram) -> Array2<f32> {
    let low_bins = spectrogram.magnitudes.slice(s![.., ..HARMONIC_BINS]);
    let mut logs = low_bins.as_standard_layout().into_owned() + MAGNITUDE_FLOOR;
    f32::ln_in_place(flat_mut(&mut logs));
    logs
}
