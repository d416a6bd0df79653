//! Spells a script out as a graph, from left to right. Each part is given the exits of what precedes it, connects
//! them to its first states, and returns its own exits.

use std::ops::Range;

use super::graph::{Graph, Jump, Origin};
use super::script::{Filler, Grammar, Script, ScriptLine, ScriptWord};
use crate::error::{check_index, check_limit, require};
use crate::unit::{Arrival, IMPOSSIBLE};
use crate::{Error, Unit};

/// The weight of each extra arc in a connected unit: `ln 0.2`, as in HTK's recipe.
const CONNECTION: f32 = -1.609;
/// No weight may reach this, so that sums over many frames stay finite.
const WEIGHT_LIMIT: f32 = 1e6;

/// A way out of what has been built so far.
#[derive(Debug, Clone, Copy)]
struct Exit {
    /// `None` is the start of the recording.
    state: Option<usize>,
    weight: f32,
}

impl Exit {
    const START: Self = Self { state: None, weight: 0.0 };

    fn plus(self, weight: f32) -> Self {
        Self { weight: self.weight + weight, ..self }
    }

    /// The ways into `state` from the two states before it.
    fn before(state: usize, arrival: Arrival) -> Vec<Self> {
        let mut exits = Vec::with_capacity(2);
        if arrival.leap != IMPOSSIBLE {
            exits.push(Self { state: Some(state - 2), weight: arrival.leap });
        }
        exits.push(Self { state: Some(state - 1), weight: arrival.step });
        exits
    }
}

/// One use of a unit.
struct Instance {
    states: Range<usize>,
    exits: Vec<Exit>,
}

struct Builder<'a> {
    graph: Graph,
    units: &'a [Unit],
    grammar: &'a Grammar,
}

impl Builder<'_> {
    fn connect(&mut self, exits: &[Exit], to: usize, entry: f32) {
        let graph = &mut self.graph;
        for exit in exits {
            let weight = exit.weight + entry;
            match exit.state {
                None => graph.start[to] = graph.start[to].max(weight),
                Some(from) if from + 1 == to => graph.step[to] = graph.step[to].max(weight),
                Some(from) if from + 2 == to => graph.leap[to] = graph.leap[to].max(weight),
                Some(from) => graph.jumps.push(Jump { from: from as u32, to: to as u32, weight }),
            }
        }
    }

    fn unit(&mut self, filler: Filler, word: Option<usize>, entries: &[Exit]) -> Result<Instance, Error> {
        check_index("unit", filler.unit, self.units.len())?;
        let unit = &self.units[filler.unit];
        unit.check()?;
        let graph = &mut self.graph;
        let first = graph.states();
        let is_blank = self.grammar.blank == Some(filler.unit);
        for (index, state) in unit.states.iter().enumerate() {
            let arrival = unit.arrival(index);
            graph.columns.push(u32::try_from(state.column).unwrap_or(u32::MAX));
            graph.stay.push(state.stay + filler.per_frame);
            graph.step.push(arrival.step);
            graph.leap.push(arrival.leap);
            graph.start.push(IMPOSSIBLE);
            graph.end.push(IMPOSSIBLE);
            graph.origins.push(Origin {
                word,
                pronunciation: 0,
                unit: filler.unit,
                first_state: first,
                is_blank,
            });
        }
        let last = graph.states() - 1;
        self.connect(entries, first, filler.entry);
        if unit.connected && last > first {
            self.connect(&[Exit { state: Some(first), weight: unit.states[0].leave }], last, CONNECTION);
            self.connect(&[Exit { state: Some(last), weight: unit.exit().step }], first, CONNECTION);
        }
        Ok(Instance { states: first..last + 1, exits: Exit::before(last + 1, unit.exit()) })
    }

    /// Adds fillers that may follow each other in any order.
    fn fillers(&mut self, fillers: &[Filler], entries: &[Exit]) -> Result<Vec<Instance>, Error> {
        let mut added = Vec::new();
        for &filler in fillers {
            added.push(self.unit(filler, None, entries)?);
        }
        for (target, filler) in added.iter().zip(fillers) {
            for source in added.iter().filter(|source| source.states != target.states) {
                self.connect(&source.exits, target.states.start, filler.entry);
            }
        }
        Ok(added)
    }

    /// Adds what may come between two lines.
    fn gap(&mut self, entries: &[Exit]) -> Result<Vec<Exit>, Error> {
        let fillers = self.fillers(&self.grammar.between_lines, entries)?;
        if let Some(first) = fillers.first() {
            self.graph.gap_states.push(first.states.clone());
        }
        Ok(fillers.into_iter().flat_map(|filler| filler.exits).collect())
    }

    fn pronunciation(&mut self, units: &[usize], entries: &[Exit]) -> Result<Vec<Exit>, Error> {
        require(!units.is_empty(), "a pronunciation has no units")?;
        let word = Some(self.graph.word_states.len());
        let mut exits = entries.to_vec();
        for (index, &unit) in units.iter().enumerate() {
            if let Some(blank) = self.grammar.blank
                && index > 0
            {
                let after_blank = self.unit(Filler::free(blank), word, &exits)?.exits;
                if units[index - 1] == unit {
                    exits.clear();
                }
                exits.extend(after_blank);
            }
            exits = self.unit(Filler::free(unit), word, &exits)?.exits;
        }
        Ok(exits)
    }

    fn word(&mut self, word: &ScriptWord, entries: &[Exit]) -> Result<Vec<Exit>, Error> {
        require(!word.pronunciations.is_empty(), "a word has no pronunciation")?;
        let first = self.graph.states();
        let mut exits = Vec::new();
        for (number, units) in word.pronunciations.iter().enumerate() {
            let states_before = self.graph.states();
            exits.extend(self.pronunciation(units, entries)?);
            for origin in &mut self.graph.origins[states_before..] {
                origin.pronunciation = number;
            }
        }
        self.graph.word_states.push(first..self.graph.states());
        Ok(exits)
    }

    /// Returns the exits of the line when some of it is sung.
    fn line(&mut self, line: &ScriptLine, mut exits: Vec<Exit>) -> Result<Vec<Exit>, Error> {
        require(!line.words.is_empty(), "a line has no words")?;
        let mut pauses: &[Filler] = &[];
        for run in line.words.chunk_by(|first, second| first.optional && second.optional) {
            let may_bypass = run[0].optional && run.len() < line.words.len();
            let bypass = if may_bypass { exits.clone() } else { Vec::new() };
            for word in run {
                for pause in self.fillers(pauses, &exits)? {
                    exits.extend(pause.exits);
                }
                exits = self.word(word, &exits)?;
                pauses = &self.grammar.between_words;
            }
            exits.extend(bypass);
        }
        Ok(exits)
    }

    fn script(&mut self, script: &Script) -> Result<Vec<Exit>, Error> {
        let mut exits = vec![Exit::START];
        let mut gap = self.gap(&exits)?;
        for line in &script.lines {
            exits.extend(&gap);
            exits = self.line(line, exits)?;
            // Skipping leads from gap to gap, so that the arcs do not multiply over a run of lines.
            let is_optional = line.words.iter().all(|word| word.optional);
            let skip = if is_optional { Some(line.skip.unwrap_or(0.0).max(0.0)) } else { line.skip };
            let mut entries = exits.clone();
            if let Some(weight) = skip {
                entries.extend(gap.iter().map(|exit| exit.plus(weight)));
            }
            gap = self.gap(&entries)?;
        }
        exits.extend(gap);
        Ok(exits)
    }
}

impl Graph {
    /// Builds the graph of `script`, whose indexes and those of `grammar` refer to `units`.
    ///
    /// # Errors
    /// If an index names no unit, a line, word or unit is empty, or a weight is NaN or too large.
    pub fn new(script: &Script, units: &[Unit], grammar: &Grammar) -> Result<Self, Error> {
        let mut builder = Builder { graph: Self::default(), units, grammar };
        let exits = builder.script(script)?;
        let mut graph = builder.graph;
        for exit in exits {
            if let Some(state) = exit.state {
                graph.end[state] = exit.weight;
            }
        }
        graph.jumps.sort_by_key(|jump| jump.to);
        require(graph.weights_mut().all(|weight| *weight < WEIGHT_LIMIT), "a weight is NaN or too large")?;
        require(graph.states() > 0, "the script has no lines, and the grammar no fillers")?;
        check_limit("states", graph.states(), u32::MAX as usize)?;
        Ok(graph)
    }
}
