//! Chooses the audio track to play.

use super::chunks::Chunks;
use super::container;
use super::input::Input;
use crate::error::Error;

/// A track is tried on this many packets, a few seconds, and passes if most of them decode.
const TRIAL_PACKETS: usize = 100;

/// The default audio track if it decodes, else the first that does, else the first whose codec is known.
pub fn choose_track(input: &mut Input) -> Result<Chunks, Error> {
    let mut candidates = readable_tracks(input)?;
    if candidates.len() == 1 {
        return Ok(candidates.remove(0));
    }
    let chosen = candidates.into_iter().position(|chunks| decodes(chunks, input)).unwrap_or(0);
    // The trial has used up the track's start.
    readable_tracks(input)?.into_iter().nth(chosen).ok_or(Error::NoAudioTrack)
}

/// At least one track; otherwise what is wrong with the default one.
fn readable_tracks(input: &mut Input) -> Result<Vec<Chunks>, Error> {
    let mut readable = Vec::new();
    let mut first_error = None;
    for track in container::open(input)? {
        match track.and_then(|demuxer| Chunks::new(demuxer, input)) {
            Ok(chunks) => readable.push(chunks),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    if readable.is_empty() { Err(first_error.unwrap_or(Error::NoAudioTrack)) } else { Ok(readable) }
}

fn decodes(mut chunks: Chunks, input: &mut Input) -> bool {
    let mut tried = 0;
    let mut intact = 0;
    while tried < TRIAL_PACKETS
        && let Ok(Some(chunk)) = chunks.next(input)
    {
        tried += 1;
        intact += usize::from(chunk.corrupt.is_none());
    }
    2 * intact > tried
}
