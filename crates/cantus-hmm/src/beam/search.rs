use foldhash::HashMap;

use super::lattice::{Junction, Lattice, Link};
use super::tree::{LexiconTree, Moves, STATES};
use super::{Beam, LanguageModel};
use crate::scores::Rows;
use crate::{Error, FrameScores, require};

/// The most words that are remembered to end in one junction.
const MOST_LINKS: usize = 8;

/// A path's score, and the junction at which its present word began.
#[derive(Clone, Copy)]
struct Token {
    score: f32,
    origin: u32,
}

impl Token {
    const DEAD: Self = Self { score: f32::NEG_INFINITY, origin: 0 };

    fn plus(self, weight: f32) -> Self {
        Self { score: self.score + weight, ..self }
    }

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
    arriving: Token,
    states: [Token; STATES],
    best: f32,
}

impl Active {
    fn step(&mut self, moves: &Moves, row: &[f32]) {
        let [a, b, c] = self.states;
        self.states = [
            a.plus(moves.stay[0]).or(self.arriving).plus(row[moves.columns[0]]),
            b.plus(moves.stay[1]).or(a.plus(moves.on[0])).plus(row[moves.columns[1]]),
            c.plus(moves.stay[2])
                .or(b.plus(moves.on[1]))
                .or(a.plus(moves.over_middle))
                .plus(row[moves.columns[2]]),
        ];
        self.arriving = Token::DEAD;
        self.best = self.states.into_iter().fold(Token::DEAD, Token::or).score;
    }
}

struct Search<'a> {
    tree: &'a LexiconTree,
    beam: Beam,
    active: Vec<Active>,
    places: HashMap<u64, u32>,
    threshold: f32,
    lattice: Lattice,
}

fn key(node: u32, history: u32) -> u64 {
    u64::from(node) << 32 | u64::from(history)
}

impl Search<'_> {
    /// Passes a token, free of any look-ahead, to the children of a node.
    fn enter_children(&mut self, parent: u32, history: u32, token: Token) {
        for node in self.tree.nodes[parent as usize].children.clone() {
            let child = &self.tree.nodes[node as usize];
            let arriving = token.plus(self.beam.grammar_scale * child.look_ahead);
            if arriving.score > self.threshold {
                let place = *self.places.entry(key(node, history)).or_insert(self.active.len() as u32);
                match self.active.get_mut(place as usize) {
                    Some(active) => active.arriving = arriving,
                    None => {
                        let states = [Token::DEAD; STATES];
                        self.active.push(Active {
                            node,
                            history,
                            unit: child.unit,
                            arriving,
                            states,
                            best: 0.0,
                        });
                    }
                }
            }
        }
    }

    fn step_and_prune(&mut self, row: &[f32], scratch: &mut Vec<f32>) {
        scratch.clear();
        for active in &mut self.active {
            active.step(&self.tree.moves[active.unit as usize], row);
            scratch.push(active.best);
        }
        self.threshold = cantus_math::max(scratch) - self.beam.width;
        if scratch.len() > self.beam.most_active {
            let last = *scratch.select_nth_unstable_by(self.beam.most_active - 1, |a, b| b.total_cmp(a)).1;
            self.threshold = self.threshold.max(last.next_down());
        }
        self.active.retain(|active| active.best > self.threshold);
        self.places.clear();
        self.places.extend(
            self.active.iter().zip(0..).map(|(active, place)| (key(active.node, active.history), place)),
        );
    }

    /// Moves paths on to the next unit, and collects the words that end, each with the history after it.
    fn leave_units(
        &mut self,
        model: &impl LanguageModel,
        is_last: bool,
        ended: &mut Vec<(u32, Token, Option<u32>)>,
    ) {
        for place in 0..self.active.len() {
            let Active { node, history, unit, states, .. } = self.active[place];
            let exits = states.into_iter().zip(self.tree.moves[unit as usize].exit);
            let exit = exits.fold(Token::DEAD, |best, (token, weight)| best.or(token.plus(weight)));
            if exit.score <= if is_last { f32::NEG_INFINITY } else { self.threshold } {
                continue;
            }
            let own = &self.tree.nodes[node as usize];
            let exit = exit.plus(-self.beam.grammar_scale * own.look_ahead);
            self.enter_children(node, history, exit);
            for &(word, weight) in &self.tree.ends[own.ends.start as usize..own.ends.end as usize] {
                let (cost, next) = word.map_or((0.0, history), |word| {
                    let (score, next) = model.advance(history, word);
                    (self.beam.grammar_scale * score - self.beam.insertion_penalty, next)
                });
                let token = exit.plus(cost + weight);
                if token.score.is_finite() && (is_last || token.score > self.threshold) {
                    ended.push((next, token, word));
                }
            }
        }
    }

    /// Joins the words that lead to the same history, and starts new words after the best.
    fn join(&mut self, frame: usize, ended: &mut [(u32, Token, Option<u32>)]) {
        ended.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.score.total_cmp(&a.1.score)));
        let mut groups: Vec<_> = ended.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by(|a, b| b[0].1.score.total_cmp(&a[0].1.score));
        for group in groups.into_iter().take(self.beam.most_histories) {
            let Lattice { junctions, links } = &mut self.lattice;
            let (first, (history, best, _)) = (links.len(), group[0]);
            links.extend(group.iter().take(MOST_LINKS).map(|&(_, token, word)| Link {
                word,
                from: token.origin as usize,
                score: token.score - junctions[token.origin as usize].score,
            }));
            let origin = junctions.len() as u32;
            junctions.push(Junction { frame: frame + 1, score: best.score, links: first..links.len() });
            self.enter_children(0, history, Token { origin, ..best });
        }
    }
}

impl LexiconTree {
    /// Finds the likely sequences of words. Memory grows by up to 6 kB a frame with the default beam, so cut long
    /// recordings at their pauses.
    pub fn decode(
        &self,
        scores: &dyn FrameScores,
        model: &impl LanguageModel,
        beam: Beam,
    ) -> Result<Lattice, Error> {
        let weights_fit = (0.0..1e4).contains(&beam.grammar_scale) && beam.insertion_penalty.abs() < 1e4;
        require(
            weights_fit,
            "the grammar scale must not be negative, and it and the penalty must be below 10000",
        )?;
        require(
            beam.width > 0.0 && beam.most_active > 0 && beam.most_histories > 0,
            "the beam must not be empty",
        )?;
        let columns =
            self.moves.iter().flat_map(|moves| moves.columns).max().map_or(0, |last| last.saturating_add(1));
        let mut rows = Rows::new(scores, columns)?;
        let lattice =
            Lattice { junctions: vec![Junction { frame: 0, score: 0.0, links: 0..0 }], links: Vec::new() };
        let mut search = Search {
            tree: self,
            beam,
            active: Vec::new(),
            places: HashMap::default(),
            threshold: f32::NEG_INFINITY,
            lattice,
        };
        search.enter_children(0, model.start(), Token { score: 0.0, origin: 0 });
        let (mut scratch, mut ended) = (Vec::new(), Vec::new());
        for frame in 0..scores.frames() {
            search.step_and_prune(rows.get(frame)?, &mut scratch);
            ended.clear();
            search.leave_units(model, frame + 1 == scores.frames(), &mut ended);
            search.join(frame, &mut ended);
        }
        Ok(search.lattice)
    }
}
