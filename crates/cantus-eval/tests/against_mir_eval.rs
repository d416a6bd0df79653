//! The expected figures are those of mir_eval 0.8 for the same input.

use approx::assert_abs_diff_eq;
use cantus_eval::{Error, gnsdr, melody_scores, sdr, si_sdr, source_scores};

const EPSILON: f64 = 1e-3;

fn signal(sample: impl Fn(u64) -> f64) -> Vec<f64> {
    (0..6000).map(sample).collect()
}

fn noise(n: u64, factor: u64) -> f64 {
    (n * n * factor % 10_007) as f64 / 10_007.0 - 0.5
}

#[test]
fn separation() {
    let voice = |n: u64| noise(n, 7919) + (n as f64 * 0.05).sin();
    let band = |n: u64| noise(n, 104_729) * (n as f64 * 0.001).cos();
    let echo = |n: u64| n.checked_sub(5).map_or(0.0, voice);
    let estimate = signal(|n| 0.8 * voice(n) + 0.3 * echo(n) + 0.2 * band(n) + 0.1 * noise(n, 613));
    let mixture = signal(|n| voice(n) + band(n));
    let voice = signal(voice);

    let scores = source_scores(&voice, &[&signal(band)], &estimate).unwrap();
    assert_abs_diff_eq!(scores.sdr, 24.5127, epsilon = EPSILON);
    assert_abs_diff_eq!(scores.sir, 26.2507, epsilon = EPSILON);
    assert_abs_diff_eq!(scores.sar, 29.3405, epsilon = EPSILON);

    let clips = [[&voice[..], &mixture, &estimate], [&voice[..3000], &mixture[..3000], &mixture[..3000]]];
    let gain = scores.sdr - sdr(&voice, &mixture).unwrap();
    assert_abs_diff_eq!(gnsdr(clips).unwrap(), gain * 2.0 / 3.0, epsilon = EPSILON);
}

fn true_frame(k: u32) -> (f64, f64) {
    let hertz = if k % 50 < 35 { f64::from(200 + k) } else { 0.0 };
    (f64::from(k + 1) * 0.02, hertz)
}

/// On another grid, with wrong voicing, wrong octaves and pitches that are out of tune.
fn guessed_frame(k: u32) -> (f64, f64) {
    let seconds = f64::from(k) * 0.013;
    let voicing = match k % 70 {
        0..45 => 1.0,
        45..60 => -1.0,
        _ => 0.0,
    };
    let octave = if k % 17 < 3 { 2.0 } else { 1.0 };
    let detuning = if k % 23 < 5 { 1.04 } else { 1.0 };
    (seconds, (199.0 + seconds * 50.0) * octave * detuning * voicing)
}

#[test]
fn melody() {
    let reference: Vec<_> = (0..200).map(true_frame).collect();
    let estimate: Vec<_> = (0..300).map(guessed_frame).collect();
    let scores = melody_scores(&reference, &estimate).unwrap();
    assert_abs_diff_eq!(scores.voicing_recall, 0.6596, epsilon = EPSILON);
    assert_abs_diff_eq!(scores.voicing_false_alarm, 0.7167, epsilon = EPSILON);
    assert_abs_diff_eq!(scores.raw_pitch, 0.5532, epsilon = EPSILON);
    assert_abs_diff_eq!(scores.raw_chroma, 0.6170, epsilon = EPSILON);
    assert_abs_diff_eq!(scores.overall, 0.3781, epsilon = EPSILON);
}

#[test]
fn edge_cases_are_finite_or_errors() {
    assert_eq!(si_sdr(&[1.0], &[2.0]), Ok(200.0));
    assert_eq!(sdr(&[1.0], &[0.0]), Ok(-200.0));
    assert_eq!(si_sdr(&[0.0], &[1.0]), Err(Error::Silent));
    assert_eq!(sdr(&[0.0], &[1.0]), Err(Error::Silent));
    assert_eq!(melody_scores(&[(1.0, 0.0), (0.5, 0.0)], &[(0.0, 0.0)]), Err(Error::Order(1)));
}
