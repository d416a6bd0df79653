//! Sings a score: pulses at the new pitch and noise, shaped by the envelopes of the spoken phrase.

use std::collections::HashMap;
use std::f32::consts::PI;

use cantus::acoustic::RATE;
use cantus_features::{Complex, Stft, StftConfig};
use cantus_math::Real;

use super::analysis::{BINS, Envelope, SIZE, envelope, hertz_of_bin};
use crate::take::{Segment, Take};
use crate::{Dice, Error};

/// The samples between moments.
pub const HOP: usize = 160;
const WINDOW: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Vowel,
    Sonorant,
    Obstruent,
}

#[derive(Debug, Clone, Copy)]
pub struct Moment {
    /// The sample of the spoken phrase whose sound is sung.
    pub source: f32,
    pub hertz: f32,
    /// `None` in a rest.
    pub manner: Option<Manner>,
}

#[derive(Debug, Clone, Default)]
pub struct Score {
    pub moments: Vec<Moment>,
    pub segments: Vec<Segment>,
}

/// The sound of one made-up voice.
pub struct Timbre {
    /// For each bin, the bin of the speaker's envelope that it takes.
    warp: Vec<f32>,
    /// The log gain of each bin in voiced sounds: effort brightens a voice.
    brightness: Vec<f32>,
    /// The share of noise in each bin of voiced sounds.
    breath: Vec<f32>,
    roughness: f32,
    consonant_gain: f32,
    /// The pitch ratio and the gain of each voice that sings along.
    harmonies: Vec<(f32, f32)>,
}

impl Timbre {
    pub fn new(hertz: f32, dice: &mut Dice) -> Self {
        let bins = || (0..BINS).map(hertz_of_bin);
        let size = dice.ratio(0.87, 1.12) * (hertz / 220.0).powf(0.08);
        // Singers open the jaw on high notes, which raises the first formant.
        let jaw = dice.between(-0.03, 0.2) * (hertz / 220.0);
        let (tilt, ring, ring_at) =
            (dice.between(-0.3, 1.3), dice.between(-0.2, 1.0), dice.between(2400.0, 3600.0));
        let breath = dice.ratio(0.04, 0.6);
        let singers = if dice.chance(0.22) { 1 + dice.below(3) } else { 0 };
        let harmony = |dice: &mut Dice| {
            (
                (dice.pick(&[0.1, -0.12, 3.0, 4.0, -3.0, -4.0, 5.0, -5.0, 7.0, 12.0, -12.0]) / 12.0_f32)
                    .exp2(),
                dice.gain(-10.0, 0.0),
            )
        };
        Self {
            warp: bins()
                .enumerate()
                .map(|(bin, f)| bin as f32 / (size * (1.0 + jaw * (-f / 1100.0).exp())))
                .collect(),
            brightness: bins()
                .map(|f| tilt * f / (f + 700.0) * 1.5 + ring * (-((f - ring_at) / 600.0).powi(2)).exp())
                .collect(),
            breath: bins().map(|f| (breath * (0.25 + f / 2200.0)).min(0.95)).collect(),
            roughness: if dice.chance(0.15) { dice.between(0.1, 0.45) } else { dice.between(0.0, 0.08) },
            consonant_gain: dice.between(-0.6, 0.7),
            harmonies: (0..singers).map(|_| harmony(dice)).collect(),
        }
    }
}

/// Adds band-limited pulses whose spectrum is flat, with a power of `gain` squared.
fn add_pulses(
    out: &mut [f32],
    moments: &[Moment],
    (ratio, gain): (f32, f32),
    roughness: f32,
    dice: &mut Dice,
) {
    const REACH: usize = 6;
    let detune = dice.wander(moments.len() + 1, 12);
    let (mut at, mut swing) = (REACH as f32 + dice.between(0.0, 50.0), roughness);
    while let (Some(taps), Some(now)) =
        (out.get_mut(at as usize - REACH + 1..=at as usize + REACH), moments.get(at as usize / HOP))
    {
        let (index, share) = (at as usize / HOP, (at / HOP as f32).fract());
        let hertz = now.hertz + (moments.get(index + 1).unwrap_or(now).hertz - now.hertz) * share;
        let period =
            RATE as f32 / (hertz * ratio * (1.0 + if ratio == 1.0 { 0.0 } else { 0.008 * detune[index] }));
        // Alternating strengths give the subharmonics of a rough voice.
        swing = -swing;
        let height = gain * period.sqrt() * (1.0 + swing + 0.5 * roughness * dice.normal());
        let fraction = at.fract().max(1e-3);
        let mut sine = (PI * fraction).sin() / PI;
        for (tap, sample) in taps.iter_mut().enumerate() {
            let distance = tap as f32 + 1.0 - REACH as f32 - fraction;
            *sample += height * sine / distance * (1.0 - (distance / REACH as f32).powi(2)).powi(2);
            sine = -sine;
        }
        at += period * (1.0 + 0.03 * roughness * dice.normal());
    }
}

/// The log amplitudes and the periodicity of every moment, in the voice's timbre.
fn envelopes(spoken: &[f32], moments: &[Moment], timbre: &Timbre, dice: &mut Dice) -> Vec<Envelope> {
    let mut known = HashMap::<usize, Envelope>::new();
    let (effort, mouth) = (dice.wander(moments.len(), 25), dice.wander(moments.len(), 20));
    let shape = |(index, moment): (usize, &Moment)| {
        let voiced = moment.manner.is_some_and(|manner| manner != Manner::Obstruent);
        let (frame, share) = (moment.source as usize / HOP, (moment.source / HOP as f32).fract());
        for frame in [frame, frame + 1] {
            known.entry(frame).or_insert_with(|| envelope(spoken, frame * HOP, voiced));
        }
        let (a, b) = (&known[&frame], &known[&(frame + 1)]);
        let blend: Vec<f32> =
            a.log_amplitudes.iter().zip(&b.log_amplitudes).map(|(a, b)| a + (b - a) * share).collect();
        let periodicity = if voiced { 1.0 } else { a.periodicity + (b.periodicity - a.periodicity) * share };
        let (stretch, push) = (1.0 + 0.015 * mouth[index], periodicity * (1.0 + 0.25 * effort[index]));
        let bin = |(&from, &bright): (&f32, &f32)| {
            let from = (from * stretch).min((BINS - 8) as f32);
            let (low, high) = (blend[from as usize], blend[from as usize + 1]);
            low + (high - low) * (from - (from as usize) as f32) + bright * push
        };
        Envelope {
            log_amplitudes: timbre.warp.iter().zip(&timbre.brightness).map(bin).collect(),
            periodicity,
        }
    };
    moments.iter().enumerate().map(shape).collect()
}

/// The log gain of each moment. Sung vowels are about equally loud, where spoken ones are not.
fn even_out(moments: &[Moment], levels: &[f32], timbre: &Timbre, dice: &mut Dice) -> Vec<f32> {
    let vowels = || moments.iter().zip(levels).filter(|(moment, _)| moment.manner == Some(Manner::Vowel));
    let usual = vowels().map(|(_, level)| level).sum::<f32>() / vowels().count().max(1) as f32;
    let swell = dice.wander(moments.len(), 22);
    let gain = |index: usize| match moments[index].manner {
        Some(Manner::Vowel) => (0.85 * (usual - levels[index])).clamp(-2.5, 2.5),
        Some(Manner::Sonorant) => (0.6 * (usual - 0.5 - levels[index])).clamp(-2.0, 2.0),
        _ => timbre.consonant_gain,
    };
    let last = moments.len().saturating_sub(1);
    // The last note dies away.
    let (fade, depth) = (dice.between(2.0, 30.0), dice.between(0.3, 2.0));
    let ending = |index: usize| depth * (1.0 - (last - index) as f32 / fade).max(0.0);
    let smoothed =
        |index: usize| (gain(index.saturating_sub(1)) + 2.0 * gain(index) + gain(last.min(index + 1))) / 4.0;
    (0..moments.len()).map(|index| smoothed(index) + 0.18 * swell[index] - ending(index)).collect()
}

pub fn render(spoken: &[f32], score: &Score, timbre: &Timbre, dice: &mut Dice) -> Result<Take, Error> {
    let (moments, length) = (&score.moments, score.moments.len() * HOP);
    let mut pulses = vec![0.0; length];
    let total = (1.0 + timbre.harmonies.iter().map(|(_, gain)| gain * gain).sum::<f32>()).sqrt();
    for &(ratio, gain) in [(1.0, 1.0)].iter().chain(&timbre.harmonies) {
        add_pulses(&mut pulses, moments, (ratio, gain / total), timbre.roughness, dice);
    }
    let mut stft = Stft::new(StftConfig { window_length: WINDOW, ..StftConfig::new(SIZE, HOP) })?;
    let mut spectra = stft.forward(&pulses)?;

    let mut envelopes = envelopes(spoken, moments, timbre, dice);
    envelopes.iter_mut().for_each(|envelope| f32::exp_in_place(&mut envelope.log_amplitudes));
    let level = |envelope: &Envelope| {
        0.5 * cantus_math::dot(&envelope.log_amplitudes[3..], &envelope.log_amplitudes[3..]).ln()
    };
    let gains = even_out(moments, &envelopes.iter().map(level).collect::<Vec<_>>(), timbre, dice);
    // Noise drawn afresh for each frame loses power in the overlap, which this makes up for.
    let noise_level = (0.375 * WINDOW as f32 / 2.0 * SIZE as f32 / HOP as f32).sqrt();
    let noise: Vec<Complex<f32>> =
        (0..8 * BINS).map(|_| Complex::new(dice.normal(), dice.normal()) * noise_level).collect();
    for (index, mut spectrum) in spectra.rows_mut().into_iter().enumerate() {
        if moments.get(index).is_none_or(|moment| moment.manner.is_none()) {
            spectrum.fill(Complex::default());
            continue;
        }
        let (envelope, gain) = (&envelopes[index], gains[index].exp());
        let obstruent = moments[index].manner == Some(Manner::Obstruent);
        let parts = envelope.log_amplitudes.iter().zip(&timbre.breath).zip(&noise[dice.below(7 * BINS)..]);
        for (bin, (value, ((amplitude, breath), noise))) in spectrum.iter_mut().zip(parts).enumerate() {
            // A voiced consonant hums below and hisses above.
            let hum = if obstruent { (1.6 - bin as f32 / 60.0).clamp(0.0, 1.0) } else { 1.0 };
            let tonal = envelope.periodicity * hum * (1.0 - breath * breath);
            // The pulses have a mean, which a voice does not.
            let low_cut = if bin < 3 { 0.0 } else { gain };
            *value = (*value * tonal.sqrt() + noise * (1.0 - tonal).sqrt()) * (amplitude * low_cut);
        }
    }
    Ok(Take { samples: stft.inverse(spectra.view(), length)?, segments: score.segments.clone() })
}
