//! Which files of a folder belong together.

use cantus_collection::{Album, Error, Song, labelled_files};
use tempfile::TempDir;

fn folder_of(names: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    folder
}

/// What goes with the first file, when results with this extension are written beside it.
fn song(names: &[&str], extension: &str) -> Result<Song, Error> {
    let folder = folder_of(names);
    let folder = folder.path();
    Album::open(folder, folder)?.song(&folder.join(names[0]), folder, extension)
}

#[test]
fn videos_and_undecodable_songs_are_listed() {
    let folder = folder_of(&["a.MOV", "b.m4v", "c.m4b", "d.wma", "e.ac3", "f.avi", "cover.jpg", "._a.mp3"]);
    assert_eq!(Album::open(folder.path(), folder.path()).unwrap().recordings().len(), 6);
}

#[test]
fn lyrics_are_found_in_order_of_preference() {
    for (names, extension, lyrics, is_guess) in [
        (&["Éte.mp3", "e\u{301}te.TXT"][..], "lrc", "e\u{301}te.TXT", false),
        (&["a.mp3", "a.lrc", "a.srt", "a.txt"], "json", "a.txt", false),
        (&["a.mp3", "a.lrc"], "json", "a.lrc", false),
        (&["a.mp3", "a.lrc", "a.srt"], "json", "a.lrc", true),
        (&["a.mp3", "a.lrc", "a.srt"], "lrc", "a.srt", true),
        (&["a.mp3", "a.avi", "a.ttml"], "lrc", "a.ttml", true),
    ] {
        let song = song(names, extension).unwrap();
        assert!(song.lyrics.ends_with(lyrics), "{names:?}: {song:?}");
        assert_eq!(song.is_guess, is_guess, "{names:?}");
    }
}

#[test]
fn a_result_never_replaces_lyrics_or_another_result() {
    for (names, extension, problem) in [
        (&["a.mp3", "a.srt"][..], "srt", "also an input"),
        (&["a.mp3", "a.txt", "a.lrc"], "txt", "also an input"),
        (&["a.avi", "a.mp3", "a.txt"], "lrc", "would replace that of"),
        (&["a.mp3", "b.txt"], "lrc", "no lyrics"),
    ] {
        let message = song(names, extension).unwrap_err().to_string();
        assert!(message.contains(problem), "{names:?}: {message}");
    }
}

#[test]
fn label_files_are_paired_across_case_and_normalisation() {
    let folder = folder_of(&["Über.m4v", "u\u{308}ber.lab"]);
    assert_eq!(labelled_files(folder.path()).unwrap().recordings.len(), 1);
    let folder = folder_of(&["lonely.wma"]);
    assert!(labelled_files(folder.path()).unwrap_err().to_string().contains("lonely.wma"));
}
