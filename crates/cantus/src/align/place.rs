//! Finds the words in the scores.

use std::ops::Range;

use cantus_hmm::{Grammar, Graph, Script, ScriptLine, ScriptWord, Search};
use cantus_lyrics::{Line, Pronouncer, Word};

use super::mismatch::Rivals;
use super::posterior::{self, Found};
use super::{Pin, pin, timeline};
use crate::Heard;
use crate::acoustic::Spelling;
use crate::progress::Progress;
use crate::{Error, Lyrics, TimedLyrics, parallel};

/// Lyrics of up to twice this many states, about 1,400 words, are searched whole. In longer ones the search
/// keeps this near to its leading state.
const REACH: usize = 8192;

/// The factor on the confidence of a word that the search left out, and of all words in a mismatch.
const UNHEARD: f64 = 0.3;

pub struct Task<'a> {
    pub heard: &'a Heard,
    pub script: Script,
    pub grammar: Grammar,
    progress: Progress<'a>,
}

pub fn place(
    heard: &Heard,
    lyrics: &Lyrics,
    pronouncer: &Pronouncer,
    pins: &[Pin],
    progress: Progress,
) -> Result<TimedLyrics, Error> {
    let mut lines = lyrics.lines();
    let script = lines.iter().map(|line| script_line(heard, line, pronouncer)).collect::<Result<_, _>>()?;
    let mut task = Task {
        heard,
        script: Script { lines: script },
        grammar: super::weights::Weights::of(heard.classes().kind()).grammar(heard),
        progress,
    };
    let headings = task.unsung_headings(lines)?;
    lines = &lines[headings..];
    task.script.lines.drain(..headings);

    let all_frames = 0..heard.emissions().frames();
    let words = lines.iter().map(|line| line.words.len()).sum();
    if task.least_frames(&task.script) > all_frames.len() {
        return Err(crate::AlignmentError::TooManyWords { words, seconds: heard.duration() }.into());
    }
    let (whole, rivals) =
        parallel::join(|| task.search(&task.script, all_frames.clone(), false), || Rivals::of(&task));
    let (mut found, score) = whole?;
    let mismatch = rivals?.rule_out(&task, score);

    let pins = pin::in_order(pins, lines, heard.duration())?;
    let mut starts = vec![(0, 0, None)];
    starts.extend(pins.iter().map(|&(word, pin)| (word, heard.emissions().frame(pin.start), Some(pin))));
    starts.push((words, all_frames.end, None));
    for &[(first, start, pin), (end, stop, next_pin)] in starts.array_windows().filter(|[a, b]| a.0 < b.0) {
        if let Some(culprit) = next_pin.or(pin) {
            let script = task.excerpt(first..end, pin.is_some());
            if task.least_frames(&script) > stop.saturating_sub(start) {
                return Err(culprit.error("leaves too little time for the words beside it"));
            }
            found.splice(first..end, task.search(&script, start..stop, pin.is_some())?.0);
        }
        task.fit_left_out(&mut found, first..end, start..stop)?;
    }
    found.iter_mut().flatten().filter(|_| mismatch).for_each(|word| word.confidence *= UNHEARD);
    progress.report(1.0)?;
    let lines = timeline::timed_lines(heard, lines, &found, &pins);
    let mut timed = TimedLyrics::new(lines, heard.duration(), pronouncer.language());
    timed.mismatch = mismatch;
    Ok(timed)
}

fn script_line(heard: &Heard, line: &Line, pronouncer: &Pronouncer) -> Result<ScriptLine, Error> {
    let word = |word: &Word| {
        let pronunciations = match heard.classes().spelling() {
            Spelling::Phones => pronouncer
                .pronounce(&word.sung)?
                .iter()
                .map(|phones| phones.iter().map(|phone| phone.index()).collect())
                .collect(),
            Spelling::Letters(units) => {
                let letters = pronouncer.spell(&word.sung, |letter| units.contains_key(&letter))?;
                vec![letters.chars().filter_map(|letter| units.get(&letter).copied()).collect()]
            }
        };
        Ok(ScriptWord { pronunciations, optional: word.backing })
    };
    let words: Vec<ScriptWord> = line.words.iter().map(word).collect::<Result<_, Error>>()?;
    let (per_line, per_unit) = super::weights::Weights::of(heard.classes().kind()).skip;
    Ok(ScriptLine { skip: Some(-per_line - per_unit * sung_units(&words) as f32), words })
}

/// The units of the words that must be sung.
pub fn sung_units(words: &[ScriptWord]) -> usize {
    words.iter().filter(|word| !word.optional).map(|word| word.pronunciations[0].len()).sum()
}

impl Task<'_> {
    /// Runs `search` with the aligner's reach, and lets the caller cancel it.
    pub fn with_options<T>(
        &self,
        search: impl FnOnce(Search) -> Result<T, cantus_hmm::Error>,
    ) -> Result<T, Error> {
        let progress = |_| self.progress.report(0.0).is_ok();
        Ok(search(Search { reach: Some(REACH), progress: Some(&progress) })?)
    }

    fn least_frames(&self, script: &Script) -> usize {
        let blanks = |units: &[usize]| {
            self.grammar.blank.map_or(0, |_| units.array_windows().filter(|[a, b]| a == b).count())
        };
        let frames = |units: &Vec<usize>| {
            units
                .iter()
                .map(|&unit| {
                    self.heard.units()[unit].states.iter().filter(|state| state.skip.is_none()).count()
                })
                .sum::<usize>()
                + blanks(units)
        };
        let words = script.lines.iter().flat_map(|line| &line.words).filter(|word| !word.optional);
        // Passing over a line of backing vocals takes a frame on each side of it.
        let backing_lines = script.lines.iter().filter(|line| sung_units(&line.words) == 0).count();
        words.filter_map(|word| word.pronunciations.iter().map(frames).min()).sum::<usize>()
            + 2 * backing_lines
    }

    /// Each word of `script` within `frames`, unless it is left out, and the path's score.
    fn search(
        &self,
        script: &Script,
        frames: Range<usize>,
        starts_at_once: bool,
    ) -> Result<(Vec<Option<Found>>, f64), Error> {
        let graph =
            Graph::new(script, self.heard.units(), &Grammar { starts_at_once, ..self.grammar.clone() })?;
        let scores = self.heard.excerpt(frames);
        let path = self.with_options(|options| graph.search(&scores, options))?;
        Ok((posterior::locate_words(self.heard, &graph, scores, &path)?, path.score))
    }

    /// The script of some of the words. Only whole lines may be left out, and never a pinned word.
    fn excerpt(&self, words: Range<usize>, first_is_pinned: bool) -> Script {
        let mut before = 0;
        let part = |line: &ScriptLine| {
            let [first, end] =
                [words.start, words.end].map(|bound| bound.saturating_sub(before).min(line.words.len()));
            before += line.words.len();
            (first < end).then(|| ScriptLine {
                words: line.words[first..end].to_vec(),
                skip: line.skip.filter(|_| end - first == line.words.len()),
            })
        };
        let mut lines: Vec<ScriptLine> = self.script.lines.iter().filter_map(part).collect();
        if let Some(first) = lines.first_mut().filter(|_| first_is_pinned) {
            (first.skip, first.words[0].optional) = (None, false);
        }
        Script { lines }
    }

    /// How many lines at the top are a title or a name: those that look like one and are not heard.
    fn unsung_headings(&self, lines: &[Line]) -> Result<usize, Error> {
        let headings: Vec<f32> = lines[..lines.len() - 1]
            .iter()
            .map(|line| line.unsung_prior)
            .take_while(|&prior| prior > 0.2)
            .collect();
        if headings.is_empty() || self.least_frames(&self.script) > self.heard.emissions().frames() {
            return Ok(headings.len());
        }
        let mut script = self.script.clone();
        // Dropping a sung line is the worse mistake, so only a likely heading must prove that it is sung.
        for (line, _) in script.lines.iter_mut().zip(&headings).filter(|(_, heading)| **heading > 0.5) {
            line.skip = Some(sung_units(&line.words) as f32);
        }
        let (found, _) = self.search(&script, 0..self.heard.emissions().frames(), false)?;
        let first_heard = found.iter().position(Option::is_some).unwrap_or(found.len());
        let mut words = 0;
        Ok(lines[..headings.len()]
            .iter()
            .take_while(|line| {
                words += line.words.len();
                words <= first_heard
            })
            .count())
    }

    /// Gives words that the search left out the best place between their neighbours, where there is room.
    fn fit_left_out(
        &self,
        found: &mut [Option<Found>],
        words: Range<usize>,
        frames: Range<usize>,
    ) -> Result<(), Error> {
        let (mut first, mut start) = (words.start, frames.start);
        while first < words.end {
            let end = first + found[first..words.end].iter().take_while(|word| word.is_none()).count();
            let next = found[..words.end]
                .get(end)
                .and_then(|word| Some(word.as_ref()?.span.frames.clone()))
                .unwrap_or(frames.end..frames.end);
            if first < end {
                let mut script = self.excerpt(first..end, false);
                for line in &mut script.lines {
                    line.skip = None;
                    line.words.iter_mut().for_each(|word| word.optional = false);
                }
                if self.least_frames(&script) <= next.start.saturating_sub(start) {
                    let (fitted, _) = self.search(&script, start..next.start, false)?;
                    let doubted = |word: Found| Found { confidence: word.confidence * UNHEARD, ..word };
                    found[first..end]
                        .iter_mut()
                        .zip(fitted)
                        .for_each(|(slot, word)| *slot = word.map(doubted));
                }
            }
            (first, start) = (end + 1, next.end);
        }
        Ok(())
    }
}
