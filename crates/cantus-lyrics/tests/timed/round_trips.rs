//! What is written is read back, and no damage makes a reader or a writer panic.

use approx::assert_abs_diff_eq;
use cantus_lyrics::{
    Detail, Format, Language, Line, Lyrics, TimedLine, TimedLyrics, TimedSyllable, TimedWord,
};
use proptest::prelude::*;
use proptest::sample::Index;

/// Words, loose punctuation, and the markup of every format.
const TEXT: &str = r#"(la|é|空|9|M:|v1:|E|sp| | | |—|-->|~|"|,|&|&lt;|<i>|<|\[|\]|\[00:01\.00\]|<00:02\.00>|\{\\k5\}|\\N|NOTE){1,12}"#;

const READABLE: [Format; 9] = [
    Format::Lrc,
    Format::EnhancedLrc,
    Format::Ass,
    Format::Srt,
    Format::WebVtt,
    Format::Ttml,
    Format::TextGrid,
    Format::Json,
    Format::UltraStar,
];

/// Lines of two voices in turn, with times in hundredths. Words that begin with "la" and go on have two syllables.
fn song() -> impl Strategy<Value = TimedLyrics> {
    prop::collection::vec((TEXT, 0..300_u32, 2..90_u32, 0..2_u32), 2..5).prop_map(|rows| {
        let seconds = |hundredths: u32| f64::from(hundredths) / 100.0;
        let mut clock = 0;
        let mut lines = Vec::new();
        for (index, (text, pause, length, gap)) in rows.into_iter().enumerate() {
            let mut line = Line::new(&format!("{text} la")).unwrap();
            line.voice = Some(["Ann, <1>", "Bo"][index % 2].into());
            clock += pause;
            let mut words = Vec::new();
            for word in &line.words {
                let mut timed =
                    TimedWord::new(&word.text, seconds(clock)..seconds(clock + length), 1.0, Vec::new());
                if let Some(rest) =
                    word.text.strip_prefix("la").filter(|rest| rest.starts_with(char::is_alphabetic))
                {
                    timed.syllables = vec![
                        TimedSyllable::new(2, timed.start..seconds(clock + 1)),
                        TimedSyllable::new(rest.chars().count(), seconds(clock + 1)..timed.end),
                    ];
                }
                words.push(timed);
                clock += length + gap;
            }
            lines.push(TimedLine::sung(&line, words));
        }
        TimedLyrics::new(lines, seconds(clock), Language::English)
    })
}

fn assert_same_line(found: &TimedLine, line: &TimedLine, format: Format, detail: Detail) {
    assert_eq!(found.text(), line.text(), "{format:?}");
    assert_abs_diff_eq!(found.start, line.start, epsilon = 1e-9);
    if format != Format::Lrc {
        assert_abs_diff_eq!(found.end, line.end, epsilon = 1e-9);
    }
    if !matches!(format, Format::Lrc | Format::EnhancedLrc | Format::Srt) {
        assert_eq!(found.voice, line.voice, "{format:?}");
    }
    // WebVTT cannot tell a line of one word from a line without timed words.
    if matches!(format, Format::Lrc | Format::Srt) || (format == Format::WebVtt && line.words.len() == 1) {
        return;
    }
    assert_eq!(found.words.len(), line.words.len(), "{format:?}");
    for (found, word) in found.words.iter().zip(&line.words) {
        assert_eq!(found.text, word.text, "{format:?}");
        assert_abs_diff_eq!(found.start, word.start, epsilon = 1e-9);
        if format != Format::WebVtt {
            assert_abs_diff_eq!(found.end, word.end, epsilon = 1e-9);
        }
        if detail == Detail::Syllables {
            let cuts = |word: &TimedWord| {
                word.syllables.iter().map(|own| (own.characters, own.start)).collect::<Vec<_>>()
            };
            assert_eq!(cuts(found), cuts(word), "{format:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(3), cases: 300, failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_format_gives_back_what_it_holds(song in song(), detail in prop::sample::select(&[Detail::Words, Detail::Syllables])) {
        for format in READABLE {
            let found = TimedLyrics::parse(&song.to_format_with(format, detail)).unwrap();
            prop_assert_eq!(found.lines.len(), song.lines.len(), "{:?}", format);
            for (found, line) in found.lines.iter().zip(&song.lines) {
                assert_same_line(found, line, format, detail);
            }
        }
        prop_assert_eq!(TimedLyrics::parse(&song.to_format(Format::Json)).unwrap(), song);
    }

    #[test]
    fn overlapping_lines_without_words_keep_their_text(mut song in song()) {
        for line in &mut song.lines {
            *line = TimedLine::new(line.text(), line.start + 1.0..line.end + 9.0);
        }
        let texts = |song: &TimedLyrics| song.lines.iter().map(|line| line.text()).collect::<Vec<_>>();
        for format in READABLE {
            prop_assert_eq!(texts(&TimedLyrics::parse(&song.to_format(format)).unwrap()), texts(&song), "{:?}", format);
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused(song in song(), swaps in prop::collection::vec(any::<[Index; 2]>(), 1..6)) {
        for format in READABLE {
            let mut letters: Vec<char> = song.to_format(format).chars().collect();
            for [place, source] in &swaps {
                let place = place.index(letters.len());
                letters[place] = *source.get(&letters);
            }
            let text = String::from_iter(letters);
            if let Ok(found) = TimedLyrics::parse(&text) {
                for format in Format::ALL {
                    found.to_format_with(format, Detail::Syllables);
                }
            }
            prop_assert!(Lyrics::parse(&text).map_or(true, |lyrics| lyrics.words().count() > 0));
        }
    }
}
