//! The MIREX melody measures (Poliner et al., 2007), computed as `mir_eval` 0.8 does.

use serde::{Deserialize, Serialize};

use crate::error::{Error, check_finite};

/// A pitch is right within this many cents, as in MIREX.
const TOLERANCE_CENTS: f64 = 50.0;
const CENTS_PER_OCTAVE: f64 = 1200.0;
/// Times are rounded to ten decimals, as in `mir_eval`, so that those that differ only in their last bits meet.
const TICKS_PER_SECOND: f64 = 1e10;

/// Shares of frames, from 0 to 1. A pitch is right within 50 cents.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MelodyScores {
    /// Voiced frames that are called voiced.
    pub voicing_recall: f64,
    /// Unvoiced frames that are called voiced.
    pub voicing_false_alarm: f64,
    /// Voiced frames whose pitch or best guess is right.
    #[doc(alias = "RPA")]
    pub raw_pitch: f64,
    /// The same, forgiving wrong octaves.
    #[doc(alias = "RCA")]
    pub raw_chroma: f64,
    /// All frames whose voicing and pitch are both right.
    pub overall: f64,
}

#[derive(Clone, Copy)]
struct Frame {
    seconds: f64,
    hertz: f64,
}

/// Checks a melody, and extends its first frequency back to time 0.
fn frames(rows: &[(f64, f64)]) -> Result<Vec<Frame>, Error> {
    check_finite(rows.iter().map(|(seconds, hertz)| seconds + hertz))?;
    if let Some(index) = rows.array_windows().position(|[before, after]| before.0 >= after.0) {
        return Err(Error::Order(index + 1));
    }
    let &(start, first_hertz) = rows.first().ok_or(Error::Empty)?;
    let mut frames = Vec::new();
    if start > 0.0 {
        frames.push(Frame { seconds: 0.0, hertz: first_hertz });
    }
    for &(seconds, hertz) in rows {
        frames.push(Frame { seconds: (seconds * TICKS_PER_SECOND).round() / TICKS_PER_SECOND, hertz });
    }
    Ok(frames)
}

/// The frequency at a time: the voicing of the frame before it, and a pitch interpolated linearly in cents.
fn hertz_at(frames: &[Frame], seconds: f64) -> f64 {
    let index = frames.partition_point(|frame| frame.seconds <= seconds).saturating_sub(1);
    let before = frames[index];
    match frames.get(index + 1) {
        Some(after) if after.hertz != 0.0 && before.hertz != 0.0 => {
            let fraction = (seconds - before.seconds) / (after.seconds - before.seconds);
            before.hertz * (after.hertz / before.hertz).abs().powf(fraction)
        }
        _ => before.hertz,
    }
}

/// Numbers of frames. Voiced and unvoiced are the reference's verdicts.
#[derive(Default)]
struct Counts {
    voiced: usize,
    unvoiced: usize,
    misses: usize,
    false_alarms: usize,
    right_pitch: usize,
    right_chroma: usize,
    right_overall: usize,
}

impl Counts {
    fn add(&mut self, truth: f64, guess: f64) {
        let is_called_voiced = guess > 0.0;
        if truth <= 0.0 {
            self.unvoiced += 1;
            self.false_alarms += usize::from(is_called_voiced);
            self.right_overall += usize::from(!is_called_voiced);
            return;
        }
        let is_near = |octaves: f64| octaves.abs() * CENTS_PER_OCTAVE < TOLERANCE_CENTS;
        let octaves = (guess.abs() / truth).log2();
        self.voiced += 1;
        self.misses += usize::from(!is_called_voiced);
        self.right_pitch += usize::from(is_near(octaves));
        self.right_chroma += usize::from(is_near(octaves - octaves.round()));
        self.right_overall += usize::from(is_called_voiced && is_near(octaves));
    }

    fn scores(&self) -> MelodyScores {
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        MelodyScores {
            voicing_recall: 1.0 - share(self.misses, self.voiced),
            voicing_false_alarm: share(self.false_alarms, self.unvoiced),
            raw_pitch: share(self.right_pitch, self.voiced),
            raw_chroma: share(self.right_chroma, self.voiced),
            overall: share(self.right_overall, self.voiced + self.unvoiced),
        }
    }
}

/// Compares rows of seconds and hertz at the reference's times. A frequency of 0 or below is unvoiced, and a
/// negative one is a best guess.
///
/// ```
/// let scores = cantus_eval::melody_scores(&[(0.0, 220.0), (0.01, 220.0)], &[(0.0, 221.0), (0.01, 440.0)])?;
/// assert_eq!(scores.raw_pitch, 0.5);
/// assert_eq!(scores.raw_chroma, 1.0);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// A melody is empty, holds a value that is not finite, or has times that do not rise.
pub fn melody_scores(reference: &[(f64, f64)], estimate: &[(f64, f64)]) -> Result<MelodyScores, Error> {
    let reference = frames(reference)?;
    let mut estimate = frames(estimate)?;
    let end = reference[reference.len() - 1].seconds;
    if end > estimate[estimate.len() - 1].seconds {
        estimate.push(Frame { seconds: end, hertz: 0.0 });
    }
    let mut counts = Counts::default();
    for frame in reference {
        counts.add(frame.hertz, hertz_at(&estimate, frame.seconds));
    }
    Ok(counts.scores())
}
