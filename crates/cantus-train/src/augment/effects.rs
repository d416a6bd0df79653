//! What a producer does to a voice and to a mix.

use std::f32::consts::TAU;

use cantus::acoustic::{MidSide, RATE};

use crate::Dice;
use crate::take::{Segment, Take, samples};

/// The signal between its samples, by cubic (Catmull-Rom) interpolation.
#[inline(always)]
pub fn interpolate([a, b, c, d]: [f32; 4], share: f32) -> f32 {
    b + 0.5 * share * (c - a + share * (2.0 * a - 5.0 * b + 4.0 * c - d + share * (3.0 * (b - c) + d - a)))
}

fn sample_at(signal: &[f32], at: f32) -> f32 {
    let around = signal.get((at as usize).wrapping_sub(1)..).and_then(|rest| rest.first_chunk());
    around.map_or(0.0, |&around| interpolate(around, at - (at as usize) as f32))
}

/// A phrase as a tape played at another speed, which moves pitch and formants together.
pub fn replay(source: &Take, phrase: &[Segment], speed: f32) -> Take {
    let (Some(first), Some(last)) = (phrase.first(), phrase.last()) else { return Take::default() };
    // Breaths belong to singing, so the rest before a phrase is kept.
    let rest_start = source
        .segments
        .iter()
        .map(|segment| segment.span.end)
        .take_while(|&end| end <= first.span.start)
        .last();
    let start = first.span.start.saturating_sub(samples(0.35)).max(rest_start.unwrap_or(0));
    let moved = |at: usize| ((at - start) as f32 / speed) as usize;
    let signal = &source.samples[start..];
    Take {
        samples: (0..moved(last.span.end)).map(|at| sample_at(signal, at as f32 * speed)).collect(),
        segments: phrase
            .iter()
            .map(|segment| Segment { span: moved(segment.span.start)..moved(segment.span.end), ..*segment })
            .collect(),
    }
}

/// A second-order filter from Bristow-Johnson's formulas: `b0 b1 b2 a1 a2`.
#[derive(Clone, Copy)]
pub struct Biquad([f32; 5]);

impl Biquad {
    fn design(hertz: f32, q: f32, make: impl Fn(f32, f32) -> [f32; 6]) -> Self {
        let (sine, cosine) = (TAU * hertz / RATE as f32).sin_cos();
        let [b0, b1, b2, a0, a1, a2] = make(cosine, sine / (2.0 * q));
        Self([b0, b1, b2, a1, a2].map(|value| value / a0))
    }

    pub fn peak(hertz: f32, q: f32, gain: f32) -> Self {
        let root = gain.sqrt();
        Self::design(hertz, q, |c, alpha| {
            [
                1.0 + alpha * root,
                -2.0 * c,
                1.0 - alpha * root,
                1.0 + alpha / root,
                -2.0 * c,
                1.0 - alpha / root,
            ]
        })
    }

    pub fn high_pass(hertz: f32) -> Self {
        Self::design(hertz, 0.7, |c, alpha| {
            [(1.0 + c) / 2.0, -1.0 - c, (1.0 + c) / 2.0, 1.0 + alpha, -2.0 * c, 1.0 - alpha]
        })
    }

    pub fn low_pass(hertz: f32) -> Self {
        Self::design(hertz, 0.7, |c, alpha| {
            [(1.0 - c) / 2.0, 1.0 - c, (1.0 - c) / 2.0, 1.0 + alpha, -2.0 * c, 1.0 - alpha]
        })
    }
}

pub fn filter<const N: usize>(signal: &mut [f32], filters: [Biquad; N]) {
    let mut states = [[0.0_f32; 2]; N];
    for sample in signal {
        // The offset keeps a dying filter away from slow subnormal numbers.
        *sample = filters.iter().zip(&mut states).fold(
            *sample + 1e-12,
            |x, (Biquad([b0, b1, b2, a1, a2]), state)| {
                let y = b0 * x + state[0];
                *state = [b1 * x + state[1] - a1 * y, b2 * x + 1e-15 - a2 * y];
                y
            },
        );
    }
}

fn equaliser(decibels: f32, dice: &mut Dice) -> [Biquad; 3] {
    [(100.0, 600.0), (500.0, 2500.0), (2000.0, 6500.0)].map(|(low, high)| {
        Biquad::peak(dice.ratio(low, high), dice.ratio(0.4, 1.5), dice.gain(-decibels, decibels))
    })
}

pub fn equalise_both(sound: &mut MidSide, decibels: f32, dice: &mut Dice) {
    let filters = equaliser(decibels, dice);
    filter(&mut sound.mid, filters);
    filter(&mut sound.side, filters);
}

pub fn saturate(signal: &mut [f32], drive: f32) {
    signal.iter_mut().for_each(|sample| *sample /= (1.0 + (*sample * drive).powi(2)).sqrt());
}

/// Lowers whatever is louder than `threshold`, by a factor that follows the level within about 30 ms.
fn compress(signal: &mut [f32], threshold: f32, strength: f32) {
    const BLOCK: usize = 80;
    let (mut level, mut gain) = (threshold, 1.0);
    for block in signal.chunks_mut(BLOCK) {
        let now = (cantus_math::dot(block, block) / BLOCK as f32).sqrt();
        level += (now - level) * if now > level { 0.7 } else { 0.12 };
        let step = ((threshold / level).min(1.0).powf(strength) - gain) / BLOCK as f32;
        block.iter_mut().enumerate().for_each(|(index, sample)| *sample *= gain + step * index as f32);
        gain += step * BLOCK as f32;
    }
}

fn set_unit_power(take: &mut Take) {
    let power = take.active_power();
    let gain = if power > 1e-6 { power.sqrt().recip() } else { 1.0 };
    take.samples.iter_mut().for_each(|sample| *sample *= gain);
}

/// The voice equalised, compressed, sometimes distorted or doubled, at a power near 1 while it sings.
pub fn produce(take: &Take, dice: &mut Dice) -> MidSide {
    let mut voice = take.clone();
    let [low, middle, high] = equaliser(8.0, dice);
    // Voices on records are far brighter than read speech.
    let air = Biquad::peak(dice.ratio(2500.0, 5500.0), 0.3, dice.gain(-2.0, 12.0));
    filter(&mut voice.samples, [Biquad::high_pass(dice.ratio(60.0, 260.0)), low, middle, high, air]);
    set_unit_power(&mut voice);
    compress(&mut voice.samples, dice.gain(-18.0, -3.0), dice.between(0.0, 0.8));
    if dice.chance(0.12) {
        set_unit_power(&mut voice);
        saturate(&mut voice.samples, dice.ratio(0.5, 5.0));
    }
    if dice.chance(0.06) {
        filter(
            &mut voice.samples,
            [Biquad::high_pass(dice.ratio(250.0, 1200.0)), Biquad::low_pass(dice.ratio(2000.0, 5000.0))],
        );
    }
    set_unit_power(&mut voice);
    if dice.chance(0.25) {
        let level = dice.wander(voice.samples.len() / 80 + 1, 300);
        for (block, level) in voice.samples.chunks_mut(80).zip(level) {
            let gain = (0.6 * level).exp().min(1.5);
            block.iter_mut().for_each(|sample| *sample *= gain);
        }
    }

    let dry = voice.samples;
    let pan = if dice.chance(0.12) { dice.between(-0.5, 0.5) } else { 0.0 };
    let mut sound = MidSide { side: dry.iter().map(|sample| sample * pan).collect(), mid: dry.clone() };
    let (doubles, width) =
        (if dice.chance(0.3) { 1 + dice.below(3) } else { 0 }, dice.between(0.0, 1.3).min(1.0));
    for double in 0..doubles {
        // A second take is a little late and a little out of tune, by amounts that keep changing.
        let (delay, depth, gain) =
            (dice.ratio(100.0, 800.0), dice.between(10.0, 70.0), dice.gain(-10.0, -1.0));
        let lags = dice.wander(dry.len(), samples(0.3));
        let copy: Vec<f32> = lags
            .iter()
            .enumerate()
            .map(|(at, lag)| sample_at(&dry, at as f32 - delay - depth * lag))
            .collect();
        cantus_math::add_scaled(&mut sound.mid, gain, &copy);
        cantus_math::add_scaled(&mut sound.side, gain * if double % 2 == 0 { width } else { -width }, &copy);
    }
    sound
}

/// Sometimes limits or dulls the whole mix.
pub fn master(song: &mut MidSide, dice: &mut Dice) {
    if dice.chance(0.25) {
        saturate(&mut song.mid, dice.between(0.1, 0.35));
    }
    if dice.chance(0.06) {
        let dull = [Biquad::low_pass(dice.ratio(3000.0, 7000.0)); 2];
        filter(&mut song.mid, dull);
        filter(&mut song.side, dull);
    }
}
