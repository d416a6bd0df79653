//! Where in a recording somebody sings.

use std::ops::Range;

use cantus_hmm::Hmm;
use ndarray::{Array2, array};

use super::Heard;
use crate::Error;

/// No frame is surer than this, either way.
const SUREST: f32 = 4.0;
const SWITCH: f64 = 0.3;
/// Added to the log odds, since real singers sound less sure than the training voices.
const BIAS: f32 = 0.5;
/// Somebody sings if the log odds exceed `DOUBT` by `LEAST_EVIDENCE`, summed over the seconds of some stretch.
const DOUBT: f32 = 2.0;
const LEAST_EVIDENCE: f64 = 0.5;
/// A passage begins and ends this many seconds beyond its singing.
const MARGIN: f64 = 0.4;
const LONGEST_PASSAGE: f64 = 30.0;

/// Models know nothing of digital silence.
pub(crate) fn rule_out_silence(odds: &mut [f32], signal: &[f32], hop: usize) {
    for (odds, _) in
        odds.iter_mut().zip(signal.chunks(hop)).filter(|(_, frame)| frame.iter().all(|x| x.abs() < 1e-7))
    {
        *odds = -SUREST;
    }
}

/// Whether some stretch is sung beyond doubt, so that a moment's likeness in an instrument does not count.
pub(crate) fn has_voice(odds: &[f32], frame_seconds: f64) -> bool {
    let best_run = odds.iter().scan(0.0_f32, |sum, odds| {
        *sum = (*sum + odds.clamp(-SUREST, SUREST) - DOUBT).max(0.0);
        Some(*sum)
    });
    f64::from(best_run.fold(0.0, f32::max)) * frame_seconds >= LEAST_EVIDENCE
}

/// The frames that are sung beyond doubt.
pub(super) fn surely_sung(odds: &[f32]) -> usize {
    odds.iter().filter(|&&odds| odds > DOUBT).count()
}

/// The runs of frames that are `true`.
pub(crate) fn runs(flags: impl IntoIterator<Item = bool>) -> Vec<Range<usize>> {
    let mut runs = Vec::<Range<usize>>::new();
    for (frame, _) in flags.into_iter().enumerate().filter(|(_, flag)| *flag) {
        match runs.last_mut() {
            Some(last) if last.end == frame => last.end += 1,
            _ => runs.push(frame..frame + 1),
        }
    }
    runs
}

/// The runs of frames with singing, by a two-state HMM on log odds plus `bias`. It takes an evidence of `switch`, in
/// log odds times seconds, to start or end a run.
pub(crate) fn sung_runs(
    odds: &[f32],
    frame_seconds: f64,
    bias: f32,
    switch: f64,
) -> Result<Vec<Range<usize>>, Error> {
    let evidence =
        |(frame, state): (usize, usize)| state as f32 * (odds[frame] + bias).clamp(-SUREST, SUREST);
    let change = 1.0 / (1.0 + (switch / frame_seconds).exp());
    let hmm = Hmm::new(array![0.5, 0.5], array![[1.0 - change, change], [change, 1.0 - change]])?;
    let path = hmm.viterbi(&Array2::from_shape_fn((odds.len(), 2), evidence))?;
    Ok(runs(path.states.into_iter().map(|state| state == 1)))
}

impl Heard {
    /// The log odds of a voice in each frame, before any smoothing.
    pub fn voice_odds(&self) -> &[f32] {
        &self.voice
    }

    /// The singing with a margin, in stretches that are short enough to decode. Long ones are cut at a breath.
    pub(crate) fn passages(&self) -> Result<Vec<Range<usize>>, Error> {
        let [margin, longest] =
            [MARGIN, LONGEST_PASSAGE].map(|seconds| (seconds / self.frame_seconds) as usize);
        if !has_voice(&self.voice, self.frame_seconds) {
            return Ok(Vec::new());
        }
        let mut near = vec![false; self.voice.len()];
        for run in sung_runs(&self.voice, self.frame_seconds, BIAS, SWITCH)? {
            near[run.start.saturating_sub(margin)..self.voice.len().min(run.end + margin)].fill(true);
        }
        let mut passages = Vec::new();
        for mut run in runs(near) {
            while run.len() > longest {
                let quiet =
                    |&frame: &usize| -cantus_math::sum(&self.voice[frame - margin / 4..=frame + margin / 4]);
                let choices = run.start + longest / 3..run.start + longest * 5 / 6;
                let cut = choices.max_by(|a, b| quiet(a).total_cmp(&quiet(b))).unwrap_or(run.end);
                passages.push(std::mem::replace(&mut run.start, cut)..cut);
            }
            passages.push(run);
        }
        Ok(passages)
    }
}
