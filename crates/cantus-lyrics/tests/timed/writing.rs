//! The writers. The checks in `benches/peers` have other programs read their files.

use cantus_lyrics::{
    Detail, Format, Language, Line, Media, Phone, Section, TimedLine, TimedLyrics, TimedPhone, TimedWord,
};
use serde_json::json;

/// Each word lasts 0.4 s of its half second, and lines are 2 s apart.
fn timed(texts: &[&str]) -> TimedLyrics {
    let mut clock = 59.0;
    let mut lines = Vec::new();
    for text in texts {
        let line = Line::new(text).unwrap();
        let mut words = Vec::new();
        for word in &line.words {
            clock += 0.5;
            words.push(TimedWord::new(&word.text, clock..clock + 0.4, 0.25, Vec::new()));
        }
        lines.push(TimedLine::sung(&line, words));
        clock += 2.0;
    }
    TimedLyrics::new(lines, 99.123456, Language::English)
}

/// Gives a word four phones of a tenth of a second.
fn pronounce(word: &mut TimedWord, phones: &str) {
    for (index, phone) in Phone::sequence(phones).into_iter().enumerate() {
        let start = word.start + 0.1 * index as f64;
        word.phones.push(TimedPhone { phone, start, end: start + 0.1 });
    }
    word.split_syllables(Language::English);
}

#[test]
fn each_format_has_its_own_times() {
    let lyrics = timed(&["Go — now"]);
    for (format, expected) in [
        (Format::Lrc, "[00:59.50]Go — now\n[01:00.40]\n"),
        (Format::EnhancedLrc, "[00:59.50]<00:59.50>Go — <00:59.90><01:00.00>now<01:00.40>\n"),
        (Format::Ass, "Dialogue: 0,0:00:59.50,0:01:00.40,Default,,0,0,0,,{\\k40}Go —{\\k10} {\\k40}now\n"),
        (Format::Srt, "1\n00:00:59,500 --> 00:01:00,400\nGo — now\n"),
        (Format::WebVtt, "WEBVTT\n\n00:00:59.500 --> 00:01:00.400\nGo — <00:01:00.000>now\n"),
        (
            Format::Ttml,
            r#"itunes:key="L1"><span begin="00:00:59.500" end="00:00:59.900">Go —</span> <span begin="00:01:00.000""#,
        ),
        (Format::TextGrid, "xmin = 59.9\n            xmax = 60\n            text = \"\""),
        (Format::TextGrid, "xmin = 0\nxmax = 99.123456\n"),
        (
            Format::Html,
            r#"class="word doubtful" role="button" tabindex="0" data-start="60" data-end="60.4">now<"#,
        ),
    ] {
        assert!(lyrics.to_format(format).contains(expected), "{}", lyrics.to_format(format));
    }
}

#[test]
fn only_json_holds_unsung_lines() {
    let mut lyrics = timed(&["now"]);
    lyrics.lines[0].voice = Some("Ann".into());
    lyrics.lines[0].inferred = true;
    lyrics.lines.insert(0, TimedLine::unsung(&Line::new("Advert").unwrap(), 59.5));
    let word = json!({"text": "now", "start": 59.5, "end": 59.9, "confidence": 0.25,
        "syllables": [{"text": "now", "start": 59.5, "end": 59.9}]});
    let expected = json!({"mismatch": false, "language": "en", "duration": 99.123456, "doubtful": [], "lines": [
        {"text": "Advert", "start": 59.5, "end": 59.5, "stanza": 0, "sung": false, "words": []},
        {"text": "now", "start": 59.5, "end": 59.9, "stanza": 0, "voice": "Ann", "inferred": true, "words": [word]},
    ]});
    let written = lyrics.to_format(Format::Json);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&written).unwrap(), expected);
    assert_eq!(serde_json::from_str::<TimedLyrics>(&written).unwrap(), lyrics);
    for format in Format::ALL {
        assert_eq!(lyrics.to_format(format).contains("Advert"), format == Format::Json);
    }
}

#[test]
fn every_format_shows_an_edit() {
    let mut lyrics = timed(&["stale — gone"]);
    lyrics.lines[0].words[0].text = "fresh".into();
    lyrics.lines[0].words[1] = TimedWord::new("added", 60.0..60.0, 1.0, Vec::new());
    lyrics.lines.push(TimedLine::new("wordless line", 50.0..61.0));
    for format in Format::ALL {
        let text = lyrics.to_format(format);
        assert!(["fresh", "—", "added", "wordless line"].iter().all(|part| text.contains(part)), "{text}");
        assert!(!text.contains("stale") && !text.contains("gone"), "{text}");
    }
}

#[test]
fn markup_in_the_lyrics_stays_text() {
    let lyrics = timed(&[r#"[00:01.00] <script>evil</script> {\b1}a\Nb --> "c" &lt;"#]);
    for (format, forbidden) in [
        (Format::Lrc, &["[00:01.00]"][..]),
        (Format::EnhancedLrc, &["[00:01.00]", "<script>"]),
        (Format::Ass, &[r"{\b1}", r"\N"]),
        (Format::Srt, &["<script>", r"{\b1}", "b -->", "&lt;"]),
        (Format::WebVtt, &["<script>", "b -->", "&lt;\n"]),
        (Format::Ttml, &["<script>", " &lt;<"]),
        (Format::TextGrid, &[r#" "c" "#]),
        (Format::Html, &["<script>evil", "evil</script>"]),
    ] {
        let text = lyrics.to_format(format);
        assert!(text.contains("evil") && forbidden.iter().all(|markup| !text.contains(markup)), "{text}");
    }
    assert!(!lyrics.to_page("</title><img>", Some(Media::Linked("\"><img>"))).contains("<img>"));
}

#[test]
fn embedded_media_has_its_type() {
    let page = timed(&["now"]).to_page("", Some(Media::Embedded(b"RIFF\0\0\0\0WAVEfmt ")));
    assert!(page.contains(r#"data-type="audio/wav">UklGRg"#));
}

#[test]
fn syllables_can_have_times_of_their_own() {
    let mut lyrics = timed(&["Mother, 7", "hm"]);
    pronounce(&mut lyrics.lines[0].words[0], "M AH DH ER");
    pronounce(&mut lyrics.lines[0].words[1], "S EH V AH");
    assert_eq!(
        lyrics.to_ultrastar("Ann - Blue\n.mp3", |seconds| (seconds.start < 61.0).then_some(61.7)),
        "#VERSION:1.0.0\n#TITLE:Blue \n#ARTIST:Ann\n#MP3:Ann - Blue .mp3\n#LANGUAGE:English\n#BPM:1500\n#GAP:0\n\
         : 5950 20 2 Mo\n: 5970 20 2 ther,\n: 6000 20 2  7\n: 6020 20 2 ~\n- 6040\nF 6250 40 0 hm\nE\n"
    );
    assert!(
        lyrics
            .to_format_with(Format::Ass, Detail::Syllables)
            .contains("{\\k20}Mo{\\k20}ther,{\\k10} {\\k40}7\n")
    );
}

#[test]
fn choruses_are_what_comes_back() {
    let mut lyrics = timed(&["a b", "c", "Hey, you", "stay", "d", "e", "f", "hey you!", "stay"]);
    let expected = [(0..2, false), (2..4, true), (4..7, false), (7..9, true)]
        .map(|(lines, is_chorus)| Section { lines, is_chorus });
    assert_eq!(lyrics.sections(), expected);
    for (line, stanza) in lyrics.lines.iter_mut().zip([0, 0, 1, 1, 2, 2, 2, 3, 3]) {
        line.stanza = stanza;
    }
    assert_eq!(lyrics.sections(), expected);
}
