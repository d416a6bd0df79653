//! The word lattice, and the posteriors of its words by forward-backward (Wessel and others, 2001).

use std::ops::Range;

use cantus_math::{log_add, log_sum_exp};
use serde::{Deserialize, Serialize};

use crate::unit::IMPOSSIBLE;

/// Words with a natural-log posterior below this, which is 0.0001, are not listed.
const MIN_LOG_POSTERIOR: f32 = -9.2;

/// A word or pause that leads to a junction.
#[derive(Debug, Clone)]
pub(super) struct Link {
    pub word: Option<u32>,
    /// The junction at which it begins.
    pub from: usize,
    pub score: f32,
}

/// A node of the lattice: a frame boundary and a history.
#[derive(Debug, Clone)]
pub(super) struct Junction {
    pub frame: usize,
    /// The score of the best path to it.
    pub score: f32,
    /// The links that lead to it, best first.
    pub links: Range<usize>,
}

/// The paths that survived a beam search. They end at the last frame in which some word or pause did.
///
/// See [`LexiconTree`](crate::LexiconTree) for an example.
#[derive(Debug, Clone)]
pub struct Lattice {
    /// In order of time, and best first within a frame. The first is the start.
    pub(super) junctions: Vec<Junction>,
    pub(super) links: Vec<Link>,
}

/// A word on some path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WordArc {
    /// Its number in the language model.
    pub word: u32,
    /// The two words before it on its best path, the nearer last.
    pub before: [Option<u32>; 2],
    /// Its frames.
    pub frames: Range<usize>,
    /// The share of all paths' weight that passes through it.
    pub posterior: f32,
}

impl Lattice {
    pub(super) fn new() -> Self {
        Self { junctions: vec![Junction { frame: 0, score: 0.0, links: 0..0 }], links: Vec::new() }
    }

    /// The junctions in which paths end, best first.
    pub(super) fn ends(&self) -> Range<usize> {
        let last_frame = self.junctions[self.junctions.len() - 1].frame;
        self.junctions.partition_point(|junction| junction.frame < last_frame)..self.junctions.len()
    }

    pub(super) fn links_into(&self, junction: usize) -> &[Link] {
        &self.links[self.junctions[junction].links.clone()]
    }

    /// The frames between two junctions.
    pub(super) fn frames_between(&self, from: usize, to: usize) -> Range<usize> {
        self.junctions[from].frame..self.junctions[to].frame
    }

    /// The natural-log weight of the best path.
    pub fn score(&self) -> f32 {
        self.junctions[self.ends().start].score
    }

    /// For each junction, the log of the summed weight of all paths to it.
    fn forward(&self, posterior_scale: f32) -> Vec<f32> {
        let mut forward = vec![0.0];
        for junction in 1..self.junctions.len() {
            let links = self.links_into(junction).iter();
            forward.push(log_sum_exp(links.map(|link| forward[link.from] + posterior_scale * link.score)));
        }
        forward
    }

    /// For each junction, the last two words of the best path to it.
    fn last_words(&self) -> Vec<[Option<u32>; 2]> {
        let mut last_words = vec![[None; 2]];
        for junction in 1..self.junctions.len() {
            let best = &self.links_into(junction)[0];
            let earlier = last_words[best.from];
            last_words.push(if best.word.is_some() { [earlier[1], best.word] } else { earlier });
        }
        last_words
    }

    /// Every word with a posterior above 0.0001. Paths weigh their scores times `posterior_scale`, so a scale below 1
    /// gives the rivals of the best path more weight.
    pub fn arcs(&self, posterior_scale: f32) -> Vec<WordArc> {
        let forward = self.forward(posterior_scale);
        let last_words = self.last_words();
        // Starting from minus the total makes forward plus backward a log posterior.
        let mut backward = vec![IMPOSSIBLE; forward.len()];
        backward[self.ends()].fill(-log_sum_exp(forward[self.ends()].iter().copied()));
        let mut arcs = Vec::new();
        for junction in (1..forward.len()).rev() {
            for link in self.links_into(junction) {
                let onward = backward[junction] + posterior_scale * link.score;
                backward[link.from] = log_add(backward[link.from], onward);
                let log_posterior = forward[link.from] + onward;
                if let Some(word) = link.word
                    && log_posterior > MIN_LOG_POSTERIOR
                {
                    arcs.push(WordArc {
                        word,
                        before: last_words[link.from],
                        frames: self.frames_between(link.from, junction),
                        posterior: log_posterior.exp(),
                    });
                }
            }
        }
        arcs
    }
}
