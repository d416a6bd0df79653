//! Descriptors. The expected figures are those of librosa 0.11 and Essentia 2.1 on the same signal.

use approx::assert_abs_diff_eq;
use cantus_features::{Descriptor, Descriptors, Extract, Mel, MelConfig, StftConfig, onset_strength};

fn signal() -> Vec<f64> {
    (0..4000)
        .map(f64::from)
        .map(|n| 0.5 * (n * 0.17 + n * n * 2e-6).sin() + 0.3 * (n * 0.71).sin() + 0.1 * (n * n * 0.37).sin())
        .collect()
}

fn plan(wanted: &[Descriptor]) -> Descriptors<f64> {
    Descriptors::new(16_000, StftConfig::new(1024, 512), wanted).unwrap()
}

const EXPECTED: [(Descriptor, &[f64]); 7] = [
    (Descriptor::Autocorrelation(3), &[0.8977, 0.7085, 0.478]),
    (Descriptor::ZeroCrossingRate, &[0.1191]),
    (Descriptor::Centroid, &[2821.5934]),
    (Descriptor::RollOff(0.85), &[6125.0]),
    (Descriptor::Flux, &[46.573]),
    (
        Descriptor::Hpcp(12),
        &[1.0, 0.507, 0.002, 0.0021, 0.0023, 0.0025, 0.0018, 0.0015, 0.0016, 0.0021, 0.0017, 0.0023],
    ),
    (Descriptor::LpcCepstra(5), &[1.21, 0.7425, 0.1062, -0.1969, -0.0342]),
];

#[test]
fn each_matches_its_reference() {
    for (descriptor, expected) in EXPECTED {
        let frames = plan(&[descriptor]).compute(&signal()).unwrap();
        assert_abs_diff_eq!(frames.row(3), ndarray::aview1(expected), epsilon = 2e-4);
    }
    let log_mel = Mel::new(&MelConfig::librosa(16_000)).unwrap().compute(&signal()).unwrap();
    let strengths = onset_strength(log_mel.view()).unwrap();
    assert_abs_diff_eq!(strengths[..5], [0.0, 1.6607, 0.5791, 0.7548, 0.7226], epsilon = 2e-4);
}

#[test]
fn a_quarter_tone_has_its_own_bin() {
    let tone: Vec<f64> = (0..4000)
        .map(|n| (f64::from(n) * std::f64::consts::TAU * 880.0 * (3.0_f64 / 24.0).exp2() / 16_000.0).sin())
        .collect();
    let profile = plan(&[Descriptor::Hpcp(24)]).compute(&tone).unwrap();
    assert_eq!(profile[[3, 3]], 1.0);
    assert_abs_diff_eq!(profile.row(3).sum(), 1.0, epsilon = 0.05);
}

#[test]
fn a_stream_and_a_used_plan_give_the_same_frames_and_silence_gives_zeros() {
    let mut plan = plan(&EXPECTED.map(|(descriptor, _)| descriptor));
    let whole = plan.compute(&signal()).unwrap();
    assert!(plan.compute(&[0.0; 900]).unwrap().iter().all(|&value| value == 0.0));
    assert_eq!(plan.compute(&signal()).unwrap(), whole);
    let mut stream = plan.stream().unwrap();
    let mut values = Vec::new();
    for block in signal().chunks(333) {
        stream.push(block, &mut values).unwrap();
    }
    stream.finish(&mut values).unwrap();
    assert_eq!(values, whole.as_slice().unwrap());
}
