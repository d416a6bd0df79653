//! Resynthesis of the melody from its harmonics (Mesaros, 2012, chapter 3.4).

use std::f32::consts::TAU;

use cantus_features::Window;
use cantus_math::{dot, vectorised};

use crate::{Error, Melody, Spectrogram, require};

/// Above this, harmonics drown in the backing.
const HIGHEST_HERTZ: f32 = 5000.0;

/// The voice in one channel at any `rate`. Every 20 ms, the amplitude and phase of each harmonic are measured by
/// correlation with a sinusoid that follows the pitch, and the sinusoids of neighbouring frames are cross-faded.
pub fn sinusoidal(channel: &[f32], rate: u32, melody: &Melody) -> Result<Vec<f32>, Error> {
    require(
        (1_000..=768_000).contains(&rate) && cantus_math::all_finite(channel),
        "the rate is out of range or a sample is not finite",
    )?;
    let hop = Spectrogram::FRAME_SECONDS * f64::from(rate);
    // The measuring window is twice as long as the cross-fade, to part the harmonics from their neighbours.
    let (fade, reach) = (hop as usize, 2 * hop as usize);
    let (window, crossfade) = (Window::Hann.values::<f32>(2 * reach), Window::Hann.values::<f32>(2 * fade));
    let padded = [&vec![0.0; reach], channel, &vec![0.0; 2 * reach]].concat();
    let mut voice = vec![0.0; padded.len()];
    let [mut cosines, mut sines, mut real, mut imaginary, mut windowed] =
        [(); 5].map(|()| vec![0.0_f32; 2 * reach]);
    for (frame, pitch) in
        melody.pitches.iter().enumerate().filter(|(_, pitch)| pitch.voiced && pitch.hertz >= 20.0)
    {
        let start = (frame as f64 * hop).round() as usize;
        let Some(samples) = padded.get(start..start + 2 * reach) else { break };
        let beside = |other: usize| {
            melody
                .pitches
                .get(other)
                .filter(|near| (near.hertz / pitch.hertz - 1.0).abs() < 0.1)
                .unwrap_or(pitch)
                .hertz
        };
        let glide = (beside(frame + 1) - beside(frame.wrapping_sub(1))) / (2.0 * hop as f32);
        for (index, (sine, cosine)) in sines.iter_mut().zip(&mut cosines).enumerate() {
            let offset = index as f32 - reach as f32;
            (*sine, *cosine) =
                (TAU * ((pitch.hertz + 0.5 * glide * offset) * offset / rate as f32).fract()).sin_cos();
        }
        windowed
            .iter_mut()
            .zip(samples)
            .zip(&window)
            .for_each(|((out, sample), weight)| *out = sample * weight * 2.0 / reach as f32);
        real.fill(1.0);
        imaginary.fill(0.0);
        for _ in 0..(HIGHEST_HERTZ.min(0.45 * rate as f32) / pitch.hertz) as usize {
            // Multiplying by the fundamental's phasor gives the next harmonic's.
            vectorised!(real.iter_mut().zip(&mut imaginary).zip(cosines.iter().zip(&sines)).for_each(
                |((re, im), (cos, sin))| {
                    (*re, *im) = (*re * cos - *im * sin, *re * sin + *im * cos);
                }
            ));
            let (a, b) = (dot(&windowed, &real), dot(&windowed, &imaginary));
            let phasor = real[reach - fade..].iter().zip(&imaginary[reach - fade..]);
            vectorised!(voice[start + reach - fade..].iter_mut().zip(&crossfade).zip(phasor).for_each(
                |((out, weight), (re, im))| {
                    *out += weight * (a * re + b * im);
                }
            ));
        }
    }
    Ok(voice[reach..reach + channel.len()].to_vec())
}
