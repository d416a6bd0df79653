//! Makes several voices of one.

use cantus::acoustic::MidSide;

use super::filter::{filter, random_equaliser};
use super::speed::sample_at;
use super::stereo;
use crate::Rng;
use crate::take::samples;

/// Another singer is a little late and a little out of tune, by amounts that keep changing. A delay that wavers by
/// `depth` around `delay`, both in samples, gives both.
fn wavering_copy(voice: &[f32], delay: f32, depth: f32, rng: &mut Rng) -> Vec<f32> {
    let lags = rng.smooth_noise(voice.len(), samples(0.3));
    lags.iter().enumerate().map(|(index, lag)| sample_at(voice, index as f32 - delay - depth * lag)).collect()
}

/// Double tracking: sometimes adds up to three quieter copies, left and right in turn.
pub fn add_doubles(sound: &mut MidSide, rng: &mut Rng) {
    let lead = sound.mid.clone();
    let doubles = if rng.chance(0.3) { 1 + rng.below(3) } else { 0 };
    let mut pan = rng.uniform(0.0..1.3).min(1.0);
    for _ in 0..doubles {
        let delay = rng.log_uniform(100.0..800.0);
        let depth = rng.uniform(10.0..70.0);
        let gain = rng.gain(-10.0..-1.0);
        stereo::add_panned(sound, &wavering_copy(&lead, delay, depth, rng), gain, pan);
        pan = -pan;
    }
}

/// Adds three to six equally loud singers in unison, each with a timbre and a place of their own. The power stays
/// about the same.
pub fn add_choir(sound: &mut MidSide, rng: &mut Rng) {
    let lead = sound.mid.clone();
    let singers = 3 + rng.below(4);
    let gain = ((1 + singers) as f32).sqrt().recip();
    stereo::amplify(sound, gain);
    for _ in 0..singers {
        let delay = rng.uniform(-500.0..700.0);
        let depth = rng.uniform(30.0..110.0);
        let mut copy = wavering_copy(&lead, delay, depth, rng);
        filter(&mut copy, random_equaliser(8.0, rng));
        stereo::add_panned(sound, &copy, gain, rng.uniform(-1.0..1.0));
    }
}
