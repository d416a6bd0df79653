//! Recognises section tags, in the four languages, and sorts rows into tags, repeat marks and text.

use super::item::{Item, Kind, Row, Tag};
use super::names::is_names;
use super::repeats::{REPEAT_WORDS, repeat_count, split_repeat};
use crate::text::{comparable, is_word};

/// The probability that a row which reads like a tag, but could be sung, is unsung. Set by judgement.
const TAG_LIKE: f32 = 0.5;
/// The same for words in square brackets that name no section.
const ASIDE: f32 = 0.85;
/// A row in square brackets with at least this many words could be a sung line.
const LEAST_SUNG_WORDS: usize = 4;
/// The most bytes in a section's name.
const LONGEST_NAME: usize = 48;

/// Each kind of section, and its names without accents.
const KINDS: [(Kind, &[&str]); 9] = [
    (Kind::Verse, &["verse", "verso", "estrofa", "couplet", "strophe", "vers", "stanza"]),
    (Kind::Chorus, &["chorus", "refrain", "refr", "coro", "estribillo", "kehrreim"]),
    (Kind::PreChorus, &["prechorus", "prerefrain", "precoro", "preestribillo"]),
    (Kind::PostChorus, &["postchorus", "postrefrain", "postcoro", "postestribillo"]),
    (Kind::Hook, &["hook"]),
    (Kind::Bridge, &["bridge", "puente", "pont", "brucke", "uberleitung"]),
    (Kind::Intro, &["intro", "introduction", "introduccion"]),
    (Kind::Outro, &["outro", "coda", "ending"]),
    (
        Kind::Instrumental,
        &[
            "instrumental",
            "interlude",
            "interludio",
            "zwischenspiel",
            "solo",
            "break",
            "breakdown",
            "riff",
            "spoken",
            "rap",
            "fade",
            "drop",
            "music",
        ],
    ),
];
/// Names that are also ordinary words, and so need brackets, a colon or an instrument to be a tag.
const ALSO_SUNG: [&str; 11] =
    ["drop", "music", "solo", "break", "breakdown", "riff", "rap", "fade", "spoken", "ending", "vers"];
/// Words that say which section is meant.
const ORDINALS: [&str; 18] = [
    "first", "second", "third", "fourth", "last", "final", "1st", "2nd", "3rd", "4th", "erste", "zweite",
    "dritte", "premier", "deuxieme", "dernier", "primera", "segunda",
];
const INSTRUMENTS: [&str; 18] = [
    "guitar",
    "piano",
    "sax",
    "saxophone",
    "drum",
    "drums",
    "bass",
    "violin",
    "fiddle",
    "organ",
    "synth",
    "keyboard",
    "trumpet",
    "flute",
    "harmonica",
    "banjo",
    "guitare",
    "guitarra",
];
/// Words that number a section when they follow its name.
const NUMERALS: [[&str; 3]; 5] =
    [["one", "i", "a"], ["two", "ii", "b"], ["three", "iii", "c"], ["four", "iv", "d"], ["five", "v", "e"]];
/// Words of directions such as `au refrain` and `repeat and fade out`.
const LINKS: [&str; 6] = ["to", "au", "al", "and", "out", "de"];
/// Sounds that transcribers note in brackets.
const SOUNDS: [&str; 12] = [
    "applause",
    "laughs",
    "laughter",
    "laughing",
    "inaudible",
    "unintelligible",
    "cheering",
    "sighs",
    "coughs",
    "whistling",
    "humming",
    "vocalizing",
];

/// A text that names a section.
struct Name {
    tag: Tag,
    /// Whether it is a word that songs use too.
    is_ordinary_word: bool,
    /// Whether it has more than a kind and a number, as `Last refrain` has.
    is_qualified: bool,
}

impl Name {
    /// Reads `Verse 2`, `Repeat chorus` and the like. If `is_lenient`, other words may follow.
    fn parse(text: &str, is_lenient: bool) -> Option<Self> {
        if text.len() > LONGEST_NAME {
            return None;
        }
        let mut name = Self { tag: Tag::new(Kind::Note), is_ordinary_word: true, is_qualified: false };
        let mut key = comparable(text);
        if key.contains("pre ") || key.contains("post ") {
            key = key.replace("pre ", "pre").replace("post ", "post");
        }
        for word in key.split(' ') {
            let may_be_unknown = is_lenient && name.tag.kind != Kind::Note;
            if !name.read_word(word) && !may_be_unknown {
                return None;
            }
        }
        (name.tag.kind != Kind::Note).then_some(name)
    }

    /// Whether the word belongs in a name.
    fn read_word(&mut self, word: &str) -> bool {
        let letters = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let has_kind = self.tag.kind != Kind::Note;
        self.tag.number = self.tag.number.or(word[letters.len()..].parse().ok());
        if let Some((kind, _)) = KINDS.iter().find(|(_, names)| names.contains(&letters)) {
            self.tag.kind = if has_kind { self.tag.kind } else { *kind };
            self.is_ordinary_word &= ALSO_SUNG.contains(&letters);
        } else if has_kind && let Some(index) = NUMERALS.iter().position(|names| names.contains(&word)) {
            self.tag.number = Some(index as u32 + 1);
        } else if REPEAT_WORDS.contains(&word) {
            self.tag.is_order = true;
        } else if INSTRUMENTS.contains(&word) {
            self.is_ordinary_word = false;
            self.is_qualified = true;
        } else if ORDINALS.contains(&word) || LINKS.contains(&word) {
            self.is_qualified = true;
        } else {
            // As in `Chorus No. 2`.
            return letters.is_empty() || (has_kind && matches!(word, "no" | "nr"));
        }
        true
    }

    /// As [`parse`](Self::parse), with a repeat mark and the singers, as in `Verse 1: Ann (x2)`.
    fn with_singers(text: &str, is_lenient: bool) -> Option<Self> {
        let (text, times_at_end) = split_repeat(text.trim().trim_end_matches([':', ' ']));
        let parts = [":", " - ", "–", "—", " ("].iter().find_map(|separator| text.split_once(separator));
        let (text, singers) = parts.unwrap_or((text, ""));
        let (text, times) = split_repeat(text.trim_end());
        let mut name = Self::parse(text, is_lenient)?;
        let singers = singers.trim().trim_end_matches(if singers.contains('(') { ' ' } else { ')' });
        if let Some(times) = times.or(times_at_end) {
            name.tag.times = times;
        }
        if is_names(singers) {
            name.tag.voice = Some(singers.into());
        } else if !singers.is_empty() && !is_lenient {
            return None;
        }
        Some(name)
    }
}

fn closing_bracket(open: char) -> Option<char> {
    [('[', ']'), ('(', ')'), ('{', '}'), ('<', '>')]
        .into_iter()
        .find(|pair| pair.0 == open)
        .map(|pair| pair.1)
}

/// The tag for what stands in brackets. `is_alone` says whether the row has nothing else.
fn bracketed(inside: &str, open: char, is_alone: bool) -> Option<Tag> {
    if let Some(name) = Name::with_singers(inside, open == '[' && is_alone) {
        // "(solo)" beside other words is a backing vocal.
        return (is_alone || open != '(' || !name.is_ordinary_word).then_some(name.tag);
    }
    if !is_alone || repeat_count(inside).is_some() {
        return None;
    }
    match open {
        '[' => {
            let (text, times) = split_repeat(inside);
            let voice = is_names(text.trim_end_matches(':')).then(|| text.trim().into());
            let could_be_sung = voice.is_none() && text.split_whitespace().count() >= LEAST_SUNG_WORDS;
            Some(Tag {
                times: times.unwrap_or(1),
                voice,
                text: could_be_sung.then(|| text.into()),
                ..Tag::new(Kind::Note)
            })
        }
        '{' => chordpro_directive(inside),
        _ => None,
    }
}

/// As in `{start_of_chorus}`, `{c: Verse 2}` and `{title: Blue}`.
fn chordpro_directive(inside: &str) -> Option<Tag> {
    let (name, value) = inside.split_once(':').unwrap_or((inside, ""));
    let section = match name {
        "soc" => "chorus",
        "sov" => "verse",
        "sob" => "bridge",
        "eoc" | "eov" | "eob" | "sot" | "eot" => "",
        "c" | "ci" | "comment" => value,
        _ if let Some(section) = name.strip_prefix("start_of_") => section,
        _ if name.starts_with("end_of_") || (inside.contains(':') && !name.contains(' ')) => "",
        _ => return None,
    };
    Some(Name::with_singers(section, true).map_or(Tag::new(Kind::Note), |name| name.tag))
}

/// Takes a tag off the start of a row, and returns the rest. A row that only could be a tag is doubted.
fn split_leading_tag<'a>(text: &'a str, starts_stanza: bool, doubt: &mut f32) -> Option<(Tag, &'a str)> {
    let bare = text.trim_matches(|letter: char| "*_#-=~/ ".contains(letter));
    let first = bare.chars().next()?;
    if let Some(close) = closing_bracket(first) {
        let (inside, after) = bare[1..].split_once(close)?;
        let after = after.trim_start_matches([':', ' ']);
        return Some((bracketed(inside, first, split_repeat(after).0.is_empty())?, after));
    }
    if let Some((label, after)) = bare.split_once(':') {
        let after = after.trim_start_matches(['*', '_', ' ']);
        let name =
            Name::with_singers(label, false).filter(|name| after.is_empty() || !name.is_ordinary_word)?;
        // Only the audio can tell "Verse 1: Ann" from "Chorus: Hallelujah".
        if is_names(after) {
            *doubt = doubt.max(TAG_LIKE);
        }
        return Some((name.tag, after));
    }
    let mut name = Name::with_singers(bare, false)?;
    if bare != text || name.tag.is_order {
        return Some((name.tag, ""));
    }
    if name.is_ordinary_word {
        return None;
    }
    // In the middle of a stanza, a lone "Bridge" or "Hook" may well be sung.
    let is_never_sung = !matches!(name.tag.kind, Kind::Bridge | Kind::Hook) || name.tag.number.is_some();
    if !starts_stanza && (name.is_qualified || !is_never_sung) {
        *doubt = doubt.max(TAG_LIKE);
        return None;
    }
    name.tag.text = name.is_qualified.then(|| text.into());
    Some((name.tag, ""))
}

/// Takes a tag in brackets off the end of a row.
fn split_trailing_tag(text: &str) -> Option<(&str, Tag)> {
    let start = text.rfind(['[', '(', '{', '<'])?;
    let open = char::from(text.as_bytes()[start]);
    let inside = text[start + 1..].strip_suffix(closing_bracket(open)?)?;
    let tag = bracketed(inside, open, false)?;
    Some((text[..start].trim_end(), Tag { is_trailing: true, ..tag }))
}

/// Takes off the end of a row what looks like a tag that is not known, such as `[Key change]`.
fn split_aside(text: &str) -> Option<(&str, &str)> {
    let (before, inside) = text.strip_suffix(']')?.rsplit_once('[')?;
    (is_word(before) && inside.starts_with(char::is_uppercase)).then_some((before.trim_end(), inside))
}

/// Takes out the notes of sounds, and with `tags` the section tags in square brackets.
fn without_notes(text: &str, tags: bool) -> String {
    let mut plain = String::new();
    for part in text.split_inclusive([']', ')']) {
        let start = part.rfind(['[', '(']).filter(|_| part.ends_with([']', ')']));
        let is_note = |&start: &usize| {
            let inside = &part[start + 1..part.len() - 1];
            let key = comparable(inside);
            let is_square = part.ends_with(']');
            SOUNDS.contains(&key.as_str()) || (is_square && tags && bracketed(inside, '[', false).is_some())
        };
        plain += &part[..start.filter(is_note).unwrap_or(part.len())];
    }
    plain.trim().into()
}

/// Sorts rows into items. One row may give a tag, a text and another tag.
pub fn items(rows: Vec<Row>) -> Vec<Item> {
    let mut items = Vec::with_capacity(rows.len());
    for mut row in rows {
        if !is_word(&row.text) {
            items.push(Item::Blank);
            continue;
        }
        let starts_stanza = matches!(items.last(), None | Some(Item::Blank | Item::Tag(_)));
        let whole = without_notes(&row.text, false);
        let mut text = whole.as_str();
        if let Some((tag, rest)) = split_leading_tag(text, starts_stanza, &mut row.doubt) {
            items.push(Item::Tag(tag));
            text = rest;
        }
        let (mut text, mut times) = split_repeat(text);
        let mut trailing = None;
        if let Some((rest, tag)) = split_trailing_tag(text) {
            // In "line [Chorus] x2" the mark is the tag's, and in "line x2 [Chorus]" the line's.
            trailing = Some(Item::Tag(Tag { times: times.unwrap_or(tag.times), ..tag }));
            (text, times) = split_repeat(rest);
        }
        if let Some((rest, aside)) = split_aside(text)
            && trailing.is_none()
        {
            trailing = Some(Item::Text(Row { doubt: ASIDE, ..Row::new(aside) }, 1));
            text = rest;
        }
        row.text = without_notes(text, true);
        if is_word(&row.text) {
            items.push(Item::Text(row, times.unwrap_or(1)));
        } else {
            items.extend(times.map(Item::Repeat));
        }
        items.extend(trailing);
    }
    items
}
