//! Whether confidence is calibrated, and finds the errors.

use cantus::eval::TOLERANCE;
use cantus_benches::{Judged, header, mean, percent, row};

use crate::run::{Half, Run};

const BIN_EDGES: [f64; 5] = [0.0, 0.5, 0.8, 0.95, 1.0];
/// A word that is off by more seconds than this is a gross error.
const GROSS_ERROR: f64 = 1.0;

fn is_right(word: &Judged) -> bool {
    word.error().is_some_and(|error| error <= TOLERANCE)
}

/// How many of `words` are doubtful, as in "3 of 40 (7.5%)".
pub fn doubtful_cell<'a>(words: impl Iterator<Item = &'a Judged>) -> String {
    let flags: Vec<bool> = words.map(|word| word.confidence < 0.5).collect();
    let doubtful = flags.iter().filter(|&&is_doubtful| is_doubtful).count();
    format!("{doubtful} of {} ({})", flags.len(), percent(doubtful as f64 / flags.len().max(1) as f64))
}

pub fn print(runs: &[Run]) {
    header(["Confidence", "Words", "Within 0.3 s"]);
    for &[low, high] in BIN_EDGES.array_windows() {
        let words = runs.iter().flat_map(|run| &run.words);
        let chosen: Vec<&Judged> = words.filter(|word| (low..high).contains(&word.confidence)).collect();
        let right = mean(chosen.iter().map(|word| f64::from(is_right(word))));
        row(&format!("{low} to {high}"), [chosen.len().to_string(), percent(right)]);
    }

    header(["Songs", "Words over 1 s off that are doubtful", "Right words that are", "Doubtful stretches"]);
    for half in Half::EACH {
        let runs = half.of(runs, runs);
        let words = runs.iter().flat_map(|run| &run.words);
        let gross = words.clone().filter(|word| word.error().is_some_and(|error| error > GROSS_ERROR));
        let right = words.filter(|word| is_right(word));
        let stretches: usize = runs.iter().map(|run| run.timed.doubtful.len()).sum();
        row(half.name(), [doubtful_cell(gross), doubtful_cell(right), stretches.to_string()]);
    }
}
