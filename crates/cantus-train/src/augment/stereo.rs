//! Arithmetic on both channels of a sound.

use cantus::acoustic::MidSide;

use crate::take;

pub fn add(target: &mut MidSide, sound: &MidSide, gain: f32) {
    cantus_math::add_scaled(&mut target.mid, gain, &sound.mid);
    cantus_math::add_scaled(&mut target.side, gain, &sound.side);
}

/// Adds a mono sound, with `pan` from -1 (right) to 1 (left).
pub fn add_panned(target: &mut MidSide, sound: &[f32], gain: f32, pan: f32) {
    cantus_math::add_scaled(&mut target.mid, gain, sound);
    cantus_math::add_scaled(&mut target.side, gain * pan, sound);
}

pub fn amplify(sound: &mut MidSide, gain: f32) {
    take::amplify(&mut sound.mid, gain);
    take::amplify(&mut sound.side, gain);
}
