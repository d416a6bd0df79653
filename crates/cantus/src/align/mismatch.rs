//! Tells whether lyrics are what is sung, by how they score against two rivals on the same recording.

use cantus_hmm::{Graph, Script};

use super::place::{Task, sung_units};
use crate::Error;

const TOO_FEW_UNITS: f64 = 30.0;

pub struct Rivals {
    /// The lyrics read backwards have the same sounds, lengths and repeats, so they show what wrong words score.
    backwards: f64,
    /// No lyrics at all. This one decides for lyrics like "la la la", which sound the same backwards.
    nothing: f64,
}

impl Rivals {
    pub fn of(task: &Task) -> Result<Self, Error> {
        let mut backwards = task.script.clone();
        backwards.lines.reverse();
        for line in &mut backwards.lines {
            line.words.reverse();
            line.words.iter_mut().flat_map(|word| &mut word.pronunciations).for_each(|units| units.reverse());
        }
        let scores = task.heard.excerpt(0..task.heard.emissions().frames());
        let score = |script: &Script| {
            let graph = Graph::new(script, task.heard.units(), &task.grammar)?;
            task.with_options(|options| graph.best_score(&scores, options))
        };
        Ok(Self { backwards: score(&backwards)?, nothing: score(&Script::default())? })
    }

    /// Whether lyrics with this `score` beat neither rival by enough.
    pub fn rule_out(&self, task: &Task, score: f64) -> bool {
        let units = task.script.lines.iter().map(|line| sung_units(&line.words)).sum::<usize>() as f64;
        let (over_backwards, over_nothing) =
            super::weights::Weights::of(task.heard.classes().kind()).least_lead;
        // Where somebody does sing, a handful of words is too little to convict.
        if units < TOO_FEW_UNITS && -self.nothing > 2.0 * units {
            return false;
        }
        score - self.backwards < over_backwards * units && score - self.nothing < over_nothing * units
    }
}
