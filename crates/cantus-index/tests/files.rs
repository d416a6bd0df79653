//! Adding folders again: no song may be lost, and no file be listed twice.
#![cfg(all(feature = "models", unix))]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use approx::assert_abs_diff_eq;
use cantus_index::{Index, Match, Stored};
use cantus_lyrics::{Language, Lyrics, pronouncer};

const BOAT: &str = "Row, row, row your boat\nGently down the stream";
const LAMB: &str = "Mary had a little lamb\nIts fleece was white as snow";

fn find(index: &Index, text: &str) -> Vec<Match> {
    index.query_text(&Lyrics::parse(text).unwrap(), &pronouncer(Language::English).unwrap()).unwrap()
}

fn reloaded(index: &Index) -> Index {
    Index::from_bytes(&index.to_bytes().unwrap()).unwrap()
}

#[test]
fn one_file_is_indexed_once_however_it_is_reached() {
    let top = tempfile::tempdir().unwrap();
    let path = |name: &str| top.path().join(name);
    fs::create_dir(path("lyrics")).unwrap();
    fs::create_dir(path("favourites")).unwrap();
    fs::write(path("lyrics/song.txt"), BOAT).unwrap();
    symlink("song.txt", path("lyrics/alias.txt")).unwrap();
    symlink("../lyrics/song.txt", path("favourites/best.txt")).unwrap();
    symlink("lyrics", path("shortcut")).unwrap();

    let mut index = Index::default();
    for folder in ["lyrics", "./lyrics", "lyrics/../lyrics", "shortcut", "favourites", "."] {
        index.add_folder(&path(folder)).unwrap();
        index = reloaded(&index);
        assert_eq!(index.names().len(), 1, "{folder}");
        assert_eq!(fs::read_to_string(find(&index, BOAT)[0].locate()).unwrap(), BOAT);
    }
    fs::write(path("lyrics/song.txt"), LAMB).unwrap();
    index.add_folder(&path("shortcut")).unwrap();
    assert!(find(&index, BOAT).is_empty());
    assert_abs_diff_eq!(find(&index, LAMB)[0].score, 1.0, epsilon = 1e-4);
}

#[test]
fn a_name_that_leads_to_another_file_keeps_both_songs() {
    let top = tempfile::tempdir().unwrap();
    let current = top.path().join("current");
    let mut index = Index::default();
    for (folder, text) in [("a", BOAT), ("b", LAMB)] {
        fs::create_dir(top.path().join(folder)).unwrap();
        fs::write(top.path().join(folder).join("song.txt"), text).unwrap();
        fs::remove_file(&current).ok();
        symlink(folder, &current).unwrap();
        index.add_folder(&current).unwrap();
    }
    for text in [BOAT, LAMB] {
        assert_eq!(fs::read_to_string(find(&reloaded(&index), text)[0].locate()).unwrap(), text);
    }

    // The same song under the same name has only moved.
    fs::rename(top.path().join("a"), top.path().join("moved")).unwrap();
    fs::remove_file(&current).unwrap();
    symlink("moved", &current).unwrap();
    index.add_folder(&current).unwrap();
    assert_eq!(index.names().len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [(b"caf\xe9.txt", BOAT), (b"caf\xe8.txt", LAMB)] {
        fs::write(folder.path().join(std::ffi::OsStr::from_bytes(name)), text).unwrap();
    }
    let mut index = Index::default();
    for _ in 0..2 {
        index.add_folder(folder.path()).unwrap();
        index = reloaded(&index);
    }
    assert_eq!(index.names().len(), 2);
    for text in [BOAT, LAMB] {
        assert_eq!(fs::read_to_string(find(&index, text)[0].locate()).unwrap(), text);
    }
}

#[test]
fn every_line_can_be_found_and_subtitles_stand_in_for_lyrics() {
    let folder = tempfile::tempdir().unwrap();
    let subtitles = |text: &str| format!("1\n00:00:01,000 --> 00:00:04,000\n{text}\n");
    fs::write(folder.path().join("boat.txt"), format!("{BOAT}\nWritten by the stars")).unwrap();
    fs::write(folder.path().join("boat.srt"), subtitles(BOAT)).unwrap();
    fs::write(folder.path().join("lamb.srt"), subtitles(LAMB)).unwrap();
    let mut index = Index::default();
    assert_eq!(index.add_folder(folder.path()).unwrap().0, 2);
    assert_eq!(find(&index, "boat written by the stars")[0].line, "Written by the stars");
    assert!(find(&index, LAMB)[0].name.ends_with("lamb.srt"));
}

/// The first release's file: the vocabulary, then each song's name, words and line lengths.
#[derive(serde::Serialize, serde::Deserialize)]
struct Version1(Vec<(String, Language, Vec<u8>)>, Vec<(String, Vec<u32>, Vec<u32>)>);

impl Stored for Version1 {
    const KIND: [u8; 2] = *b"IX";
    const NAME: &str = "index of lyrics";
    const VERSION: u32 = 1;
}

/// An index of the first release in which every song has these words.
fn version_1(names: &[&Path], text: &str) -> Index {
    let entry = |word: &str| (word.into(), Language::English, vec![0]);
    let vocabulary: Vec<_> = text.split_whitespace().map(entry).collect();
    let length = vocabulary.len() as u32;
    let songs =
        names.iter().map(|name| (name.display().to_string(), (0..length).collect(), vec![length])).collect();
    Index::from_bytes(&Version1(vocabulary, songs).to_bytes().unwrap()).unwrap()
}

#[test]
fn entries_of_the_first_release_are_replaced_only_where_that_is_certain() {
    let folder = tempfile::tempdir().unwrap();
    let absolute = folder.path().join("song.txt");
    fs::write(&absolute, format!("{BOAT}\nMerrily")).unwrap();
    let to_root = "../".repeat(std::env::current_dir().unwrap().components().count());
    let relative = Path::new(&to_root).join(absolute.strip_prefix("/").unwrap());

    for (names, old_text, songs_after) in [
        (&[&*absolute][..], LAMB, 1),
        (&[&*absolute, &*relative, &folder.path().join("./song.txt")], BOAT, 1),
        // This relative path may have counted from another folder.
        (&[&*relative], LAMB, 2),
        (&[Path::new("elsewhere/song.txt")], BOAT, 2),
    ] {
        let mut index = version_1(names, old_text);
        assert_eq!(index.names().len(), names.len());
        index.add_folder(folder.path()).unwrap();
        assert_eq!(reloaded(&index).names().len(), songs_after, "{names:?}");
    }
}
