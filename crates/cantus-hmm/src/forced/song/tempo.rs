//! How fast a song is sung, and what follows from that for the durations of phones and lines.

use std::collections::HashMap;
use std::ops::Range;

use super::model::SongModel;
use super::slot::{Slot, median};
use crate::{Anchor, Edge, State, Unit};

/// The seconds to a phone in a song of middling tempo, which the units' own weights are taken to suit.
const USUAL_SECONDS_PER_UNIT: f64 = 0.13;
/// The range of tempos that are believed, as durations over the usual ones.
const FASTEST: f64 = 0.4;
const SLOWEST: f64 = 2.5;
/// A state's frames after its first grow with this power of the slowness. It is above 1 because every state takes
/// one frame at any tempo.
const TEMPO_EXPONENT: f32 = 2.0;
/// The factor on the cost of cutting a phone short. Over many paths, short cuts add up to more than on the best one.
const RUSH: f32 = 1.3;
/// A state whose weight of staying is above this, `ln 0.86`, lasts more than seven frames.
const NOTE_STAY: f32 = -0.15;
/// A line's words may begin over this many times the expected span, and `SLACK` more seconds, at no cost.
const LONGEST_STRETCH: f64 = 2.5;
const SLACK: f64 = 5.0;
/// The seconds that a line's last word may be held beyond that.
const LONGEST_HOLD: f64 = 10.0;
/// The natural-log cost of each further second. A line that is clearly heard over a longer time can pay it.
const OVERTIME_PER_SECOND: f64 = 20.0;
/// The seconds after which that cost grows no more.
const OVERTIME_REACH: f64 = 120.0;

/// The median pace of a song's lines.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tempo {
    seconds_per_unit: f64,
}

impl Tempo {
    pub fn of(slots: &[Slot], model: &SongModel) -> Self {
        let pace = |slot: &Slot| Some(model.seconds(slot.frames()?.len()) / slot.fit.units.max(1) as f64);
        let seconds_per_unit = median(slots.iter().filter_map(pace)).unwrap_or(USUAL_SECONDS_PER_UNIT);
        Self {
            seconds_per_unit: seconds_per_unit
                .clamp(FASTEST * USUAL_SECONDS_PER_UNIT, SLOWEST * USUAL_SECONDS_PER_UNIT),
        }
    }

    /// The time that `units` phones or letters usually take in this song.
    pub fn seconds(self, units: usize) -> f64 {
        self.seconds_per_unit * units as f64
    }

    /// The unit with its durations suited to this tempo, and its weights times `scale`. If it carries a note, that
    /// lasts `note_stretch` times as long again.
    pub fn suit(self, unit: &Unit, scale: f32, note_stretch: f32) -> Unit {
        let slowness = (self.seconds_per_unit / USUAL_SECONDS_PER_UNIT) as f32;
        let suit_state = |state: &State| {
            if state.stay == 0.0 {
                // A free state says nothing of durations.
                return *state;
            }
            // The odds of staying are the mean number of frames after the first.
            let mut odds = (state.stay - state.leave).exp() * slowness.powf(TEMPO_EXPONENT);
            if carries_note(state) {
                odds *= note_stretch;
            }
            let suited = State::new(state.column, odds / (1.0 + odds));
            State {
                stay: suited.stay * scale,
                leave: suited.leave * scale,
                skip: state.skip.map(|skip| skip * RUSH),
                ..*state
            }
        };
        Unit { states: unit.states.iter().map(suit_state).collect(), connected: unit.connected }
    }
}

/// Whether a state is the long middle of a sung vowel.
pub(super) fn carries_note(state: &State) -> bool {
    (NOTE_STAY..0.0).contains(&state.stay)
}

/// The seconds that each line should last: the median of its other renditions, or else what the tempo gives.
pub(super) fn expected_seconds(slots: &[Slot], tempo: Tempo, model: &SongModel) -> Vec<f64> {
    let mut renditions = HashMap::<Vec<usize>, Vec<f64>>::new();
    for slot in slots {
        if let Some(frames) = slot.frames() {
            renditions.entry(slot.sounds()).or_default().push(model.seconds(frames.len()));
        }
    }
    for durations in renditions.values_mut() {
        durations.sort_by(f64::total_cmp);
    }
    let expected = |slot: &Slot| {
        let sounds = slot.sounds();
        let own = slot.frames().map(|frames| model.seconds(frames.len()));
        match renditions.get(&sounds) {
            Some(durations) if durations.len() >= 2 => {
                // Without its own duration, the middle of the sorted list moves away from it.
                let middle = (durations.len() - 1) / 2;
                durations[if own.is_some_and(|own| own <= durations[middle]) { middle + 1 } else { middle }]
            }
            _ => tempo.seconds(sounds.len()),
        }
    };
    slots.iter().map(expected).collect()
}

/// The `length` frames in which most of a line's units begin, among those that hold its pinned edges if any do.
fn densest_frames(slot: &Slot, length: usize) -> Option<Range<usize>> {
    let pinned: Vec<usize> =
        slot.anchors.iter().filter(|anchor| anchor.is_fixed()).map(|anchor| *anchor.frames.start()).collect();
    let words: Vec<_> = slot.words.iter().flatten().collect();
    let mut best: Option<([usize; 2], Range<usize>)> = None;
    let ends_of_words = words.iter().map(|word| word.frames.start).chain(pinned.iter().copied());
    let mut starts: Vec<usize> = ends_of_words.collect();
    starts.sort_unstable();
    let mut units_before = vec![0];
    for word in &words {
        units_before.push(units_before[units_before.len() - 1] + word.units.len());
    }
    for (index, &start) in starts.iter().enumerate() {
        let last = starts[index..][starts[index..].partition_point(|&other| other <= start + length) - 1];
        let words_before = |frame: usize| words.partition_point(|word| word.frames.start < frame);
        let units = units_before[words_before(last + 1)] - units_before[words_before(start)];
        let pins = pinned.iter().filter(|frame| (start..=last).contains(frame)).count();
        if best.as_ref().is_none_or(|(most, _)| [pins, units] > *most) {
            // The rest of the line may lie on either side of these words.
            best = Some(([pins, units], last.saturating_sub(length)..start + length));
        }
    }
    best.map(|(_, frames)| frames)
}

/// Anchors the lines that are spread far beyond their expected duration to where most of their sounds are. Returns
/// whether there were any.
pub(super) fn keep_lines_together(slots: &mut [Slot], model: &SongModel) -> bool {
    let tempo = Tempo::of(slots, model);
    let expected = expected_seconds(slots, tempo, model);
    let pull = (OVERTIME_PER_SECOND * model.frame_seconds) as f32;
    let reach = model.frames(OVERTIME_REACH);
    let hold = model.frames(LONGEST_HOLD);
    let mut has_changed = false;
    for (slot, expected) in slots.iter_mut().zip(expected) {
        let Some(frames) = slot.frames() else { continue };
        let allowed = model.frames(LONGEST_STRETCH * expected + SLACK);
        let last_start =
            slot.words.iter().flatten().next_back().map_or(frames.start, |word| word.frames.start);
        if last_start - frames.start <= allowed && frames.len() <= allowed + hold {
            continue;
        }
        let Some(home) = densest_frames(slot, allowed) else { continue };
        let last = slot.words.len() - 1;
        slot.anchors.push(Anchor::soft(0, Edge::Start, home.start..=usize::MAX, pull, reach));
        slot.anchors.push(Anchor::soft(last, Edge::Start, 0..=home.end, pull, reach));
        slot.anchors.push(Anchor::soft(last, Edge::End, 0..=home.end + hold, pull, reach));
        has_changed = true;
    }
    has_changed
}
