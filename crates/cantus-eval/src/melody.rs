//! The MIREX melody measures (Poliner et al., 2007), computed as `mir_eval` 0.8 does.

use serde::{Deserialize, Serialize};

use crate::{Error, check_finite};

/// Shares of frames, from 0 to 1. A pitch is right within 50 cents.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MelodyScores {
    /// Voiced frames that are called voiced.
    pub voicing_recall: f64,
    /// Unvoiced frames that are called voiced.
    pub voicing_false_alarm: f64,
    /// Voiced frames whose pitch or best guess is right.
    pub raw_pitch: f64,
    /// The same, forgiving wrong octaves.
    pub raw_chroma: f64,
    /// All frames whose voicing and pitch are both right.
    pub overall: f64,
}

fn from_zero(rows: &[(f64, f64)]) -> Result<Vec<(f64, f64)>, Error> {
    check_finite(rows.iter().map(|(time, hertz)| time + hertz))?;
    let &(start, hertz) = rows.first().ok_or(Error::Empty)?;
    if !rows.is_sorted_by(|a, b| a.0 < b.0) {
        return Err(Error::Order);
    }
    // Rounding keeps times that differ only in their last bits together.
    let rounded = rows.iter().map(|(time, hertz)| ((time * 1e10).round() / 1e10, *hertz));
    Ok((start > 0.0).then_some((0.0, hertz)).into_iter().chain(rounded).collect())
}

/// The estimate at a time: the voicing of the row before, and the pitch in a line to the row after.
fn sample(rows: &[(f64, f64)], time: f64) -> f64 {
    let index = rows.partition_point(|row| row.0 <= time).saturating_sub(1);
    let (start, hertz) = rows[index];
    match rows.get(index + 1) {
        Some(&(end, next)) if next != 0.0 && hertz != 0.0 => {
            hertz * (next / hertz).abs().powf((time - start) / (end - start))
        }
        _ => hertz,
    }
}

/// Compares rows of seconds and hertz at the reference's times. A frequency of 0 or below is unvoiced, and a
/// negative one is a best guess.
pub fn melody_scores(reference: &[(f64, f64)], estimate: &[(f64, f64)]) -> Result<MelodyScores, Error> {
    let (reference, mut estimate) = (from_zero(reference)?, from_zero(estimate)?);
    let end = reference[reference.len() - 1].0;
    if end > estimate[estimate.len() - 1].0 {
        estimate.push((end, 0.0));
    }
    let pairs: Vec<(f64, f64)> =
        reference.iter().map(|&(time, hertz)| (hertz, sample(&estimate, time))).collect();
    let share = |among: fn(f64) -> bool, counts: &dyn Fn(f64, f64) -> bool| {
        let chosen = pairs.iter().filter(|pair| among(pair.0));
        chosen.clone().filter(|&&(truth, guess)| counts(truth, guess)).count() as f64
            / chosen.count().max(1) as f64
    };
    let octaves = |truth: f64, guess: f64| (guess.abs() / truth).log2();
    let is_near = |octaves: f64| octaves.abs() * 1200.0 < 50.0;
    let voiced = |truth: f64| truth > 0.0;
    Ok(MelodyScores {
        voicing_recall: 1.0 - share(voiced, &|_, guess| guess <= 0.0),
        voicing_false_alarm: share(|truth| truth <= 0.0, &|_, guess| guess > 0.0),
        raw_pitch: share(voiced, &|truth, guess| is_near(octaves(truth, guess))),
        raw_chroma: share(voiced, &|truth, guess| {
            is_near(octaves(truth, guess) - octaves(truth, guess).round())
        }),
        overall: share(|_| true, &|truth, guess| {
            if truth > 0.0 { guess > 0.0 && is_near(octaves(truth, guess)) } else { guess <= 0.0 }
        }),
    })
}
