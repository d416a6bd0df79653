//! The test files, and the signal in them.

use std::f64::consts::TAU;
use std::ops::Range;
use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use cantus_audio::{Audio, Decoder, Error};

pub const SECONDS: f64 = 1.2;

pub fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

pub fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

pub fn try_decode(bytes: &[u8]) -> Result<Audio, Error> {
    Decoder::from_reader(bytes)?.read_to_end()
}

#[track_caller]
pub fn decode(bytes: &[u8]) -> Audio {
    try_decode(bytes).unwrap()
}

/// The offset of the first occurrence of `pattern`.
#[track_caller]
pub fn find(bytes: &[u8], pattern: &[u8]) -> usize {
    bytes.windows(pattern.len()).position(|window| window == pattern).unwrap()
}

/// Replaces the bytes at `offset`.
pub fn patched(mut bytes: Vec<u8>, offset: usize, patch: &[u8]) -> Vec<u8> {
    bytes[offset..offset + patch.len()].copy_from_slice(patch);
    bytes
}

/// Checks that the left channel holds the stretch `part` of a sweep that began at `start` seconds.
#[track_caller]
pub fn assert_sweep(name: &str, audio: &Audio, start: f64, part: Range<f64>) {
    let rate = f64::from(audio.rate());
    let frames = ((start + part.start) * rate) as usize..((start + part.end) * rate) as usize;
    assert!(frames.end <= audio.frames(), "{name} has only {} s", audio.seconds());
    let mut product = 0.0;
    let mut energy = 0.0;
    for frame in frames.clone() {
        let time = frame as f64 / rate - start;
        let sample = f64::from(audio.samples()[frame * audio.channels()]);
        product += sample * (TAU * (200.0 + 600.0 * time) * time).sin();
        energy += sample * sample;
    }
    // A shift of a tenth of a millisecond would bring the whole sweep's correlation down to 0.85.
    let correlation = product / (energy * 0.5 * frames.len() as f64).sqrt();
    assert!(correlation > 0.95, "{name}: correlation {correlation}");
    let amplitude = 2.0 * product / frames.len() as f64;
    assert!((0.33..0.55).contains(&amplitude), "{name}: amplitude {amplitude}");
}

/// Checks that a file gives the sweep and nothing else, and reports no damage.
#[track_caller]
pub fn assert_whole_sweep(name: &str, audio: &Audio) {
    assert_sweep(name, audio, 0.0, 0.0..1.19);
    assert_eq!(audio.damage(), [], "{name}");
    assert_abs_diff_eq!(audio.seconds(), SECONDS, epsilon = 0.001);
}
