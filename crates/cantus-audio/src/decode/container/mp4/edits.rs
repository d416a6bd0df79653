//! Reads which stretches of an MP4 track are played (ISO/IEC 14496-12, 8.6.6).

use super::boxes::Body;
use crate::decode::fields::after;

/// More cuts than anyone makes by hand in one track.
const MAX_EDITS: usize = 1024;

/// One played stretch. All fields are in seconds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Edit {
    /// The silence before it.
    pub lead_in: f64,
    /// Where it begins on the track's clock.
    pub start: f64,
    /// `None` if it goes on to the end.
    pub duration: Option<f64>,
}

/// A track's edits; none if it has no list.
pub fn edits(track: Body, movie_ticks_per_second: f64, track_ticks_per_second: f64) -> Vec<Edit> {
    let Some(list) = track.child(b"edts").and_then(|edits| edits.full_child(b"elst")) else {
        return Vec::new();
    };
    let width = list.time_bytes();
    let mut edits = Vec::new();
    let mut lead_in = 0.0;
    for mut entry in list.entries(2 * width + 4).take(MAX_EDITS) {
        let Some((duration, start)) = entry.be(width).zip(entry.be(width)) else { break };
        let duration = duration as f64 / movie_ticks_per_second;
        // A start of -1 marks a stretch of silence.
        let is_negative = start >> (8 * width - 1) == 1;
        if is_negative {
            lead_in += duration;
        } else {
            let start = start as f64 / track_ticks_per_second;
            edits.push(Edit { lead_in, start, duration: (duration > 0.0).then_some(duration) });
            lead_in = 0.0;
        }
    }
    // Only the last edit can be open-ended. Elsewhere, a duration of 0 plays nothing.
    let last = edits.pop();
    edits.retain(|edit| edit.duration.is_some());
    edits.extend(last);
    edits
}

/// Apple's encoder states its delay in samples in a tag, as the second of a row of hexadecimal numbers.
pub fn itunes_priming(movie: Body) -> Option<u32> {
    let tag = Body(after(movie.child(b"udta")?.0, b"iTunSMPB")?);
    let text = str::from_utf8(tag.child(b"data")?.0.get(8..)?).ok()?;
    u32::from_str_radix(text.split_whitespace().nth(1)?, 16).ok()
}
