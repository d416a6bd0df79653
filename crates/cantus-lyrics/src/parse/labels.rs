//! Takes singers' labels off the lines, and keeps them as the lines' voices.
//!
//! "Ann: come here" and "Listen: come here" have the same form. So a label must be a usual one such as `Both`, or be
//! named in a section tag, or stand before different lines, or be a name in a text that plainly has labels.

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

/// What a text shows about its labels, which are in their comparable forms.
#[derive(Default)]
struct Evidence<'a> {
    /// Those named in section tags.
    tagged: HashSet<String>,
    /// Those that are surely labels.
    sure: HashSet<String>,
    /// Those that could be names.
    possible: HashSet<String>,
    /// What followed each label when it first came.
    first_texts: HashMap<String, &'a str>,
}

impl<'a> Evidence<'a> {
    /// Takes note of a label, and returns whether it could be one. `is_stamped` says whether its row has a time.
    fn add(&mut self, label: &str, text: &'a str, is_stamped: bool) -> bool {
        let key = comparable(label);
        if is_part(&key) {
            self.sure.insert(key);
            return true;
        }
        if !could_be_label(label) {
            return false;
        }
        // A chorus repeats its first word along with the rest, so only different texts count.
        let recurs = self.first_texts.get(&key).is_some_and(|&first| first != text || text.is_empty());
        self.first_texts.entry(key.clone()).or_insert(text);
        // Credits in an LRC file are names after labels.
        let is_credit = is_stamped && is_names(text);
        if recurs {
            self.sure.insert(key);
        } else if names_people(label) && !is_credit {
            self.possible.insert(key);
        }
        true
    }
}

/// The labels that name singers, in their comparable forms.
fn singers(items: &[Item]) -> HashSet<String> {
    let mut evidence = Evidence::default();
    let mut opens_with_label = None;
    for item in items {
        let is_label = match item {
            Item::Tag(tag) if let Some(voice) = &tag.voice => {
                if tag.kind != Kind::Note || voice.ends_with(':') {
                    evidence.tagged.extend(voice.split([',', '&']).chain([voice.as_str()]).map(comparable));
                    continue;
                }
                // A note that recurs, such as `[Piano]`, is no more likely a name for that.
                evidence.add(voice, "note", false)
            }
            Item::Text(row, _) => split_label(&row.text)
                .is_some_and(|(label, text)| evidence.add(label, text, row.stamp.is_some())),
            _ => continue,
        };
        opens_with_label.get_or_insert(is_label);
    }
    let Evidence { mut tagged, sure, possible, .. } = evidence;
    let is_dialogue = opens_with_label == Some(true) && possible.len() > 1;
    if is_dialogue || !sure.is_empty() {
        tagged.extend(possible);
    }
    tagged.extend(sure);
    tagged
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
