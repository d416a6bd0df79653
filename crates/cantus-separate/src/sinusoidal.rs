//! Resynthesis of the melody from its harmonics (Mesaros, 2012, chapter 3.4).

use std::f32::consts::TAU;

use cantus_features::Window;
use cantus_math::{dot, vectorised};

use crate::error::{Error, require};
use crate::melody::Melody;
use crate::spectrogram::Spectrogram;

/// Above this frequency, harmonics drown in the backing.
const HIGHEST_HERTZ: f32 = 5000.0;
/// At low rates, harmonics end at this share of the rate, a little below the Nyquist frequency.
const HIGHEST_SHARE_OF_RATE: f32 = 0.45;
/// Lower pitches are passed over, which bounds the number of harmonics.
const LOWEST_HERTZ: f32 = 20.0;
/// A neighbouring frame whose pitch differs by this share or more is another note, not a glide.
const MAX_GLIDE: f32 = 0.1;

/// The voice in one channel at any `rate`. Every 20 ms, the amplitude and phase of each harmonic are measured by
/// correlation with a sinusoid that follows the pitch, and the sinusoids of neighbouring frames are cross-faded.
///
/// ```
/// use cantus_separate::{Melody, Pitch, sinusoidal};
///
/// let tone = |hertz: f32, n: usize| (n as f32 * std::f32::consts::TAU * hertz / 8000.0).sin();
/// let mixture: Vec<f32> = (0..8000).map(|n| tone(200.0, n) + tone(300.0, n)).collect();
/// let melody = Melody { pitches: vec![Pitch { hertz: 200.0, voiced: true }; 51] };
/// let voice = sinusoidal(&mixture, 8000, &melody)?;
/// assert!((voice[4010] - tone(200.0, 4010)).abs() < 0.01);
/// # Ok::<(), cantus_separate::Error>(())
/// ```
///
/// # Errors
/// [`Error::Config`] if the rate is out of range, and [`Error::Values`] if a sample is NaN or infinite.
pub fn sinusoidal(channel: &[f32], rate: u32, melody: &Melody) -> Result<Vec<f32>, Error> {
    require((1_000..=768_000).contains(&rate), Error::Config("the rate must be between 1 and 768 kHz"))?;
    require(cantus_math::all_finite(channel), Error::Values("the samples must be finite"))?;
    let hop = Spectrogram::FRAME_SECONDS * f64::from(rate);
    let mut synthesiser = Synthesiser::new(hop as usize, rate as f32);
    let length = synthesiser.window.len();
    // With half a window of zeros in front, each frame's window starts at its centre's index.
    let lead = length / 2;
    let padded = [&vec![0.0; lead], channel, &vec![0.0; length]].concat();
    let mut voice = vec![0.0; padded.len()];
    for (frame, pitch) in melody.pitches.iter().enumerate() {
        let start = (frame as f64 * hop).round() as usize;
        let Some(samples) = padded.get(start..start + length) else { break };
        if pitch.voiced && pitch.hertz >= LOWEST_HERTZ {
            let glide = pitch_change_around(melody, frame) / (2.0 * hop as f32);
            synthesiser.add_frame(samples, pitch.hertz, glide, &mut voice[start..]);
        }
    }
    Ok(voice[lead..lead + channel.len()].to_vec())
}

/// The change in hertz from the frame before to the frame after, within the same note.
fn pitch_change_around(melody: &Melody, frame: usize) -> f32 {
    let own = melody.pitches[frame].hertz;
    let neighbour = |frame: Option<usize>| match frame.and_then(|frame| melody.pitches.get(frame)) {
        Some(pitch) if (pitch.hertz / own - 1.0).abs() < MAX_GLIDE => pitch.hertz,
        _ => own,
    };
    neighbour(Some(frame + 1)) - neighbour(frame.checked_sub(1))
}

/// A complex sinusoid, with its parts apart so that loops over it vectorise.
struct Phasor {
    real: Vec<f32>,
    imaginary: Vec<f32>,
}

impl Phasor {
    fn new(length: usize) -> Self {
        Self { real: vec![0.0; length], imaginary: vec![0.0; length] }
    }

    fn multiply(&mut self, other: &Self) {
        let own = self.real.iter_mut().zip(&mut self.imaginary);
        let factors = other.real.iter().zip(&other.imaginary);
        vectorised! {
            for ((real, imaginary), (cos, sin)) in own.zip(factors) {
                let new_real = *real * cos - *imaginary * sin;
                *imaginary = *real * sin + *imaginary * cos;
                *real = new_real;
            }
        }
    }
}

/// The windows and buffers for one frame.
struct Synthesiser {
    rate: f32,
    /// Measures the harmonics. It is twice as long as the cross-fade, to part them from their neighbours.
    window: Vec<f32>,
    crossfade: Vec<f32>,
    windowed: Vec<f32>,
    fundamental: Phasor,
    harmonic: Phasor,
}

impl Synthesiser {
    fn new(hop: usize, rate: f32) -> Self {
        let length = 4 * hop;
        Self {
            rate,
            window: Window::Hann.values(length),
            crossfade: Window::Hann.values(2 * hop),
            windowed: vec![0.0; length],
            fundamental: Phasor::new(length),
            harmonic: Phasor::new(length),
        }
    }

    /// Adds the harmonics of the `samples` under the window to `out`, which starts where they do. `glide` is the
    /// pitch's change in hertz for each sample.
    fn add_frame(&mut self, samples: &[f32], hertz: f32, glide: f32, out: &mut [f32]) {
        self.set_fundamental(hertz, glide);
        // A sinusoid's correlation is half its amplitude times the window's sum, which is half its length.
        let window_sum = (self.window.len() / 2) as f32;
        for ((windowed, sample), weight) in self.windowed.iter_mut().zip(samples).zip(&self.window) {
            *windowed = sample * weight * 2.0 / window_sum;
        }
        self.harmonic.real.fill(1.0);
        self.harmonic.imaginary.fill(0.0);
        let harmonics = (HIGHEST_HERTZ.min(HIGHEST_SHARE_OF_RATE * self.rate) / hertz) as usize;
        for _ in 0..harmonics {
            // Multiplying by the fundamental's phasor gives the next harmonic's.
            self.harmonic.multiply(&self.fundamental);
            self.add_harmonic(out);
        }
    }

    /// A linear chirp whose phase is 0 at the window's centre.
    fn set_fundamental(&mut self, hertz: f32, glide: f32) {
        let centre = (self.window.len() / 2) as f32;
        let parts = self.fundamental.real.iter_mut().zip(&mut self.fundamental.imaginary);
        for (index, (cos, sin)) in parts.enumerate() {
            let offset = index as f32 - centre;
            let cycles = (hertz + 0.5 * glide * offset) * offset / self.rate;
            (*sin, *cos) = (TAU * cycles.fract()).sin_cos();
        }
    }

    fn add_harmonic(&self, out: &mut [f32]) {
        let in_phase = dot(&self.windowed, &self.harmonic.real);
        let quadrature = dot(&self.windowed, &self.harmonic.imaginary);
        let start = (self.window.len() - self.crossfade.len()) / 2;
        let phasor = self.harmonic.real[start..].iter().zip(&self.harmonic.imaginary[start..]);
        vectorised! {
            for ((out, weight), (cos, sin)) in out[start..].iter_mut().zip(&self.crossfade).zip(phasor) {
                *out += weight * (in_phase * cos + quadrature * sin);
            }
        }
    }
}
