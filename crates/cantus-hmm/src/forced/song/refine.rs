//! Improves on the best path's times by weighing all the paths near it, and again after adapting the scores to the
//! song. A long recording is refined in sections, which bounds the memory and lets each song in it have its own
//! tempo and singer.

use std::ops::Range;

use super::posteriorgram::Posteriorgram;
use super::progress::{Progress, part, report};
use super::scores::Adapted;
use super::search::SongSearch;
use super::slot::Slot;
use super::tempo::{Tempo, carries_note};
use super::{confusions, renditions};
use crate::forced::anchor::Gate;
use crate::forced::posterior::Posterior;
use crate::{Anchor, Error, Graph, Script, Unit};

/// The longest section, in seconds. Few songs are longer.
const LONGEST_SECTION: f64 = 420.0;
/// Paths agree on a word's start if they put it within this many seconds, the field's usual tolerance.
const TOLERANCE: f64 = 0.3;
/// The states to each side of the last timing within which other paths count: about twelve words.
const CORRIDOR: usize = 128;
/// The same for the passes after the first, which move words less.
const LATER_CORRIDOR: usize = 64;
/// The factors on the usual length of a note: for the last in a line, which is often held, and for all others.
const LAST_NOTE_STRETCH: f32 = 2.5;
const NOTE_STRETCH: f32 = 0.5;

/// How firmly the passes put a word where it is.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Firmness {
    /// The share of the paths that agree with its final start, in the first pass and in the last.
    pub first_agreement: f32,
    pub last_agreement: f32,
    /// The frames between its start on the best path and its final start.
    pub drift: usize,
}

/// Some lines, and the frames that hold them and no others.
struct Section {
    slots: Range<usize>,
    frames: Range<usize>,
}

/// Cuts a recording in the middle of the longest gaps between lines, into sections of at most `longest` frames
/// where the lines allow it.
fn sections(slots: &[Slot], frames: usize, longest: usize) -> Vec<Section> {
    let found: Vec<(usize, Range<usize>)> =
        slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.frames()?))).collect();
    // Each with the line that follows it.
    let gaps: Vec<(usize, Range<usize>)> = found
        .array_windows()
        .map(|[(_, before), (index, after)]| (*index, before.end..after.start))
        .collect();
    let middle = |gap: &Range<usize>| gap.start.midpoint(gap.end);
    let mut sections = Vec::new();
    let mut rest = Section { slots: 0..slots.len(), frames: 0..frames };
    while rest.frames.len() > longest {
        let later = &gaps[gaps.partition_point(|(_, gap)| middle(gap) < rest.frames.start + longest / 3)..];
        let in_reach = later.partition_point(|(_, gap)| middle(gap) <= rest.frames.start + longest).max(1);
        let Some((slot, gap)) = later.iter().take(in_reach).max_by_key(|(_, gap)| gap.len()) else { break };
        sections.push(Section { slots: rest.slots.start..*slot, frames: rest.frames.start..middle(gap) });
        rest.slots.start = *slot;
        rest.frames.start = middle(gap);
    }
    sections.push(rest);
    sections
}

/// The script of the words that were found, and their anchors.
fn found_script(slots: &[Slot]) -> (Script, Vec<Anchor>) {
    let mut script = Script::default();
    let mut anchors = Vec::new();
    let mut words_before = 0;
    for slot in slots.iter().filter(|slot| slot.is_found()) {
        for anchor in slot.anchors.iter().filter(|anchor| slot.words[anchor.word].is_some()) {
            let word = words_before + slot.words[..anchor.word].iter().flatten().count();
            anchors.push(Anchor { word, ..anchor.clone() });
        }
        words_before += slot.words.iter().flatten().count();
        script.lines.push(slot.found_script());
    }
    (script, anchors)
}

fn starts(slots: &[Slot]) -> Vec<usize> {
    slots.iter().flat_map(|slot| slot.words.iter().flatten()).map(|span| span.frames.start).collect()
}

/// For each of `frames`, a state near which the words are now: one that runs evenly through each word, and waits
/// behind it until the next.
fn centre(graph: &Graph, slots: &[Slot], frames: &Range<usize>) -> Vec<usize> {
    let mut centre = Vec::with_capacity(frames.len());
    let mut waiting = 0;
    for (span, states) in slots.iter().flat_map(|slot| slot.words.iter().flatten()).zip(graph.word_states()) {
        centre.resize(span.frames.start - frames.start, waiting);
        centre.extend(
            (0..span.frames.len()).map(|frame| states.start + frame * states.len() / span.frames.len()),
        );
        waiting = states.end - 1;
    }
    centre.resize(frames.len(), waiting);
    centre
}

/// The graph of `script` with durations that suit `tempo`. Its units are the search's, and then the same again for
/// the last note of a line.
fn graph_at_tempo(search: &SongSearch, mut script: Script, tempo: Tempo) -> Result<Graph, Error> {
    let own_units = &search.model.units;
    let mut units: Vec<Unit> = Vec::new();
    for stretch in [NOTE_STRETCH, LAST_NOTE_STRETCH] {
        units.extend(
            own_units.iter().map(|unit| tempo.suit(unit, search.weights.refinement.duration_scale, stretch)),
        );
        units.push(search.model.garbage_unit());
    }
    let last_words = script.lines.iter_mut().filter_map(|line| line.words.last_mut());
    for pronunciation in last_words.flat_map(|word| &mut word.pronunciations) {
        if let Some(note) =
            pronunciation.iter().rposition(|&unit| own_units[unit].states.iter().any(carries_note))
        {
            pronunciation[note] += search.units.len();
        }
    }
    Graph::new(&script, &units, &search.grammar)
}

/// The passes over one section.
struct Refiner<'a> {
    search: &'a SongSearch<'a>,
    slots: &'a mut [Slot],
    frames: Range<usize>,
    graph: Graph,
    gates: Vec<Gate>,
}

impl<'a> Refiner<'a> {
    fn new(search: &'a SongSearch, slots: &'a mut [Slot], frames: Range<usize>) -> Result<Self, Error> {
        let (script, anchors) = found_script(slots);
        let graph = graph_at_tempo(search, script, Tempo::of(slots, &search.model))?;
        let gates = Gate::of(&anchors, &graph, frames.start)?;
        Ok(Self { search, slots, frames, graph, gates })
    }

    /// Weighs the paths near the words, and moves the words to their medians. `None` leaves them where they are.
    fn pass(&mut self, adapted: Option<Adapted>) -> Result<Option<Posterior>, Error> {
        let refinement = &self.search.weights.refinement;
        let mut scores = self.search.scores.excerpt(self.frames.clone());
        scores.trust = refinement.voice;
        let reach = if adapted.is_some() { LATER_CORRIDOR } else { CORRIDOR };
        scores.adapted = adapted;
        let centre = centre(&self.graph, self.slots, &self.frames);
        let found =
            self.graph.posterior_near(&scores, refinement.acoustic_scale, &self.gates, &centre, reach)?;
        let Some(posterior) = found else { return Ok(None) };
        let words = self.slots.iter_mut().flat_map(|slot| slot.words.iter_mut().flatten());
        for (word, span) in words.zip(posterior.word_spans(&self.graph)) {
            *word = span.delayed(self.frames.start);
            for unit in &mut word.units {
                unit.unit %= self.search.units.len();
            }
        }
        Ok(Some(posterior))
    }

    /// Another pass, over scores that are adapted by what the `last` one found.
    fn adapted_pass(&mut self, heard: &Posteriorgram, last: &Posterior) -> Result<Option<Posterior>, Error> {
        let SongSearch { model, weights, scores, .. } = self.search;
        let mut adapted = heard.clone();
        if weights.refinement.confusion_weight > 0.0 {
            let corrected = confusions::corrected(&heard.sounds(1.0), &self.graph, last)?;
            adapted.blend(&corrected, weights.refinement.confusion_weight);
        }
        if weights.refinement.rendition_weight > 0.0 {
            let overlays = renditions::overlays(self.slots, heard, self.frames.start, model);
            adapted = renditions::averaged(adapted, &overlays, weights.refinement.rendition_weight);
        }
        let voice_odds = adapted.voice_odds.clone();
        let original_odds = &scores.voice_odds[self.frames.clone()];
        let scores = adapted.into_scores(scores.original, self.frames.start, original_odds, model)?;
        self.pass(Some(Adapted { scores, voice_odds }))
    }

    fn run(&mut self, progress: Progress) -> Result<Vec<Firmness>, Error> {
        let SongSearch { model, weights, scores, .. } = self.search;
        let best_starts = starts(self.slots);
        report(progress, 0.0)?;
        let Some(first) = self.pass(None)? else {
            return Ok(vec![Firmness::default(); best_starts.len()]);
        };
        let mut last = None;
        let adaptations = weights.refinement.adaptations;
        if adaptations > 0 {
            let heard = Posteriorgram::new(scores.original, self.frames.clone(), model)?;
            for round in 1..=adaptations {
                report(progress, round as f32 / (adaptations + 1) as f32)?;
                last = self.adapted_pass(&heard, last.as_ref().unwrap_or(&first))?.or(last);
            }
        }

        let tolerance = model.frames(TOLERANCE);
        let mut firmness = Vec::new();
        for ((start, best_start), states) in
            starts(self.slots).into_iter().zip(best_starts).zip(self.graph.word_states())
        {
            let agreement = |posterior: &Posterior| {
                posterior.agreement(states.start, start - self.frames.start, tolerance)
            };
            firmness.push(Firmness {
                first_agreement: agreement(&first),
                last_agreement: agreement(last.as_ref().unwrap_or(&first)),
                drift: start.abs_diff(best_start),
            });
        }
        Ok(firmness)
    }
}

impl SongSearch<'_> {
    /// Moves the words that were found to better times, and returns how firm each is.
    pub(super) fn refine(&self, slots: &mut [Slot], progress: Progress) -> Result<Vec<Firmness>, Error> {
        let share = |frame: usize| frame as f32 / self.frames() as f32;
        let mut firmness = Vec::new();
        for section in sections(slots, self.frames(), self.model.frames(LONGEST_SECTION)) {
            let progress = part(progress, share(section.frames.start)..share(section.frames.end));
            firmness.extend(Refiner::new(self, &mut slots[section.slots], section.frames)?.run(&progress)?);
        }
        Ok(firmness)
    }
}
