//! SubRip (SRT) and WebVTT: cues that each have a line of times and rows of text.
//!
//! One reader serves both, since files in the wild mix their rules. In WebVTT, a stamp such as `<00:01:03.500>`
//! within a cue times the text that follows it, and `<v Ann>` names the singer.

use std::ops::Range;

use html_escape::{decode_html_entities, encode_text};

use super::builder::{self, Fragment};
use super::clock::{hours_and_thousandths as stamp, thousandths};
use super::escape::{self, WORD_JOINER};
use super::pieces::{Detail, pieces, shown_lines};
use crate::text::{self, is_word, parse_time};
use crate::{Error, TimedLine, TimedLyrics};

pub const WEBVTT_SIGNATURE: &str = "WEBVTT";
/// SubRip has no entities, and players strip whatever stands in angle brackets or braces.
const SRT_MARKUP: [char; 4] = ['<', '>', '{', '}'];
/// The most bytes in a tag. An opening bracket with no closing one this near is text.
const LONGEST_TAG: usize = 256;

pub fn write_srt(lyrics: &TimedLyrics) -> String {
    let mut out = String::new();
    for (number, line) in (1..).zip(shown_lines(lyrics)) {
        let times = timing(line).replace('.', ",");
        out += &format!("{number}\n{times}\n{}\n\n", escape::rows(&line.text(), "\n", srt_text));
    }
    out
}

fn srt_text(text: &str) -> String {
    let safe = escape::guard_backslashes(&escape::widen(text, &SRT_MARKUP));
    // Some players decode entities all the same.
    if decode_html_entities(&safe) == safe { safe } else { safe.replace('&', &format!("&{WORD_JOINER}")) }
}

pub fn write_webvtt(lyrics: &TimedLyrics, detail: Detail) -> String {
    let mut out = format!("{WEBVTT_SIGNATURE}\n");
    for line in shown_lines(lyrics) {
        out += &format!("\n{}\n", timing(line));
        if let Some(voice) = &line.voice {
            out += &format!("<v {}>", encode_text(&escape::one_line(voice)));
        }
        let pieces = pieces(line, detail);
        if pieces.is_empty() {
            out += &escape::rows(&line.text(), "\n", webvtt_text);
        }
        for piece in pieces {
            // A stamp inside a cue must come after the cue's start.
            if thousandths(piece.start) > thousandths(line.start) {
                out += &format!("<{}>", stamp(piece.start));
            }
            out += &webvtt_text(&piece.text);
            out += piece.space();
        }
        out.push('\n');
    }
    out
}

/// Players that go through ASS escape the braces of WebVTT, but not its backslashes.
fn webvtt_text(text: &str) -> String {
    escape::guard_backslashes(&encode_text(text))
}

fn timing(line: &TimedLine) -> String {
    format!("{} --> {}", stamp(line.start), stamp(line.end))
}

/// Reads `start --> end`, which settings may follow.
fn parse_timing(line: &str) -> Option<Range<f64>> {
    let (start, after) = line.split_once("-->")?;
    let end = after.split_whitespace().next()?;
    let clock = |time: &str| parse_time(time).filter(|_| time.contains(':'));
    Some(clock(start)?..clock(end)?)
}

pub fn is_timing(line: &str) -> bool {
    parse_timing(line).is_some()
}

struct Cue<'a> {
    seconds: Range<f64>,
    rows: Vec<&'a str>,
}

pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let is_webvtt = text::trim(text).starts_with(WEBVTT_SIGNATURE);
    let cues = cues(text, is_webvtt)?;
    let markup: &[char] = if is_webvtt { &[] } else { &SRT_MARKUP };
    let mut parts: Vec<CuePart> = Vec::new();
    // YouTube's automatic captions scroll: each cue shows the row before it again, without its stamps.
    let scrolls = text.contains("><c>") && text.contains("\nKind: captions");
    for cue in &cues {
        for (index, row) in cue.rows.iter().enumerate() {
            let part = CuePart::of_row(row, cue.seconds.clone(), markup);
            match parts.last_mut() {
                Some(last) if scrolls && index == 0 && part.repeats(last) => {}
                Some(last) if index > 0 && last.seconds == part.seconds && part.voice.is_none() => {
                    last.append(part)
                }
                _ => parts.push(part),
            }
        }
    }
    let times_words = parts.iter().any(|part| part.fragments.len() > 1);
    let mut lines: Vec<TimedLine> = parts.into_iter().map(|part| part.into_line(times_words)).collect();
    lines.retain(|line| !line.text().is_empty());
    Ok(TimedLyrics { lines, ..TimedLyrics::default() })
}

fn cues(text: &str, is_webvtt: bool) -> Result<Vec<Cue<'_>>, Error> {
    let mut cues: Vec<Cue> = Vec::new();
    let mut lines = text::lines(text).peekable();
    let mut starts_block = true;
    let mut in_comment = false;
    while let Some((number, line)) = lines.next() {
        let is_before_timing = lines.peek().is_some_and(|(_, next)| is_timing(next));
        let is_identifier =
            is_before_timing && (starts_block || line.bytes().all(|byte| byte.is_ascii_digit()));
        if is_webvtt && starts_block {
            in_comment = matches!(line.split_whitespace().next(), Some("NOTE" | "STYLE" | "REGION"));
        }
        if let Some(seconds) = parse_timing(line) {
            cues.push(Cue { seconds, rows: Vec::new() });
            in_comment = false;
        } else if !in_comment && is_broken_timing(line) {
            return Err(Error::Syntax {
                line: number,
                expected: "times such as 00:01:03,500 --> 00:01:05,000",
            });
        } else if let Some(cue) = cues.last_mut()
            && !line.is_empty()
            && !in_comment
            && !is_identifier
        {
            cue.rows.push(line);
        }
        starts_block = line.is_empty();
    }
    Ok(cues)
}

fn is_broken_timing(line: &str) -> bool {
    let starts_with_digit = line.starts_with(|letter: char| letter.is_ascii_digit());
    starts_with_digit && line.split_once("->").is_some_and(|(start, _)| start.contains(':'))
}

/// The rows of a cue that one voice sings.
struct CuePart {
    seconds: Range<f64>,
    voice: Option<String>,
    /// Never empty. Their ends are not yet known.
    fragments: Vec<Fragment>,
}

impl CuePart {
    fn of_row(row: &str, seconds: Range<f64>, markup: &[char]) -> Self {
        let mut voice = None;
        let mut fragments = Vec::new();
        let mut fragment = Fragment::new(String::new(), seconds.clone());
        // The reading of a ruby annotation would repeat its base text.
        let mut in_ruby_text = false;
        let mut rest = row;
        while let Some(letter) = rest.chars().next() {
            let Some((tag, after)) = split_tag(rest) else {
                if !in_ruby_text {
                    fragment.text.push(letter);
                }
                rest = &rest[letter.len_utf8()..];
                continue;
            };
            rest = after;
            let (name, annotation) = tag.split_once(' ').unwrap_or((tag, ""));
            match name.split('.').next() {
                _ if let Some(start) = parse_time(tag) => {
                    let next = Fragment::new(String::new(), start..seconds.end);
                    fragments.push(std::mem::replace(&mut fragment, next));
                }
                Some("v") => voice = voice.or(builder::voice(&decode_html_entities(annotation))),
                Some("br" | "br/") => fragment.text.push('\n'),
                Some("rt") => in_ruby_text = true,
                Some("/rt" | "/ruby") => in_ruby_text = false,
                _ => {}
            }
        }
        fragments.push(fragment);
        for fragment in &mut fragments {
            fragment.text = escape::restore(&decode_html_entities(&fragment.text), markup);
        }
        Self { seconds, voice, fragments }
    }

    fn repeats(&self, earlier: &Self) -> bool {
        let earlier_text = earlier.fragments.iter().flat_map(|fragment| fragment.text.chars());
        self.fragments.len() == 1 && self.fragments[0].text.chars().eq(earlier_text)
    }

    /// Adds the next row, whose text before any stamp continues the last fragment.
    fn append(&mut self, row: Self) {
        let mut fragments = row.fragments.into_iter();
        if let (Some(last), Some(first)) = (self.fragments.last_mut(), fragments.next()) {
            last.text.extend(["\n", &first.text]);
        }
        self.fragments.extend(fragments);
    }

    /// In a file that `times_words`, a cue of one word needs no stamp to time it.
    fn into_line(mut self, times_words: bool) -> TimedLine {
        for index in 1..self.fragments.len() {
            self.fragments[index - 1].seconds.end = self.fragments[index].seconds.start;
        }
        let mut line = if times_words {
            builder::line_of(&self.fragments, self.seconds)
        } else {
            builder::untimed_line(&self.fragments[0].text, self.seconds)
        };
        line.voice = self.voice;
        line
    }
}

/// The inside of the tag at the start of `text`, such as `<i>`, a stamp or `{\an8}`, and what follows it.
fn split_tag(text: &str) -> Option<(&str, &str)> {
    let close = match text.as_bytes() {
        [b'<', ..] => b'>',
        [b'{', b'\\', name, ..] if name.is_ascii_alphanumeric() => b'}',
        _ => return None,
    };
    let end = text.bytes().take(LONGEST_TAG).position(|byte| byte == close)?;
    let inside = &text[1..end];
    let is_named = is_word(inside)
        && inside.starts_with(|letter: char| letter.is_ascii_alphabetic() || "/\\".contains(letter));
    let is_stamp = inside.contains(':') && parse_time(inside).is_some();
    (is_named || is_stamp).then_some((inside, &text[end + 1..]))
}
