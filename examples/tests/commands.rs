//! The commands as scripts use them.

pub mod common;
pub mod material;

use std::fs;

use approx::assert_abs_diff_eq;
use cantus::ndarray::Array2;
use common::{run, scratch};
use material::{assert_refused, output};

#[test]
fn lrc_by_default_and_the_same_json_on_any_threads() {
    let folder = scratch();
    let folder = folder.path();
    let (ok, lrc, warnings) = run(folder, "align song.mp3 song.txt");
    assert!(ok && warnings.is_empty(), "{warnings}");
    assert!(lrc.starts_with("[00:0") && lrc.contains("]Twinkle, twinkle, little star,\n"), "{lrc}");

    let printed = output(folder, "align song.mp3 song.txt --format json --threads 1 --pin 2.3=9.05");
    output(folder, "align song.mp3 song.txt -o out.JSON --threads 3 --pin 2.3=9.05");
    assert_eq!(fs::read_to_string(folder.join("out.JSON")).unwrap(), printed);
    let json: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(json["lines"][1]["words"][2]["start"], 9.05);
}

#[test]
fn a_mismatch_is_a_result_with_a_warning() {
    let folder = scratch();
    let other = "happy birthday to you\nthe wheels on the bus go round\nall through the town";
    fs::write(folder.path().join("other.txt"), other).unwrap();
    let (ok, json, warning) = run(folder.path(), "align song.mp3 other.txt --format json");
    assert!(ok && json.contains("\"mismatch\": true") && warning.contains("mismatch"));
}

#[test]
fn damaged_audio_is_a_result_with_one_warning() {
    let folder = scratch();
    let mut bytes = include_bytes!("../demo/song.mp3").to_vec();
    bytes[60_000..61_000].fill(0);
    bytes[120_000..121_000].fill(0);
    fs::write(folder.path().join("damaged.mp3"), bytes).unwrap();
    // An UltraStar chart needs both the words' times and the melody.
    for line in ["align damaged.mp3 song.txt --format ultrastar", "detect damaged.mp3"] {
        let (ok, printed, warning) = run(folder.path(), line);
        assert!(ok && !printed.is_empty(), "{line}: {warning}");
        assert!(
            warning.starts_with("warning: damaged.mp3") && warning.lines().count() == 1,
            "{line}: {warning}"
        );
    }
}

#[test]
fn bad_input_gives_one_line_and_spares_the_old_output() {
    let folder = scratch();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("empty", b"");
    write("latin1.txt", b"d\xe9j\xe0 vu");
    write("long.txt", "twinkle little star\n".repeat(200).as_bytes());
    write("greek.txt", "αστέρι".as_bytes());
    write("bad.model", b"CANTUSAM\x01\0\0\0 and then nothing of use");
    write("out.lrc", b"old");
    for (arguments, expected) in [
        ("absent.mp3 song.txt", ["absent.mp3", "check the path"]),
        ("song.mp3 absent.txt", ["absent.txt", "check the path"]),
        ("empty song.txt", ["empty", "0 bytes"]),
        ("song.txt song.txt", ["song.txt", "not audio"]),
        ("song.mp3 empty", ["empty", "no words"]),
        ("song.mp3 latin1.txt", ["encoding", "save it as UTF-8"]),
        ("song.mp3 long.txt", ["long.txt", "600 words cannot fit"]),
        ("song.mp3 greek.txt", ["greek.txt", "Greek script"]),
        ("song.mp3 song.txt --model bad.model", ["bad.model", "damaged"]),
        ("song.mp3 song.txt --language ja", ["\"ja\"", "en, es, fr or de"]),
        ("song.mp3 song.txt --dictionary song.txt", ["song.txt: line 1", "phones"]),
        ("song.mp3 out.lrc", ["out.lrc", "also an input"]),
    ] {
        assert_refused(folder.path(), &format!("align {arguments} -o out.lrc"), &expected);
        assert_eq!(fs::read(folder.path().join("out.lrc")).unwrap(), b"old");
    }
}

#[test]
fn a_folder_carries_on_past_bad_files_and_keeps_old_results() {
    let folder = scratch();
    let path = |name: &str| folder.path().join(name);
    for (from, to) in [
        ("song.mp3", "é1.2.MOV"),
        ("song.txt", "E\u{301}1.2.txt"),
        ("song.txt", "broken.wma"),
        ("song.txt", "broken.txt"),
        ("song.mp3", "lonely.mp3"),
    ] {
        fs::copy(path(from), path(to)).unwrap();
    }
    let (ok, _, errors) = run(folder.path(), "align . -o results --format srt");
    assert!(
        !ok && ["broken.wma", "lonely.mp3", "2 of 4"].iter().all(|part| errors.contains(part)),
        "{errors}"
    );
    assert_eq!(fs::read(path("results/song.srt")).unwrap(), fs::read(path("results/é1.2.srt")).unwrap());

    fs::write(path("results/song.srt"), "edited").unwrap();
    let (_, _, errors) = run(folder.path(), "align . -o results --format srt");
    assert!(errors.contains("--overwrite"));
    assert_eq!(fs::read(path("results/song.srt")).unwrap(), b"edited");
}

#[test]
fn a_folder_takes_subtitles_as_lyrics_and_says_so() {
    let folder = scratch();
    let folder = folder.path();
    output(folder, "align song.mp3 song.txt -o song.srt");
    fs::remove_file(folder.join("song.txt")).unwrap();
    let (ok, _, note) = run(folder, "align .");
    assert!(ok && note.contains("song.srt"), "{note}");
    assert!(
        fs::read_to_string(folder.join("song.lrc")).unwrap().contains("]Twinkle, twinkle, little star,\n")
    );
}

#[test]
fn features_are_written_as_npy() {
    let folder = scratch();
    let frames = cantus::audio::read("demo/song.mp3").unwrap().frames();
    for (options, shape) in [
        ("--kind samples", (frames, 2)),
        ("--kind mfcc", (1 + frames / 512, 20)),
        ("--preset kaldi --deltas 2", (1 + (frames - 800) / 320, 39)),
    ] {
        output(folder.path(), &format!("features song.mp3 {options} -o out.npy"));
        let features: Array2<f32> = ndarray_npy::read_npy(folder.path().join("out.npy")).unwrap();
        assert_eq!(features.dim(), shape);
    }
}

#[test]
fn the_melody_is_written_as_rows_and_as_midi() {
    let folder = scratch();
    let rows = output(folder.path(), "melody song.mp3 --midi song.mid");
    let (time, hertz) = rows.lines().nth(415).unwrap().split_once(',').unwrap();
    assert_eq!(time, "8.30");
    assert_abs_diff_eq!(hertz.parse::<f32>().unwrap(), 174.6, epsilon = 5.0);
    assert!(fs::read(folder.path().join("song.mid")).unwrap().starts_with(b"MThd"));
}

#[test]
fn separation_writes_its_files() {
    let folder = scratch();
    let folder = folder.path();
    let read = |name: &str| cantus::audio::read(folder.join(name)).unwrap();
    output(folder, "separate song.mp3 --threads 1");
    output(folder, "separate song.mp3 --vocals v.wav --plot --threads 3");
    assert!(read("v.wav") == read("song.vocals.wav"));
    assert_eq!(read("song.accompaniment.wav").frames(), read("song.mp3").frames());
    assert!(folder.join("song.png").exists());
    for (arguments, expected) in [
        ("song.mp3", "exists already"),
        ("v.wav --vocals ./v.wav", "also an input"),
        ("song.mp3 --vocals a --accompaniment a", "another output"),
        ("song.mp3 --method magic", "magic"),
    ] {
        let (ok, _, error) = run(folder, &format!("separate {arguments}"));
        assert!(!ok && error.contains(expected), "{arguments}: {error}");
    }
}

#[test]
fn ultrastar_has_the_sung_pitches() {
    let (_, chart, _) = run(scratch().path(), "align song.mp3 song.txt --format ultrastar");
    let second_line = chart.split("\n- ").nth(1).unwrap().lines().skip(1);
    let notes: Vec<&str> = second_line.filter_map(|note| note.splitn(4, ' ').nth(3)).collect();
    assert_eq!(notes, ["-7 How", "-7  I", "-8  won", "-8 der", "-10  what", "-10  you", "-12  are!"]);
}
