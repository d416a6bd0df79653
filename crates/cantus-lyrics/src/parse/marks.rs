//! Recognises section tags and repeat marks, in the four languages.

use super::Row;
use crate::Line;
use crate::structure::plain;

pub const VERSE: &str = "verse";
const INSTRUMENTAL: &str = "instrumental";
const MOST_REPEATS: usize = 64;

/// Each kind of section, and its names without accents.
const KINDS: [(&str, &str); 9] = [
    (VERSE, "verse verso estrofa couplet strophe vers stanza"),
    ("chorus", "chorus refrain refr coro estribillo kehrreim"),
    ("pre-chorus", "prechorus prerefrain precoro preestribillo"),
    ("post-chorus", "postchorus postrefrain postcoro postestribillo"),
    ("hook", "hook"),
    ("bridge", "bridge puente pont brucke uberleitung"),
    ("intro", "intro introduction introduccion"),
    ("outro", "outro coda ending"),
    (INSTRUMENTAL, "instrumental interlude interludio zwischenspiel solo break breakdown spoken rap fade"),
];
/// Names that are also ordinary words, and so need brackets or a colon to be a tag.
const ALSO_SUNG: &str = "solo break breakdown rap fade spoken ending vers";
/// Words that may stand beside a section's name.
const QUALIFIERS: &str = "repeat repetir repeter au al to first second third last final 1st 2nd 3rd erste zweite dritte \
    premier deuxieme primera segunda guitar piano sax drum bass one two three four i ii iii iv v a b c out and";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tag {
    /// Empty for a note in square brackets that names no section.
    pub kind: &'static str,
    pub number: Option<u32>,
    pub times: usize,
}

impl Tag {
    /// Whether a later bare tag of this kind stands for its lines.
    pub fn is_sung(&self) -> bool {
        ![INSTRUMENTAL, "intro", "outro"].contains(&self.kind)
    }
}

fn among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// The count in `x2`, `2 x`, `repeat 3 times`, `bis` and the like.
fn repeat_count(text: &str) -> Option<usize> {
    let joined = plain(&text.replace(['×', '*'], "x")).replace(' ', "");
    let rest =
        ["repeat", "repetir", "repeter"].iter().find_map(|word| joined.strip_prefix(word)).unwrap_or(&joined);
    if matches!(rest, "bis" | "twice") || (rest.is_empty() && !joined.is_empty()) {
        return Some(2);
    }
    let count = rest
        .strip_prefix('x')
        .or_else(|| ["x", "times", "fois", "veces", "mal"].iter().find_map(|unit| rest.strip_suffix(unit)))?;
    count.parse().ok().filter(|count| (1..=MOST_REPEATS).contains(count))
}

/// Takes a repeat mark off the end of a line.
fn split_repeat(text: &str) -> (&str, Option<usize>) {
    let start = match text.ends_with([')', ']', '}']) {
        true => text.rfind(['(', '[', '{']),
        // Without brackets only the short forms count: "say it 2 times" is sung.
        false => [text.rfind(" x "), text.rfind(" X "), text.rfind(' '), Some(0)].into_iter().flatten().find(
            |&at| {
                let mark = text[at..].trim();
                mark.contains(['x', 'X', '×'])
                    && mark.contains(|letter: char| letter.is_ascii_digit())
                    && repeat_count(mark).is_some()
            },
        ),
    };
    start
        .and_then(|at| Some((text[..at].trim_end(), Some(repeat_count(&text[at..])?))))
        .unwrap_or((text, None))
}

/// Reads `Verse 2`, `Repeat chorus (x2)` and the like; in brackets a singer's name may follow.
fn section(text: &str, decorated: bool) -> Option<Tag> {
    let (text, times) = split_repeat(text.trim().trim_end_matches([':', ' ']));
    let name = plain(text.split([':', '–', '—']).next()?.split(" - ").next()?)
        .replace("pre ", "pre")
        .replace("post ", "post");
    let mut tag = Tag { kind: "", number: None, times: times.unwrap_or(1) };
    for word in name.split(' ') {
        let (letters, digits) =
            word.split_at(word.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
        match KINDS.iter().find(|(_, names)| among(names, letters)) {
            Some((kind, _)) if decorated || !among(ALSO_SUNG, letters) => {
                tag.kind = if tag.kind.is_empty() { kind } else { tag.kind }
            }
            _ if letters.is_empty() || among(QUALIFIERS, word) => {}
            _ => return None,
        }
        tag.number = tag.number.or(digits.parse().ok());
    }
    (!tag.kind.is_empty()).then_some(tag)
}

/// Takes a tag off the start of a line.
fn split_tag(text: &str, starts_stanza: bool) -> Option<(Tag, &str)> {
    let bare = text.trim_matches(|letter: char| "*_#-=~/ ".contains(letter));
    if let Some(close) = [("[", ']'), ("(", ')'), ("{", '}'), ("<", '>')]
        .iter()
        .find(|pair| bare.starts_with(pair.0))
        .map(|pair| pair.1)
    {
        let (inside, after) = bare[1..].split_once(close)?;
        let after = after.trim_start_matches([':', ' ']);
        let is_note = close == ']' && split_repeat(after).0.is_empty() && repeat_count(inside).is_none();
        let note =
            is_note.then(|| Tag { kind: "", number: None, times: split_repeat(inside).1.unwrap_or(1) });
        return Some((section(inside, true).or(note)?, after));
    }
    if let Some((name, after)) = bare.split_once(':') {
        let after = after.trim_start_matches(['*', '_', ' ']);
        return Some((section(name, after.is_empty())?, after));
    }
    let tag = section(bare, bare != text)?;
    // In the middle of a stanza, a lone "Bridge" or "Hook" may well be sung.
    let is_clear = starts_stanza
        || bare != text
        || tag.number.is_some()
        || [VERSE, "chorus", "pre-chorus"].contains(&tag.kind);
    is_clear.then_some((tag, ""))
}

/// Appends what one line of text holds.
pub fn read_row(text: &str, starts_stanza: bool, rows: &mut Vec<Row>) {
    let (tag, rest) = split_tag(text, starts_stanza).map_or((None, text), |(tag, rest)| (Some(tag), rest));
    let (rest, times) = split_repeat(rest);
    let tagged = tag.is_some();
    rows.extend(tag.map(Row::Tag));
    match (Line::new(rest), times) {
        (Some(line), _) => rows.push(Row::Sung(line, times.unwrap_or(1))),
        (None, Some(times)) => rows.push(Row::Repeat(times)),
        (None, None) if !tagged => rows.push(Row::Blank),
        (None, None) => {}
    }
}
