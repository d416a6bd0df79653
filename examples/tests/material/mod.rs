//! Recordings and lists made from the demo song.

use std::fs;
use std::path::Path;

use cantus::Audio;
use tempfile::TempDir;

use crate::common::{self, run};

/// The demo, its parts, the same played faster as another singer, its band alone, silence, and lists of them.
pub fn material() -> TempDir {
    let (folder, song) =
        (common::scratch(), cantus::audio::read("demo/song.mp3").unwrap().resampled(16_000).unwrap());
    let write = |name: &str, samples: &[f32], rate| {
        Audio::new(samples.to_vec(), song.channels(), rate)
            .unwrap()
            .write_wav(fs::File::create(folder.path().join(name)).unwrap())
            .unwrap()
    };
    let part =
        |from: usize, to: usize| &song.samples()[from * 1600 * song.channels()..to * 1600 * song.channels()];
    for (name, rate) in [("low", 16_000), ("high", 19_000), ("deep", 13_500)] {
        write(&format!("{name}-1.wav"), part(40, 120), rate);
        write(&format!("{name}-2.wav"), part(120, 200), rate);
    }
    write("band.wav", part(0, 36), 16_000);
    write("silence.wav", &[0.0; 32_000], 16_000);
    fs::create_dir(folder.path().join("lyrics")).unwrap();
    let words = fs::read_to_string("demo/words.tsv").unwrap();
    for (name, text) in [
        ("two.csv", "path,label\nlow-1.wav,Lo\nhigh-1.wav,=Hi\n"),
        ("third.csv", "path,label\ndeep-1.wav,Deep\n"),
        ("sung.csv", "path,label,sex\nsong.mp3,song.txt,m\nlow-2.wav,?,\n"),
        ("labelled.csv", "path,label\nsong.mp3,song.lab\nband.wav,instrumental\n"),
        ("song.lab", "0\t4\tinstrumental\n4\t27.8\tvocal\n"),
        ("words.tsv", &words),
        ("lyrics/star.txt", include_str!("../../demo/lyrics.txt")),
        ("lyrics/boat.txt", "Row, row, row your boat\nGently down the stream"),
        ("lyrics/lamb.LRC", "[00:01.00]Mary had a little lamb\n[00:03.00]Its fleece was white as snow"),
        ("lyrics/empty.txt", ""),
    ] {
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

/// One column of tab-separated rows.
pub fn column(rows: &str, index: usize) -> Vec<&str> {
    rows.lines().map(|row| row.split('\t').nth(index).unwrap()).collect()
}

/// One figure of `cantus-score`.
#[track_caller]
pub fn figure(folder: &Path, arguments: &str, name: &str) -> f64 {
    serde_json::from_str::<serde_json::Value>(&output(folder, &format!("score {arguments} --format json")))
        .unwrap()[name]
        .as_f64()
        .unwrap()
}
