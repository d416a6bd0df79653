//! Pitch trackers on tones whose pitch is known.

use std::f64::consts::TAU;

use cantus_features::{Error, Extract, PitchMoves, PitchTracker, Pyin, Yin, YinConfig};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Three octaves up from 90 Hz in two seconds, with vibrato.
fn hertz(seconds: f64) -> f64 {
    90.0 * (1.5 * seconds + 0.02 * (TAU * 5.0 * seconds).sin()).exp2()
}

/// The glide, with a weak fundamental, then a second of noise and a second of a constant.
fn signal(rate: u32) -> Vec<f64> {
    let (mut phase, mut random) = (0.0, Xoshiro256PlusPlus::seed_from_u64(1));
    let sample = |n: u32| {
        phase += TAU * hertz(f64::from(n) / f64::from(rate)) / f64::from(rate);
        match n / rate {
            0 | 1 => 0.4 * phase.sin() + (2.0 * phase).sin() + 0.6 * (3.0 * phase).sin(),
            2 => random.random_range(-1.0..1.0),
            _ => 0.3,
        }
    };
    (0..4 * rate).map(sample).collect()
}

#[test]
fn both_follow_a_glide_and_tell_it_from_noise() {
    for rate in [16_000, 44_100] {
        let (config, signal) = (YinConfig::singing(rate), signal(rate));
        let yin = Yin::new(&config).unwrap().compute(&signal).unwrap();
        let pyin =
            Pyin::new(&config).unwrap().track(&signal.iter().map(|&x| x as f32).collect::<Vec<_>>()).unwrap();
        assert_eq!([yin.nrows(), pyin.len()], [401, 401]);
        for frame in 4..196 {
            let cents = [yin[[frame, 0]], pyin[frame].hertz.into()]
                .map(|found| 1200.0 * (found / hertz(frame as f64 / 100.0)).log2());
            assert!(
                pyin[frame].voiced && cents.iter().all(|cents| cents.abs() < 20.0),
                "{rate} {frame} {cents:?}"
            );
        }
        assert!((205..296).chain(305..395).all(|frame| !pyin[frame].voiced && yin[[frame, 1]] > 0.5));
    }
}

#[test]
fn a_stream_gives_the_batch_pitches() {
    let (plan, signal) = (Pyin::new(&YinConfig::singing(8000)).unwrap(), signal(8000));
    let (mut stream, mut pitches) = (plan.clone().stream().unwrap(), Vec::new());
    signal.chunks(77).for_each(|block| stream.push(block, &mut pitches).unwrap());
    assert!(pitches.len() >= 401 - 130);
    stream.finish(&mut pitches).unwrap();
    assert_eq!(pitches, plan.track(&signal).unwrap());
    assert_eq!([0, 1].map(|length| plan.track(&signal[..length]).unwrap().len()), [0, 1]);
    assert_eq!(plan.track(&[f64::NAN; 9]), Err(Error::NotFinite));
    assert!(Pyin::<f32>::new(&YinConfig { low: 1.0, ..YinConfig::singing(8000) }).is_err());
}

#[test]
fn the_tracker_finds_the_best_of_all_paths() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let moves = PitchMoves { steps: vec![0.0, -0.5], leap: -1.5, switch: -0.7 };
    for _ in 0..20 {
        let evidence: [[f32; 8]; 4] =
            std::array::from_fn(|_| std::array::from_fn(|_| random.random_range(-4.0..0.0)));
        let weight = |&[a, b]: &[usize; 2]| {
            moves.steps.get((a % 4).abs_diff(b % 4)).unwrap_or(&moves.leap)
                + if a / 4 == b / 4 { 0.0 } else { moves.switch }
        };
        let score = |path: &[usize; 4]| {
            path.array_windows().map(weight).sum::<f32>()
                + (0..4).map(|frame| evidence[frame][path[frame]]).sum::<f32>()
        };
        let best = (0..4096)
            .map(|code| [0, 3, 6, 9].map(|shift| code >> shift & 7))
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap();
        let (mut tracker, mut pitches) =
            (PitchTracker::new(vec![0.0, 1.0, 2.0, 3.0], moves.clone()).unwrap(), Vec::new());
        evidence.iter().for_each(|row| tracker.push(row, &mut pitches).unwrap());
        tracker.finish(&mut pitches);
        assert_eq!(
            pitches
                .iter()
                .map(|pitch| pitch.hertz as usize + if pitch.voiced { 0 } else { 4 })
                .collect::<Vec<_>>(),
            best
        );
    }
}
