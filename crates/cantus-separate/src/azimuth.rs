//! Azimuth discrimination and resynthesis (Barry, Lawlor and Coyle, 2004).

use crate::spectrogram::stft_at;
use crate::{Error, require, values_mut};

/// A bin belongs to the middle if the weaker channel holds at least this much of the stronger.
const LEAST_BALANCE: f32 = 0.7;
/// Bass and kick drum stand in the middle too, but no voice is this low.
const LOWEST_HERTZ: f32 = 110.0;

/// The left and right of what stands in the middle of a stereo signal at any `rate`.
///
/// A source cancels when one channel, scaled by its balance, is taken from the other. Each bin's balance is found
/// by least squares instead of on a grid, and the depth of that null is the source's magnitude.
pub fn azimuth(left: &[f32], right: &[f32], rate: u32) -> Result<[Vec<f32>; 2], Error> {
    require(left.len() == right.len(), "the channels differ in length")?;
    let mut stft = stft_at(rate)?;
    let (bins, lowest) =
        (stft.config().bins(), (LOWEST_HERTZ * stft.config().fft_size as f32 / rate as f32) as usize);
    let (mut lefts, mut rights) = (stft.forward(left)?, stft.forward(right)?);
    for ((l, r), bin) in values_mut(&mut lefts).iter_mut().zip(values_mut(&mut rights)).zip((0..bins).cycle())
    {
        let (weak, strong) = if l.norm_sqr() < r.norm_sqr() { (*l, *r) } else { (*r, *l) };
        let balance = (weak * strong.conj()).re / strong.norm_sqr();
        let is_central = balance >= LEAST_BALANCE && bin >= lowest;
        let share = if is_central {
            1.0 - ((weak - strong * balance).norm_sqr() / weak.norm_sqr()).sqrt()
        } else {
            0.0
        };
        (*l, *r) = (*l * share, *r * share);
    }
    Ok([stft.inverse(lefts.view(), left.len())?, stft.inverse(rights.view(), left.len())?])
}
