use cantus_features::song::MidSide;
use cantus_features::{Moments, SlidingNorm, Smooth};
use cantus_math::{Real, product};
use ndarray::{Array2, ArrayView2, Axis, s};

use crate::salience::{COMBS, HARMONIC_BINS};
use crate::{Error, PITCHES, Spectrogram, values, values_mut};

/// What a [`VoiceModel`](crate::VoiceModel) hears in each frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Hearing {
    pub(crate) pitches: Array2<f32>,
    pub(super) share_logits: Array2<f32>,
}

impl Hearing {
    /// The values that the mask network takes for a bin.
    pub const CLUES: usize = 6;
    /// The bins that it sharpens.
    pub const FINE_BINS: usize = HARMONIC_BINS;
    /// The bins in its frames. Its windows reach only upwards, so its input begins with some empty ones.
    pub const PLACES: usize = HARMONIC_BINS + 8;

    /// Frames by [`PITCHES`] and one more: the probability of each pitch, and that of no pitch.
    pub fn pitches(&self) -> ArrayView2<'_, f32> {
        self.pitches.view()
    }

    /// The logit of the voice's share of each bin, before sharpening.
    pub fn share_logits(&self) -> ArrayView2<'_, f32> {
        self.share_logits.view()
    }

    /// The mask network's input, frames by places times clues.
    pub fn clues(&self, sound: &MidSide, spectrogram: &Spectrogram) -> Result<Array2<f32>, Error> {
        let log_low = |spectrogram: &Spectrogram| {
            let mut logs =
                spectrogram.0.slice(s![.., ..HARMONIC_BINS]).as_standard_layout().into_owned() + 0.02;
            f32::ln_in_place(values_mut(&mut logs));
            logs
        };
        let side = Spectrogram::of_signal(&sound.side, sound.unit_gain())?;
        [self.pitches.nrows(), side.0.nrows()]
            .into_iter()
            .try_for_each(|frames| spectrogram.require_frames(frames))?;
        let (mid, side) = (log_low(spectrogram), log_low(&side));
        let novelty = SlidingNorm { reach: 30, moments: Moments::Mean }.apply(mid.view())?;
        let combs = product(self.pitches.slice(s![.., ..PITCHES]), COMBS.view())?;
        let mut clues = Array2::zeros((mid.nrows(), Self::PLACES * Self::CLUES));
        for (frame, mut row) in clues.axis_iter_mut(Axis(0)).enumerate() {
            let [mid, side, novelty, combs] = [&mid, &side, &novelty, &combs]
                .map(|array| &values(array)[frame * HARMONIC_BINS..][..HARMONIC_BINS]);
            let (level, unvoiced) =
                (cantus_math::sum(mid) / HARMONIC_BINS as f32, self.pitches[[frame, PITCHES]]);
            let bins = row
                .as_slice_mut()
                .unwrap_or_default()
                .as_chunks_mut()
                .0
                .iter_mut()
                .skip(Self::PLACES - HARMONIC_BINS);
            for (bin, (out, rough)) in bins.zip(self.share_logits.row(frame)).enumerate() {
                let width = (side[bin] - mid[bin]).clamp(-2.5, 1.0) + 1.25;
                *out = [
                    0.7 * (mid[bin] - level),
                    novelty[bin],
                    width,
                    3.0 * combs[bin] - (1.0 - unvoiced),
                    0.4 * rough,
                    16.0 / (8.0 + bin as f32),
                ];
            }
        }
        Ok(clues)
    }
}
