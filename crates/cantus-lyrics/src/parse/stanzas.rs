//! Groups lines into stanzas, and writes out the repeats that marks and tags stand for.

use std::collections::HashMap;

use super::item::{Item, Kind, Row, Tag};
use crate::lyrics::TOO_MANY_WORDS;
use crate::text::{MAX_TEXT_BYTES, comparable};
use crate::{Error, Line, MAX_WORDS};

/// The probability that a tag which could be sung, such as "Last refrain", is not. Set by judgement.
const TAG_TEXT: f32 = 0.85;
/// Fewer lines than this, each after a blank one, could be stanzas of one line.
const LEAST_DOUBLE_SPACED: usize = 4;

/// Lines between blank lines or tags.
#[derive(Debug)]
pub struct Stanza {
    pub tag: Option<Tag>,
    /// Each with how often it is sung.
    pub lines: Vec<(Line, usize)>,
    pub times: usize,
}

impl Stanza {
    fn new(tag: Option<Tag>) -> Self {
        let mut stanza = Self { tag, lines: Vec::new(), times: 1 };
        stanza.repeat(stanza.tag.as_ref().map_or(1, |tag| tag.times));
        stanza
    }

    /// `[Intro x2]` repeats no lines.
    fn repeat(&mut self, times: usize) {
        let is_played = self.tag.as_ref().is_some_and(|tag| tag.kind.is_played());
        if !is_played || !self.lines.is_empty() {
            self.times = times;
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().map(|(line, _)| line)
    }

    fn opening(&self) -> Option<String> {
        self.lines().next().map(|line| comparable(&line.text))
    }
}

fn line_of(row: Row) -> Option<Line> {
    let mut line = Line { stamp: row.stamp, voice: row.voice, ..Line::new(&row.text)? };
    line.doubt(row.doubt);
    Some(line)
}

pub fn group(mut items: Vec<Item>) -> Vec<Stanza> {
    undo_double_spacing(&mut items);
    let mut stanzas: Vec<Stanza> = Vec::new();
    let mut is_open = false;
    for item in items {
        match item {
            Item::Blank => is_open = false,
            Item::Tag(tag) => {
                is_open = !tag.is_order;
                stanzas.push(Stanza::new(Some(tag)));
            }
            Item::Repeat(times) => {
                if let Some(last) = stanzas.last_mut() {
                    last.repeat(times);
                    is_open &= last.lines.is_empty();
                }
            }
            Item::Text(row, times) => {
                if !is_open {
                    stanzas.push(Stanza::new(None));
                    is_open = true;
                }
                if let (Some(stanza), Some(line)) = (stanzas.last_mut(), line_of(row)) {
                    stanza.lines.push((line, times));
                }
            }
        }
    }
    stanzas
}

/// Some sites put a blank line after every line, and two or more between stanzas.
fn undo_double_spacing(items: &mut Vec<Item>) {
    let is_blank = |item: &Item| matches!(item, Item::Blank);
    let is_double_spaced = items.iter().filter(|item| !is_blank(item)).count() >= LEAST_DOUBLE_SPACED
        && items.array_windows().all(|[item, next]| is_blank(item) || is_blank(next));
    if !is_double_spaced {
        return;
    }
    let mut follows_text = false;
    items.retain(|item| {
        let is_spacing = follows_text && is_blank(item);
        follows_text = !is_blank(item);
        !is_spacing
    });
}

/// The lines in the order they are sung. A section is the one stanza under its tag.
pub fn write_out(stanzas: &[Stanza]) -> Result<Vec<Line>, Error> {
    let mut song = Song::default();
    let mut stanzas = stanzas.iter().peekable();
    while let Some(stanza) = stanzas.next() {
        let Some(tag) = &stanza.tag else {
            song.sing(stanza, stanza.times, true)?;
            continue;
        };
        if let Some(text) = &tag.text {
            song.push_tag_text(text)?;
        }
        if !stanza.lines.is_empty() {
            song.define(tag, stanza);
            song.sing(stanza, stanza.times, true)?;
            continue;
        }
        // A blank line may stand between a tag and its lines.
        let can_head = !tag.is_order && !tag.is_trailing && tag.kind.comes_back();
        let following = stanzas.peek().copied().filter(|next| can_head && next.tag.is_none());
        if let Some(earlier) = song.section_meant_by(tag, following) {
            let first = song.lines.len();
            song.sing(earlier, stanza.times, false)?;
            if tag.voice.is_some() {
                for line in &mut song.lines[first..] {
                    line.voice.clone_from(&tag.voice);
                }
            }
        } else if let Some(own) = following {
            stanzas.next();
            song.define(tag, own);
            song.sing(own, stanza.times.max(own.times), true)?;
        }
    }
    Ok(song.lines)
}

/// A stanza that a tag has named.
struct Section<'a> {
    stanza: &'a Stanza,
    opening: Option<String>,
    /// Whether its tag stood at the end of a line, and so might have been about the lines before.
    is_guessed: bool,
}

#[derive(Default)]
struct Song<'a> {
    lines: Vec<Line>,
    words: usize,
    bytes: usize,
    /// The latest of each kind, with and without its number.
    sections: HashMap<(Kind, Option<u32>), Section<'a>>,
}

impl<'a> Song<'a> {
    fn define(&mut self, tag: &Tag, stanza: &'a Stanza) {
        if tag.kind.comes_back() {
            for number in [tag.number, None] {
                let section = Section { stanza, opening: stanza.opening(), is_guessed: tag.is_trailing };
                self.sections.insert((tag.kind, number), section);
            }
        }
    }

    /// The earlier stanza that a tag without lines stands for, unless the `following` stanza is the tag's own.
    fn section_meant_by(&self, tag: &Tag, following: Option<&Stanza>) -> Option<&'a Stanza> {
        let is_verse = tag.kind == Kind::Verse;
        let mut earlier = self.sections.get(&(tag.kind, tag.number));
        if !is_verse {
            earlier = earlier.or(self.sections.get(&(tag.kind, None)));
        }
        let earlier = earlier?;
        let has_own_lines = following.is_some_and(|own| is_verse || own.opening() == earlier.opening);
        let is_unsure = tag.is_trailing && (is_verse || earlier.is_guessed);
        (!has_own_lines && !is_unsure).then_some(earlier.stanza)
    }

    /// A stamp belongs to the place where its line `is_written`, and only to the first time there.
    fn sing(&mut self, stanza: &Stanza, times: usize, is_written: bool) -> Result<(), Error> {
        for round in 0..times {
            let number = self.next_stanza();
            for (line, line_times) in &stanza.lines {
                for line_round in 0..*line_times {
                    let is_first = is_written && round == 0 && line_round == 0;
                    self.push(Line {
                        stanza: number,
                        stamp: line.stamp.filter(|_| is_first),
                        ..line.clone()
                    })?;
                }
            }
        }
        Ok(())
    }

    fn push_tag_text(&mut self, text: &str) -> Result<(), Error> {
        match line_of(Row { doubt: TAG_TEXT, ..Row::new(text) }) {
            Some(line) => self.push(Line { stanza: self.next_stanza(), ..line }),
            None => Ok(()),
        }
    }

    fn next_stanza(&self) -> usize {
        self.lines.last().map_or(0, |line| line.stanza + 1)
    }

    fn push(&mut self, line: Line) -> Result<(), Error> {
        self.words += line.words.len();
        self.bytes += line.text.len();
        self.lines.push(line);
        // Repeats multiply punctuation too.
        if self.words > MAX_WORDS || self.bytes > MAX_TEXT_BYTES { Err(TOO_MANY_WORDS) } else { Ok(()) }
    }
}
