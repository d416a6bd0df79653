use super::{WORD_JOINER, clock, escaped, hundredths};
use crate::{TimedLine, TimedLyrics, TimedWord};

const ASS_HEADER: &str = "\
[Script Info]
ScriptType: v4.00+
PlayResX: 1280
PlayResY: 720

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, \
MarginV, Encoding
Style: Default,Arial,48,&H0000D7FF,&H00FFFFFF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,0,2,40,40,40,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
";

fn stamp(seconds: f64, decimal_mark: char) -> String {
    let [hours, minutes, seconds, hundredths] = clock(seconds);
    format!("{hours:02}:{minutes:02}:{seconds:02}{decimal_mark}{hundredths:02}0")
}

fn xml_entity(letter: char) -> Option<String> {
    [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;")]
        .iter()
        .find(|pair| pair.0 == letter)
        .map(|pair| pair.1.into())
}

/// Players turn every subtitle format into ASS, some without escaping it, and ASS has no escape that all of
/// them know. Full-width braces look the same and mean nothing.
fn without_overrides(letter: char) -> Option<String> {
    match letter {
        '{' => Some('｛'.into()),
        '}' => Some('｝'.into()),
        '\\' => Some(format!("\\{WORD_JOINER}")),
        _ => None,
    }
}

fn joined(line: &TimedLine, word: impl Fn(usize, &TimedWord, &str) -> String) -> String {
    line.shown_words()
        .iter()
        .enumerate()
        .map(|(index, (timed, shown))| word(index, timed, shown))
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn ass(lyrics: &TimedLyrics) -> String {
    let stamp = |seconds: f64| {
        let [hours, minutes, seconds, hundredths] = clock(seconds);
        format!("{hours}:{minutes:02}:{seconds:02}.{hundredths:02}")
    };
    let tag = |from: f64, to: f64| format!("{{\\k{}}}", hundredths(to).saturating_sub(hundredths(from)));
    let event = |line: &TimedLine| {
        let text = joined(line, |index, word, shown| {
            // The space after a word takes up the pause.
            let pause =
                line.words.get(index + 1).filter(|next| hundredths(next.start) > hundredths(word.end));
            let pause = pause.map(|next| tag(word.end, next.start)).unwrap_or_default();
            format!("{}{}{pause}", tag(word.start, word.end), escaped(shown, without_overrides))
        });
        format!("Dialogue: 0,{},{},Default,,0,0,0,,{text}\n", stamp(line.start), stamp(line.end))
    };
    lyrics.lines.iter().map(event).fold(ASS_HEADER.into(), |out, event| out + &event)
}

pub fn srt(lyrics: &TimedLyrics) -> String {
    // SubRip has no entities, and players strip whatever stands in angle brackets.
    let safe = |letter| {
        [('<', '＜'), ('>', '＞')]
            .iter()
            .find(|pair| pair.0 == letter)
            .map(|pair| pair.1.into())
            .or_else(|| without_overrides(letter))
    };
    let cue = |(number, line): (usize, &TimedLine)| {
        format!(
            "{number}\n{} --> {}\n{}\n\n",
            stamp(line.start, ','),
            stamp(line.end, ','),
            escaped(&line.text, safe)
        )
    };
    (1..).zip(&lyrics.lines).map(cue).collect()
}

pub fn web_vtt(lyrics: &TimedLyrics) -> String {
    let cue = |line: &TimedLine| {
        let text = joined(line, |index, word, shown| {
            // A stamp inside a cue must come after the cue's start.
            let start = if index > 0 { format!("<{}>", stamp(word.start, '.')) } else { String::new() };
            // Players that go through ASS escape the braces of WebVTT, but not its backslashes.
            start
                + &escaped(
                    shown,
                    |letter| if letter == '\\' { without_overrides(letter) } else { xml_entity(letter) },
                )
        });
        format!("\n{} --> {}\n{text}\n", stamp(line.start, '.'), stamp(line.end, '.'))
    };
    lyrics.lines.iter().map(cue).fold("WEBVTT\n".into(), |out, cue| out + &cue)
}

pub fn ttml(lyrics: &TimedLyrics) -> String {
    let times = |start: f64, end: f64| format!(r#"begin="{}" end="{}""#, stamp(start, '.'), stamp(end, '.'));
    let paragraph = |line: &TimedLine| {
        // A span's times count from its paragraph's start, and a word stays on show until its line ends.
        let spans = joined(line, |_, word, shown| {
            format!(
                r#"<span begin="{}">{}</span>"#,
                stamp(word.start - line.start, '.'),
                escaped(shown, xml_entity)
            )
        });
        format!("      <p {}>{spans}</p>\n", times(line.start, line.end))
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<tt xmlns=\"http://www.w3.org/ns/ttml\" xml:lang=\"{}\">\n  \
         <body>\n    <div>\n{}    </div>\n  </body>\n</tt>\n",
        lyrics.language.code(),
        lyrics.lines.iter().map(paragraph).collect::<String>()
    )
}
