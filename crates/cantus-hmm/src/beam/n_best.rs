//! The best different sentences of a lattice, by an A* search from its end (Soong and Huang, 1991). A junction's
//! score is exactly the best that the rest of a path can add, so sentences come out in order.

use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::lattice::{Lattice, WordArc};

/// Bounds the search for alternatives in a lattice that has few different sentences.
const STEPS_PER_HYPOTHESIS: usize = 20_000;
/// Scores are queued as whole numbers, in steps of one part in this many.
const RANKS_PER_NAT: f64 = 1e4;

/// A word of a hypothesis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecognisedWord {
    /// Its number in the language model.
    pub word: u32,
    /// Its frames.
    pub frames: Range<usize>,
    /// The share of all paths' weight that has the same word at its middle frame.
    pub confidence: f32,
}

/// A sequence of words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hypothesis {
    /// The words, without pauses.
    pub words: Vec<RecognisedWord>,
    /// The natural-log weight of its best path.
    pub score: f32,
}

/// The end of a path, which grows backwards.
#[derive(Clone, Copy)]
struct Tail {
    /// Where it begins.
    junction: usize,
    score: f32,
    /// A number that is equal for tails with the same words.
    text: usize,
    /// Its first word, or `None` for a pause.
    word: Option<u32>,
    /// The tail after that word, unless this one is empty.
    rest: Option<usize>,
}

struct Search<'a> {
    lattice: &'a Lattice,
    ignored: Option<u32>,
    tails: Vec<Tail>,
    /// The ranks and indexes of the tails that have not been extended.
    queue: BinaryHeap<(i64, usize)>,
    /// The number of each text, by that of its rest and its first word.
    texts: HashMap<(usize, u32), usize>,
}

impl<'a> Search<'a> {
    fn new(lattice: &'a Lattice, ignored: Option<u32>) -> Self {
        let mut search =
            Self { lattice, ignored, tails: Vec::new(), queue: BinaryHeap::new(), texts: HashMap::default() };
        for junction in lattice.ends() {
            search.push(Tail { junction, score: 0.0, text: 0, word: None, rest: None });
        }
        search
    }

    fn push(&mut self, tail: Tail) {
        let whole_path = tail.score + self.lattice.junctions[tail.junction].score;
        self.queue.push(((f64::from(whole_path) * RANKS_PER_NAT) as i64, self.tails.len()));
        self.tails.push(tail);
    }

    /// Queues the tail with each link that can come before it.
    fn extend(&mut self, index: usize) {
        let tail = self.tails[index];
        for link in self.lattice.links_into(tail.junction) {
            let text = match link.word {
                Some(word) if link.word != self.ignored => {
                    let unused = self.texts.len() + 1;
                    *self.texts.entry((tail.text, word)).or_insert(unused)
                }
                _ => tail.text,
            };
            let score = tail.score + link.score;
            self.push(Tail { junction: link.from, score, text, word: link.word, rest: Some(index) });
        }
    }

    fn hypothesis(&self, index: usize, confidences: &Confidences) -> Hypothesis {
        let mut words = Vec::new();
        let mut tail = &self.tails[index];
        while let Some(rest) = tail.rest {
            let next = &self.tails[rest];
            if let Some(word) = tail.word {
                let frames = self.lattice.frames_between(tail.junction, next.junction);
                words.push(RecognisedWord { word, confidence: confidences.of(word, &frames), frames });
            }
            tail = next;
        }
        Hypothesis { words, score: self.tails[index].score }
    }
}

/// A lattice's arcs, by their word.
struct Confidences(HashMap<u32, Vec<WordArc>>);

impl Confidences {
    fn new(arcs: Vec<WordArc>) -> Self {
        let mut by_word = HashMap::<u32, Vec<WordArc>>::default();
        for arc in arcs {
            by_word.entry(arc.word).or_default().push(arc);
        }
        Self(by_word)
    }

    fn of(&self, word: u32, frames: &Range<usize>) -> f32 {
        let middle = frames.start.midpoint(frames.end);
        let mut total = 0.0_f32;
        for arc in self.0.get(&word).into_iter().flatten() {
            if arc.frames.contains(&middle) {
                total += arc.posterior;
            }
        }
        total.min(1.0)
    }
}

impl Lattice {
    /// Up to `count` different sequences of words, best first, with confidences from [`Self::arcs`]. Sequences that
    /// differ only in the word `ignored`, such as the end of a line, count as one.
    #[doc(alias = "n_best")]
    pub fn best(&self, count: usize, posterior_scale: f32, ignored: Option<u32>) -> Vec<Hypothesis> {
        let confidences = Confidences::new(self.arcs(posterior_scale));
        let max_steps = self.links.len().saturating_add(count.saturating_mul(STEPS_PER_HYPOTHESIS));
        let mut search = Search::new(self, ignored);
        let mut seen = HashSet::default();
        let mut found = Vec::new();
        while found.len() < count && seen.len() <= max_steps {
            let Some((_, index)) = search.queue.pop() else { break };
            let tail = search.tails[index];
            // A better tail with the same words has been here before.
            if !seen.insert((tail.junction, tail.text)) {
                continue;
            }
            if tail.junction == 0 {
                found.push(search.hypothesis(index, &confidences));
            }
            search.extend(index);
        }
        found
    }
}
