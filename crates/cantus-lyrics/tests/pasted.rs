//! Lyrics as people paste them.

use cantus_lyrics::{Dictionary, Error, Language, Lexicon, Line, Lyrics, Phone, Pronouncer, parse_time};
use proptest::prelude::*;

const SONG: &str = "first line of it\nsecond line of it\nthird line of it\nfourth line of it\n\n\
                    fifth line of it\nsixth line of it\nseventh line of it\neighth line of it";

fn each<T>(text: &str, field: impl Fn(&Line) -> T) -> Vec<T> {
    Lyrics::parse(text).unwrap().lines().iter().map(field).collect()
}

fn lines(text: &str) -> String {
    each(text, |line| line.text.clone()).join("/")
}

fn voices(text: &str) -> String {
    each(text, |line| format!("{}={}", line.voice.as_deref().unwrap_or(""), line.text)).join("/")
}

fn probably_sung(text: &str) -> String {
    let lyrics = Lyrics::parse(text).unwrap().probably_sung();
    lyrics.lines().iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("/")
}

#[track_caller]
fn assert_all(read: fn(&str) -> String, cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases.iter().map(|&(text, expected)| (text, read(text), expected)).collect();
    let wrong: Vec<_> = wrong.into_iter().filter(|(_, found, expected)| found != expected).collect();
    assert!(wrong.is_empty(), "text, found, expected: {wrong:#?}");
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
        "{start_of_chorus}",
        "{title: Blue}",
        "(applause)",
        "Verse 2 (Ann)",
        "[Chorus with the choir]",
        "(Violin solo)",
        "Bridge",
    ] {
        assert_eq!(lines(&format!("one line\n\n{tag}\ntwo lines")), "one line/two lines", "{tag}");
    }
    assert_all(
        lines,
        &[
            ("[Verse] one line\nChorus: two lines", "one line/two lines"),
            (
                "one line [Chorus]\ntwo lines (Guitar solo)\nthree [Bridge] lines",
                "one line/two lines/three lines",
            ),
            ("one [laughs] line[Verse 2]", "one line"),
        ],
    );
}

#[test]
fn no_pattern_deletes_what_could_be_sung() {
    for line in [
        "solo",
        "bridge",
        "(oh yeah)",
        "a chorus of angels",
        "say it 2 times",
        "Mary said: come",
        "Listen: come",
        "I forgot the lyrics",
        "1 2 3 4",
        "1. 2. 3. go",
        "99 red balloons",
        "{\\b1}bold",
        "a --> b",
        "repeat",
        "Written by the stars",
        "One last refrain",
        "(One last refrain)",
        "My BMW X5",
        "my bmw x5",
        "a 2 x 4",
        "A",
        "Am I",
        "La La La",
        "A B C",
        "I <3 you",
        "<I love you>",
        "estoy solo (solo)",
        "at 5:30 we go",
        "Bridge - over the water",
        "R&B; rock & roll",
        "Hmm",
        "Music: my first love",
        "Formula x1",
        "Add a dim sum",
    ] {
        for text in
            [format!("{line}\n\n{SONG}"), SONG.replace("third line of it", line), format!("{SONG}\n{line}")]
        {
            let expected: Vec<&str> = text.lines().filter(|row| !row.is_empty()).collect();
            // A lone "bridge" that starts a stanza is a tag.
            if !text.starts_with("bridge") && !text.starts_with("Bridge") {
                assert_eq!(probably_sung(&text), expected.join("/"), "{line}");
            }
        }
    }
    assert_eq!(probably_sung(&format!("Blue moon\n---\n{SONG}")), format!("Blue moon/{}", lines(SONG)));
}

#[test]
fn web_markup_is_not_sung() {
    assert_all(
        lines,
        &[
            ("don&#39;t go<br>\nstay&nbsp;here<BR />now", "don't go/stay here/now"),
            ("<div class=\"a\"><p>d&eacute;j&agrave; <i>vu</i></p><p>a &amp; b</p></div>", "déjà vu/a & b"),
            ("it&amp;#x27;s me&lt;br&gt;you", "it's me/you"),
            ("<!DOCTYPE html><head><title>T</title></head><!-- a --><script>if (a<b) ad()</script>go", "go"),
            ("it&#146;s", "it’s"),
            ("[b]go[/b] <my-tag x=1>on</my-tag>", "go on"),
            ("[00:01.00]a&amp;b<br>\n[00:02.00]<i>c</i>", "a&b/c"),
        ],
    );
    for text in
        ["a<br>\nb<br>\n<br>\nc", "a<br>b<br><br>c", "<p>a<br>b</p>\n<p>c</p>", "a\n<br>b\n<br>\n<br>c"]
    {
        assert_eq!(each(text, |line| line.stanza), [0, 0, 1], "{text}");
    }
}

#[test]
fn chords_and_verse_numbers_are_not_sung() {
    assert_all(
        lines,
        &[
            ("G      Em7    C/G\nAm I blue\nA\nA day\n| F#m7b5 | Bbmaj7 | x2\nend", "Am I blue/A day/end"),
            ("C G Am F\nup\n[Intro] G C D x2\nA day", "up/A day"),
            ("G C\nup\nD G\ndown\nAm\nround", "up/down/round"),
            ("Do    Sol7   Lam\nLa La La\nIntro: G D7\nend", "La La La/end"),
            ("[G]Twin[Am]kle, [C/G] star [D7]\n[Em]how [Sol]I", "Twinkle, star/how I"),
            ("(G)up (C)down (D)round (Oh)", "up down round (Oh)"),
            ("[ch]G[/ch]  [ch]Dsus4[/ch]\ne|--0--3--2--|\nup", "up"),
            ("1. up\ndown\n\n2) round\n\n(3) out\n\n4.\nin", "up/down/round/out/in"),
            ("1 Up\ndown\n\n2 Round", "Up/down/Round"),
            ("I. up\nI go\n\nII. down", "up/I go/down"),
            ("1 little duck\nswims\n\n2 little ducks", "1 little duck/swims/2 little ducks"),
        ],
    );
    assert_eq!(each("G  D7\nup\nC  D7\ndown", |line| line.stanza), [0, 0]);
}

#[test]
fn singers_labels_become_voices() {
    assert_all(
        voices,
        &[
            ("Ann: up\nand up\nBo: down\n\nround", "Ann=up/Ann=and up/Bo=down/=round"),
            ("ANN:\nup\n\n**Ann & Bo:** down", "ANN=up/Ann & Bo=down"),
            ("[Verse 1: Ann]\nup\nBoth: down\n\n[Chorus]\nround", "Ann=up/Both=down/=round"),
            ("[Chorus]\n[Ann]\nup\n[Bo]\ndown\n\n[Chorus: Cy]", "Ann=up/Bo=down/Cy=up/Cy=down"),
            ("[00:01.00]v1: <00:01.00>up\n[00:02.00]on\n[00:03.00]<00:03.00>F: down", "v1=up/v1=on/F=down"),
            ("Ann: up\nAnn (spoken): down", "Ann=up/Ann (spoken)=down"),
            ("[Verse: Ann]\nup\nTruth: no\nLove: yes", "Ann=up/Ann=Truth: no/Ann=Love: yes"),
            ("M: up\nD: down", "M=up/D=down"),
            ("Love: it hurts\nyes\nLove: it hurts", "=Love: it hurts/=yes/=Love: it hurts"),
            ("She said: go\nHe said: no", "=She said: go/=He said: no"),
        ],
    );
}

#[test]
fn repeats_are_written_out() {
    assert_all(
        lines,
        &[
            ("a (x2)\nb", "a/a/b"),
            ("a x3\nb [2x]\nc ×2\nd (bis)\ngo on X2", "a/a/a/b/b/c/c/d/d/go on/go on"),
            ("z\n\na\nb\n(x2)\nc", "z/a/b/a/b/c"),
            ("[Chorus x2]\na\nb\n\nc", "a/b/a/b/c"),
            ("[Chorus] (x2)\na\n\nc", "a/a/c"),
            ("Chorus:\na\nb\n\nc\nd\n\nChorus\n\ne\nf\n\nRepeat chorus x2", "a/b/c/d/a/b/e/f/a/b/a/b"),
            ("[Chorus]\na\n[Verse 2]\nb\n[Chorus]\n[Verse 3]\nc\n[Chorus]", "a/b/a/c/a"),
            ("[Verse]\nv\nw\n\n[Chorus]\na\nb\n\nx\ny\n\n[Chorus]", "v/w/a/b/x/y/a/b"),
            ("[Chorus]\n\na\nb\n\n[Chorus]\n\na\nb", "a/b/a/b"),
            ("[Chorus 1]\na\n[Chorus 2]\nb\n[Chorus 1]\n[Chorus]", "a/b/a/b"),
            ("[Verse 1]\na\nb\n\n[Verse 2]\n\nc\nd\n\n[Verse 3]", "a/b/c/d"),
            ("[Chorus]\n\na\n\nb\n\n\nc\n\n\n[Chorus]", "a/b/c/a/b"),
            ("[Intro x2]\n\na\nb\n\n(Guitar solo x2)\nc\n[Interlude] (x4)\nd", "a/b/c/d"),
            ("Chorus:\na\nb\n\nv\nw (Chorus)\n\nx\nRepeat chorus\ny", "a/b/v/w/a/b/x/a/b/y"),
        ],
    );
}

#[test]
fn an_lrc_file_gives_its_lines_in_sung_order_with_their_stamps() {
    let text = "[ti:Song]\n[offset:+500]\n[00:01.00]<00:01.00>a <00:01.50>b<00:02.00>\n[00:03:00][01:00.5]c\n[00:09]\n\
                [00:10.125] d (x2)";
    assert_eq!(lines(text), "a b/c/d/d/c");
    assert_eq!(each(text, |line| line.stamp), [Some(0.5), Some(2.5), Some(9.625), None, Some(60.0)]);
    assert_eq!(lines("[00:09.00]a\n[00:00.00]b"), "a/b");
}

#[test]
fn subtitles_work_as_lyrics() {
    for text in [
        "WEBVTT\n\n00:01.000 --> 00:02.000\n[Music]\n\n00:02.500 --> 00:04.000\n<v Ann>up <00:03.000>high",
        "1\n00:00:02,500 --> 00:00:04,000\n[Verse: Ann] <i>up high</i>",
        "[Events]\nDialogue: 0,0:00:02.50,0:00:04.00,Default,Ann,0,0,0,,{\\k50}up {\\k50}hi{\\k50}gh",
        r#"<tt xmlns="http://www.w3.org/ns/ttml"><body><p begin="2.5s" end="4s" agent="Ann">up high</p></body></tt>"#,
    ] {
        assert_eq!(voices(text), "Ann=up high");
        assert_eq!(each(text, |line| line.stamp), [Some(2.5)]);
    }
}

#[test]
fn furniture_is_kept_but_not_taken_for_sung() {
    let advert = "See Ann Live\nGet tickets as low as $30\nYou might also like\nBlue Moon\nAnn Example\n";
    for text in [
        format!("Title: Blue\nArtist: Ann\n{SONG}"),
        format!("Blue Lyrics\n{SONG}\nWriter(s): Ann\n© 2020 Ann Music"),
        format!("# blue\n{SONG}\nhttps://example.com/{}", "a".repeat(300)),
        format!("Words and music by Ann Example\n{SONG}\n\nSubmit Corrections"),
        format!("12 Contributors\nTranslations\nРусский\nEspañol\nAbout a moon. Read More\n\n{SONG}"),
        SONG.replace("fifth", &format!("{advert}fifth")),
        format!("[The band walks on]\n{SONG} [Key change]"),
        format!("{SONG}You might also like12Embed"),
        format!("[00:00.00] 作词 : Ann Example\n[00:00.00]{SONG}"),
    ] {
        assert_eq!(probably_sung(&text), lines(SONG), "{text}");
        assert_ne!(lines(&text), lines(SONG));
    }
}

#[test]
fn titles_are_doubted_less_than_credits() {
    let prior = |top: &str| each(&format!("{top}{SONG}"), |line| line.unsung_prior)[0];
    let rising =
        ["Two short lines\nMake a stanza\n\n", "Blue Moon\n", "Blue Moon of June\n\n", "Title: Blue\n"]
            .map(prior);
    assert!(rising.is_sorted_by(|lower, higher| lower + 0.1 < *higher), "{rising:?}");
    assert!(each(SONG, |line| line.unsung_prior).iter().all(|prior| (0.005..0.06).contains(prior)));
}

#[test]
fn translations_under_a_stamp_are_not_taken_for_sung() {
    assert_all(
        probably_sung,
        &[
            ("[00:01]up\n[00:01]arriba\n[00:02]down\n[00:02]abajo", "up/down"),
            ("[00:01]вверх\n[00:01]up\n[00:02]вниз\n[00:02]down", "up/down"),
            ("[00:01]up / 向上\n[00:02]down (вниз)", "up/down"),
            ("[00:01]up\n[00:01.01]arriba\n[00:02]down\n[00:02.01]abajo", "up/down"),
            ("[00:01]M: up\n[00:01]F: down", "up/down"),
            ("[00:00]a\n[00:00]b\n[00:00]c\n[00:00]d", "a/b/c/d"),
        ],
    );
}

#[test]
fn only_a_song_in_another_script_is_refused() {
    let pronouncer = Pronouncer::new(Lexicon { language: Language::German, ..Lexicon::default() });
    let phones = |text: &str| Lyrics::parse(text).unwrap().to_phones(&pronouncer);
    assert_eq!(phones("любовь\nja\nja я").unwrap(), "Y AA \n");
    assert!(matches!(phones("Title: Love\nлюбовь"), Err(Error::Script { script: "Cyrillic", .. })));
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
        assert_eq!(Lyrics::from_bytes(&bytes).unwrap(), Lyrics::parse(clean).unwrap());
    }
}

#[test]
fn what_is_not_text_is_named() {
    let error = |bytes: &[u8]| Lyrics::from_bytes(bytes).unwrap_err();
    assert!(matches!([error(b"d\xe9j\xe0"), error(b"a\0b\0")], [Error::Encoding, Error::Encoding]));
    assert!(matches!(error(b"RIFF\xff\0\0\0WAVEfmt \x10\0\0\0"), Error::Recording { extension: "wav" }));
    assert!(matches!(
        error(&[b"fLaC".to_vec(), vec![0; 17 << 20]].concat()),
        Error::Recording { extension: "flac" }
    ));
    assert!(matches!(error(&Vec::from_iter(0..=255)), Error::Binary));
}

#[test]
fn empty_and_endless_lyrics_are_refused() {
    for text in ["", " \n\n", "[Chorus]\n...\n(x2)", "<p>&nbsp;</p>"] {
        assert!(matches!(Lyrics::parse(text), Err(Error::NoWords)));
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
    assert!(matches!(Dictionary::parse("a AH\nb B QQ"), Err(Error::Phone { line: 2, .. })));
    assert!(matches!(Dictionary::parse("a"), Err(Error::NoPhones { line: 1, .. })));
    assert_eq!(
        ["63.5", "1:03,5", "0:01:03.5", "-1", "nan"].map(parse_time),
        [Some(63.5), Some(63.5), Some(63.5), None, None]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 4000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_gives_words_or_an_error(
        text in r"(\[|\]|\(|\)|<|>|\{|\}|:|\n| |x|×|2|\.|00:1|Chorus|Verse|Ann|G|m|7|br|/|&|;|é|la|-|\PC){0,40}"
    ) {
        if let Ok(lyrics) = Lyrics::parse(&text) {
            let is_word = |text: &str| text.contains(char::is_alphanumeric) && !text.contains(char::is_whitespace);
            prop_assert!(lyrics.words().all(|word| is_word(&word.text)));
            prop_assert!(lyrics.lines().iter().all(|line| line.unsung_prior > 0.0 && line.unsung_prior < 1.0));
        }
    }
}
