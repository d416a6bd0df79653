//! Recordings and lists made from the demo song.

use std::fs;
use std::ops::Range;
use std::path::Path;

use cantus::Audio;
use tempfile::TempDir;

use crate::common::{self, run};

const RATE: u32 = 16_000;
/// Playing the song at another rate gives another singer. These are their names and rates.
const SINGERS: [(&str, u32); 3] = [("low", RATE), ("high", 19_000), ("deep", 13_500)];

const TEXTS: [(&str, &str); 10] = [
    ("two.csv", "path,label\nlow-1.wav,Lo\nhigh-1.wav,=Hi\n"),
    ("third.csv", "path,label\ndeep-1.wav,Deep\n"),
    ("sung.csv", "path,label,sex\nsong.mp3,song.txt,m\nlow-2.wav,?,\n"),
    ("labelled.csv", "path,label\nsong.mp3,song.lab\nband.wav,instrumental\n"),
    ("song.lab", "0\t4\tinstrumental\n4\t27.8\tvocal\n"),
    ("words.tsv", include_str!("../../demo/words.tsv")),
    ("lyrics/star.txt", include_str!("../../demo/lyrics.txt")),
    ("lyrics/boat.txt", "Row, row, row your boat\nGently down the stream"),
    ("lyrics/lamb.LRC", "[00:01.00]Mary had a little lamb\n[00:03.00]Its fleece was white as snow"),
    ("lyrics/empty.txt", ""),
];

fn excerpt(song: &Audio, seconds: Range<f64>) -> &[f32] {
    let sample = |time: f64| (time * f64::from(RATE)).round() as usize * song.channels();
    &song.samples()[sample(seconds.start)..sample(seconds.end)]
}

/// The demo, two parts of it by each of three singers, its band alone, silence, and lists of them.
pub fn material() -> TempDir {
    let folder = common::scratch();
    let song = cantus::audio::read("demo/song.mp3").unwrap().resampled(RATE).unwrap();
    let write = |name: &str, samples: &[f32], rate| {
        let audio = Audio::new(samples.to_vec(), song.channels(), rate).unwrap();
        audio.write_wav(fs::File::create(folder.path().join(name)).unwrap()).unwrap();
    };
    for (name, rate) in SINGERS {
        write(&format!("{name}-1.wav"), excerpt(&song, 4.0..12.0), rate);
        write(&format!("{name}-2.wav"), excerpt(&song, 12.0..20.0), rate);
    }
    write("band.wav", excerpt(&song, 0.0..3.6), RATE);
    write("silence.wav", &[0.0; 32_000], RATE);
    fs::create_dir(folder.path().join("lyrics")).unwrap();
    for (name, text) in TEXTS {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn output(folder: &Path, line: &str) -> String {
    let (ok, printed, error) = run(folder, line);
    assert!(ok, "{line}: {error}");
    printed
}

/// Asserts that a command fails with no result, and with one line that holds all of `expected`.
#[track_caller]
pub fn assert_refused(folder: &Path, line: &str, expected: &[&str]) {
    let (ok, printed, error) = run(folder, line);
    assert!(!ok && printed.is_empty(), "{line} was not refused");
    assert_eq!(error.lines().count(), 1, "{line}: {error}");
    assert!(expected.iter().all(|part| error.contains(part)), "{line}: {error}");
}

/// One column of tab-separated rows.
pub fn column(rows: &str, index: usize) -> Vec<&str> {
    rows.lines().map(|row| row.split('\t').nth(index).unwrap()).collect()
}

/// One figure of `cantus-score`.
#[track_caller]
pub fn figure(folder: &Path, arguments: &str, name: &str) -> f64 {
    let json = output(folder, &format!("score {arguments} --format json"));
    let figures: serde_json::Value = serde_json::from_str(&json).unwrap();
    figures[name].as_f64().unwrap()
}
