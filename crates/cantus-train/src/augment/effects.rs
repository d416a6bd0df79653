//! What a producer does to a voice, to a band and to a mix.

use cantus::acoustic::MidSide;

use super::choir;
use super::filter::{Biquad, filter, random_equaliser};
use crate::Rng;
use crate::take::{Take, amplify, samples};

/// The samples over which a changing gain is held or ramped.
const BLOCK: usize = samples(0.005);
/// The share of the way to a block's level that the compressor's envelope rises, and falls. It follows within about
/// 30 ms.
const ATTACK: f32 = 0.7;
const RELEASE: f32 = 0.12;

/// Soft clipping towards an amplitude of `1 / drive`.
pub fn saturate(signal: &mut [f32], drive: f32) {
    for sample in signal {
        *sample /= (1.0 + (*sample * drive).powi(2)).sqrt();
    }
}

/// Lowers whatever is louder than `threshold`. A `strength` of 0 does nothing, and one of 1 limits.
fn compress(signal: &mut [f32], threshold: f32, strength: f32) {
    let mut envelope = threshold;
    let mut gain = 1.0;
    for block in signal.chunks_mut(BLOCK) {
        let level = (cantus_math::dot(block, block) / BLOCK as f32).sqrt();
        envelope += (level - envelope) * if level > envelope { ATTACK } else { RELEASE };
        let target = (threshold / envelope).min(1.0).powf(strength);
        let ramp = (target - gain) / BLOCK as f32;
        for (index, sample) in block.iter_mut().enumerate() {
            *sample *= gain + ramp * index as f32;
        }
        gain += ramp * BLOCK as f32;
    }
}

fn set_unit_power(take: &mut Take) {
    let power = take.active_power();
    if power > 1e-6 {
        amplify(&mut take.samples, power.sqrt().recip());
    }
}

fn equalise_voice(voice: &mut [f32], rng: &mut Rng) {
    let [low, middle, high] = random_equaliser(8.0, rng);
    // Voices on records are far brighter than read speech.
    let air = Biquad::peak(rng.log_uniform(2500.0..5500.0), 0.3, rng.gain(-2.0..12.0));
    let low_cut = Biquad::high_pass(rng.log_uniform(60.0..260.0));
    filter(voice, [low_cut, low, middle, high, air]);
}

/// The narrow band of a telephone or a megaphone.
fn band_limit(voice: &mut [f32], rng: &mut Rng) {
    let low_cut = Biquad::high_pass(rng.log_uniform(250.0..1200.0));
    let high_cut = Biquad::low_pass(rng.log_uniform(2000.0..5000.0));
    filter(voice, [low_cut, high_cut]);
}

/// Lets the level drift by about 5 dB over a second and a half.
fn drift_level(voice: &mut [f32], rng: &mut Rng) {
    let drift = rng.smooth_noise(voice.len() / BLOCK + 1, 300);
    for (block, drift) in voice.chunks_mut(BLOCK).zip(drift) {
        amplify(block, (0.6 * drift).exp().min(1.5));
    }
}

/// The voice equalised, compressed, sometimes distorted or doubled, at a power near 1 while it sings.
pub fn produce(take: &Take, rng: &mut Rng) -> MidSide {
    let mut voice = take.clone();
    equalise_voice(&mut voice.samples, rng);
    set_unit_power(&mut voice);
    let threshold = rng.gain(-18.0..-3.0);
    compress(&mut voice.samples, threshold, rng.uniform(0.0..0.8));
    if rng.chance(0.12) {
        set_unit_power(&mut voice);
        saturate(&mut voice.samples, rng.log_uniform(0.5..5.0));
    }
    if rng.chance(0.06) {
        band_limit(&mut voice.samples, rng);
    }
    set_unit_power(&mut voice);
    if rng.chance(0.25) {
        drift_level(&mut voice.samples, rng);
    }

    let pan = if rng.chance(0.12) { rng.uniform(-0.5..0.5) } else { 0.0 };
    let side = voice.samples.iter().map(|sample| sample * pan).collect();
    let mut sound = MidSide { mid: voice.samples, side };
    choir::add_doubles(&mut sound, rng);
    sound
}

pub fn equalise_band(band: &mut MidSide, rng: &mut Rng) {
    let filters = random_equaliser(7.0, rng);
    filter(&mut band.mid, filters);
    filter(&mut band.side, filters);
}

/// Makes the band stop or drop away for a while.
pub fn add_break(band: &mut MidSide, rng: &mut Rng) {
    let length = band.mid.len();
    let start = rng.below(length);
    let end = length.min(start + rng.below(length / 2));
    let gain = rng.gain(-35.0..-6.0);
    amplify(&mut band.mid[start..end], gain);
    amplify(&mut band.side[start..end], gain);
}

/// Sometimes limits or dulls the whole mix.
pub fn master(song: &mut MidSide, rng: &mut Rng) {
    if rng.chance(0.25) {
        saturate(&mut song.mid, rng.uniform(0.1..0.35));
    }
    if rng.chance(0.06) {
        let high_cut = [Biquad::low_pass(rng.log_uniform(3000.0..7000.0)); 2];
        filter(&mut song.mid, high_cut);
        filter(&mut song.side, high_cut);
    }
}
