//! Pitch trackers on tones whose pitch is known.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use cantus_features::{Error, Extract, PitchTracker, PitchTransitions, Pyin, Yin, YinConfig};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Three octaves up from 90 Hz in two seconds, with vibrato.
fn hertz(seconds: f64) -> f64 {
    90.0 * (1.5 * seconds + 0.02 * (TAU * 5.0 * seconds).sin()).exp2()
}

/// The glide, with a weak fundamental, then a second of noise and a second of a constant.
fn signal(rate: u32) -> Vec<f64> {
    let mut phase = 0.0;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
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

fn cents(found: f64, truth: f64) -> f64 {
    1200.0 * (found / truth).log2()
}

#[test]
fn both_follow_a_glide_and_tell_it_from_noise() {
    for rate in [16_000, 44_100] {
        let config = YinConfig::singing(rate);
        let signal = signal(rate);
        let singles: Vec<f32> = signal.iter().map(|&sample| sample as f32).collect();
        let yin = Yin::new(&config).unwrap().compute(&signal).unwrap();
        let pyin = Pyin::new(&config).unwrap().track(&singles).unwrap();
        assert_eq!([yin.nrows(), pyin.len()], [401, 401]);
        for frame in 4..196 {
            let truth = hertz(frame as f64 / 100.0);
            assert!(pyin[frame].voiced, "{rate} Hz, frame {frame}");
            assert_abs_diff_eq!(cents(yin[[frame, 0]], truth), 0.0, epsilon = 20.0);
            assert_abs_diff_eq!(cents(pyin[frame].hertz.into(), truth), 0.0, epsilon = 20.0);
        }
        for frame in (205..296).chain(305..395) {
            assert!(!pyin[frame].voiced && yin[[frame, 1]] > 0.5, "{rate} Hz, frame {frame}");
        }
    }
}

const RATE: u32 = 16_000;

/// The amplitude of each harmonic: a sine, a sawtooth, a clarinet and a train of pulses.
const TIMBRES: [fn(f64) -> f64; 4] = [
    |harmonic| f64::from(harmonic == 1.0),
    |harmonic| harmonic.recip(),
    |harmonic| harmonic % 2.0 / harmonic,
    |_| 1.0,
];

/// 0.3 s of a tone with harmonics up to 7.6 kHz, over white noise of this amplitude.
fn tone(hertz: f64, timbre: fn(f64) -> f64, noise: f64) -> Vec<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let sample = |n: u32| {
        let phase = TAU * hertz * f64::from(n) / f64::from(RATE);
        let harmonics = (1..=(7600.0 / hertz) as u32).map(f64::from);
        let clean: f64 = harmonics.map(|harmonic| timbre(harmonic) * (harmonic * phase).sin()).sum();
        (clean + noise * random.random_range(-1.0..1.0)) as f32
    };
    (0..RATE * 3 / 10).map(sample).collect()
}

#[test]
fn high_tones_get_their_own_pitch() {
    let config = YinConfig::any_soloist(RATE);
    let pyin = Pyin::new(&config).unwrap();
    let mut yin = Yin::new(&config).unwrap();
    // At 2133 Hz the period lies halfway between two samples.
    for hertz in [523.3, 784.0, 1108.7, 1320.0, 1480.0, 1760.0, 1864.7, 2093.0, 2133.3, 2190.0] {
        for timbre in TIMBRES {
            for noise in [0.0, 0.2] {
                let signal = tone(hertz, timbre, noise);
                for pitch in &pyin.track(&signal).unwrap()[3..28] {
                    assert!(
                        pitch.voiced && cents(pitch.hertz.into(), hertz).abs() < 15.0,
                        "{hertz} Hz: {pitch:?}"
                    );
                }
                let found = yin.compute(&signal).unwrap()[[15, 0]];
                assert_abs_diff_eq!(cents(found.into(), hertz), 0.0, epsilon = 10.0);
            }
        }
    }
}

#[test]
fn tones_outside_the_range_are_unvoiced() {
    for config in [YinConfig::singing(RATE), YinConfig::any_soloist(RATE)] {
        let pyin = Pyin::new(&config).unwrap();
        let below = [30.0, 41.2, 49.0, 55.0];
        let above = [1.02 * config.high, 2489.0, 2960.0, 3520.0, 4186.0, 6400.0];
        for hertz in below.into_iter().chain(above) {
            for timbre in TIMBRES {
                for noise in [0.0, 0.2] {
                    let pitches = pyin.track(&tone(hertz, timbre, noise)).unwrap();
                    assert_eq!(
                        pitches.iter().find(|pitch| pitch.voiced),
                        None,
                        "{hertz} Hz, noise of {noise}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_short_note_an_octave_up_is_not_passed_under() {
    let notes = [660.0, 1320.0, 660.0, 1980.0, 660.0];
    let signal = notes.map(|hertz| tone(hertz, TIMBRES[1], 0.0)).concat();
    let pitches = Pyin::new(&YinConfig::any_soloist(RATE)).unwrap().track(&signal).unwrap();
    for (hertz, frames) in notes.into_iter().zip(pitches.chunks(30)) {
        assert_abs_diff_eq!(cents(frames[15].signed_hertz().into(), hertz), 0.0, epsilon = 10.0);
    }
}

#[test]
fn a_stream_gives_the_batch_pitches() {
    let plan = Pyin::new(&YinConfig::singing(8000)).unwrap();
    let signal = signal(8000);
    let mut stream = plan.clone().stream().unwrap();
    let mut pitches = Vec::new();
    for block in signal.chunks(77) {
        stream.push(block, &mut pitches).unwrap();
    }
    assert!(pitches.len() >= 401 - 130);
    stream.finish(&mut pitches).unwrap();
    assert_eq!(pitches, plan.track(&signal).unwrap());
}

#[test]
fn tiny_and_bad_inputs() {
    let mut config = YinConfig::singing(8000);
    let plan = Pyin::new(&config).unwrap();
    assert_eq!(plan.track(&[0.0; 0]).unwrap().len(), 0);
    assert_eq!(plan.track(&[1.0]).unwrap().len(), 1);
    assert_eq!(plan.track(&[f64::NAN; 9]), Err(Error::NotFinite));
    config.low = 1.0;
    assert!(matches!(Pyin::<f32>::new(&config), Err(Error::Config(_))));
}

#[test]
fn the_tracker_finds_the_best_of_all_paths() {
    const BINS: usize = 4;
    const FRAMES: usize = 4;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let transitions = PitchTransitions::new(vec![0.0, -0.5], -1.5, -0.7);
    let weight = |&[from, to]: &[usize; 2]| {
        let movement = transitions.steps.get((from % BINS).abs_diff(to % BINS)).unwrap_or(&transitions.leap);
        if from / BINS == to / BINS { *movement } else { movement + transitions.switch }
    };
    for _ in 0..20 {
        let evidence: [[f32; 2 * BINS]; FRAMES] =
            std::array::from_fn(|_| std::array::from_fn(|_| random.random_range(-4.0..0.0)));
        let score = |path: &[usize; FRAMES]| {
            let of_moves: f32 = path.array_windows().map(weight).sum();
            let of_states: f32 = evidence.iter().zip(path).map(|(frame, &state)| frame[state]).sum();
            of_moves + of_states
        };
        // Each octal digit of a code is a state.
        let paths = (0..0o10000).map(|code| [0, 3, 6, 9].map(|shift| code >> shift & 7));
        let best = paths.max_by(|a, b| score(a).total_cmp(&score(b))).unwrap();

        let mut tracker = PitchTracker::new(vec![0.0, 1.0, 2.0, 3.0], transitions.clone()).unwrap();
        let mut pitches = Vec::new();
        for frame in &evidence {
            tracker.push(frame, &mut pitches).unwrap();
        }
        tracker.finish(&mut pitches);
        let states = pitches.iter().map(|pitch| pitch.hertz as usize + if pitch.voiced { 0 } else { BINS });
        assert_eq!(states.collect::<Vec<_>>(), best);
    }
}
