//! Users' text files: as people save them, and damaged at random.
#![cfg(feature = "default")]

mod mutation;

use cantus::lyrics::Dictionary;
use cantus::{Format, Language, Lyrics, Pin, TimedLyrics, lm};

fn fuzz(name: &str, sample: &str, read: impl Fn(&str)) {
    mutation::fuzz(name, sample.as_bytes(), 1500, |bytes| read(&String::from_utf8_lossy(bytes)));
}

#[test]
fn no_text_panics_or_takes_much_memory() {
    let pronouncers = Language::ALL.map(|language| cantus::pronouncer(language).unwrap());
    let lyrics = |text: &str| {
        let Ok(lyrics) = Lyrics::parse(text) else { return };
        cantus::language_of(&lyrics).unwrap();
        for pronouncer in &pronouncers {
            for word in lyrics.words().take(40) {
                assert_eq!(
                    pronouncer.pronounce(&word.sung).is_ok(),
                    pronouncer.check_script(&word.sung).is_ok()
                );
            }
        }
    };
    fuzz(
        "lyrics",
        "Title: Row\n\n[Chorus x2]\nRow, row (your boat) (x2)\n21st & $5.50 lovin’ ooooh\n\nVerse 2:\nl'été straße 1999\n\n[Chorus]",
        lyrics,
    );
    fuzz(
        "LRC",
        "[ar:Me]\n[offset:+20]\n[00:01.50][01:02.00]Row <00:02.10>your boat\n[00:09]\n[00:12.345]Gently",
        lyrics,
    );
    fuzz(
        "web page",
        "<p>1. Ann: [G]Row &amp; row<br>\nG  D7\n<b>Bo:</b> on [Chorus]</p><!-- ad -->3Embed",
        lyrics,
    );
    let timed =
        TimedLyrics::parse("[ti:Row]\n[00:01.00]v1: Row <00:02.10>your bo<00:02.50>at\n[00:09]v2: on")
            .unwrap();
    for format in Format::ALL.into_iter().filter(|&format| format != Format::Html) {
        fuzz(format.extension(), &timed.to_format(format), |text| {
            drop(TimedLyrics::parse(text).map(|own| own.to_format(format)));
        });
    }
    fuzz("dictionary", ";;; mine\nrow R OW1\nrow(2),R,AW # a quarrel\n", |text| {
        drop(Dictionary::parse(text).map(|own| own.get("row")))
    });
    fuzz("pin", "12.3=1:04.2", |text| drop(text.parse::<Pin>()));
    let mut arpa = Vec::new();
    lm::ModelParams::new(3).fit("a b a\nb c").unwrap().write_arpa(&mut arpa).unwrap();
    fuzz("ARPA", std::str::from_utf8(&arpa).unwrap(), |text| {
        let Ok(model) = lm::Model::from_arpa(text) else { return };
        let mixed = lm::Model::interpolate(&[(&model, 1.0), (&model.pruned(0.01).unwrap(), 1.0)]).unwrap();
        let moved = model.adapted_to(&mixed, 1.0).unwrap();
        assert!([model, mixed, moved].iter().all(|model| model.sentence("a b c d").is_finite()));
    });
}

#[test]
fn the_language_of_lyrics_is_told_by_their_spelling() {
    let texts = [
        "The river runs beside my door",
        "La luna baila sobre el río",
        "Je marche seul dans la nuit",
        "Ich warte hier auf dich",
    ];
    for (text, language) in texts
        .into_iter()
        .zip(Language::ALL)
        .chain([("la la la", Language::English), ("oh oh", Language::English)])
    {
        assert_eq!(cantus::language_of(&Lyrics::parse(text).unwrap()).unwrap(), language, "{text}");
    }
}

#[test]
fn a_spreadsheet_of_empty_rows_is_read_and_more_is_refused() {
    assert_eq!(Lyrics::parse(&format!("la la{}", "\n".repeat(1 << 20))).unwrap().words().count(), 2);
    assert!(Lyrics::parse(&"\n".repeat(1 << 23)).unwrap_err().to_string().contains("lines"));
}
