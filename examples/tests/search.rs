//! Indexing and queries, through their command.

pub mod common;
pub mod material;

use std::fs;

use common::run;
use material::{column, material, output};

#[test]
fn songs_are_found_from_singing_and_from_text() {
    let folder = material();
    let folder = folder.path();
    assert!(run(folder, "search index lyrics -o all.index").2.contains("empty.txt"));
    assert!(output(folder, "search query all.index low-2.wav --lines").starts_with("lyrics/star.txt\t"));
    assert_eq!(
        column(&output(folder, "search query all.index --text its~fleas~was~white --lines"), 2),
        ["Its fleece was white as snow"]
    );
    assert_eq!(
        output(folder, "search query all.index --text little~LAMB --bag-of-words"),
        "lyrics/lamb.LRC\t2.000\nlyrics/star.txt\t1.000\n"
    );
    for (query, expected) in [("silence.wav", "no singing"), ("--text purple~elephants~juggle", "no lyrics")]
    {
        let (ok, printed, note) = run(folder, &format!("search query all.index {query}"));
        assert!(ok && printed.is_empty() && note.contains(expected), "{query}: {printed}");
    }
    fs::create_dir(folder.join("more")).unwrap();
    fs::write(folder.join("more/new.txt"), "Purple elephants juggle").unwrap();
    output(folder, "search index more --add-to all.index -o all.index");
    for (query, name) in [("purple~elephants~juggle", "more/new.txt"), ("down~the~stream", "lyrics/boat.txt")]
    {
        assert_eq!(
            output(folder, &format!("search query all.index --text {query}")),
            format!("{name}\t1.000\n")
        );
    }
}
