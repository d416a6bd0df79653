//! The time-synchronous search, by token passing. In each frame, tokens move within their units, the weak are pruned,
//! the rest pass on to the next units, and the words that end are recorded in the lattice and start new ones.

use foldhash::HashMap;

use super::language_model::LanguageModel;
use super::lattice::{Junction, Lattice, Link};
use super::settings::Beam;
use super::tree::{LexiconTree, Moves, STATES};
use crate::scores::Rows;
use crate::unit::IMPOSSIBLE;
use crate::{Error, FrameScores};

/// The most words that are remembered to end in one junction.
const MAX_LINKS: usize = 8;
const ROOT: u32 = 0;

/// A path's score, and the junction at which its present word began.
#[derive(Clone, Copy)]
struct Token {
    score: f32,
    origin: u32,
}

impl Token {
    const DEAD: Self = Self { score: IMPOSSIBLE, origin: 0 };

    fn plus(self, weight: f32) -> Self {
        Self { score: self.score + weight, ..self }
    }

    /// The better of the two, without a branch.
    fn or(self, other: Self) -> Self {
        std::hint::select_unpredictable(other.score > self.score, other, self)
    }
}

/// A node of the tree after one history.
#[derive(Clone, Copy)]
struct Active {
    node: u32,
    history: u32,
    unit: u32,
    /// What enters the first state in the next frame.
    arriving: Token,
    states: [Token; STATES],
    best: f32,
}

impl Active {
    fn step(&mut self, moves: &Moves, row: &[f32]) {
        let [first, second, third] = self.states;
        let into_first = first.plus(moves.stay[0]).or(self.arriving);
        let into_second = second.plus(moves.stay[1]).or(first.plus(moves.step[1]));
        let into_third = third.plus(moves.stay[2]).or(second.plus(moves.step[2])).or(first.plus(moves.leap));
        self.states = [
            into_first.plus(row[moves.columns[0]]),
            into_second.plus(row[moves.columns[1]]),
            into_third.plus(row[moves.columns[2]]),
        ];
        self.arriving = Token::DEAD;
        self.best = self.states.into_iter().fold(Token::DEAD, Token::or).score;
    }

    /// The best token that can leave the unit.
    fn exit(&self, moves: &Moves) -> Token {
        let mut best = Token::DEAD;
        for (token, weight) in self.states.into_iter().zip(moves.exit) {
            best = best.or(token.plus(weight));
        }
        best
    }
}

/// A word or pause that ended in the present frame.
#[derive(Clone, Copy)]
struct Ended {
    word: Option<u32>,
    /// The language model's state after it.
    history: u32,
    token: Token,
}

struct Search<'a> {
    tree: &'a LexiconTree,
    beam: Beam,
    active: Vec<Active>,
    /// The index in `active` of each node and history.
    places: HashMap<u64, u32>,
    /// Tokens at or below this score are dropped.
    threshold: f32,
    /// The best score of each active node, for histogram pruning.
    bests: Vec<f32>,
    lattice: Lattice,
}

fn key(node: u32, history: u32) -> u64 {
    u64::from(node) << 32 | u64::from(history)
}

impl<'a> Search<'a> {
    fn new(tree: &'a LexiconTree, beam: Beam, history: u32) -> Self {
        let mut search = Self {
            tree,
            beam,
            active: Vec::new(),
            places: HashMap::default(),
            threshold: IMPOSSIBLE,
            bests: Vec::new(),
            lattice: Lattice::new(),
        };
        search.enter_children(ROOT, history, Token { score: 0.0, origin: 0 });
        search
    }

    /// Passes a token, free of any look-ahead, to the children of a node.
    fn enter_children(&mut self, parent: u32, history: u32, token: Token) {
        for node in self.tree.nodes[parent as usize].children.clone() {
            let child = &self.tree.nodes[node as usize];
            let arriving = token.plus(self.beam.grammar_scale * child.look_ahead);
            if arriving.score <= self.threshold {
                continue;
            }
            let place = *self.places.entry(key(node, history)).or_insert(self.active.len() as u32);
            match self.active.get_mut(place as usize) {
                Some(active) => active.arriving = arriving,
                None => {
                    let states = [Token::DEAD; STATES];
                    self.active.push(Active { node, history, unit: child.unit, arriving, states, best: 0.0 });
                }
            }
        }
    }

    fn step(&mut self, row: &[f32]) {
        self.bests.clear();
        for active in &mut self.active {
            active.step(&self.tree.moves[active.unit as usize], row);
            self.bests.push(active.best);
        }
    }

    fn prune(&mut self) {
        self.threshold = cantus_math::max(&self.bests) - self.beam.width;
        if self.bests.len() > self.beam.max_active {
            let (_, last_kept, _) =
                self.bests.select_nth_unstable_by(self.beam.max_active - 1, |a, b| b.total_cmp(a));
            self.threshold = self.threshold.max(last_kept.next_down());
        }
        self.active.retain(|active| active.best > self.threshold);
        self.places.clear();
        for (place, active) in self.active.iter().enumerate() {
            self.places.insert(key(active.node, active.history), place as u32);
        }
    }

    /// Moves the tokens above `threshold` on to the next units, and collects the words that end.
    fn leave_units(&mut self, model: &impl LanguageModel, threshold: f32, ended: &mut Vec<Ended>) {
        let tree = self.tree;
        for place in 0..self.active.len() {
            let active = &self.active[place];
            let exit = active.exit(&tree.moves[active.unit as usize]);
            if exit.score <= threshold {
                continue;
            }
            let Active { node: parent, history, .. } = *active;
            let node = &tree.nodes[parent as usize];
            let exit = exit.plus(-self.beam.grammar_scale * node.look_ahead);
            self.enter_children(parent, history, exit);
            for end in tree.ends_at(node) {
                let (weight, history) = self.weigh_word(model, history, end.word);
                let token = exit.plus(weight + end.weight);
                if token.score.is_finite() && token.score > threshold {
                    ended.push(Ended { word: end.word, history, token });
                }
            }
        }
    }

    /// The weight of a word after a history, and the new history. A pause changes neither.
    fn weigh_word(&self, model: &impl LanguageModel, history: u32, word: Option<u32>) -> (f32, u32) {
        let Some(word) = word else { return (0.0, history) };
        let (score, next) = model.advance(history, word);
        (self.beam.grammar_scale * score - self.beam.insertion_penalty, next)
    }

    /// Joins the words that lead to the same history in a junction, and starts new words after the best junctions.
    fn recombine(&mut self, next_frame: usize, ended: &mut [Ended]) {
        let best_first = |a: &Ended, b: &Ended| b.token.score.total_cmp(&a.token.score);
        ended.sort_unstable_by(|a, b| a.history.cmp(&b.history).then(best_first(a, b)));
        let mut groups: Vec<&[Ended]> = ended.chunk_by(|a, b| a.history == b.history).collect();
        groups.sort_by(|a, b| best_first(&a[0], &b[0]));
        for group in groups.into_iter().take(self.beam.max_histories) {
            let origin = self.add_junction(next_frame, group);
            self.enter_children(ROOT, group[0].history, Token { score: group[0].token.score, origin });
        }
    }

    /// Records words that end together, best first, and returns their junction.
    fn add_junction(&mut self, frame: usize, words: &[Ended]) -> u32 {
        let Lattice { junctions, links } = &mut self.lattice;
        let first_link = links.len();
        for ended in words.iter().take(MAX_LINKS) {
            let from = ended.token.origin as usize;
            links.push(Link { word: ended.word, from, score: ended.token.score - junctions[from].score });
        }
        junctions.push(Junction { frame, score: words[0].token.score, links: first_link..links.len() });
        junctions.len() as u32 - 1
    }
}

impl LexiconTree {
    /// Finds the likely sequences of words. Memory grows by up to 6 kB a frame with the default beam, so cut long
    /// recordings at their pauses.
    ///
    /// # Errors
    /// If a setting of `beam` is out of its range, or the scores are empty, too narrow, or hold NaN.
    pub fn decode(
        &self,
        scores: &dyn FrameScores,
        model: &impl LanguageModel,
        beam: Beam,
    ) -> Result<Lattice, Error> {
        beam.check()?;
        let mut rows = Rows::new(scores, self.columns_needed)?;
        let mut search = Search::new(self, beam, model.start());
        let mut ended = Vec::new();
        for frame in 0..scores.frames() {
            search.step(rows.get(frame)?);
            search.prune();
            // In the last frame any complete word is better than none.
            let threshold = if frame + 1 == scores.frames() { IMPOSSIBLE } else { search.threshold };
            ended.clear();
            search.leave_units(model, threshold, &mut ended);
            search.recombine(frame + 1, &mut ended);
        }
        Ok(search.lattice)
    }
}
