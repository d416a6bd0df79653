//! Reads audio of a constant bit rate that lies in one piece, as in WAV, AIFF and CAF.

use crate::decode::codec::{Block, Track};
use crate::decode::demuxer::{Demuxer, Event, Origin, Packet};
use crate::decode::input::Input;
use crate::error::Error;

/// About how much goes into one packet.
const PACKET_BYTES: usize = 1 << 14;

struct BlockDemuxer {
    /// Taken by the first event.
    track: Option<Track>,
    block: Block,
    position: u64,
    end: u64,
    seconds: f64,
    /// Set if the file is shorter than its header says, and taken by the last event.
    stated_seconds: Option<f64>,
}

/// Reads `stated_bytes` from `start`, or without them all that the file has.
pub fn open(
    input: &Input,
    track: Track,
    start: u64,
    stated_bytes: Option<u64>,
) -> Result<Box<dyn Demuxer>, Error> {
    let block = track.block().ok_or(Error::Layout { channels: track.channels, rate: track.rate })?;
    let to_seconds =
        |bytes: u64| (bytes / block.bytes as u64) as f64 * block.frames as f64 / f64::from(track.rate);
    let available = input.length().saturating_sub(start);
    let bytes = stated_bytes.map_or(available, |stated| stated.min(available));
    let seconds = to_seconds(bytes);
    let stated_seconds = stated_bytes.map(to_seconds).filter(|&stated| stated > seconds);
    let end = start + bytes - bytes % block.bytes as u64;
    Ok(Box::new(BlockDemuxer { track: Some(track), block, position: start, end, seconds, stated_seconds }))
}

impl Demuxer for BlockDemuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        if let Some(track) = self.track.take() {
            return Ok(Some(Event::Start(track, Origin::At(0.0))));
        }
        if self.position == self.end {
            return Ok(self
                .stated_seconds
                .take()
                .map(|seconds| Event::CutOff { stated_seconds: Some(seconds) }));
        }
        // An ADPCM block goes alone, so that a corrupt one costs no other.
        let blocks = if self.block.frames > 1 { 1 } else { PACKET_BYTES.div_ceil(self.block.bytes) };
        let bytes = (self.end - self.position).min((blocks * self.block.bytes) as u64);
        let packet = Packet::new(input.bytes(self.position, bytes as usize)?);
        self.position += bytes;
        Ok(Some(Event::Packet(packet)))
    }

    fn expected_seconds(&self) -> Option<f64> {
        Some(self.seconds)
    }
}
