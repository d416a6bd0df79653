//! Finds a duration to expect, without trusting a header so far that a song is refused as too long.

use super::chunks::Chunks;
use super::clock::MAX_SILENCE;
use super::demuxer::{Demuxer, Event, Packet, Timestamp};
use super::input::Input;
use super::selection::choose_track;
use crate::error::Error;

/// 8 kbit/s. A duration that implies a lower bit rate comes from silence, or from a wrong timestamp or header.
const MIN_TRUSTED_BYTES_PER_SECOND: f64 = 1000.0;

pub fn expected_seconds(chunks: &Chunks, input: &mut Input) -> Result<Option<f64>, Error> {
    let Some(stated) = chunks.expected_seconds().filter(|seconds| *seconds >= 0.0) else { return Ok(None) };
    if stated <= MAX_SILENCE || stated * MIN_TRUSTED_BYTES_PER_SECOND <= input.length() as f64 {
        return Ok(Some(stated));
    }
    // A second reader walks the timestamps, so that the first stays at the start.
    let mut demuxer = choose_track(input)?.into_demuxer();
    Ok(Some(stamped_seconds(demuxer.as_mut(), input)?.min(stated)))
}

/// The sum of the steps between timestamps, without those that restart the clock.
fn stamped_seconds(demuxer: &mut dyn Demuxer, input: &mut Input) -> Result<f64, Error> {
    let mut seconds = 0.0;
    let mut previous = None;
    while let Some(event) = demuxer.next_event(input)? {
        let Event::Packet(Packet { timestamp: Some(timestamp), .. }) = event else { continue };
        let (Timestamp::Start(time) | Timestamp::End(time)) = timestamp;
        let step = time - previous.replace(time).unwrap_or(time);
        if (0.0..=MAX_SILENCE).contains(&step) {
            seconds += step;
        }
    }
    Ok(seconds)
}
