//! Gathers the parts of a result that a user should check.

use std::ops::Range;

use cantus_lyrics::{DoubtfulStretch, Line, TimedLine};

use crate::Heard;

/// A line is doubtful if at least this share of its words are.
const DOUBTFUL_WORDS: f64 = 0.4;
/// So many unsung lines in a row that look like lyrics are worth a look: the audio may be cut short.
const LEAST_UNSUNG_LINES: usize = 3;
/// Lines with at most this prior of being unsung look like lyrics.
const LYRIC_PRIOR: f32 = 0.1;
/// Somebody surely sings where the log odds of a voice are above this.
const SURE_VOICE: f32 = 2.0;
/// Singing between two lines is more than an ad-lib if it lasts this many seconds, or half as long and this share of
/// all the singing.
const LONGEST_AD_LIB: f64 = 30.0;
const LARGEST_AD_LIB_SHARE: f64 = 0.25;

fn is_doubtful(line: &TimedLine) -> bool {
    let doubtful = line.words.iter().filter(|word| word.is_doubtful()).count();
    line.sung && doubtful as f64 >= DOUBTFUL_WORDS * line.words.len() as f64
}

fn stretch(timed: &[TimedLine], lines: Range<usize>) -> DoubtfulStretch {
    DoubtfulStretch { start: timed[lines.start].start, end: timed[lines.end - 1].end, lines }
}

/// Runs of unsung lines that look like lyrics, each with the time between its sung neighbours.
fn unsung_lyrics(timed: &[TimedLine], written: &[&Line], duration: f64) -> Vec<DoubtfulStretch> {
    let mut stretches = Vec::new();
    let mut first = 0;
    for run in timed.chunk_by(|before, after| before.sung == after.sung) {
        let lines = first..first + run.len();
        first = lines.end;
        let like_lyrics =
            written[lines.clone()].iter().filter(|line| line.unsung_prior <= LYRIC_PRIOR).count();
        if !run[0].sung && like_lyrics >= LEAST_UNSUNG_LINES {
            let end = timed.get(lines.end).map_or(duration, |after| after.start);
            stretches.push(DoubtfulStretch { end, ..stretch(timed, lines) });
        }
    }
    stretches
}

/// Long singing for which the lyrics have no words, each with the lines on its sides.
fn unlisted_singing(timed: &[TimedLine], heard: &Heard) -> Vec<DoubtfulStretch> {
    let emissions = heard.emissions();
    let voiced_seconds = |start: f64, end: f64| {
        let odds = heard.voice_odds().iter().take(emissions.frame(end)).skip(emissions.frame(start));
        odds.filter(|&&odds| odds > SURE_VOICE).count() as f64 * emissions.frame_seconds()
    };
    let by_share = LARGEST_AD_LIB_SHARE * voiced_seconds(0.0, heard.duration());
    let longest = by_share.clamp(LONGEST_AD_LIB / 2.0, LONGEST_AD_LIB);

    let sung: Vec<usize> = (0..timed.len()).filter(|&index| timed[index].sung).collect();
    let mut stretches = Vec::new();
    for gap in 0..=sung.len() {
        let before = sung[..gap].last().copied();
        let after = sung.get(gap).copied();
        let start = before.map_or(0.0, |line| timed[line].end);
        let end = after.map_or(heard.duration(), |line| timed[line].start);
        if let (Some(first), Some(last)) = (before.or(after), after.or(before))
            && voiced_seconds(start, end) >= longest
        {
            stretches.push(DoubtfulStretch { lines: first..last + 1, start, end });
        }
    }
    stretches
}

/// Joins stretches that overlap, or have no sung line between them.
fn merged(mut stretches: Vec<DoubtfulStretch>, timed: &[TimedLine]) -> Vec<DoubtfulStretch> {
    stretches.sort_by_key(|stretch| stretch.lines.start);
    let mut merged: Vec<DoubtfulStretch> = Vec::new();
    for next in stretches {
        match merged.last_mut() {
            Some(last) if (last.lines.end..next.lines.start).all(|line| !timed[line].sung) => {
                last.lines.end = last.lines.end.max(next.lines.end);
                last.start = last.start.min(next.start);
                last.end = last.end.max(next.end);
            }
            _ => merged.push(next),
        }
    }
    merged
}

/// The doubtful stretches of a result, in order. `written` has the line of the lyrics for each timed one.
pub fn stretches(timed: &[TimedLine], written: &[&Line], heard: &Heard) -> Vec<DoubtfulStretch> {
    let doubtful_lines = (0..timed.len()).filter(|&line| is_doubtful(&timed[line]));
    let mut stretches: Vec<DoubtfulStretch> =
        doubtful_lines.map(|line| stretch(timed, line..line + 1)).collect();
    stretches.extend(unsung_lyrics(timed, written, heard.duration()));
    stretches.extend(unlisted_singing(timed, heard));
    merged(stretches, timed)
}
