//! Both kinds of error of an identifier that may answer `unknown`.

use cantus::Ranking;
use cantus_benches::{header, row};

/// A ranking, and the right answer: a label, or `unknown` for a stranger.
pub struct Trial {
    pub truth: String,
    pub ranking: Ranking,
}

/// Begins a table with a column for each rule of answering.
pub fn begin(title: &str) {
    header([title, "Trials", "`--closed-set`", "Default", "`--unknown`"]);
}

/// Prints the share of right answers under each rule.
pub fn print<'a>(name: &str, trials: impl IntoIterator<Item = &'a Trial>) {
    let trials: Vec<&Trial> = trials.into_iter().collect();
    let rules: [fn(&Ranking) -> &str; 3] = [Ranking::closed_set_label, Ranking::label, Ranking::strict_label];
    let mut cells = vec![trials.len().to_string()];
    for rule in rules {
        let right = trials.iter().filter(|trial| rule(&trial.ranking) == trial.truth).count();
        cells.push(cantus_benches::percent(right as f64 / trials.len() as f64));
    }
    row(name, cells);
}
