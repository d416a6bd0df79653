//! Works out how many frames the breaks in a raw stream stand for.
//!
//! Frames carry no times, so bytes that overwrote audio look like bytes that were put in between. The encoder's
//! count of frames tells them apart. Without one, a constant bit rate does: overwritten frames leave a break of
//! a whole number of frames. At a variable bit rate, a break is taken to have held frames of the mean size.

use super::scan::{Part, Run};

/// Frames of a constant bit rate differ by one padding slot, of at most this many bytes.
const MAX_PADDING_BYTES: usize = 4;
/// How many bytes a break may be off a whole number of frames, given their padding.
const GRID_TOLERANCE: f64 = 1.5;
/// The mean size of a frame is known to about this share of a byte a frame from a short run.
const GRID_TOLERANCE_PER_FRAME: f64 = 0.02;

/// For each run, the frames lost before it: `None` if nothing is, and 0 if something may be.
pub fn lost_frames(part: &Part, is_cut_off: bool) -> Vec<Option<u64>> {
    let found: u64 = part.runs.iter().map(|run| run.frames).sum();
    let stated = part.info.and_then(|info| info.frames);
    match stated.and_then(|stated| stated.checked_sub(found)) {
        Some(missing) if missing == 0 || !is_cut_off => share_out(&part.runs, missing),
        _ => estimate(&part.runs, found),
    }
}

/// Divides a known number of frames among the breaks, by their sizes.
fn share_out(runs: &[Run], missing: u64) -> Vec<Option<u64>> {
    let mut frames_left = missing;
    let mut bytes_left: u64 = runs.iter().map(|run| run.stray_bytes).sum();
    let mut shares = Vec::new();
    for run in runs {
        let share = run.stray_bytes as f64 / bytes_left.max(1) as f64;
        let frames = (frames_left as f64 * share).round() as u64;
        shares.push((frames > 0).then_some(frames));
        frames_left -= frames;
        bytes_left -= run.stray_bytes;
    }
    shares
}

fn estimate(runs: &[Run], found: u64) -> Vec<Option<u64>> {
    let bytes: u64 = runs.iter().map(|run| run.bytes.end - run.bytes.start).sum();
    let mean_bytes = bytes as f64 / found as f64;
    let least = runs.iter().map(|run| run.frame_bytes[0]).min().unwrap_or(0);
    let is_constant = runs.iter().all(|run| run.frame_bytes[1] <= least + MAX_PADDING_BYTES);

    let estimate_break = |stray_bytes: f64| {
        let frames = (stray_bytes / mean_bytes).round();
        let tolerance = GRID_TOLERANCE + GRID_TOLERANCE_PER_FRAME * frames;
        let is_off_grid = is_constant && (stray_bytes - frames * mean_bytes).abs() > tolerance;
        if is_off_grid { 0 } else { frames as u64 }
    };
    runs.iter().map(|run| (run.stray_bytes > 0).then(|| estimate_break(run.stray_bytes as f64))).collect()
}
