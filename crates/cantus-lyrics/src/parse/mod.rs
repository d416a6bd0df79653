//! Finds what is sung in pasted text.

mod marks;
mod stamps;
mod title;

use self::marks::Tag;
use crate::{Error, Line, MAX_WORDS};

const TOO_MANY_WORDS: Error = Error::TooLong { limit: MAX_WORDS, what: "words" };

#[derive(Debug, Clone)]
enum Row {
    Blank,
    Tag(Tag),
    /// A repeat mark on a line of its own.
    Repeat(usize),
    /// A line, and how often it is sung.
    Sung(Line, usize),
}

/// Lines between blank lines or tags.
#[derive(Debug, Clone, Default)]
struct Stanza {
    tag: Option<Tag>,
    lines: Vec<(Line, usize)>,
    times: usize,
}

pub fn sung_lines(text: &str) -> Result<Vec<Line>, Error> {
    let texts = stamps::in_sung_order(text)?;
    let (mut rows, mut words) = (Vec::new(), 0);
    for text in title::without_credits(&texts) {
        let starts_stanza = matches!(rows.last(), None | Some(Row::Blank | Row::Tag(_)));
        words += text.split_whitespace().count();
        if words > 4 * MAX_WORDS {
            return Err(TOO_MANY_WORDS);
        }
        marks::read_row(text, starts_stanza, &mut rows);
    }
    let mut stanzas = stanzas(without_double_spacing(rows));
    title::mark_headings(&mut stanzas);
    write_out(&stanzas)
}

/// Some sites put a blank line after every line, and two or more between stanzas.
fn without_double_spacing(mut rows: Vec<Row>) -> Vec<Row> {
    let is_blank = |row: &Row| matches!(row, Row::Blank);
    if rows.iter().filter(|row| !is_blank(row)).count() > 3
        && rows.array_windows().all(|[a, b]| is_blank(a) || is_blank(b))
    {
        let mut after_text = false;
        rows.retain(|row| !(std::mem::replace(&mut after_text, !is_blank(row)) && is_blank(row)));
    }
    rows
}

fn stanzas(rows: Vec<Row>) -> Vec<Stanza> {
    let (mut stanzas, mut open) = (Vec::<Stanza>::new(), false);
    for row in rows {
        match row {
            Row::Blank => open = false,
            Row::Tag(tag) => {
                stanzas.push(Stanza { times: tag.times, tag: Some(tag), lines: Vec::new() });
                open = true;
            }
            Row::Repeat(times) => {
                if let Some(last) = stanzas.last_mut() {
                    last.times = times;
                    open &= last.lines.is_empty();
                }
            }
            Row::Sung(line, times) => {
                match stanzas.last_mut().filter(|_| open) {
                    Some(last) => last.lines.push((line, times)),
                    None => stanzas.push(Stanza { tag: None, lines: vec![(line, times)], times: 1 }),
                }
                open = true;
            }
        }
    }
    stanzas
}

/// Expands repeat marks, and tags that stand for an earlier section.
fn write_out(stanzas: &[Stanza]) -> Result<Vec<Line>, Error> {
    // Where verses have tags too, a section runs to the next tag; otherwise a blank line ends it.
    let all_tagged =
        stanzas.iter().filter_map(|stanza| stanza.tag.as_ref()).any(|tag| tag.kind == marks::VERSE);
    let mut sections = std::collections::HashMap::<(&str, Option<u32>), &[Stanza]>::new();
    let (mut lines, mut words, mut rest) = (Vec::<Line>::new(), 0, stanzas);
    while let [head, after @ ..] = rest {
        let untagged = after.iter().take_while(|stanza| stanza.tag.is_none());
        let following = untagged
            .take(if all_tagged && head.tag.is_some() {
                usize::MAX
            } else {
                usize::from(head.lines.is_empty())
            })
            .count();
        let (mut section, mut used) = (&rest[..=following], following + 1);
        if let Some(tag) = head.tag.as_ref().filter(|tag| !tag.kind.is_empty()) {
            let opening = |section: &[Stanza]| {
                section
                    .iter()
                    .flat_map(|stanza| &stanza.lines)
                    .next()
                    .map(|(line, _)| crate::structure::plain(&line.text))
            };
            let unnumbered = sections.get(&(tag.kind, None)).filter(|_| tag.kind != marks::VERSE);
            let earlier = sections
                .get(&(tag.kind, tag.number))
                .or(unnumbered)
                .filter(|_| tag.kind != marks::VERSE || following == 0);
            match earlier {
                Some(&earlier) if head.lines.is_empty() && opening(earlier) != opening(section) => {
                    (section, used) = (earlier, 1)
                }
                _ if opening(section).is_some() && tag.is_sung() => {
                    sections.insert((tag.kind, tag.number), section);
                    sections.insert((tag.kind, None), section);
                }
                _ => {}
            }
        }
        for _ in 0..head.times {
            // The first stanza's count is the whole section's.
            for (stanza, times) in section
                .iter()
                .enumerate()
                .map(|(index, stanza)| (stanza, if index == 0 { 1 } else { stanza.times }))
            {
                for _ in 0..times {
                    let number = lines.last().map_or(0, |line| line.stanza + 1);
                    for line in
                        stanza.lines.iter().flat_map(|(line, times)| std::iter::repeat_n(line, *times))
                    {
                        words += line.words.len();
                        if words > MAX_WORDS {
                            return Err(TOO_MANY_WORDS);
                        }
                        lines.push(Line { stanza: number, ..line.clone() });
                    }
                }
            }
        }
        rest = &rest[used..];
    }
    Ok(lines)
}
