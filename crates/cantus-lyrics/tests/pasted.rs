//! Lyrics as people paste them.

use cantus_lyrics::{Dictionary, Error, Lyrics, Phone, parse_time};
use proptest::prelude::*;

fn lines(text: &str) -> String {
    Lyrics::parse(text).unwrap().lines().iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("/")
}

#[test]
fn tags_are_not_sung() {
    for tag in [
        "[Chorus]",
        "[Verse 2: Ann & Bo]",
        "Verse 1:",
        "VERSE ONE",
        "(Chorus)",
        "**Bridge**",
        "Pre-Chorus",
        "{Intro}",
        "<Hook>",
        "[Guitar solo]",
        "(Instrumental)",
        "Solo:",
        "Estribillo:",
        "Couplet 2 :",
        "Strophe 1",
        "[Produced by Somebody]",
        "-- Refrain --",
        "Verse1",
        "(Chorus):",
    ] {
        assert_eq!(lines(&format!("one line\n\n{tag}\ntwo lines")), "one line/two lines", "{tag}");
    }
    assert_eq!(lines("[Verse] one line\nChorus: two lines"), "one line/two lines");
}

#[test]
fn sung_lines_that_look_like_marks_stay() {
    for line in [
        "solo",
        "bridge",
        "(oh yeah)",
        "a chorus of angels",
        "say it 2 times",
        "Mary said: come",
        "I forgot the lyrics",
        "1 2 3 4",
        "<script>alert(1)</script>",
        "{\\b1}bold",
        "a --> b",
        "repeat",
    ] {
        assert_eq!(lines(&format!("one line\n{line}\ntwo lines")), format!("one line/{line}/two lines"));
    }
}

#[test]
fn repeats_are_written_out() {
    for (text, expected) in [
        ("a (x2)\nb", "a/a/b"),
        ("a x3\nb [2x]\nc ×2\nd (bis)", "a/a/a/b/b/c/c/d/d"),
        ("z\n\na\nb\n(x2)\nc", "z/a/b/a/b/c"),
        ("[Chorus x2]\na\nb\n\nc", "a/b/a/b/c"),
        ("[Chorus] (x2)\na\n\nc", "a/a/c"),
        ("Chorus:\na\nb\n\nc\nd\n\nChorus\n\ne\nf\n\nRepeat chorus x2", "a/b/c/d/a/b/e/f/a/b/a/b"),
        ("[Chorus]\na\n[Verse 2]\nb\n[Chorus]\n[Verse 3]\nc\n[Chorus]", "a/b/a/c/a"),
        ("[Verse]\nv\nw\n\n[Chorus]\na\n\nb\n\n[Verse]\nx\n\n[Chorus]", "v/w/a/b/x/a/b"),
        ("[Chorus]\n\na\nb\n\n[Chorus]\n\na\nb", "a/b/a/b"),
        ("[Chorus 1]\na\n[Chorus 2]\nb\n[Chorus 1]\n[Chorus]", "a/b/a/b"),
        ("[Verse 1]\na\nb\n\n[Verse 2]\n\nc\nd\n\n[Verse 3]", "a/b/c/d"),
        ("[Chorus]\n\na\n\nb\n\n\nc\n\n\n[Chorus]", "a/b/c/a/b"),
    ] {
        assert_eq!(lines(text), expected, "{text:?}");
    }
}

#[test]
fn an_lrc_file_gives_its_lines_in_sung_order() {
    assert_eq!(
        lines(
            "[ti:Song]\n[ar:Someone]\n[00:01.00]<00:01.00>a <00:01.50>b<00:02.00>\n[00:03:00][01:00.5]c\n[00:09]\n[00:10.123] d"
        ),
        "a b/c/d/c"
    );
    assert_eq!(lines("[00:09.00]a\n[00:00.00]b"), "a/b");
}

#[test]
fn credits_go_and_titles_are_marked() {
    let song = "first line of it\nsecond line of it\nthird line of it";
    for top in ["Title: Blue\nArtist: Ann\n", "Blue Lyrics\n", "# blue\n", "blue\n====\n", "Written by Ann\n"]
    {
        assert_eq!(lines(&format!("{top}{song}")), lines(song));
    }
    let heading =
        |top: &str, end: &str| Lyrics::parse(&format!("{top}{song}{end}")).unwrap().lines()[0].unsung_prior;
    assert_eq!(heading("Blue Moon of June\n\n", ""), 0.7);
    assert_eq!(heading("ann - blue\n[Verse]\n", ""), 0.7);
    assert_eq!([heading("blue moon\n\n", ""), heading("Blue Moon\n", "")], [0.3; 2]);
    assert_eq!(
        [
            heading("", ""),
            heading("Blue Moon\n", "\nBlue Moon"),
            heading("Two short lines\nMake a stanza\n\n", "")
        ],
        [0.0; 3]
    );
}

#[test]
fn words_keep_their_spelling_and_brackets_mark_backing() {
    let lyrics = Lyrics::parse("Don’t  go\u{a0}— (oh, no) rock & roll").unwrap();
    let words: Vec<_> = lyrics.words().map(|word| (word.text.as_str(), word.backing)).collect();
    assert_eq!(
        words,
        [("Don’t", false), ("go", false), ("(oh,", true), ("no)", true), ("rock", false), ("roll", false)]
    );
}

#[test]
fn encodings_and_line_ends_do_not_matter() {
    let clean = "déjà vu\nencore une fois\n\nça va\nça ira";
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " \t\n"),
    ];
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert_eq!(Lyrics::from_bytes(&bytes), Lyrics::parse(clean));
    }
    assert_eq!(
        [Lyrics::from_bytes(b"d\xe9j\xe0"), Lyrics::from_bytes(b"a\0b\0")],
        [Err(Error::Encoding), Err(Error::Encoding)]
    );
}

#[test]
fn empty_and_endless_lyrics_are_refused() {
    for text in ["", " \n\n", "[Chorus]\n...\n(x2)"] {
        assert_eq!(Lyrics::parse(text), Err(Error::NoWords));
    }
    for text in
        ["la ".repeat(60_001), "a".repeat(201), format!("[Chorus x64]\n{}", "la la (x64)\n".repeat(50))]
    {
        assert!(matches!(Lyrics::parse(&text), Err(Error::TooLong { .. })));
    }
}

#[test]
fn dictionaries_and_times_are_read_as_typed() {
    let dictionary =
        Dictionary::parse(";;; mine\r\nZED  Z EH1 D # British\r\n\r\nzed(2)\tz iy\nabc,EY B IY\nÉté;EY T EY")
            .unwrap();
    assert_eq!(dictionary.get("Zed"), ["Z EH D", "Z IY"].map(Phone::sequence));
    assert_eq!(["ab", "abc", "e\u{301}té", "zz"].map(|word| dictionary.get(word).len()), [0, 1, 1, 0]);
    assert!(matches!(Dictionary::parse("a AH\nb B QQ"), Err(Error::Line { line: 2, .. })));
    assert_eq!(
        ["63.5", "1:03,5", "0:01:03.5", "-1", "nan"].map(parse_time),
        [Some(63.5), Some(63.5), Some(63.5), None, None]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_words_or_an_error(text in r"(\[|\]|\(|\)|<|>|:|\n| |x|×|2|00:1|Chorus|Verse|é|la|-|\PC){0,40}") {
        if let Ok(lyrics) = Lyrics::parse(&text) {
            prop_assert!(lyrics.words().all(|word| word.text.contains(char::is_alphanumeric) && !word.text.contains(char::is_whitespace)));
        }
    }
}
