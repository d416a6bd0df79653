use std::collections::BinaryHeap;
use std::ops::Range;

use cantus_math::{log_add, log_sum_exp};
use foldhash::{HashMap, HashSet};

/// Bounds the search for alternatives.
const STEPS_PER_HYPOTHESIS: usize = 20_000;

/// A word or pause that leads to a junction.
#[derive(Debug, Clone)]
pub(super) struct Link {
    pub word: Option<u32>,
    pub from: usize,
    pub score: f32,
}

/// A frame boundary and a history.
#[derive(Debug, Clone)]
pub(super) struct Junction {
    pub frame: usize,
    /// Of the best path to it.
    pub score: f32,
    /// Best first.
    pub links: Range<usize>,
}

/// The paths that survived a beam search. They end at the last frame in which some word or pause did.
#[derive(Debug, Clone)]
pub struct Lattice {
    /// In order of time, and best first within a frame.
    pub(super) junctions: Vec<Junction>,
    pub(super) links: Vec<Link>,
}

/// A word on some path.
#[derive(Debug, Clone, PartialEq)]
pub struct Arc {
    /// Its number in the language model.
    pub word: u32,
    /// The two words before it on its best path, the nearer last.
    pub before: [Option<u32>; 2],
    /// Its frames.
    pub frames: Range<usize>,
    /// The share of all paths' weight that passes through it.
    pub posterior: f32,
}

/// A word of a hypothesis.
#[derive(Debug, Clone, PartialEq)]
pub struct RecognisedWord {
    /// Its number in the language model.
    pub word: u32,
    /// Its frames.
    pub frames: Range<usize>,
    /// The share of all paths' weight that has the same word at its middle frame.
    pub confidence: f32,
}

/// A sequence of words.
#[derive(Debug, Clone, PartialEq)]
pub struct Hypothesis {
    /// The words, without pauses.
    pub words: Vec<RecognisedWord>,
    /// The log weight of its best path.
    pub score: f32,
}

/// The end of a path, which grows backwards.
struct Tail {
    junction: usize,
    score: f32,
    /// Equal for tails with the same words.
    text: usize,
    /// The tail that this one extends, and the word that it adds.
    rest: Option<(usize, Option<u32>)>,
}

impl Lattice {
    fn ends(&self) -> Range<usize> {
        let last = self.junctions[self.junctions.len() - 1].frame;
        self.junctions.partition_point(|junction| junction.frame < last)..self.junctions.len()
    }

    fn links(&self, junction: usize) -> &[Link] {
        &self.links[self.junctions[junction].links.clone()]
    }

    /// The log weight of the best path.
    pub fn score(&self) -> f32 {
        self.junctions[self.ends().start].score
    }

    /// Every word with a posterior above 0.0001, where paths weigh their scores times `sharpness`.
    pub fn arcs(&self, sharpness: f32) -> Vec<Arc> {
        let (mut forward, mut before) = (vec![0.0_f32], vec![[None; 2]]);
        for junction in 1..self.junctions.len() {
            let links = self.links(junction);
            forward.push(log_sum_exp(links.iter().map(|link| forward[link.from] + sharpness * link.score)));
            let earlier = before[links[0].from];
            before.push(if links[0].word.is_some() { [earlier[1], links[0].word] } else { earlier });
        }
        let (mut backward, mut arcs) = (vec![f32::NEG_INFINITY; forward.len()], Vec::new());
        backward[self.ends()].fill(-log_sum_exp(forward[self.ends()].iter().copied()));
        for junction in (1..forward.len()).rev() {
            for link in self.links(junction) {
                let after = backward[junction] + sharpness * link.score;
                backward[link.from] = log_add(backward[link.from], after);
                if let Some(word) = link.word.filter(|_| forward[link.from] + after > -9.2) {
                    let frames = self.junctions[link.from].frame..self.junctions[junction].frame;
                    arcs.push(Arc {
                        word,
                        before: before[link.from],
                        frames,
                        posterior: (forward[link.from] + after).exp(),
                    });
                }
            }
        }
        arcs
    }

    /// Up to `count` different sequences of words, best first, with confidences from [`Self::arcs`]. Sequences that
    /// differ only in the word `mark`, such as the end of a line, count as one.
    pub fn best(&self, count: usize, sharpness: f32, mark: Option<u32>) -> Vec<Hypothesis> {
        let mut arcs = HashMap::<u32, Vec<Arc>>::default();
        self.arcs(sharpness).into_iter().for_each(|arc| arcs.entry(arc.word).or_default().push(arc));
        let recognised = |word: u32, frames: Range<usize>| {
            let middle = frames.start.midpoint(frames.end);
            let same = arcs.get(&word).into_iter().flatten().filter(|arc| arc.frames.contains(&middle));
            RecognisedWord {
                word,
                frames,
                confidence: same.fold(0.0, |sum, arc| sum + arc.posterior).min(1.0),
            }
        };

        // A* from the end: a junction's score is exactly the best that the rest of the path can add.
        let mut tails: Vec<Tail> =
            self.ends().map(|junction| Tail { junction, score: 0.0, text: 0, rest: None }).collect();
        let whole = |tail: &Tail| tail.score + self.junctions[tail.junction].score;
        let rank = |tail: &Tail| (f64::from(whole(tail)) * 1e4) as i64;
        let mut queue: BinaryHeap<_> = tails.iter().map(rank).zip(0..).collect();
        let (mut texts, mut seen, mut found) = (HashMap::default(), HashSet::default(), Vec::new());
        let most_steps = self.links.len().saturating_add(count.saturating_mul(STEPS_PER_HYPOTHESIS));
        while let Some((_, index)) = queue.pop().filter(|_| found.len() < count && seen.len() <= most_steps) {
            let Tail { junction, score, text, .. } = tails[index];
            if !seen.insert((junction, text)) {
                continue;
            } else if junction == 0 {
                let (mut words, mut tail) = (Vec::new(), &tails[index]);
                while let Some((next, word)) = tail.rest {
                    let frames =
                        self.junctions[tail.junction].frame..self.junctions[tails[next].junction].frame;
                    words.extend(word.map(|word| recognised(word, frames)));
                    tail = &tails[next];
                }
                found.push(Hypothesis { words, score });
            }
            for link in self.links(junction) {
                let fresh = texts.len() + 1;
                let text = link
                    .word
                    .filter(|_| link.word != mark)
                    .map_or(text, |word| *texts.entry((text, word)).or_insert(fresh));
                let tail = Tail {
                    junction: link.from,
                    score: score + link.score,
                    text,
                    rest: Some((index, link.word)),
                };
                queue.push((rank(&tail), tails.len()));
                tails.push(tail);
            }
        }
        found
    }
}
