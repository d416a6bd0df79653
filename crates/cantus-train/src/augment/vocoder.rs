//! A source-filter vocoder that sings a score: pulses at the new pitch and noise, shaped by the spectral envelopes
//! of the spoken phrase.

use std::collections::HashMap;
use std::f32::consts::PI;

use cantus::acoustic::RATE;
use cantus_features::{Complex, Stft, StftConfig};
use cantus_math::Real;

use super::analysis::{BINS, Envelope, FFT_SIZE, HANN_POWER, envelope, hertz_of_bin};
use crate::take::{Segment, Take};
use crate::{Error, Rng};

/// The samples between frames: 10 ms.
pub const HOP: usize = 160;
/// The samples in a frame's window: 25 ms.
const WINDOW: usize = 400;
/// The bins below about 90 Hz, where the pulses have a mean and a voice has nothing.
const SILENT_BINS: usize = 3;
/// The samples to each side of a band-limited pulse.
const PULSE_RADIUS: usize = 6;
/// The pitch of an average voice, in hertz.
const MIDDLE_PITCH: f32 = 220.0;
/// The semitones from the lead at which others sing along.
const HARMONY_INTERVALS: [f32; 11] = [0.1, -0.12, 3.0, 4.0, -3.0, -4.0, 5.0, -5.0, 7.0, 12.0, -12.0];

/// A phone's manner of articulation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Vowel,
    Sonorant,
    Obstruent,
}

/// What to sing for one hop.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    /// The sample of the spoken phrase whose sound is sung.
    pub source: f32,
    pub hertz: f32,
    /// `None` in a rest.
    pub manner: Option<Manner>,
}

#[derive(Debug, Clone, Default)]
pub struct Score {
    pub frames: Vec<Frame>,
    pub segments: Vec<Segment>,
}

/// A voice that sings along.
#[derive(Clone, Copy)]
struct Harmony {
    /// Its frequency over the lead's.
    pitch_ratio: f32,
    gain: f32,
}

impl Harmony {
    const LEAD: Self = Self { pitch_ratio: 1.0, gain: 1.0 };

    fn draw(rng: &mut Rng) -> Self {
        Self { pitch_ratio: (rng.pick(&HARMONY_INTERVALS) / 12.0).exp2(), gain: rng.gain(-10.0..0.0) }
    }
}

/// The sound of one made-up voice.
pub struct Timbre {
    /// For each bin, the bin of the speaker's envelope that it takes: vocal tract length perturbation.
    warp: Vec<f32>,
    /// The log gain of each bin in voiced sounds: effort brightens a voice.
    brightness: Vec<f32>,
    /// The amplitude of noise in each bin of voiced sounds, as a share of the whole.
    breath: Vec<f32>,
    /// The shimmer of the pulses, as a share of their height.
    roughness: f32,
    /// The log gain of obstruents.
    consonant_gain: f32,
    harmonies: Vec<Harmony>,
}

impl Timbre {
    /// A voice that sings around the pitch `tonic`, in hertz.
    pub fn new(tonic: f32, rng: &mut Rng) -> Self {
        let formant_scale = rng.log_uniform(0.87..1.12) * (tonic / MIDDLE_PITCH).powf(0.08);
        // Singers open the jaw on high notes, which raises the first formant.
        let jaw = rng.uniform(-0.03..0.2) * (tonic / MIDDLE_PITCH);
        let tilt = rng.uniform(-0.3..1.3);
        let singers_formant = rng.uniform(-0.2..1.0);
        let singers_formant_hertz = rng.uniform(2400.0..3600.0);
        let breathiness = rng.log_uniform(0.04..0.6);
        let harmony_count = if rng.chance(0.22) { 1 + rng.below(3) } else { 0 };

        let warp =
            |bin: usize| bin as f32 / (formant_scale * (1.0 + jaw * (-hertz_of_bin(bin) / 1100.0).exp()));
        let brightness = |hertz: f32| {
            let peak = (-((hertz - singers_formant_hertz) / 600.0).powi(2)).exp();
            tilt * hertz / (hertz + 700.0) * 1.5 + singers_formant * peak
        };
        let breath = |hertz: f32| (breathiness * (0.25 + hertz / 2200.0)).min(0.95);
        Self {
            warp: (0..BINS).map(warp).collect(),
            brightness: (0..BINS).map(hertz_of_bin).map(brightness).collect(),
            breath: (0..BINS).map(hertz_of_bin).map(breath).collect(),
            roughness: if rng.chance(0.15) { rng.uniform(0.1..0.45) } else { rng.uniform(0.0..0.08) },
            consonant_gain: rng.uniform(-0.6..0.7),
            harmonies: (0..harmony_count).map(|_| Harmony::draw(rng)).collect(),
        }
    }
}

/// Adds a windowed sinc whose peak lies `fraction` of a sample after the middle of `taps`.
fn add_pulse(taps: &mut [f32], fraction: f32, height: f32) {
    let fraction = fraction.max(1e-3);
    // From tap to tap the sine only changes its sign.
    let mut sine = (PI * fraction).sin() / PI;
    for (tap, sample) in taps.iter_mut().enumerate() {
        let distance = tap as f32 + 1.0 - PULSE_RADIUS as f32 - fraction;
        let window = (1.0 - (distance / PULSE_RADIUS as f32).powi(2)).powi(2);
        *sample += height * sine / distance * window;
        sine = -sine;
    }
}

/// Adds one voice's glottal pulses. Their spectrum is flat, with a power of the voice's gain squared.
fn add_pulse_train(output: &mut [f32], frames: &[Frame], voice: Harmony, roughness: f32, rng: &mut Rng) {
    let detuning = rng.smooth_noise(frames.len() + 1, 12);
    let detuning_depth = if voice.pitch_ratio == 1.0 { 0.0 } else { 0.008 };
    let mut position = PULSE_RADIUS as f32 + rng.uniform(0.0..50.0);
    let mut alternation = roughness;
    while position as usize + PULSE_RADIUS < output.len() {
        let sample = position as usize;
        let index = sample / HOP;
        let frame = &frames[index];
        let next = frames.get(index + 1).unwrap_or(frame);
        let hertz = frame.hertz + (next.hertz - frame.hertz) * (position / HOP as f32).fract();
        let period = RATE as f32 / (hertz * voice.pitch_ratio * (1.0 + detuning_depth * detuning[index]));
        // Alternating strengths give the subharmonics of a rough voice.
        alternation = -alternation;
        let height = voice.gain * period.sqrt() * (1.0 + alternation + 0.5 * roughness * rng.normal());
        add_pulse(&mut output[sample + 1 - PULSE_RADIUS..=sample + PULSE_RADIUS], position.fract(), height);
        let jitter = 0.03 * roughness * rng.normal();
        position += period * (1.0 + jitter);
    }
}

/// The pulses of the lead and its harmonies, with a power of 1 together.
fn excitation(frames: &[Frame], timbre: &Timbre, rng: &mut Rng) -> Vec<f32> {
    let harmony_power: f32 = timbre.harmonies.iter().map(|harmony| harmony.gain * harmony.gain).sum();
    let total_gain = (1.0 + harmony_power).sqrt();
    let mut pulses = vec![0.0; frames.len() * HOP];
    for voice in [Harmony::LEAD].iter().chain(&timbre.harmonies) {
        let voice = Harmony { gain: voice.gain / total_gain, ..*voice };
        add_pulse_train(&mut pulses, frames, voice, timbre.roughness, rng);
    }
    pulses
}

fn lerp(from: f32, to: f32, fraction: f32) -> f32 {
    from + (to - from) * fraction
}

/// The envelopes of the spoken phrase. A held note reads the same few many times, so they are kept.
struct SpokenEnvelopes<'a> {
    samples: &'a [f32],
    by_frame: HashMap<usize, Envelope>,
}

impl SpokenEnvelopes<'_> {
    /// The envelope that a sung frame takes, between those of two spoken frames.
    fn under(&mut self, frame: &Frame) -> Envelope {
        let voiced = frame.manner.is_some_and(|manner| manner != Manner::Obstruent);
        let index = frame.source as usize / HOP;
        let fraction = (frame.source / HOP as f32).fract();
        for index in [index, index + 1] {
            self.by_frame.entry(index).or_insert_with(|| envelope(self.samples, index * HOP, voiced));
        }
        let before = &self.by_frame[&index];
        let after = &self.by_frame[&(index + 1)];
        let pairs = before.log_amplitudes.iter().zip(&after.log_amplitudes);
        Envelope {
            log_amplitudes: pairs.map(|(&from, &to)| lerp(from, to, fraction)).collect(),
            periodicity: if voiced { 1.0 } else { lerp(before.periodicity, after.periodicity, fraction) },
        }
    }
}

/// What one frame's excitation is shaped by.
struct Filter {
    amplitudes: Vec<f32>,
    periodicity: f32,
}

impl Filter {
    /// The log of its root sum of squares.
    fn log_level(&self) -> f32 {
        let audible = &self.amplitudes[SILENT_BINS..];
        0.5 * cantus_math::dot(audible, audible).ln()
    }
}

/// The spoken envelope under every frame, in the voice's timbre. Effort and the mouth's shape drift a little, so
/// that a held note is not frozen.
fn filters(spoken: &[f32], frames: &[Frame], timbre: &Timbre, rng: &mut Rng) -> Vec<Filter> {
    let effort = rng.smooth_noise(frames.len(), 25);
    let mouth = rng.smooth_noise(frames.len(), 20);
    let mut spoken = SpokenEnvelopes { samples: spoken, by_frame: HashMap::new() };
    let mut filters = Vec::with_capacity(frames.len());
    for (index, frame) in frames.iter().enumerate() {
        let Envelope { log_amplitudes, periodicity } = spoken.under(frame);
        let formant_drift = 1.0 + 0.015 * mouth[index];
        let brightening = periodicity * (1.0 + 0.25 * effort[index]);
        let warped = |(&warp, &brightness): (&f32, &f32)| {
            // The topmost bins hold the resampler's roll-off, not the voice.
            let position = (warp * formant_drift).min((BINS - 8) as f32);
            let bin = position as usize;
            lerp(log_amplitudes[bin], log_amplitudes[bin + 1], position - bin as f32)
                + brightness * brightening
        };
        let mut amplitudes: Vec<f32> = timbre.warp.iter().zip(&timbre.brightness).map(warped).collect();
        f32::exp_in_place(&mut amplitudes);
        filters.push(Filter { amplitudes, periodicity });
    }
    filters
}

/// The log gain of each frame. Sung vowels are about equally loud, where spoken ones are not.
fn log_gains(frames: &[Frame], filters: &[Filter], timbre: &Timbre, rng: &mut Rng) -> Vec<f32> {
    let levels: Vec<f32> = filters.iter().map(Filter::log_level).collect();
    let is_vowel = |index: &usize| frames[*index].manner == Some(Manner::Vowel);
    let vowel_levels: Vec<f32> = (0..frames.len()).filter(is_vowel).map(|index| levels[index]).collect();
    let vowel_level = vowel_levels.iter().sum::<f32>() / vowel_levels.len().max(1) as f32;
    let correction = |index: usize| match frames[index].manner {
        Some(Manner::Vowel) => (0.85 * (vowel_level - levels[index])).clamp(-2.5, 2.5),
        Some(Manner::Sonorant) => (0.6 * (vowel_level - 0.5 - levels[index])).clamp(-2.0, 2.0),
        _ => timbre.consonant_gain,
    };

    let swell = rng.smooth_noise(frames.len(), 22);
    // The last note dies away.
    let fade_frames = rng.uniform(2.0..30.0);
    let fade_depth = rng.uniform(0.3..2.0);
    let last = frames.len().saturating_sub(1);
    let log_gain = |index: usize| {
        let before = correction(index.saturating_sub(1));
        let after = correction(last.min(index + 1));
        let smoothed = (before + 2.0 * correction(index) + after) / 4.0;
        let fade = fade_depth * (1.0 - (last - index) as f32 / fade_frames).max(0.0);
        smoothed + 0.18 * swell[index] - fade
    };
    (0..frames.len()).map(log_gain).collect()
}

/// Spectra of white noise with the pulses' power, for each frame to take a random run of bins from.
fn noise_spectra(rng: &mut Rng) -> Vec<Complex<f32>> {
    // Noise drawn afresh for each frame loses power in the overlap, which the last factor makes up for.
    let level = (HANN_POWER * WINDOW as f32 / 2.0 * FFT_SIZE as f32 / HOP as f32).sqrt();
    (0..8 * BINS).map(|_| Complex::new(rng.normal(), rng.normal()) * level).collect()
}

/// Sings `score` with the sounds of the `spoken` samples.
pub fn render(spoken: &[f32], score: &Score, timbre: &Timbre, rng: &mut Rng) -> Result<Take, Error> {
    let frames = &score.frames;
    let pulses = excitation(frames, timbre, rng);
    let filters = filters(spoken, frames, timbre, rng);
    let log_gains = log_gains(frames, &filters, timbre, rng);
    let noise = noise_spectra(rng);

    let mut config = StftConfig::new(FFT_SIZE, HOP);
    config.window_length = WINDOW;
    let mut stft = Stft::new(config)?;
    let mut spectra = stft.forward(&pulses)?;
    for (index, spectrum) in cantus_math::rows_mut(&mut spectra).enumerate() {
        let Some(manner) = frames.get(index).and_then(|frame| frame.manner) else {
            spectrum.fill(Complex::default());
            continue;
        };
        let Filter { amplitudes, periodicity } = &filters[index];
        let gain = log_gains[index].exp();
        let noise = &noise[rng.below(noise.len() - BINS)..];
        spectrum[..SILENT_BINS].fill(Complex::default());
        for bin in SILENT_BINS..BINS {
            // A voiced consonant hums below about 1 kHz and hisses above 3 kHz.
            let hum =
                if manner == Manner::Obstruent { (1.6 - bin as f32 / 60.0).clamp(0.0, 1.0) } else { 1.0 };
            let tonal_share = periodicity * hum * (1.0 - timbre.breath[bin] * timbre.breath[bin]);
            let source = spectrum[bin] * tonal_share.sqrt() + noise[bin] * (1.0 - tonal_share).sqrt();
            spectrum[bin] = source * (amplitudes[bin] * gain);
        }
    }
    Ok(Take { samples: stft.inverse(spectra.view(), pulses.len())?, segments: score.segments.clone() })
}
