//! The writers, on lyrics that look like markup. `benches/peers/check_formats.py` has other programs read them.

use cantus_lyrics::{Format, Language, Line, Phone, Section, TimedLine, TimedLyrics, TimedPhone, TimedWord};

/// Each word lasts 0.4 s of its half second, and lines are 2 s apart.
fn timed(lines: &[(&str, usize)]) -> TimedLyrics {
    let mut clock = 59.0;
    let line = |&(text, stanza): &(&str, usize)| {
        let word = |word: cantus_lyrics::Word| {
            clock += 0.5;
            let (start, end) = (clock, clock + 0.4);
            TimedWord {
                text: word.text,
                start,
                end,
                confidence: 0.25,
                phones: vec![TimedPhone { phone: Phone::from_name("AA").unwrap(), start, end }],
            }
        };
        let words: Vec<TimedWord> = Line::new(text).unwrap().words.into_iter().map(word).collect();
        clock += 2.0;
        TimedLine {
            text: text.into(),
            start: words[0].start,
            end: words[words.len() - 1].end,
            words,
            stanza,
            voice: None,
            sung: true,
            inferred: false,
        }
    };
    TimedLyrics {
        doubtful: Vec::new(),
        mismatch: false,
        lines: lines.iter().map(line).collect(),
        duration: 99.0,
        language: Language::English,
    }
}

#[test]
fn each_format_has_its_own_times() {
    let lyrics = timed(&[("Go — now", 0)]);
    for (format, expected) in [
        (Format::Lrc, "[00:59.50]Go — now\n[01:00.40]\n"),
        (Format::EnhancedLrc, "[00:59.50]<00:59.50>Go —<00:59.90> <01:00.00>now<01:00.40>\n"),
        (Format::Ass, "Dialogue: 0,0:00:59.50,0:01:00.40,Default,,0,0,0,,{\\k40}Go —{\\k10} {\\k40}now\n"),
        (Format::Srt, "1\n00:00:59,500 --> 00:01:00,400\nGo — now\n"),
        (Format::WebVtt, "WEBVTT\n\n00:00:59.500 --> 00:01:00.400\nGo — <00:01:00.000>now\n"),
        (
            Format::Ttml,
            r#"<p begin="00:00:59.500" end="00:01:00.400"><span begin="00:00:00.000">Go —</span> <span begin="00:00:00.500">now</span></p>"#,
        ),
        (Format::TextGrid, "xmin = 59.9\n            xmax = 60\n            text = \"\""),
        (
            Format::Html,
            r#"<span class="word doubtful" role="button" tabindex="0" data-start="60" data-end="60.4">now</span>"#,
        ),
    ] {
        assert!(lyrics.to_format(format).contains(expected), "{}", lyrics.to_format(format));
    }
    let json: serde_json::Value = serde_json::from_str(&lyrics.to_format(Format::Json)).unwrap();
    assert_eq!(
        json["lines"][0]["words"][1],
        serde_json::json!({"text": "now", "start": 60.0, "end": 60.4, "confidence": 0.25})
    );
    assert_eq!(json["mismatch"], false);
}

#[test]
fn markup_in_the_lyrics_stays_text() {
    let lyrics = timed(&[(r#"[00:01.00] <script>evil</script> {\b1}a\Nb --> "c" &lt;"#, 0)]);
    for (format, forbidden) in [
        (Format::Lrc, &["[00:01.00]"][..]),
        (Format::Ass, &[r"{\b1}", r"\N"]),
        (Format::Srt, &["<script>", r"{\b1}", "b -->"]),
        (Format::WebVtt, &["<script>", "b -->", "&lt;\n"]),
        (Format::Ttml, &["<script>", " &lt;<"]),
        (Format::TextGrid, &[r#" "c" "#]),
        (Format::Html, &["<script>evil", "evil</script>"]),
    ] {
        let text = lyrics.to_format(format);
        assert!(text.contains("evil") && forbidden.iter().all(|markup| !text.contains(markup)), "{text}");
    }
    assert!(
        !lyrics.to_page("</title><img>", Some(cantus_lyrics::Media::Linked("\"><img>"))).contains("<img>")
    );
}

#[test]
fn ultrastar_has_a_note_for_each_sung_syllable() {
    let mut lyrics = timed(&[("Mother, fire", 0), ("hm", 0)]);
    for (word, phones) in lyrics.lines[0].words.iter_mut().zip(["M AH DH ER", "F AY ER AH"]) {
        let phone = |(index, phone): (usize, Phone)| TimedPhone {
            phone,
            start: word.start + 0.1 * index as f64,
            end: word.start + 0.1 * (index + 1) as f64,
        };
        word.phones = Phone::sequence(phones).into_iter().enumerate().map(phone).collect();
    }
    assert_eq!(
        lyrics.to_ultrastar("Ann - Blue\n.mp3", |seconds| (seconds.start < 61.0).then_some(61.7)),
        "#VERSION:1.0.0\n#TITLE:Blue \n#ARTIST:Ann\n#MP3:Ann - Blue .mp3\n#BPM:1500\n#GAP:0\n: 5950 20 2 Mo\n: 5970 20 2 ther,\n\
         : 6000 20 2  fi\n: 6020 10 2 re\n: 6030 10 2 ~\n- 6040\nF 6250 40 0 hm\nE\n"
    );
}

#[test]
fn choruses_are_what_comes_back() {
    let texts = ["a b", "c", "Hey, you", "stay", "d", "e", "f", "hey you!", "stay"];
    let expected = [(0..2, false), (2..4, true), (4..7, false), (7..9, true)]
        .map(|(lines, is_chorus)| Section { lines, is_chorus });
    for stanzas in [[0, 0, 1, 1, 2, 2, 2, 3, 3], [0; 9]] {
        assert_eq!(timed(&texts.into_iter().zip(stanzas).collect::<Vec<_>>()).sections(), expected);
    }
}
