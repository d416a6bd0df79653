//! No file makes the decoder panic, or deliver what it promises not to.

use std::panic::catch_unwind;

use cantus_audio::Decoder;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::sweep::*;

const MUTATIONS: u64 = 40;
/// The headers lie within this many bytes of one end.
const HEADER_BYTES: usize = 900;

fn mutate(mut file: Vec<u8>, seed: u64) -> Vec<u8> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    for _ in 0..rng.random_range(1..4) {
        let from_edge = rng.random_range(0..HEADER_BYTES.min(file.len()));
        let start = match rng.random_range(0..3) {
            0 => from_edge,
            1 => file.len() - 1 - from_edge,
            _ => rng.random_range(0..file.len()),
        };
        let end = file.len().min(start + rng.random_range(1..9));
        match rng.random_range(0..8) {
            0 => file.truncate(end),
            1 => drop(file.drain(start + 1..end)),
            2 => file[start..end].fill(0),
            3 => file[start..end].fill(0xff),
            4 => file[start] ^= 1 << rng.random_range(0..8),
            _ => file[start] = rng.random(),
        }
    }
    file
}

fn play(file: &[u8]) {
    let Ok(mut decoder) = Decoder::from_reader(file) else { return };
    let channels = decoder.channels();
    let mut frames = 0;
    let is_refused = loop {
        let block = match decoder.next_block() {
            Ok(Some(block)) => block,
            end => break end.is_err(),
        };
        assert!(block.len().is_multiple_of(channels) && block.iter().all(|sample| sample.is_finite()));
        frames += block.len() / channels;
    };
    assert!(is_refused || frames > 0);
    let seconds = frames as f64 / f64::from(decoder.rate());
    assert!(seconds < 700.0);
    assert!(decoder.damage().iter().all(|damage| damage.seconds >= 0.0 && damage.start <= seconds + 0.1));
}

#[test]
fn random_damage_never_panics() {
    let mut failures = Vec::new();
    for entry in std::fs::read_dir(path("")).unwrap() {
        let path = entry.unwrap().path();
        let file = std::fs::read(&path).unwrap();
        for seed in 0..MUTATIONS {
            if catch_unwind(|| play(&mutate(file.clone(), seed))).is_err() {
                failures.push(format!("{} with seed {seed}", path.display()));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
