//! Cuts a recording into the passages that are worth decoding.

use std::ops::Range;

use super::heard::Heard;
use crate::Error;
use crate::vad::{has_voice, runs, sung_runs};

/// Added to the log odds of a voice, since real singers sound less sure than the training voices.
const BIAS: f32 = 0.5;
/// The evidence that it takes to start or end singing, in log odds times seconds. Chosen on real songs.
const SWITCH: f64 = 0.3;
/// A passage begins and ends this many seconds beyond its singing.
const MARGIN_SECONDS: f64 = 0.4;
/// The same for a CTC model, whose labels are spikes with blanks between them even in a held note.
const CTC_MARGIN_SECONDS: f64 = 1.0;
/// A decoder's lattice grows with a passage, so none is longer than this many seconds.
const LONGEST_SECONDS: f64 = 30.0;

impl Heard {
    /// The frames with singing and a margin around it, in passages of up to 30 s. Longer singing is cut at a breath.
    /// There are none if nobody sings.
    ///
    /// # Errors
    ///
    /// [`Error::Search`] if the odds of a voice cannot be smoothed.
    pub fn passages(&self) -> Result<Vec<Range<usize>>, Error> {
        if self.classes().blank().is_some() {
            return Ok(ctc_passages(self));
        }
        let odds = self.voice_odds();
        let frame_seconds = self.emissions().frame_seconds();
        if !has_voice(odds, frame_seconds) {
            return Ok(Vec::new());
        }
        let margin = (MARGIN_SECONDS / frame_seconds) as usize;
        let mut is_near_singing = vec![false; odds.len()];
        for run in sung_runs(odds, frame_seconds, BIAS, SWITCH)? {
            is_near_singing[run.start.saturating_sub(margin)..odds.len().min(run.end + margin)].fill(true);
        }

        let longest = (LONGEST_SECONDS / frame_seconds) as usize;
        let mut passages = Vec::new();
        for mut run in runs(is_near_singing) {
            while run.len() > longest {
                // Neither this passage nor the rest of the run may become very short.
                let choices = run.start + longest / 3..run.start + longest * 5 / 6;
                let cut = quietest_frame(odds, choices, margin / 4);
                passages.push(run.start..cut);
                run.start = cut;
            }
            passages.push(run);
        }
        Ok(passages)
    }
}

/// The last of the `choices` with the lowest odds of a voice, summed over `radius` frames to each side.
fn quietest_frame(odds: &[f32], choices: Range<usize>, radius: usize) -> usize {
    let level = |frame: usize| cantus_math::sum(&odds[frame - radius..=frame + radius]);
    let end = choices.end;
    choices.rev().min_by(|&a, &b| level(a).total_cmp(&level(b))).unwrap_or(end)
}

/// The frames around the labels that a CTC model gives, in passages of up to 30 s. Longer ones are cut in the longest
/// run of blanks near their middle.
fn ctc_passages(heard: &Heard) -> Vec<Range<usize>> {
    let emissions = heard.emissions();
    let scores = emissions.scores();
    // A frame's best class has the score 0.
    let is_blank_in =
        |frame: usize| heard.classes().rest_classes().any(|blank| scores[[frame, blank]] == 0.0);
    let is_blank: Vec<bool> = (0..emissions.frames()).map(is_blank_in).collect();

    let margin = (CTC_MARGIN_SECONDS / emissions.frame_seconds()) as usize;
    let mut is_near_label = vec![false; is_blank.len()];
    for labels in runs(is_blank.iter().map(|is_blank| !is_blank)) {
        is_near_label[labels.start.saturating_sub(margin)..is_blank.len().min(labels.end + margin)]
            .fill(true);
    }

    let longest = (LONGEST_SECONDS / emissions.frame_seconds()) as usize;
    let mut passages = Vec::new();
    for mut run in runs(is_near_label) {
        while run.len() > longest {
            let choices = run.start + longest / 3..run.start + longest * 5 / 6;
            let widest = runs(is_blank[choices.clone()].iter().copied()).into_iter().max_by_key(Range::len);
            let cut = choices.start + widest.map_or(0, |blanks| blanks.start.midpoint(blanks.end));
            passages.push(run.start..cut);
            run.start = cut;
        }
        passages.push(run);
    }
    passages
}
