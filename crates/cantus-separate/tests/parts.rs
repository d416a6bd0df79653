//! The untrained parts on a made-up tune over a steady chord.

use std::f32::consts::TAU;

use cantus_features::song::{MidSide, RATE};
use cantus_math::dot;
use cantus_separate::{Mask, Melody, Spectrogram, azimuth, sinusoidal};
use ndarray::Array2;

const KEYS: [u8; 6] = [57, 59, 64, 60, 67, 62];

/// Half a second to a note, with vibrato, between two silent seconds.
fn tune(rate: u32) -> Vec<f32> {
    let mut phase = 0.0_f32;
    let sample = |n: u32| {
        let time = n as f32 / rate as f32;
        let Some(&key) = KEYS.get(((time * 2.0) as usize).wrapping_sub(2)) else { return 0.0 };
        phase = (phase
            + 440.0 * ((f32::from(key) - 69.0 + 0.3 * (TAU * 6.0 * time).sin()) / 12.0).exp2() / rate as f32)
            .fract();
        (1..9).map(|harmonic| 0.2 * (TAU * phase * harmonic as f32).sin() / (harmonic as f32).sqrt()).sum()
    };
    (0..5 * rate).map(sample).collect()
}

fn with_chord(signal: &[f32], rate: u32, gain: f32) -> Vec<f32> {
    let chord = |n: usize| {
        [87.0, 311.0, 440.0, 660.0, 988.0]
            .iter()
            .map(|hertz| (TAU * (hertz * n as f64 / f64::from(rate)).fract() as f32).sin())
            .sum::<f32>()
    };
    signal.iter().enumerate().map(|(n, sample)| sample + gain * chord(n)).collect()
}

fn analyse(signal: &[f32]) -> (Spectrogram, Melody) {
    let spectrogram = Spectrogram::new(&MidSide::from_interleaved(signal, 1)).unwrap();
    let melody = Melody::track(&spectrogram, None).unwrap();
    (spectrogram, melody)
}

fn decibels(truth: &[f32], estimate: &[f32]) -> f32 {
    assert_eq!(truth.len(), estimate.len());
    10.0 * (dot(truth, truth) / truth.iter().zip(estimate).map(|(a, b)| (a - b).powi(2)).sum::<f32>()).log10()
}

#[test]
fn the_tune_becomes_its_notes_and_a_midi_file() {
    let (_, melody) = analyse(&tune(RATE));
    let notes = melody.notes();
    assert_eq!(notes.iter().map(|note| note.key).collect::<Vec<_>>(), KEYS);
    assert!(
        notes.iter().enumerate().all(|(index, note)| (note.start - 1.0 - index as f64 / 2.0).abs() < 0.05)
    );
    // At 1.16 s the vibrato is a fourteenth of a semitone flat.
    assert!((melody.pitches[58].midi() - 56.925).abs() < 0.04 && melody.pitches[5].signed_hertz() == 0.0);

    let pitch = |frame: usize| cantus_features::Pitch { hertz: 440.0, voiced: frame >= 10 };
    let midi = Melody { pitches: (0..15).map(pitch).collect() }.to_midi();
    assert_eq!(
        midi[18..],
        [
            0, 0, 0, 20, 0, 0xff, 0x51, 3, 0x07, 0xa1, 0x20, 0x81, 0x48, 0x90, 69, 90, 100, 0x80, 69, 0, 0,
            0xff, 0x2f, 0
        ]
    );
}

#[test]
fn each_method_recovers_the_tune_at_any_rate() {
    let (_, melody) = analyse(&tune(RATE));
    let (spectrogram, _) = analyse(&with_chord(&tune(RATE), RATE, 0.1));
    let (harmonic, by_nmf) = (Mask::harmonic(&melody), Mask::by_nmf(&spectrogram, &melody).unwrap());
    for rate in [11_025, 44_100] {
        let (truth, mixture) = (tune(rate), with_chord(&tune(rate), rate, 0.1));
        let [left, _] = azimuth(&mixture, &truth, rate).unwrap();
        let voices = [
            harmonic.apply(&mixture, rate),
            by_nmf.apply(&mixture, rate),
            sinusoidal(&mixture, rate, &melody),
            Ok(left),
        ];
        let gains = voices.map(|voice| decibels(&truth, &voice.unwrap()) - decibels(&truth, &mixture));
        assert!(gains.iter().all(|&gain| gain > 5.0) && gains[1] > gains[0] + 0.5, "{rate}: {gains:?}");
    }
}

#[test]
fn a_full_mask_changes_nothing_and_consonants_are_kept() {
    let signal = with_chord(&tune(96_000), 96_000, 0.1);
    assert!(
        decibels(
            &signal,
            &Mask::new(Array2::ones((251, 513)).view()).unwrap().apply(&signal, 96_000).unwrap()
        ) > 100.0
    );
    let mask = Mask::harmonic(&analyse(&tune(RATE)).1);
    assert_eq!([[46, 300], [46, 20], [20, 300]].map(|at| mask.shares()[at]), [1.0, 0.0, 0.0]);
}
