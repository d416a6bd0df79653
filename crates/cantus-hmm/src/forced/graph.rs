//! Spells a script out as states. They lie in the script's order, so nearly every arc is a loop or leads one or
//! two states on, which vectorises; the few others are listed as jumps.

use std::ops::Range;

use crate::{Error, Filler, Grammar, Path, Script, ScriptLine, Unit, require};

/// The weight of each extra arc in a connected unit: `ln 0.2`, as in HTK's recipe.
const CONNECTION: f32 = -1.609;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Jump {
    pub from: u32,
    pub to: u32,
    pub weight: f32,
}

/// Where a state comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Origin {
    word: Option<usize>,
    unit: usize,
    /// The first state of this use of the unit.
    first_state: usize,
    is_blank: bool,
}

/// The frames of one unit of a word.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnitSpan {
    /// The index of the unit.
    pub unit: usize,
    /// Its frames.
    pub frames: Range<usize>,
}

/// The frames of a word, and the units that it was sung with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WordSpan {
    /// Its frames.
    pub frames: Range<usize>,
    /// Its units, in order.
    pub units: Vec<UnitSpan>,
}

/// Every way to sing a script, ready for search.
#[derive(Debug, Clone, Default)]
pub struct Graph {
    pub(crate) columns: Vec<u32>,
    pub(crate) stay: Vec<f32>,
    /// The weight of arriving from the state before.
    pub(crate) step: Vec<f32>,
    /// The weight of arriving from two states before.
    pub(crate) leap: Vec<f32>,
    /// Sorted by target.
    pub(crate) jumps: Vec<Jump>,
    pub(crate) start: Vec<f32>,
    pub(crate) end: Vec<f32>,
    origins: Vec<Origin>,
    word_states: Vec<Range<usize>>,
}

/// A way out of what has been built so far; `None` is the start of the recording.
type Exit = (Option<usize>, f32);

struct Builder<'a> {
    graph: Graph,
    units: &'a [Unit],
    grammar: &'a Grammar,
}

impl Builder<'_> {
    fn connect(&mut self, exits: &[Exit], to: usize, entry: f32) {
        let graph = &mut self.graph;
        for &(from, weight) in exits {
            let weight = weight + entry;
            match from {
                None => graph.start[to] = graph.start[to].max(weight),
                Some(from) if from + 1 == to => graph.step[to] = graph.step[to].max(weight),
                Some(from) if from + 2 == to => graph.leap[to] = graph.leap[to].max(weight),
                Some(from) => graph.jumps.push(Jump { from: from as u32, to: to as u32, weight }),
            }
        }
    }

    /// Adds the states of a unit, and returns the first and the ways out.
    fn unit(
        &mut self,
        filler: Filler,
        word: Option<usize>,
        entries: &[Exit],
    ) -> Result<(usize, Vec<Exit>), Error> {
        let unit = self.units.get(filler.unit).filter(|unit| !unit.states.is_empty());
        let unit = unit.ok_or(Error::Invalid("a unit is missing or has no states"))?;
        let (first, is_blank) = (self.graph.states(), self.grammar.blank == Some(filler.unit));
        let mut exits: Vec<Exit> =
            entries.iter().map(|&(from, weight)| (from, weight + filler.entry)).collect();
        for (index, state) in (first..).zip(&unit.states) {
            let graph = &mut self.graph;
            graph.columns.push(u32::try_from(state.column).unwrap_or(u32::MAX));
            graph.stay.push(state.stay + filler.per_frame);
            [&mut graph.step, &mut graph.leap, &mut graph.start]
                .into_iter()
                .for_each(|weights| weights.push(f32::NEG_INFINITY));
            graph.origins.push(Origin { word, unit: filler.unit, first_state: first, is_blank });
            self.connect(&exits, index, 0.0);
            let passing = exits
                .last()
                .zip(state.skip.filter(|_| index > first))
                .map(|(&(from, weight), skip)| (from, weight + skip));
            exits = passing.into_iter().chain([(Some(index), state.leave)]).collect();
        }
        let last = self.graph.states() - 1;
        if unit.connected && last > first {
            self.connect(&[(Some(first), unit.states[0].leave)], last, CONNECTION);
            self.connect(&exits[exits.len() - 1..], first, CONNECTION);
        }
        Ok((first, exits))
    }

    /// Adds fillers that may follow each other in any order, and returns their exits.
    fn fillers(&mut self, fillers: &[Filler], entries: &[Exit]) -> Result<Vec<Exit>, Error> {
        let added =
            fillers.iter().map(|&filler| self.unit(filler, None, entries)).collect::<Result<Vec<_>, _>>()?;
        for ((first, _), filler) in added.iter().zip(fillers) {
            for (_, exits) in added.iter().filter(|(other, _)| other != first) {
                self.connect(exits, *first, filler.entry);
            }
        }
        Ok(added.into_iter().flat_map(|(_, exits)| exits).collect())
    }

    fn word(&mut self, pronunciations: &[Vec<usize>], entries: &[Exit]) -> Result<Vec<Exit>, Error> {
        require(
            !pronunciations.is_empty() && pronunciations.iter().all(|units| !units.is_empty()),
            "a word has no units",
        )?;
        let (word, first) = (Some(self.graph.word_states.len()), self.graph.columns.len());
        let mut ends = Vec::new();
        for units in pronunciations {
            let mut exits = entries.to_vec();
            for (index, &unit) in units.iter().enumerate() {
                if let Some(blank) = self.grammar.blank.filter(|_| index > 0) {
                    let (_, after_blank) = self.unit(Filler::free(blank), word, &exits)?;
                    exits.retain(|_| units[index - 1] != unit);
                    exits.extend(after_blank);
                }
                exits = self.unit(Filler::free(unit), word, &exits)?.1;
            }
            ends.extend(exits);
        }
        self.graph.word_states.push(first..self.graph.columns.len());
        Ok(ends)
    }

    /// Returns the exits of the line when some of it is sung.
    fn line(&mut self, line: &ScriptLine, mut exits: Vec<Exit>) -> Result<Vec<Exit>, Error> {
        let mut pauses: &[Filler] = &[];
        for run in line.words.chunk_by(|a, b| a.optional && b.optional) {
            let may_bypass = run[0].optional && run.len() < line.words.len();
            let bypass = if may_bypass { exits.clone() } else { Vec::new() };
            for word in run {
                let after_pause = self.fillers(pauses, &exits)?;
                exits.extend(after_pause);
                exits = self.word(&word.pronunciations, &exits)?;
                pauses = &self.grammar.between_words;
            }
            exits.extend(bypass);
        }
        Ok(exits)
    }
}

impl Graph {
    /// Builds the graph of `script`, whose indexes and those of `grammar` refer to `units`.
    pub fn new(script: &Script, units: &[Unit], grammar: &Grammar) -> Result<Self, Error> {
        let mut builder = Builder { graph: Self::default(), units, grammar };
        let mut exits = vec![(None, 0.0)];
        let mut gap = if grammar.starts_at_once {
            Vec::new()
        } else {
            builder.fillers(&grammar.between_lines, &exits)?
        };
        for line in &script.lines {
            require(!line.words.is_empty(), "a line has no words")?;
            exits.extend(&gap);
            exits = builder.line(line, exits)?;
            // Skipping leads from gap to gap, so that the arcs do not multiply over a run of lines.
            let skip = if line.words.iter().all(|word| word.optional) { Some(0.0) } else { line.skip };
            let skipping = gap.iter().filter_map(|&(state, weight)| Some((state, weight + skip?)));
            gap = builder.fillers(
                &grammar.between_lines,
                &exits.iter().copied().chain(skipping).collect::<Vec<_>>(),
            )?;
        }
        let mut graph = builder.graph;
        graph.end = vec![f32::NEG_INFINITY; graph.states()];
        for (state, weight) in exits.into_iter().chain(gap) {
            state.into_iter().for_each(|state| graph.end[state] = weight);
        }
        graph.jumps.sort_by_key(|jump| jump.to);
        let weights = [&graph.stay, &graph.step, &graph.leap, &graph.start, &graph.end].into_iter().flatten();
        let valid = weights.chain(graph.jumps.iter().map(|jump| &jump.weight)).all(|&weight| weight < 1e6);
        require(valid, "a weight is NaN or too large")?;
        require((1..u32::MAX as usize).contains(&graph.states()), "the graph is empty or too large")?;
        Ok(graph)
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.columns.len()
    }

    /// The column of the frame scores that each state uses.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The states of each word. Those of earlier words and pauses have lower numbers.
    pub fn word_states(&self) -> &[Range<usize>] {
        &self.word_states
    }

    pub(crate) fn columns_needed(&self) -> usize {
        self.columns.iter().max().map_or(0, |&column| column as usize + 1)
    }

    /// Where each word of the script lies on a path through this graph; `None` for words left out.
    pub fn word_spans(&self, path: &Path) -> Vec<Option<WordSpan>> {
        let mut spans: Vec<Option<WordSpan>> = vec![None; self.word_states.len()];
        let mut frames = 0..0;
        for run in path.states.chunk_by(|&a, &b| self.origins.get(a) == self.origins.get(b)) {
            frames = frames.end..frames.end + run.len();
            let Some(&Origin { word: Some(word), unit, is_blank, .. }) = self.origins.get(run[0]) else {
                continue;
            };
            let span = spans[word].get_or_insert(WordSpan { frames: frames.clone(), units: Vec::new() });
            span.frames.end = frames.end;
            match span.units.last_mut() {
                Some(before) if is_blank => before.frames.end = frames.end,
                _ => span.units.push(UnitSpan { unit, frames: frames.clone() }),
            }
        }
        spans
    }
}
