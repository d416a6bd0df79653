//! The line of a file that holds one note.

use crate::text::split_while;
use crate::{Note, NoteKind};

/// The MIDI number of pitch 0.
pub const MIDDLE_C: i32 = 60;

const SIGNS: [(char, NoteKind); 5] = [
    (':', NoteKind::Normal),
    ('*', NoteKind::Golden),
    ('F', NoteKind::Freestyle),
    ('R', NoteKind::Rap),
    ('G', NoteKind::GoldenRap),
];

/// A note, timed in beats.
pub struct NoteRow<'a> {
    pub start: f64,
    pub length: f64,
    pub note: Note,
    pub text: &'a str,
}

impl<'a> NoteRow<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (kind, rest) = SIGNS.iter().find_map(|&(sign, kind)| Some((kind, line.strip_prefix(sign)?)))?;
        let (start, rest) = split_number(rest)?;
        let (length, rest) = split_number(rest)?;
        let (pitch, rest) = split_number(rest)?;
        // One space parts the text from the pitch, and any other belongs to the text.
        let text = rest.strip_prefix([' ', '\t']).unwrap_or(rest);
        Some(Self {
            start,
            length,
            note: Note { pitch: (pitch as i32).saturating_add(MIDDLE_C), kind },
            text,
        })
    }
}

impl std::fmt::Display for NoteRow<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sign = SIGNS.iter().find(|(_, kind)| *kind == self.note.kind).map_or(':', |(sign, _)| *sign);
        let pitch = self.note.pitch.saturating_sub(MIDDLE_C);
        writeln!(out, "{sign} {} {} {pitch} {}", self.start, self.length, self.text)
    }
}

/// The number at the start of the text, which may have a decimal comma, and what follows it.
pub fn split_number(text: &str) -> Option<(f64, &str)> {
    let (number, after) =
        split_while(text.trim_start(), |letter| letter.is_ascii_digit() || "-.,".contains(letter));
    Some((number.replace(',', ".").parse().ok()?, after))
}

pub fn is_note(line: &str) -> bool {
    NoteRow::parse(line).is_some()
}
