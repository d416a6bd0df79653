use cantus_lyrics::{Line, parse_time};

use crate::{AlignmentError, Error};

/// A time that the user has fixed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pin {
    /// The line, counted from 0 as in the result.
    pub line: usize,
    /// The word in that line, counted from 0.
    pub word: usize,
    /// When the word begins, in seconds.
    pub start: f64,
}

impl Pin {
    pub(super) fn error(self, problem: &'static str) -> Error {
        AlignmentError::Pin { line: self.line, word: self.word, problem }.into()
    }
}

/// Reads `LINE=TIME` or `LINE.WORD=TIME`, counted from 1, with the time in seconds or as `1:03.5`.
impl std::str::FromStr for Pin {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let index = |number: &str| number.trim().parse::<usize>().ok()?.checked_sub(1);
        let pin = text.split_once('=').and_then(|(place, time)| {
            let (line, word) = place.split_once(['.', ':']).unwrap_or((place, "1"));
            Some(Self { line: index(line)?, word: index(word)?, start: parse_time(time)? })
        });
        pin.ok_or_else(|| AlignmentError::PinSyntax(text.into()).into())
    }
}

/// The pins in the words' order, each with its word's index among all words.
pub fn in_order(pins: &[Pin], lines: &[Line], duration: f64) -> Result<Vec<(usize, Pin)>, Error> {
    let before: Vec<usize> = lines
        .iter()
        .scan(0, |count, line| Some(std::mem::replace(count, *count + line.words.len())))
        .collect();
    let number = |&pin: &Pin| match lines.get(pin.line) {
        Some(line) if pin.word < line.words.len() && (0.0..duration).contains(&pin.start) => {
            Ok((before[pin.line] + pin.word, pin))
        }
        Some(line) if pin.word < line.words.len() => Err(pin.error("lies outside the audio")),
        _ => Err(pin.error("names no word of the lyrics")),
    };
    let mut numbered = pins.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    numbered.sort_by_key(|(word, _)| *word);
    numbered.dedup();
    match numbered.array_windows().find(|[a, b]| a.0 == b.0 || a.1.start >= b.1.start) {
        Some([_, (_, pin)]) => Err(pin.error("contradicts the pin before it")),
        None => Ok(numbered),
    }
}
