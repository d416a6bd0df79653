//! Checks pins against the lyrics and the audio.

use cantus_hmm::{Edge, SongPin};
use cantus_lyrics::{Line, Pronouncer};

use super::options::Options;
use super::pin::PinnedEdge;
use super::spell::can_spell;
use crate::Error;
use crate::acoustic::Emissions;
use crate::error::PinProblem;

fn problem_of(
    pin: &PinnedEdge,
    lines: &[&Line],
    pronouncer: &Pronouncer,
    duration: f64,
) -> Option<PinProblem> {
    let is_in_audio = match pin.edge {
        Edge::Start => (0.0..duration).contains(&pin.seconds),
        Edge::End => (0.0..=duration).contains(&pin.seconds),
    };
    match lines.get(pin.line).filter(|line| pin.word < line.words.len()) {
        None => Some(PinProblem::NoSuchWord),
        Some(line) if !can_spell(line, pronouncer) => Some(PinProblem::Unpronounceable),
        Some(_) if !is_in_audio => Some(PinProblem::OutsideAudio),
        Some(_) => None,
    }
}

/// The pins of both kinds in the order of their words. `lines` are those of the result.
pub fn in_order(
    options: &Options,
    lines: &[&Line],
    pronouncer: &Pronouncer,
    duration: f64,
) -> Result<Vec<PinnedEdge>, Error> {
    let mut pins = Vec::new();
    for pin in options.pins {
        pins.push(PinnedEdge { line: pin.line, word: pin.word, edge: Edge::Start, seconds: pin.start });
    }
    for pin in options.end_pins {
        let last_word = lines.get(pin.line).map_or(0, |line| line.words.len() - 1);
        pins.push(PinnedEdge {
            line: pin.line,
            word: pin.word.unwrap_or(last_word),
            edge: Edge::End,
            seconds: pin.end,
        });
    }
    for pin in &pins {
        if let Some(problem) = problem_of(pin, lines, pronouncer, duration) {
            return Err(pin.error(problem));
        }
    }

    let place = |pin: &PinnedEdge| (pin.line, pin.word, pin.edge);
    pins.sort_by_key(place);
    pins.dedup();
    for [before, pin] in pins.array_windows() {
        // A word may begin at the moment at which an earlier one ends.
        let may_touch = before.edge == Edge::End && pin.edge == Edge::Start;
        let is_later = pin.seconds > before.seconds || (may_touch && pin.seconds == before.seconds);
        if place(before) == place(pin) || !is_later {
            return Err(pin.error(PinProblem::Contradiction));
        }
    }
    Ok(pins)
}

pub fn in_frames(pins: &[PinnedEdge], emissions: &Emissions) -> Vec<SongPin> {
    let in_frames = |pin: &PinnedEdge| {
        let frame = emissions.frame(pin.seconds).min(emissions.frames());
        SongPin { line: pin.line, word: pin.word, edge: pin.edge, frame }
    };
    pins.iter().map(in_frames).collect()
}
