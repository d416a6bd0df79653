//! The expected figures are those of mir_eval 0.8 for the same input.

use cantus_eval::{Error, gnsdr, melody_scores, sdr, si_sdr, source_scores};

#[track_caller]
fn assert_close<const N: usize>(ours: [f64; N], expected: [f64; N]) {
    assert!(ours.iter().zip(expected).all(|(ours, expected)| (ours - expected).abs() < 1e-3), "{ours:?}");
}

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
    let estimate = signal(|n| {
        0.8 * voice(n) + 0.3 * n.checked_sub(5).map_or(0.0, voice) + 0.2 * band(n) + 0.1 * noise(n, 613)
    });
    let (mixture, voice) = (signal(|n| voice(n) + band(n)), signal(voice));
    let scores = source_scores(&voice, &[&signal(band)], &estimate).unwrap();
    assert_close([scores.sdr, scores.sir, scores.sar], [24.5127, 26.2507, 29.3405]);
    let clips = [[&voice[..], &mixture, &estimate], [&voice[..3000], &mixture[..3000], &mixture[..3000]]];
    assert_close([gnsdr(clips).unwrap()], [(scores.sdr - sdr(&voice, &mixture).unwrap()) * 2.0 / 3.0]);
}

#[test]
fn melody() {
    let truth = |k: u32| (f64::from(k + 1) * 0.02, if k % 50 < 35 { f64::from(200 + k) } else { 0.0 });
    let guess = |k: u32| {
        let (time, sign) = (
            f64::from(k) * 0.013,
            if k % 70 < 45 {
                1.0
            } else if k % 70 < 60 {
                -1.0
            } else {
                0.0
            },
        );
        (
            time,
            (199.0 + time * 50.0)
                * if k % 17 < 3 { 2.0 } else { 1.0 }
                * if k % 23 < 5 { 1.04 } else { 1.0 }
                * sign,
        )
    };
    let s = melody_scores(&(0..200).map(truth).collect::<Vec<_>>(), &(0..300).map(guess).collect::<Vec<_>>())
        .unwrap();
    assert_close(
        [s.voicing_recall, s.voicing_false_alarm, s.raw_pitch, s.raw_chroma, s.overall],
        [0.6596, 0.7167, 0.5532, 0.6170, 0.3781],
    );
}

#[test]
fn si_sdr_forgives_a_gain_and_edges_are_finite_or_errors() {
    assert_close([si_sdr(&[1.0, 0.0], &[5.0, 0.5]).unwrap()], [20.0]);
    assert_eq!([si_sdr(&[1.0], &[2.0]), sdr(&[1.0], &[0.0])], [Ok(200.0), Ok(-200.0)]);
    assert_eq!([si_sdr(&[0.0], &[1.0]), sdr(&[0.0], &[1.0])], [Err(Error::Empty), Err(Error::Empty)]);
    assert_eq!(melody_scores(&[(1.0, 0.0), (0.5, 0.0)], &[(0.0, 0.0)]), Err(Error::Order));
}
