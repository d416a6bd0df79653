//! Detection, singers and languages, through their commands. No model is tested on what it was trained on.

pub mod common;
pub mod material;

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

use cantus::Audio;
use common::{command, run};
use material::{column, figure, material, output};

/// Writes `NAME.wav` and `NAME.lab`: seconds of the demo, each first without its voice and then with it.
fn write_medley(folder: &Path, name: &str, singing: [Range<usize>; 2]) {
    let song = cantus::audio::read("demo/song.mp3").unwrap();
    let band = cantus::audio::read(folder.join("accompaniment.wav")).unwrap();
    let second = song.rate() as usize * song.channels();
    let mut samples: Vec<f32> = Vec::new();
    let mut labels = String::new();
    for sung in &singing {
        let part = sung.start * second..sung.end * second;
        samples.extend(&band.samples()[part.clone()]);
        let start = samples.len() / second;
        samples.extend(&song.samples()[part]);
        labels += &format!("{start}\t{}\tvocal\n", start + sung.len());
    }
    let medley = Audio::new(samples, song.channels(), song.rate()).unwrap();
    medley.write_wav(File::create(folder.join(format!("{name}.wav"))).unwrap()).unwrap();
    fs::write(folder.join(format!("{name}.lab")), labels).unwrap();
}

#[track_caller]
fn labels(folder: &Path, line: &str) -> Vec<String> {
    column(&output(folder, line), 1).into_iter().map(String::from).collect()
}

#[test]
fn singing_is_detected_by_the_shipped_and_by_trained_models() {
    let folder = material();
    let folder = folder.path();
    assert_eq!(output(folder, "detect silence.wav"), "0.000\t1.000\tinstrumental\n");
    assert_eq!(column(&output(folder, "detect band.wav"), 2), ["instrumental"]);

    // The third and fourth lines are only in the test. A constant answer scores 0.5.
    output(folder, "separate song.mp3 --accompaniment accompaniment.wav");
    write_medley(folder, "training", [4..12, 20..28]);
    write_medley(folder, "test", [12..20, 12..16]);
    fs::write(folder.join("medley.csv"), "path,label\ntraining.wav,training.lab\n").unwrap();
    output(folder, "detect train medley.csv -o best.model");
    output(folder, "detect train medley.csv -o paper.model --preset paper --classifier svm");
    for (model, least) in [("", 0.96), (" --model best.model", 0.97), (" --model paper.model", 0.91)] {
        output(folder, &format!("detect test.wav -o found.txt{model}"));
        let accuracy = figure(folder, "detect test.lab found.txt", "accuracy");
        assert!(accuracy >= least, "{model}: {accuracy}");
    }
}

#[test]
fn singers_are_named_in_lines_that_they_were_not_learned_from() {
    let folder = material();
    let folder = folder.path();
    output(folder, "singer train two.csv -o two.model --threads 1");
    output(folder, "singer train two.csv -o again.model --threads 3");
    assert_eq!(fs::read(folder.join("two.model")).unwrap(), fs::read(folder.join("again.model")).unwrap());
    let found = labels(folder, "singer identify --model two.model low-2.wav high-2.wav band.wav silence.wav");
    assert_eq!(found, ["Lo", "'=Hi", "none", "none"]);

    output(folder, "singer train two.csv -o paper.model --preset paper");
    assert_eq!(labels(folder, "singer identify --model paper.model low-2.wav high-2.wav"), ["Lo", "'=Hi"]);
}

#[test]
fn a_stranger_is_unknown_until_added() {
    let folder = material();
    let folder = folder.path();
    output(folder, "singer train two.csv -o two.model");
    let identify =
        |arguments: &str| labels(folder, &format!("singer identify --model two.model {arguments}"));
    // The deep voice is three semitones below a known one, and the bass six and a half.
    let low = cantus::audio::read(folder.join("low-2.wav")).unwrap();
    let bass = Audio::new(low.samples().to_vec(), low.channels(), 11_000).unwrap();
    bass.write_wav(File::create(folder.join("bass.wav")).unwrap()).unwrap();
    assert_eq!(identify("low-2.wav bass.wav"), ["Lo", "unknown"]);
    assert_eq!(identify("low-2.wav deep-2.wav --unknown"), ["Lo", "unknown"]);
    assert_eq!(identify("deep-2.wav --closed-set"), ["Lo"]);
    assert_ne!(identify("bass.wav --closed-set"), ["unknown"]);
    assert_ne!(identify("bass.wav --threshold -999"), ["unknown"]);
    assert_eq!(identify("low-2.wav --threshold 99"), ["unknown"]);

    let before = output(folder, "singer identify --model two.model high-2.wav");
    output(folder, "singer add third.csv --model two.model -o two.model");
    assert_eq!(output(folder, "singer identify --model two.model high-2.wav"), before);
    let top_three = output(folder, "singer identify --model two.model deep-2.wav --top 3");
    assert_eq!([1, 3, 5].map(|index| column(&top_three, index)[0]), ["Deep", "Lo", "'=Hi"]);
}

#[test]
fn languages_are_named_and_learned_from_audio_and_text() {
    let folder = material();
    let folder = folder.path();
    assert_eq!(labels(folder, "language identify song.mp3 band.wav"), ["en", "none"]);

    fs::write(folder.join("es.txt"), "La luna baila sobre el río y canta con la voz del mar").unwrap();
    fs::write(folder.join("mixed.csv"), "path,label\nes.txt,es\nlow-1.wav,mine\n").unwrap();
    output(folder, "language train mixed.csv -o phones.model");
    assert_eq!(labels(folder, "language identify --model phones.model low-2.wav"), ["mine"]);

    let cleaning = "--drop-onsets --azimuth --speech-band";
    output(folder, &format!("language train two.csv -o paper.model --preset paper {cleaning}"));
    let found = labels(folder, "language identify --model paper.model low-2.wav high-2.wav silence.wav");
    assert_eq!(found, ["Lo", "'=Hi", "none"]);

    // The clips hold nothing in the band that segmentation goes by, so either language may win.
    output(folder, "language train two.csv -o segmented.model --preset paper --segmentation");
    assert_ne!(labels(folder, "language identify --model segmented.model low-2.wav"), ["none"]);
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let folder = material();
    let folder = folder.path();
    let model = command(folder, "singer train two.csv -o -").output().unwrap().stdout;
    fs::write(folder.join("two.model"), model).unwrap();
    for verb in ["detect", "language identify", "singer identify --model two.model"] {
        let audio = File::open(folder.join("low-2.wav")).unwrap();
        let piped = command(folder, &format!("{verb} - -o -")).stdin(audio).output().unwrap();
        let expected = output(folder, &format!("{verb} low-2.wav")).replace("low-2.wav", "-");
        assert_eq!(String::from_utf8_lossy(&piped.stdout), expected, "{verb}");
    }
}

#[test]
fn damaged_audio_gives_one_warning() {
    let folder = material();
    let folder = folder.path();
    let mut bytes = fs::read(folder.join("song.mp3")).unwrap();
    bytes[60_000..62_000].fill(0);
    fs::write(folder.join("hole.mp3"), bytes).unwrap();
    fs::write(folder.join("holed.csv"), "path,label\nhole.mp3,vocal\nlow-1.wav,instrumental\n").unwrap();
    for line in [
        "detect hole.mp3",
        "language identify hole.mp3",
        "detect train holed.csv -o out.model",
        "singer train holed.csv -o out.model",
        "language train holed.csv -o out.model",
    ] {
        let (ok, _, warnings) = run(folder, line);
        assert!(ok && warnings.lines().count() == 1, "{line}: {warnings}");
        assert!(warnings.starts_with("warning: hole.mp3"), "{line}: {warnings}");
    }
}

#[test]
fn mistakes_are_named() {
    let folder = material();
    for (line, expected) in [
        ("detect song.mp3 -o labels.json", ".tsv"),
        ("language identify song.mp3 -o found.json", ".tsv"),
        ("singer train two.csv -o singers.wav", ".model"),
        ("singer train two.csv", "name one with -o"),
        ("singer train song.mp3 -o out.model", "it is audio"),
        ("singer identify --model song.mp3 low-1.wav", "it is audio"),
        ("language train two.csv --azimuth -o out.model", "--preset paper"),
        ("detect train two.csv --classifier tree -o out.model", "\"tree\" is not known"),
    ] {
        let (ok, _, error) = run(folder.path(), line);
        assert!(!ok && error.contains(expected), "{line}: {error}");
    }
}
