//! Every format keeps time, and no damage goes unnoticed. `files/make` makes the files.
#![cfg(feature = "decode")]

use std::f64::consts::TAU;
use std::io::Cursor;

use cantus_audio::{Audio, Decoder, Error};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const WHOLE: [&str; 11] = [
    "sweep.wav",
    "sweep.aiff",
    "sweep.flac",
    "alac.m4a",
    "aac.m4a",
    "sweep.mp3",
    "low.mp3",
    "sweep.ogg",
    "sweep.opus",
    "sweep.webm",
    "surround.opus",
];

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn decode(bytes: &[u8]) -> Result<Audio, Error> {
    Decoder::from_reader(bytes)?.read_to_end()
}

/// The root mean square difference between the left channel and the sweep that was encoded.
fn error_against_sweep(audio: &Audio) -> f64 {
    let left = audio.samples().iter().step_by(audio.channels()).take(audio.rate() as usize);
    let squares = left.enumerate().map(|(index, &sample)| {
        let time = index as f64 / f64::from(audio.rate());
        (f64::from(sample) - 0.5 * (TAU * (200.0 + 600.0 * time) * time).sin()).powi(2)
    });
    (squares.sum::<f64>() / f64::from(audio.rate())).sqrt()
}

#[test]
fn every_format_starts_and_ends_on_time() {
    for name in WHOLE.into_iter().chain(["piped.wav", "piped.webm"]) {
        let native = decode(&bytes(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        let resampled =
            Decoder::from_reader(&bytes(name)[..]).unwrap().resampled(16_000).unwrap().read_to_end().unwrap();
        for audio in [native, resampled] {
            // A shift of a tenth of a millisecond would give 0.17.
            assert!(
                error_against_sweep(&audio) < 0.1,
                "{name} at {}: {}",
                audio.rate(),
                error_against_sweep(&audio)
            );
            let padding = if name.ends_with("webm") { 0.02 } else { 0.001 };
            assert!((audio.seconds() - 1.2).abs() < padding, "{name}: {} s", audio.seconds());
            assert_eq!(audio.channels(), if name == "surround.opus" { 6 } else { 2 });
        }
    }
}

#[test]
fn a_cut_off_file_is_an_error() {
    for name in WHOLE {
        let whole = bytes(name);
        for percent in [45, 70, 97] {
            assert!(decode(&whole[..whole.len() * percent / 100]).is_err(), "{name} at {percent}%");
        }
    }
}

#[test]
fn a_hole_is_an_error_and_stays_one() {
    for name in ["sweep.flac", "sweep.mp3", "low.mp3", "sweep.ogg", "sweep.opus", "aac.m4a"] {
        let mut damaged = bytes(name);
        let start = damaged.len() * 2 / 3;
        damaged[start..start + 500].fill(0);
        let mut decoder = Decoder::from_reader(&damaged[..]).unwrap();
        let error = std::iter::from_fn(|| decoder.next_block().map(|block| block.map(drop)).transpose())
            .find_map(Result::err);
        assert!(matches!(error, Some(Error::Damaged { .. } | Error::CutOff { .. })), "{name}: {error:?}");
        assert!(decoder.next_block().is_err());
    }
}

#[test]
fn an_mp3_without_a_length_may_break_off_only_in_silence() {
    let faded = bytes("faded.mp3");
    assert!(decode(&faded[..faded.len() - 9]).unwrap().seconds() > 1.2);
    assert!(matches!(decode(&faded[..faded.len() / 2 + 9]), Err(Error::CutOff { .. })));
}

#[test]
fn tags_and_joined_files_lose_nothing() {
    let mp3 = bytes("sweep.mp3");
    assert_eq!(decode(&[&mp3[..], b"TAG", &[0xff; 125]].concat()).unwrap(), decode(&mp3).unwrap());
    assert!(decode(&mp3.repeat(2)).unwrap().seconds() >= 2.4);
}

#[test]
fn what_is_not_audio_is_refused() {
    assert!(matches!(decode(b""), Err(Error::Empty)));
    assert!(matches!(decode(b"Twinkle, twinkle, little star"), Err(Error::Unsupported(_))));
    assert!(matches!(cantus_audio::read("no such file"), Err(Error::Io(_))));
}

#[test]
fn wav_keeps_every_sample_and_nan_is_refused() {
    let audio = Audio::new(vec![0.1, -2.0, 1e-9, 0.0, 0.5, 0.25], 3, 96_000).unwrap();
    let mut wav = Cursor::new(Vec::new());
    audio.write_wav(&mut wav).unwrap();
    let mut wav = wav.into_inner();
    assert_eq!(decode(&wav).unwrap(), audio);
    wav.splice(wav.len() - 4.., f32::NAN.to_le_bytes());
    assert!(matches!(decode(&wav), Err(Error::NotFinite { .. })));
}

#[test]
fn random_damage_never_panics() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for name in WHOLE {
        for _ in 0..60 {
            let mut damaged = bytes(name);
            let reach = if random.random() { 700 } else { damaged.len() };
            (0..3).for_each(|_| damaged[random.random_range(0..reach)] = random.random());
            if let Ok(audio) = decode(&damaged) {
                assert!(audio.frames() > 0);
            }
        }
    }
}

#[test]
fn audio_past_the_limit_is_refused_before_it_is_read_whole() {
    for (seconds, fits) in [(4 * 3600, true), (4 * 3600 + 1, false)] {
        let mut wav = std::io::Cursor::new(Vec::new());
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: 1000,
            bits_per_sample: 8,
            sample_format: hound::SampleFormat::Int,
        };
        let mut writer = hound::WavWriter::new(&mut wav, format).unwrap();
        (0..seconds * 1000).for_each(|_| writer.write_sample(0_i8).unwrap());
        writer.finalize().unwrap();
        let decoder = Decoder::from_seekable(wav).unwrap();
        assert_eq!(decoder.check_length().is_ok(), fits);
        assert_eq!(matches!(decoder.read_to_end(), Err(Error::TooLong)), !fits);
    }
}
