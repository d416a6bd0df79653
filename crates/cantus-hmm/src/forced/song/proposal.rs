//! Relates the lines that a search with detours visits to the written ones.

use std::collections::HashMap;

use super::slot::Slot;

/// The places in `values` of a longest strictly rising subsequence, by patience sorting. Of equal values it takes
/// the earliest.
fn longest_rising(values: &[usize]) -> Vec<bool> {
    // The place that ends the best subsequence of each length so far.
    let mut ends: Vec<usize> = Vec::new();
    let mut predecessors = vec![None; values.len()];
    for (place, &value) in values.iter().enumerate() {
        let length = ends.partition_point(|&end| values[end] < value);
        predecessors[place] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) if values[*end] == value => {}
            Some(end) => *end = place,
            None => ends.push(place),
        }
    }
    let mut is_chosen = vec![false; values.len()];
    for place in std::iter::successors(ends.last().copied(), |&place| predecessors[place]) {
        is_chosen[place] = true;
    }
    is_chosen
}

/// Marks the visits that are out of the written order.
pub(super) fn mark_inferred(visits: &mut [Slot]) {
    let lines: Vec<usize> = visits.iter().map(|visit| visit.line).collect();
    for (visit, is_in_order) in visits.iter_mut().zip(longest_rising(&lines)) {
        visit.is_inferred = !is_in_order;
    }
}

/// Lines with the same sounds are one to the search, so a repeat may really be a written line that was passed over.
pub(super) fn claim_unvisited(written: &[Slot], visits: &mut [Slot]) {
    let mut is_claimed = vec![false; written.len()];
    for visit in visits.iter().filter(|visit| !visit.is_inferred) {
        is_claimed[visit.line] = true;
    }
    let mut repeats = Vec::new();
    for visit in visits.iter_mut().filter(|visit| visit.is_inferred) {
        if std::mem::replace(&mut is_claimed[visit.line], true) {
            repeats.push(visit);
        }
    }
    let mut unvisited = HashMap::<Vec<usize>, Vec<&Slot>>::new();
    for slot in written.iter().rev().filter(|slot| slot.is_sung && !is_claimed[slot.line]) {
        unvisited.entry(slot.sounds()).or_default().push(slot);
    }
    for repeat in repeats {
        if let Some(slot) = unvisited.get_mut(&repeat.sounds()).and_then(Vec::pop)
            && slot.words.len() == repeat.words.len()
        {
            *repeat = Slot { words: std::mem::take(&mut repeat.words), fit: repeat.fit, ..slot.clone() };
        }
    }
}

/// Puts each written line that was not visited behind the line that is written before it.
pub(super) fn with_unvisited(written: &[Slot], visits: Vec<Slot>) -> Vec<Slot> {
    // For each written line, the visit that stands for it: the one in the written order, or else the first.
    let mut own_visits = vec![None; written.len()];
    for (index, visit) in visits.iter().enumerate() {
        if !visit.is_inferred || own_visits[visit.line].is_none() {
            own_visits[visit.line] = Some(index);
        }
    }
    let unvisited_from = |line: usize| {
        let unvisited = written[line..].iter().take_while(|slot| own_visits[slot.line].is_none());
        unvisited.cloned().map(|mut slot| {
            slot.forget_words();
            slot
        })
    };
    let mut slots: Vec<Slot> = unvisited_from(0).collect();
    for (index, visit) in visits.into_iter().enumerate() {
        let line = visit.line;
        slots.push(visit);
        if own_visits[line] == Some(index) {
            slots.extend(unvisited_from(line + 1));
        }
    }
    slots
}
