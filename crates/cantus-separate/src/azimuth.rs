//! Azimuth discrimination and resynthesis (ADRess; Barry, Lawlor and Coyle, 2004).

use cantus_features::Complex;
use cantus_math::rows_mut;

use crate::error::Error;
use crate::spectrogram::stft_at;

/// A bin belongs to the middle if the weaker channel holds at least this share of the stronger's amplitude (-3 dB).
const MIN_BALANCE: f32 = 0.7;
/// Bass and kick drum stand in the middle too, so everything below this frequency stays in the accompaniment.
const LOWEST_HERTZ: f32 = 110.0;

/// The left and right of what stands in the middle of a stereo signal at any `rate`.
///
/// A source cancels when one channel, scaled by its balance, is taken from the other. Each bin's balance is found
/// by least squares instead of on a grid, and the depth of that null is the source's magnitude.
///
/// ```
/// // A tone that only the left channel has is not in the middle.
/// let left: Vec<f32> = (0..8000).map(|n| (n as f32 * 0.3).sin()).collect();
/// let [middle_left, _] = cantus_separate::azimuth(&left, &[0.0; 8000], 16_000)?;
/// assert!(middle_left.iter().all(|&sample| sample == 0.0));
/// # Ok::<(), cantus_separate::Error>(())
/// ```
///
/// # Errors
/// [`Error::Features`] if the channels differ in length, a sample is not finite, or the rate is out of range.
#[doc(alias = "adress")]
pub fn azimuth(left: &[f32], right: &[f32], rate: u32) -> Result<[Vec<f32>; 2], Error> {
    if left.len() != right.len() {
        return Err(cantus_features::Error::ChannelLengths(left.len(), right.len()).into());
    }
    let mut stft = stft_at(rate)?;
    let lowest_bin = (LOWEST_HERTZ * stft.config().fft_size as f32 / rate as f32) as usize;
    let mut left_spectra = stft.forward(left)?;
    let mut right_spectra = stft.forward(right)?;
    for (lefts, rights) in rows_mut(&mut left_spectra).zip(rows_mut(&mut right_spectra)) {
        for (bin, (left, right)) in lefts.iter_mut().zip(rights).enumerate() {
            let share = if bin < lowest_bin { 0.0 } else { central_share(*left, *right) };
            *left *= share;
            *right *= share;
        }
    }
    Ok([stft.inverse(left_spectra.view(), left.len())?, stft.inverse(right_spectra.view(), right.len())?])
}

/// The share of a bin that one source in the middle explains.
fn central_share(left: Complex<f32>, right: Complex<f32>) -> f32 {
    let (weak, strong) = if left.norm_sqr() < right.norm_sqr() { (left, right) } else { (right, left) };
    let balance = (weak * strong.conj()).re / strong.norm_sqr();
    // In silence the balance is NaN, which fails this test.
    if balance >= MIN_BALANCE {
        let residue = weak - strong * balance;
        1.0 - (residue.norm_sqr() / weak.norm_sqr()).sqrt()
    } else {
        0.0
    }
}
