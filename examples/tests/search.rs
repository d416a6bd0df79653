//! Indexing and queries, through their command.

pub mod common;
pub mod material;

use std::fs;
use std::path::Path;

use common::{command, run};
use material::{column, material, output};

#[test]
fn songs_are_found_from_singing_and_from_text() {
    let folder = material();
    let folder = folder.path();
    let (_, _, warning) = run(folder, "search index lyrics -o all.index");
    assert!(warning.contains("empty.txt"));

    let query = |arguments: &str| output(folder, &format!("search query all.index {arguments}"));
    assert!(query("low-2.wav --lines").starts_with("lyrics/star.txt\t"));
    assert_eq!(column(&query("--text its~fleas~was~white --lines"), 2), ["Its fleece was white as snow"]);
    assert_eq!(
        query("--text little~LAMB --bag-of-words"),
        "lyrics/lamb.LRC\t2.000\nlyrics/star.txt\t1.000\n"
    );
    for (arguments, expected) in
        [("silence.wav", "no singing"), ("--text purple~elephants~juggle", "no lyrics")]
    {
        let (ok, printed, note) = run(folder, &format!("search query all.index {arguments}"));
        assert!(ok && printed.is_empty() && note.contains(expected), "{arguments}: {printed}");
    }
}

fn write_lyrics(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn two_folders_with_one_relative_path_keep_their_songs() {
    let top = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| top.path().join(name));
    write_lyrics(&first.join("lyrics/song.txt"), "Gently down the stream");
    write_lyrics(&second.join("lyrics/song.txt"), "Purple elephants juggle");
    output(&first, "search index lyrics -o ../all.index");
    output(&second, "search index lyrics --add-to ../all.index -o ../all.index");
    output(&second, "search index ./lyrics --add-to ../all.index -o ../all.index");
    for here in [&first, &second] {
        for text in ["Gently down the stream", "Purple elephants juggle"] {
            let rows = output(here, &format!("search query ../all.index --text {}", text.replace(' ', "~")));
            let [name] = column(&rows, 0)[..] else { panic!("{rows}") };
            assert_eq!(fs::read_to_string(here.join(name)).unwrap(), text);
        }
    }
}

#[test]
fn overlapping_runs_keep_each_others_songs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for number in 0..5 {
        write_lyrics(&folder.join(format!("{number}/song.txt")), "Gently down the stream");
    }
    output(folder, "search index 0 -o all.index");
    let start =
        |number| command(folder, &format!("search index {number} --add-to all.index -o all.index")).spawn();
    for mut child in [1, 2, 3, 4].map(|number| start(number).unwrap()) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(output(folder, "search query all.index --text down~the~stream").lines().count(), 5);
}
