//! Takes singers' labels off the lines, and keeps them as the lines' voices.
//!
//! "Ann: come here" and "Listen: come here" have the same form. So a label must be a usual one such as `Both`, or be
//! named in a section tag, or stand before different lines, or be one of several names in the text.

use std::collections::{HashMap, HashSet};

use super::furniture::is_credit_label;
use super::item::{Item, Kind};
use super::names::is_names;
use crate::text::{comparable, is_word};

/// The probability that a lone "Name:" on a line of its own is unsung. Set by judgement.
const LONE_LABEL: f32 = 0.6;
/// The most bytes in a label.
const LONGEST_LABEL: usize = 60;

/// Labels that name a part and not a person.
const PARTS: [&str; 24] = [
    "m", "f", "d", "both", "all", "male", "female", "duet", "choir", "lead", "backing", "together",
    "ensemble", "solo", "men", "women", "ambos", "todos", "tous", "beide", "alle", "男", "女", "合",
];
/// A label with one of these words is the start of a sentence.
const SENTENCE_WORDS: [&str; 40] = [
    "i", "im", "you", "we", "said", "say", "says", "sing", "asked", "told", "is", "listen", "look",
    "remember", "wait", "warning", "question", "answer", "rule", "step", "lesson", "one", "two", "three",
    "first", "second", "oh", "ooh", "ah", "hey", "yeah", "so", "but", "now", "well", "dijo", "dice", "dit",
    "sagt", "sagte",
];

/// Splits `Ann: text`, `[Ann] text`, `(Ann:) text` or `**Ann:** text`.
fn split_label(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = match text.strip_prefix('[') {
        Some(inside) => inside.split_once(']')?,
        None => text.split_once([':', '：'])?,
    };
    let closing: &[char] =
        if label.starts_with('(') && !label.contains(')') { &[')'] } else { &['*', '_', ':'] };
    // "(Ann: oh yeah)" is a backing vocal, whose bracket must stay.
    if closing == [')'] && !rest.starts_with(')') {
        return None;
    }
    let is_time_or_address = rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '/');
    let label = label.trim_matches(['*', '_', ':', '-', ' ', '\u{a0}']);
    let label = label.strip_prefix('(').map_or(label, |inside| inside.trim_end_matches(')'));
    (!is_time_or_address && label.len() <= LONGEST_LABEL)
        .then(|| (label, rest.trim_start_matches(closing).trim()))
}

fn is_part(key: &str) -> bool {
    PARTS.contains(&key) || key.strip_prefix(['v', 'p']).is_some_and(|number| number.parse::<u8>().is_ok())
}

/// Whether a label is made of names, which a note may follow as in `Ann (spoken)`.
fn names_people(label: &str) -> bool {
    is_names(label.split_once(" (").map_or(label, |(names, _)| names))
}

fn could_be_label(label: &str) -> bool {
    let key = comparable(label);
    let is_one_word = key.starts_with(char::is_alphabetic) && label.chars().all(char::is_alphanumeric);
    (names_people(label) || is_one_word)
        && !is_credit_label(&key)
        && !key.split(' ').any(|word| SENTENCE_WORDS.contains(&word))
}

/// The labels that name singers, in their comparable forms.
fn singers(items: &[Item]) -> HashSet<String> {
    let mut singers = HashSet::new();
    let mut names = HashSet::new();
    let mut first_texts: HashMap<String, &str> = HashMap::new();
    for item in items {
        match item {
            Item::Tag(tag) if let Some(voice) = &tag.voice => {
                if tag.kind != Kind::Note || voice.ends_with(':') || is_part(&comparable(voice)) {
                    singers.extend(voice.split([',', '&']).chain([voice.as_str()]).map(comparable));
                } else if could_be_label(voice) {
                    names.insert(comparable(voice));
                }
            }
            Item::Text(row, _) if let Some((label, rest)) = split_label(&row.text) => {
                let key = comparable(label);
                if is_part(&key) {
                    singers.insert(key);
                } else if could_be_label(label) {
                    // A chorus repeats its first word along with the rest.
                    let is_repeat = first_texts.get(&key).map(|&first| first == rest && !rest.is_empty());
                    first_texts.entry(key.clone()).or_insert(rest);
                    if is_repeat == Some(false) {
                        singers.insert(key);
                    } else if names_people(label) && !(is_names(rest) && row.stamp.is_some()) {
                        // Credits in an LRC file are names after labels.
                        names.insert(key);
                    }
                }
            }
            _ => {}
        }
    }
    if names.union(&singers).count() > 1 {
        singers.extend(names);
    }
    singers
}

/// A tag's singer holds until the next tag, and a label's until the next label or the end of its stanza.
pub fn take_voices(items: &mut Vec<Item>) {
    let singers = singers(items);
    let is_singer = |label: &str| singers.contains(&comparable(label));
    let mut section_voice: Option<String> = None;
    let mut label_voice: Option<String> = None;
    let mut label_has_lines = false;
    items.retain_mut(|item| {
        match item {
            Item::Tag(tag) if tag.kind == Kind::Note => {
                if let Some(name) = tag.voice.take().filter(|name| is_singer(name)) {
                    label_voice = Some(name.trim_end_matches(':').into());
                    label_has_lines = false;
                    return tag.times > 1;
                }
            }
            Item::Tag(tag) => {
                section_voice.clone_from(&tag.voice);
                label_voice = None;
            }
            Item::Blank if label_has_lines => label_voice = None,
            Item::Text(row, _) => {
                match split_label(&row.text) {
                    Some((label, rest)) if is_singer(label) => {
                        label_voice = Some(label.into());
                        row.text = rest.into();
                    }
                    Some((label, "")) if could_be_label(label) => row.doubt = row.doubt.max(LONE_LABEL),
                    _ => {}
                }
                row.voice =
                    row.voice.take().or_else(|| label_voice.clone()).or_else(|| section_voice.clone());
                label_has_lines = is_word(&row.text);
                return label_has_lines;
            }
            _ => {}
        }
        true
    });
}
