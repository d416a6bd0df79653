use std::collections::HashMap;

use crate::format::clock::hours_and_thousandths as stamp;
use crate::format::escape::{self, xml};
use crate::format::pieces::{Detail, pieces, shown_lines};
use crate::{TimedLine, TimedLyrics};

const NAMESPACES: &str = concat!(
    r#"xmlns="http://www.w3.org/ns/ttml" xmlns:ttm="http://www.w3.org/ns/ttml#metadata" "#,
    r#"xmlns:itunes="http://music.apple.com/lyric-ttml-internal" xmlns:amll="http://www.example.com/ns/amll""#
);

pub fn write(lyrics: &TimedLyrics, detail: Detail) -> String {
    let lines = shown_lines(lyrics);
    let voices = lyrics.voices();
    let agents: HashMap<&str, usize> = voices.iter().copied().zip(1..).collect();
    let timing = if lines.iter().any(|line| !line.words.is_empty()) { "Word" } else { "Line" };
    let language = xml(lyrics.language.as_deref().unwrap_or(""));

    let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    out += &format!("<tt {NAMESPACES} itunes:timing=\"{timing}\" xml:lang=\"{language}\">\n");
    out +=
        &format!("  <head>\n    <metadata>\n{}    </metadata>\n  </head>\n  <body>\n", head(lyrics, &voices));
    let mut key = 0;
    for stanza in lines.chunk_by(|line, next| line.stanza == next.stanza) {
        out += "    <div>\n";
        for line in stanza {
            key += 1;
            out += &format!("      <p {} itunes:key=\"L{key}\"", times(line.start, line.end));
            if let Some(voice) = &line.voice {
                out += &format!(" ttm:agent=\"v{}\"", agents[voice.as_str()]);
            }
            out += &format!(">{}</p>\n", spans(line, detail));
        }
        out += "    </div>\n";
    }
    out + "  </body>\n</tt>\n"
}

fn head(lyrics: &TimedLyrics, voices: &[&str]) -> String {
    let mut elements = Vec::new();
    if let Some(title) = &lyrics.metadata.title {
        elements.push(format!("<ttm:title>{}</ttm:title>", xml(title)));
    }
    for (key, value) in [("artists", &lyrics.metadata.artist), ("album", &lyrics.metadata.album)] {
        if let Some(value) = value {
            elements.push(format!(r#"<amll:meta key="{key}" value="{}"/>"#, xml(value)));
        }
    }
    for (number, voice) in (1..).zip(voices) {
        let name = format!(r#"<ttm:name type="full">{}</ttm:name>"#, xml(voice));
        elements.push(format!(r#"<ttm:agent type="person" xml:id="v{number}">{name}</ttm:agent>"#));
    }
    elements.iter().map(|element| format!("      {element}\n")).collect()
}

fn spans(line: &TimedLine, detail: Detail) -> String {
    let pieces = pieces(line, detail);
    if pieces.is_empty() {
        // Lyric players ignore the break, and would join the rows without the space.
        return escape::rows(&line.text(), " <br/>", xml);
    }
    let mut out = String::new();
    for piece in pieces {
        out +=
            &format!("<span {}>{}</span>{}", times(piece.start, piece.end), xml(&piece.text), piece.space());
    }
    out
}

fn times(start: f64, end: f64) -> String {
    format!(r#"begin="{}" end="{}""#, stamp(start), stamp(end))
}
