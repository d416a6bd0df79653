//! Resampling keeps time, length and the passband.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use cantus_audio::{Audio, Error, Resampler};

fn tone(hertz: f64, rate: u32, frames: usize) -> Audio {
    Audio::new(
        (0..frames).map(|n| (TAU * hertz * n as f64 / f64::from(rate)).sin() as f32).collect(),
        1,
        rate,
    )
    .unwrap()
}

#[test]
fn a_tone_keeps_its_phase() {
    for (from, to) in
        [(44_100, 16_000), (48_000, 16_000), (8_000, 44_100), (22_050, 48_000), (44_101, 16_000)]
    {
        let converted = tone(1000.0, from, from as usize / 2 + 7).resampled(to).unwrap();
        assert_eq!(converted.frames(), ((from as usize / 2 + 7) * to as usize).div_ceil(from as usize));
        let expected = tone(1000.0, to, converted.frames());
        let middle = to as usize / 10..to as usize * 7 / 20;
        assert_abs_diff_eq!(converted.samples()[middle.clone()], expected.samples()[middle], epsilon = 1e-3);
    }
}

#[test]
fn what_the_new_rate_cannot_hold_is_removed() {
    let converted = tone(8_500.0, 48_000, 48_000).resampled(16_000).unwrap();
    assert!(converted.samples()[2000..14_000].iter().all(|sample| sample.abs() < 1e-4));
}

#[test]
fn blocks_of_any_size_give_the_same_samples() {
    let audio = Audio::new(tone(440.0, 44_100, 9000).into_samples(), 2, 44_100).unwrap();
    for frames in [1, 441, 5000] {
        let mut resampler = Resampler::new(2, 44_100, 16_000).unwrap();
        let mut out = Vec::new();
        for block in audio.samples().chunks(2 * frames) {
            resampler.push(block, &mut out).unwrap();
        }
        resampler.finish(&mut out).unwrap();
        assert_eq!(out, audio.resampled(16_000).unwrap().samples());
    }
}

#[test]
fn tiny_and_malformed_input() {
    assert_eq!([0, 1].map(|frames| tone(1.0, 44_100, frames).resampled(16_000).unwrap().frames()), [0, 1]);
    assert!(matches!(Audio::new(vec![0.0; 3], 2, 8000), Err(Error::PartialFrame(2))));
    assert!(matches!(Audio::new(vec![], 0, 8000), Err(Error::Layout { .. })));
    assert!(matches!(Resampler::new(1, 0, 8000), Err(Error::Layout { .. })));
}
