//! Advanced SubStation Alpha (ASS), and the older SSA.
//!
//! Each `Dialogue:` event is a line. In its text, `{\k40}` gives what follows 40 hundredths of a second, counted on from
//! the event's start. Other overrides in braces only style the text.

use std::collections::HashSet;

use super::builder::{self, Fragment};
use super::clock::{hours_and_hundredths as stamp, hundredths};
use super::escape;
use super::pieces::{Detail, pieces, shown_lines};
use crate::text::{self, parse_time};
use crate::{Error, TimedLine, TimedLyrics};

const SCRIPT_INFO: &str = "\
ScriptType: v4.00+
PlayResX: 1280
PlayResY: 720
";
const STYLES: &str = "\
[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, MarginR, \
MarginV, Encoding
Style: Default,Arial,48,&H0000D7FF,&H00FFFFFF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,0,2,40,40,40,1
";
const EVENT_FIELDS: &str = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text";
/// ASS has no escape for braces that all players know.
const TEXT_MARKUP: [char; 2] = ['{', '}'];
/// The most fields in an event that are told apart.
const MAX_FIELDS: usize = 32;

pub fn write(lyrics: &TimedLyrics, detail: Detail) -> String {
    let mut out = String::from("[Script Info]\n");
    if let Some(title) = &lyrics.metadata.title {
        out += &format!("Title: {}\n", escape::one_line(title));
    }
    out += &format!("{SCRIPT_INFO}\n{STYLES}\n[Events]\nFormat: {EVENT_FIELDS}\n");
    for line in shown_lines(lyrics) {
        let name = escape::widen(&escape::one_line(line.voice.as_deref().unwrap_or("")), &[',']);
        let text = event_text(line, detail);
        out +=
            &format!("Dialogue: 0,{},{},Default,{name},0,0,0,,{text}\n", stamp(line.start), stamp(line.end));
    }
    out
}

fn event_text(line: &TimedLine, detail: Detail) -> String {
    let safe = |text: &str| escape::guard_backslashes(&escape::widen(text, &TEXT_MARKUP));
    let pieces = pieces(line, detail);
    if pieces.is_empty() {
        return escape::rows(&line.text(), "\\N", safe);
    }
    let mut out = String::new();
    let mut reached = hundredths(line.start);
    let mut space = "";
    for (index, piece) in pieces.iter().enumerate() {
        // The space after a word takes up the pause.
        let start = hundredths(piece.start).max(reached);
        if start > reached {
            out += &format!("{{\\k{}}}", start - reached);
        }
        // Durations add up, so a word that overlaps the next one would delay all that follow.
        let end = pieces.get(index + 1).map_or(piece.end, |next| piece.end.min(next.start));
        reached = hundredths(end).max(start);
        out += &format!("{space}{{\\k{}}}{}", reached - start, safe(&piece.text));
        space = piece.space();
    }
    out
}

pub fn is_event(line: &str) -> bool {
    line.strip_prefix("Dialogue:")
        .is_some_and(|fields| fields.split(',').take(3).any(|field| field.contains(':')))
}

/// The fields of an event that matter here.
#[derive(Default, Clone, Copy, PartialEq, Eq, Hash)]
struct Event<'a> {
    start: &'a str,
    end: &'a str,
    name: &'a str,
    effect: &'a str,
    text: &'a str,
}

impl<'a> Event<'a> {
    fn parse(values: &'a str, fields: &[String]) -> Self {
        let mut event = Self::default();
        for (field, value) in fields.iter().zip(values.splitn(fields.len(), ',')) {
            match field.as_str() {
                "start" => event.start = value,
                "end" => event.end = value,
                "name" | "actor" => event.name = value,
                "effect" => event.effect = value.trim(),
                "text" => event.text = value,
                _ => {}
            }
        }
        event
    }

    fn to_line(self) -> Option<TimedLine> {
        let seconds = parse_time(self.start)?..parse_time(self.end)?;
        let fragments = fragments(self.text, seconds.start);
        let mut line = match fragments.as_slice() {
            [whole] => builder::untimed_line(&whole.text, seconds),
            _ => builder::line_of(&fragments, seconds),
        };
        line.voice = builder::voice(&escape::restore(self.name, &[',']));
        Some(line)
    }
}

fn field_names(list: &str) -> Vec<String> {
    list.split(',').take(MAX_FIELDS).map(|name| name.trim().to_lowercase()).collect()
}

pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let mut lyrics = TimedLyrics::default();
    let mut fields = field_names(EVENT_FIELDS);
    let mut events = Vec::new();
    for (number, line) in text::lines(text) {
        match line.split_once(':') {
            Some(("Title", title)) if title.trim() != "Default Aegisub file" => {
                builder::keep_header(&mut lyrics.metadata, "title", title);
            }
            Some(("Format", list)) if list.to_lowercase().ends_with("text") => fields = field_names(list),
            Some((kind @ ("Dialogue" | "Comment"), values)) => {
                let event = Event::parse(values, &fields);
                if kind == "Dialogue" || event.effect == "karaoke" {
                    events.push((number, event));
                }
            }
            _ => {}
        }
    }
    // Aegisub's karaoke templater turns the timed lines into comments, and generates many events from each.
    if events.iter().any(|(_, event)| event.effect == "karaoke") {
        events.retain(|(_, event)| event.effect != "fx");
    }
    // An event may be drawn on several layers.
    let mut seen = HashSet::new();
    events.retain(|&(_, event)| seen.insert(event));

    for (number, event) in events {
        let expected = "an event with a start and an end such as 0:01:03.50";
        lyrics.lines.push(event.to_line().ok_or(Error::Syntax { line: number, expected })?);
    }
    lyrics.lines.retain(|line| !line.text().is_empty());
    lyrics.lines.sort_by(|line, other| line.start.total_cmp(&other.start));
    Ok(lyrics)
}

/// The text before the first karaoke tag, and then the text of each tag.
fn fragments(text: &str, start: f64) -> Vec<Fragment> {
    let mut fragments = Vec::new();
    let mut fragment = Fragment::new(String::new(), start..start);
    let mut reached = start;
    let mut is_drawing = false;
    // ffmpeg escapes braces with a backslash.
    let text = text.replace("\\{", "｛").replace("\\}", "｝");
    for part in text.split_inclusive('}') {
        let (shown, overrides) =
            part.strip_suffix('}').and_then(|part| part.split_once('{')).unwrap_or((part, ""));
        if !is_drawing {
            let shown = shown.replace("\\N", "\n").replace("\\n", " ").replace("\\h", " ");
            fragment.text += &escape::restore(&shown, &TEXT_MARKUP);
        }
        for tag in overrides.split('\\').skip(1) {
            let (name, argument) = text::split_while(tag, |letter| letter.is_ascii_alphabetic());
            let Ok(amount) = argument.trim().parse::<f64>() else { continue };
            match name {
                "k" | "K" | "kf" | "ko" => {
                    let next = Fragment::new(String::new(), reached..reached + amount / 100.0);
                    reached = next.seconds.end;
                    fragments.push(std::mem::replace(&mut fragment, next));
                }
                "kt" => reached = start + amount / 100.0,
                "p" => is_drawing = amount > 0.0,
                _ => {}
            }
        }
    }
    fragments.push(fragment);
    fragments
}
