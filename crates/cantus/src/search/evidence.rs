//! A query's scores as evidence for lyrics, against a background of rests and free phones.

use std::ops::Range;

use cantus_hmm::{PhoneLoop, Unit};
use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use crate::Heard;

/// The seconds of singing that a CTC model's spike stands for: about the length of a phone.
const SPIKE_SECONDS: f32 = 0.1;

/// How lyrics are scored against a query. All are natural logs, and the defaults were chosen on real songs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchWeights {
    /// What lyrics gain over free phones in each second of singing. More lets worse fits count.
    pub bonus_per_second: f32,
    /// The cost of each separate stretch of a song's lyrics.
    pub entry_cost: f32,
    /// The least score of a match, whatever the query's length.
    pub min_score: f32,
    /// What each second of singing adds to that least score.
    pub min_score_per_second: f32,
}

impl Default for SearchWeights {
    fn default() -> Self {
        Self { bonus_per_second: 12.0, entry_cost: 12.0, min_score: 4.0, min_score_per_second: 7.5 }
    }
}

pub(super) struct Evidence {
    /// The frames of the passages, by the model's classes and then a pause. The background scores 0.
    pub scores: Array2<f32>,
    pub pause_column: usize,
    /// The unit of each phone.
    pub units: Vec<Unit>,
    pub sung_seconds: f32,
}

impl Evidence {
    pub fn new(
        heard: &Heard,
        passages: &[Range<usize>],
        weights: &SearchWeights,
    ) -> Result<Self, crate::Error> {
        let classes = heard.classes();
        let heard_scores = heard.emissions().scores();
        let frame_seconds = heard.emissions().frame_seconds() as f32;
        let phone_loop = PhoneLoop::new(classes.units(), PhoneLoop::ENTRY)?.gains(&heard_scores)?;
        let pause_column = classes.labels().len();
        let frames: Vec<usize> = passages.iter().cloned().flatten().collect();

        let mut scores = Array2::zeros((frames.len(), pause_column + 1));
        let mut is_sung = Vec::new();
        for (mut out, &frame) in scores.rows_mut().into_iter().zip(&frames) {
            let row = heard_scores.row(frame);
            let rest = classes.rest_classes().map(|class| row[class]).fold(f32::MIN, f32::max);
            let free_phones = phone_loop[frame] - weights.bonus_per_second * frame_seconds;
            out.slice_mut(s![..pause_column]).assign(&row);
            out[pause_column] = rest;
            out -= rest.max(free_phones);
            is_sung.push(rest < free_phones);
        }

        let sung_frames = is_sung.iter().filter(|&&is_sung| is_sung).count();
        let mut sung_seconds = sung_frames as f32 * frame_seconds;
        let mut units = classes.units().to_vec();
        if classes.blank().is_some() {
            let spikes = crate::vad::runs(is_sung).len();
            sung_seconds = sung_seconds.max(spikes as f32 * SPIKE_SECONDS);
            for unit in &mut units {
                *unit = Unit::ctc(unit.states[0].column, pause_column);
            }
        }
        Ok(Self { scores, pause_column, units, sung_seconds })
    }
}
