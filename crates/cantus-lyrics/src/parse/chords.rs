//! Takes out chords: lines of them, chords in brackets among the words, and guitar tablature.
//!
//! Some chords are also words ("A", "Am", "La"). A line of only those is a chord line if the text is a chord sheet, and
//! otherwise stays for the audio to judge.

use std::collections::HashSet;

use super::item::Row;
use super::repeats::repeat_count;
use crate::text::comparable;

/// The probability that a lone line such as "A B C" is unsung. Set by judgement.
const LONE_CHORD_LINE: f32 = 0.25;
/// This many doubtful chord lines, or different chords in round brackets, make a chord sheet.
const SHEET_EVIDENCE: usize = 3;
/// The most bytes in a chord.
const LONGEST_CHORD: usize = 16;

const SOLFEGE: [&str; 16] =
    ["Do", "DO", "Ré", "RÉ", "Re", "RE", "Mi", "MI", "Fa", "FA", "Sol", "SOL", "La", "LA", "Si", "SI"];
const LETTERS: [&str; 8] = ["A", "B", "C", "D", "E", "F", "G", "H"];
/// What may follow a root, beside numbers and signs.
const QUALITIES: [&str; 8] = ["maj", "Maj", "min", "dim", "aug", "sus", "add", "m"];

/// How surely a token or a line is made of chords.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    /// It is more often sung, as "La" is.
    Syllable,
    /// It could be sung, as "A" and "Am" are.
    Possible,
    Certain,
}

/// What follows the root of a chord, and how sure the root alone would be.
fn split_root(token: &str) -> impl Iterator<Item = (&str, Certainty)> {
    let solfege =
        SOLFEGE.iter().filter_map(move |root| Some((token.strip_prefix(root)?, Certainty::Syllable)));
    solfege
        .chain(LETTERS.iter().filter_map(move |root| Some((token.strip_prefix(root)?, Certainty::Possible))))
}

fn is_quality(mut text: &str) -> bool {
    let mut follows_name = false;
    while let Some(letter) = text.chars().next() {
        if let Some(rest) = QUALITIES.iter().find_map(|name| text.strip_prefix(name)) {
            // "Hmm" is not a chord, but "Ammaj7" is.
            if follows_name && text.len() - rest.len() == 1 {
                return false;
            }
            follows_name = true;
            text = rest;
        } else if letter.is_ascii_digit() || "#♯♭+°ºøΔ()*/".contains(letter) {
            text = &text[letter.len_utf8()..];
        } else if "bMo-".contains(letter) && text[1..].starts_with(|next: char| next.is_ascii_digit()) {
            text = &text[1..];
        } else {
            return text == "M" && !follows_name;
        }
    }
    true
}

fn chord(token: &str) -> Option<Certainty> {
    if token.len() > LONGEST_CHORD {
        return None;
    }
    if matches!(token, "N.C." | "N.C" | "NC" | "N/C") {
        return Some(Certainty::Certain);
    }
    if let Some((upper, bass)) = token.rsplit_once('/')
        && split_root(bass).any(|(rest, _)| matches!(rest, "" | "#" | "b" | "♯" | "♭"))
    {
        return chord(upper).map(|_| Certainty::Certain);
    }
    let (rest, certainty) =
        split_root(token).find(|(rest, _)| is_quality(rest.strip_prefix('b').unwrap_or(rest)))?;
    Some(if matches!(rest, "" | "m" | "M" | "b") { certainty } else { Certainty::Certain })
}

/// How surely the text is a line of chords, which bar lines and a repeat mark may go with.
fn chord_line(text: &str) -> Option<Certainty> {
    let mut certainty = None;
    let mut first_chord = None;
    let mut is_varied = false;
    let mut has_minor = false;
    for token in text.split(|letter: char| letter.is_whitespace() || "|-–,".contains(letter)) {
        let bare = token.trim_matches(['(', ')', '[', ']', ':', '%', '/']);
        if bare.chars().all(|letter| letter == '.') {
            continue;
        }
        if let Some(own) = chord(bare) {
            certainty = certainty.max(Some(own));
            is_varied |= *first_chord.get_or_insert(bare) != bare;
            has_minor |= bare.ends_with('m');
        } else if certainty.is_none() || repeat_count(bare).is_none() {
            return None;
        }
    }
    // Chords are spaced out to stand over their syllables.
    let is_laid_out = text.contains("   ") || text.contains(['\t', '|']);
    // Nobody spells a word with "Am" among its letters.
    let is_progression = certainty == Some(Certainty::Possible) && (has_minor || text.contains("  "));
    certainty.map(|own| if is_varied && (is_laid_out || is_progression) { Certainty::Certain } else { own })
}

/// As in `e|--0--3--|`.
fn is_tablature(text: &str) -> bool {
    let Some((string, frets)) = text.split_once('|') else { return false };
    string.len() <= 3 && frets.matches('-').count() > 2 * frets.matches(char::is_alphabetic).count() + 3
}

/// Splits a row of chords from the tag or label before them, as in `Intro: G C D`.
fn split_chord_line(text: &str) -> Option<(&str, Certainty)> {
    if let Some(certainty) = chord_line(text) {
        return Some(("", certainty));
    }
    let (label, rest) = text.split_at(text.find([':', ']'])? + 1);
    let certainty = chord_line(rest)?;
    let is_played = comparable(label).starts_with("intro") && certainty == Certainty::Possible;
    Some((label, if is_played { Certainty::Certain } else { certainty }))
}

pub fn remove(rows: &mut Vec<Row>) {
    let is_sheet = is_chord_sheet(rows);
    let in_round_brackets: HashSet<&str> =
        rows.iter().flat_map(|row| chords_in_round_brackets(&row.text)).collect();
    let brackets_hold_chords = in_round_brackets.len() >= SHEET_EVIDENCE;
    rows.retain_mut(|row| {
        if row.text.is_empty() {
            return true;
        }
        match split_chord_line(&row.text) {
            _ if is_tablature(&row.text) => row.text.clear(),
            Some((label, Certainty::Certain)) => row.text.truncate(label.len()),
            Some((label, Certainty::Possible)) if is_sheet => row.text.truncate(label.len()),
            Some((_, Certainty::Possible)) => row.doubt = row.doubt.max(LONE_CHORD_LINE),
            _ => {}
        }
        if row.text.contains(['[', '(', '{', '<']) {
            row.text = without_inline_chords(&row.text, brackets_hold_chords);
        }
        // A chord line must not become a blank one, which would end the stanza.
        !row.text.is_empty()
    });
}

fn is_chord_sheet(rows: &[Row]) -> bool {
    let mut evidence = 0;
    let mut different = HashSet::new();
    for row in rows {
        match chord_line(&row.text) {
            Some(Certainty::Certain) => return true,
            Some(Certainty::Possible) => {
                evidence += 1;
                different.extend(row.text.split_whitespace());
            }
            _ => {}
        }
    }
    // A sheet has chords over most of its lines, while a chorus that spells "A B C" has few such lines.
    evidence >= SHEET_EVIDENCE && different.len() > 1 && 5 * evidence >= rows.len()
}

fn chords_in_round_brackets(text: &str) -> impl Iterator<Item = &str> {
    let insides = text.split('(').skip(1).filter_map(|part| Some(part.split_once(')')?.0));
    insides.filter(|inside| chord(inside) >= Some(Certainty::Possible))
}

fn without_inline_chords(text: &str, brackets_hold_chords: bool) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(open) = rest.find(['[', '(', '{', '<']) {
        plain += &rest[..open];
        rest = &rest[open..];
        let (close, least) = match rest.as_bytes()[0] {
            b'[' => (b']', Certainty::Syllable),
            b'{' => (b'}', Certainty::Possible),
            b'<' => (b'>', Certainty::Possible),
            _ if brackets_hold_chords => (b')', Certainty::Possible),
            _ => (b')', Certainty::Certain),
        };
        let end = rest.bytes().take(2 * LONGEST_CHORD).position(|byte| byte == close);
        match end.filter(|&end| chord_line(&rest[1..end]) >= Some(least)) {
            Some(end) => rest = &rest[end + 1..],
            None => {
                plain += &rest[..1];
                rest = &rest[1..];
            }
        }
    }
    plain += rest;
    plain.trim().into()
}
