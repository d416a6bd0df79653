use std::collections::HashMap;

use roxmltree::{Document, Node};

use super::time::{Clock, Interval, attribute, line_number};
use crate::format::builder::{self, Fragment};
use crate::format::escape::one_line;
use crate::{Error, TimedLine, TimedLyrics};

/// Elements are read recursively, so their depth is bounded.
const MAX_DEPTH: usize = 32;

pub fn is_ttml(text: &str) -> bool {
    let is_root = |tag: &str| {
        let name = tag.split(|letter: char| letter.is_whitespace() || letter == '>').next();
        name.is_some_and(|name| name == "tt" || name.ends_with(":tt"))
    };
    // HTML has a `<tt>` too, but not as its root.
    text.starts_with('<')
        && text.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!'])).is_some_and(is_root)
}

/// Backing vocals become lines of their own. Translations and romanisations become unsung lines.
pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    let document = Document::parse(text.trim_start()).map_err(Error::Xml)?;
    let root = document.root_element();
    let mut reader =
        Reader { clock: Clock::of(root), agents: HashMap::new(), stanza: 0, lyrics: TimedLyrics::default() };
    reader.lyrics.language = attribute(root, "lang").filter(|tag| !tag.is_empty()).map(String::from);
    for child in root.children() {
        match child.tag_name().name() {
            "head" => reader.read_head(child),
            "body" => reader.read_block(child, Context::default())?,
            _ => {}
        }
    }
    let mut lyrics = reader.lyrics;
    // A line without an end lasts until the next one.
    for index in 1..lyrics.lines.len() {
        let next_start = lyrics.lines[index].start;
        let line = &mut lyrics.lines[index - 1];
        if line.sung && line.end == line.start {
            line.end = next_start.max(line.start);
        }
    }
    Ok(lyrics)
}

/// What an element inherits.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    interval: Interval,
    voice: Option<&'a str>,
    depth: usize,
}

/// The content of a line so far.
#[derive(Default)]
struct Content<'a, 'input> {
    /// Each run of text, with its times if it is in a timed span.
    runs: Vec<(String, Option<Interval>)>,
    /// Spans that are not part of the line's own text.
    asides: Vec<(Node<'a, 'input>, Context<'a>)>,
}

struct Reader<'a> {
    clock: Clock,
    /// The singers' names, by their identifiers.
    agents: HashMap<&'a str, &'a str>,
    stanza: usize,
    lyrics: TimedLyrics,
}

impl<'a> Reader<'a> {
    fn read_head(&mut self, head: Node<'a, '_>) {
        for node in head.descendants() {
            let (name, value) = match (node.tag_name().name(), attribute(node, "key")) {
                ("title", _) => ("title", node.text()),
                ("meta", Some("musicName")) => ("title", attribute(node, "value")),
                ("meta", Some("artists")) => ("artist", attribute(node, "value")),
                ("meta", Some("album")) => ("album", attribute(node, "value")),
                ("agent", _) => {
                    let name = node.children().find(|child| child.tag_name().name() == "name");
                    self.agents.extend(attribute(node, "id").zip(name.and_then(|name| name.text())));
                    continue;
                }
                _ => continue,
            };
            builder::keep_header(&mut self.lyrics.metadata, name, value.unwrap_or(""));
        }
    }

    /// An agent without a name goes by its identifier.
    fn name_of(&self, id: &'a str) -> &'a str {
        self.agents.get(id).copied().unwrap_or(id)
    }

    /// The context within an element, and whether the element has times of its own.
    fn enter(&self, node: Node<'a, '_>, parent: Context<'a>) -> Result<(Context<'a>, bool), Error> {
        if parent.depth == MAX_DEPTH {
            return Err(Error::Syntax {
                line: line_number(node),
                expected: "elements nested at most 32 deep",
            });
        }
        let own = self.clock.interval(node, parent.interval)?;
        let context = Context {
            interval: own.unwrap_or(Interval { start: parent.interval.start, end: None }),
            voice: attribute(node, "agent").map(|id| self.name_of(id)).or(parent.voice),
            depth: parent.depth + 1,
        };
        Ok((context, own.is_some()))
    }

    /// Reads the body or a division.
    fn read_block(&mut self, block: Node<'a, '_>, parent: Context<'a>) -> Result<(), Error> {
        let (context, _) = self.enter(block, parent)?;
        self.stanza = self.lyrics.lines.last().map_or(0, |line| line.stanza + 1);
        for child in block.children() {
            match child.tag_name().name() {
                "div" => self.read_block(child, context)?,
                "p" => self.read_line(child, context)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn read_line(&mut self, node: Node<'a, '_>, parent: Context<'a>) -> Result<(), Error> {
        let (context, is_timed) = self.enter(node, parent)?;
        let mut content = Content::default();
        self.gather(node, context, None, &mut content)?;
        let mut line =
            line_of_runs(content.runs, if is_timed { context.interval } else { parent.interval }, is_timed);
        if matches!(attribute(node, "role"), Some("x-translation" | "x-roman")) {
            line = builder::untimed_line(&line.text(), line.start..line.start);
            line.sung = false;
        }
        line.stanza = self.stanza;
        line.voice = context.voice.and_then(builder::voice);
        if !line.text().is_empty() {
            self.lyrics.lines.push(line);
        }
        for (aside, context) in content.asides {
            self.read_line(aside, context)?;
        }
        Ok(())
    }

    /// Collects the text in an element. `times` are those of the innermost timed span around it.
    fn gather<'input>(
        &self,
        node: Node<'a, 'input>,
        context: Context<'a>,
        times: Option<Interval>,
        content: &mut Content<'a, 'input>,
    ) -> Result<(), Error> {
        for child in node.children() {
            match child.tag_name().name() {
                _ if child.is_text() => content.runs.push((one_line(child.text().unwrap_or("")), times)),
                "br" => content.runs.push(("\n".into(), None)),
                // The reading of a ruby annotation would repeat its base text.
                "span"
                    if matches!(attribute(child, "ruby"), Some("text" | "textContainer" | "delimiter")) => {}
                "span" if matches!(attribute(child, "role"), Some("x-bg" | "x-translation" | "x-roman")) => {
                    content.asides.push((child, context));
                }
                "span" => {
                    let (inner, is_timed) = self.enter(child, context)?;
                    self.gather(child, inner, if is_timed { Some(inner.interval) } else { times }, content)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// A span without an end lasts until the next timed one, and text outside the spans fills the time between them.
/// A line that has no times of its own takes those of its spans, or else `interval`.
fn line_of_runs(runs: Vec<(String, Option<Interval>)>, interval: Interval, is_timed: bool) -> TimedLine {
    let line_end = interval.end.unwrap_or(interval.start);
    let Some(first) = runs.iter().find_map(|(_, times)| *times) else {
        let text: String = runs.into_iter().map(|(text, _)| text).collect();
        return builder::untimed_line(&text, interval.start..line_end);
    };
    let mut next_starts = vec![line_end; runs.len()];
    for index in (1..runs.len()).rev() {
        next_starts[index - 1] = runs[index].1.map_or(next_starts[index], |times| times.start);
    }
    let line_start = if is_timed { interval.start } else { first.start };
    let mut reached = line_start;
    let mut fragments = Vec::new();
    for ((text, times), next_start) in runs.into_iter().zip(next_starts) {
        let start = times.map_or(reached, |times| times.start);
        let end = times.and_then(|times| times.end).unwrap_or(next_start);
        if times.is_some() {
            reached = end;
        }
        fragments.push(Fragment::new(text, start..end));
    }
    builder::line_of(&fragments, line_start..if is_timed { line_end.max(reached) } else { reached })
}
