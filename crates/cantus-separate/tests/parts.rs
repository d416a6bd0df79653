//! The untrained parts on a made-up tune over a steady chord.

use std::f32::consts::TAU;

use approx::assert_abs_diff_eq;
use cantus_math::dot;
use cantus_separate::{Error, Mask, Melody, MidSide, RATE, Spectrogram, azimuth, sinusoidal};
use ndarray::Array2;

const KEYS: [u8; 6] = [57, 59, 64, 60, 67, 62];

/// Half a second to a note, with vibrato, between two silent seconds.
fn tune(rate: u32) -> Vec<f32> {
    let mut phase = 0.0_f32;
    let sample = |n: u32| {
        let time = n as f32 / rate as f32;
        let Some(&key) = KEYS.get(((time * 2.0) as usize).wrapping_sub(2)) else { return 0.0 };
        let semitones = f32::from(key) - 69.0 + 0.3 * (TAU * 6.0 * time).sin();
        let hertz = 440.0 * (semitones / 12.0).exp2();
        phase = (phase + hertz / rate as f32).fract();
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

/// The signal-to-distortion ratio in decibels.
fn sdr(truth: &[f32], estimate: &[f32]) -> f32 {
    assert_eq!(truth.len(), estimate.len());
    let distortion: f32 = truth.iter().zip(estimate).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (dot(truth, truth) / distortion).log10()
}

#[test]
fn the_tune_becomes_its_notes() {
    let (_, salient) = analyse(&tune(RATE));
    // At 1.16 s the vibrato is a fourteenth of a semitone flat.
    assert_abs_diff_eq!(salient.pitches[58].midi(), 56.925, epsilon = 0.04);
    assert_eq!(salient.pitches[5].signed_hertz(), 0.0);
    for melody in [salient, Melody::track_solo(&tune(RATE)).unwrap()] {
        let notes = melody.notes();
        assert_eq!(notes.iter().map(|note| note.key).collect::<Vec<_>>(), KEYS);
        for (index, note) in notes.iter().enumerate() {
            assert_abs_diff_eq!(note.start, 1.0 + index as f64 / 2.0, epsilon = 0.05);
        }
    }
}

#[test]
fn a_soloist_is_followed_above_the_singing_range_but_not_into_silence() {
    let sine =
        |amplitude: f32| (0..RATE).map(move |n| amplitude * (TAU * 1320.0 * n as f32 / RATE as f32).sin());
    let signal: Vec<f32> = sine(0.001).chain(sine(1e-6)).collect();
    let pitches = Melody::track_solo(&signal).unwrap().pitches;
    for pitch in &pitches[1..49] {
        assert_abs_diff_eq!(pitch.signed_hertz(), 1320.0, epsilon = 5.0);
    }
    assert!(pitches[52..].iter().all(|pitch| !pitch.voiced));
}

/// The bytes follow the Standard MIDI File specification.
#[cfg(feature = "midi")]
#[test]
fn a_note_becomes_a_midi_file() {
    let pitch = |frame: usize| cantus_separate::Pitch { hertz: 440.0, voiced: frame >= 10 };
    let expected: [&[u8]; 6] = [
        b"MThd\0\0\0\x06\0\0\0\x01\x01\xf4",
        b"MTrk\0\0\0\x14",
        // The tempo, key 69 down after 200 ticks and up after 100 more, and the end.
        &[0, 0xff, 0x51, 3, 0x07, 0xa1, 0x20],
        &[0x81, 0x48, 0x90, 69, 90],
        &[100, 0x80, 69, 0],
        &[0, 0xff, 0x2f, 0],
    ];
    assert_eq!(Melody { pitches: (0..15).map(pitch).collect() }.to_midi(), expected.concat());
}

#[test]
fn each_method_recovers_the_tune_at_any_rate() {
    let (_, melody) = analyse(&tune(RATE));
    let (spectrogram, _) = analyse(&with_chord(&tune(RATE), RATE, 0.1));
    let by_nmf = Mask::by_nmf(&spectrogram, &melody).unwrap();
    for rate in [11_025, 44_100] {
        let truth = tune(rate);
        let mixture = with_chord(&truth, rate, 0.1);
        let assert_gains = |method: &str, voice: Vec<f32>, floor: f32| {
            let gain = sdr(&truth, &voice) - sdr(&truth, &mixture);
            assert!(gain > floor, "{method} gains {gain} dB at {rate} Hz");
        };
        // The lower of the two rates' gains are 8.60, 9.69, 10.90 and 9.18 dB.
        assert_gains("harmonic", Mask::harmonic(&melody).apply(&mixture, rate).unwrap(), 8.5);
        assert_gains("nmf", by_nmf.apply(&mixture, rate).unwrap(), 9.6);
        assert_gains("sinusoidal", sinusoidal(&mixture, rate, &melody).unwrap(), 10.8);
        let [left, _] = azimuth(&mixture, &truth, rate).unwrap();
        assert_gains("azimuth", left, 9.1);
    }
}

#[test]
fn a_full_mask_changes_nothing() {
    let signal = with_chord(&tune(96_000), 96_000, 0.1);
    let mask = Mask::new(Array2::ones((251, Spectrogram::BINS)).view()).unwrap();
    assert!(sdr(&signal, &mask.apply(&signal, 96_000).unwrap()) > 100.0);
}

#[test]
fn the_harmonic_mask_keeps_the_upper_bins_just_before_a_note() {
    let mask = Mask::harmonic(&analyse(&tune(RATE)).1);
    assert_eq!([[46, 300], [46, 20], [20, 300]].map(|at| mask.shares()[at]), [1.0, 0.0, 0.0]);
}

#[test]
fn a_melody_of_other_audio_is_refused() {
    let (spectrogram, _) = analyse(&tune(RATE));
    let error = Mask::by_nmf(&spectrogram, &Melody::default()).unwrap_err();
    assert!(matches!(error, Error::Frames { expected: 251, found: 0 }));
}

#[cfg(feature = "plot")]
#[test]
fn a_plot_shows_the_melody_at_its_time_and_pitch_however_it_is_fed() {
    use cantus_separate::{Plot, PlotPiece};

    let sound = MidSide::from_interleaved(&tune(RATE), 1);
    let (_, melody) = analyse(&sound.mid);
    let draw = |cuts: &[usize]| {
        let mut plot = Plot::default();
        for &[start, end] in cuts.array_windows() {
            plot.append(PlotPiece::new(&sound, &sound, &melody, start..end).unwrap());
        }
        plot.to_png().unwrap()
    };
    let picture = draw(&[0, 251]);
    assert_eq!(picture, draw(&[0, 100, 251]));
    assert_ne!(picture, draw(&[]));

    let mut reader = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    let mut pixels = vec![[0; 3]; 1600 * 590];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    // The panel's origin is at (56, 281). A second is 299 pixels, and a pixel 15.6 Hz.
    let red_rows = |x: usize| (0..590).filter(|y| pixels[y * 1600 + x] == [255, 40, 40]).collect::<Vec<_>>();
    assert_eq!(red_rows(56 + 150), []);
    assert_eq!(red_rows(56 + 374), [281 - 15, 281 - 14]);
}
