//! Reads FLAC files.
//!
//! A frame does not state its size, so it ends where the header with the next number begins. Where there is no such
//! header (at the end, before a tag, or at damage), its checksum shows its end.

mod frame;
mod metadata;

use std::collections::VecDeque;

use self::frame::Frame;
pub use self::metadata::Metadata;
use self::metadata::{BLOCK_HEADER_BYTES, BlockHeader};
use crate::decode::demuxer::{Demuxer, Event, Origin, Packet};
use crate::decode::fields::Fields;
use crate::decode::input::Input;
use crate::error::Error;

pub const SIGNATURE: &[u8] = b"fLaC";
/// The signature with the header of a `STREAMINFO` block that is not the last.
const JOINED_FILE: &[u8] = b"fLaC\0\0\0\x22";
/// How many headers are tried as a frame's successor. Compressed data looks like one about once in 4 GB.
const MAX_FALSE_HEADERS: usize = 3;
/// The end of the file that is searched for the last frame.
const TAIL_BYTES: u64 = 1 << 17;
/// Tags can explain this many bytes after the last frame of a file that is shorter than it says.
const MAX_TRAILING_BYTES: u64 = 1024;

struct FlacDemuxer {
    stream: Metadata,
    /// The frame to read next.
    frame: Option<Frame>,
    usual_samples: u64,
    events: VecDeque<Event>,
    expected_seconds: Option<f64>,
}

pub fn open(input: &mut Input, start: u64) -> Result<Box<dyn Demuxer>, Error> {
    let mut demuxer = FlacDemuxer::new(input, start)?;
    demuxer.expected_seconds = demuxer.measure(input)?;
    Ok(Box::new(demuxer))
}

/// The metadata of the stream at `start`, and the offset after it.
fn read_metadata(input: &mut Input, start: u64) -> Result<(Metadata, u64), Error> {
    let mut blocks = Vec::new();
    let mut offset = start + SIGNATURE.len() as u64;
    while let Some(header) = BlockHeader::parse(&mut Fields(input.bytes(offset, BLOCK_HEADER_BYTES)?)) {
        let bytes = BLOCK_HEADER_BYTES + header.bytes;
        if !header.is_valid()
            || header.bytes == 0 && header.is_needed()
            || offset + bytes as u64 > input.length()
        {
            break;
        }
        if header.is_needed() {
            blocks.extend(input.bytes(offset, bytes)?);
        }
        offset += bytes as u64;
        if header.is_last {
            break;
        }
    }
    Ok((Metadata::parse(&blocks)?, offset))
}

impl FlacDemuxer {
    fn new(input: &mut Input, start: u64) -> Result<Self, Error> {
        let (stream, audio_start) = read_metadata(input, start)?;
        let frame = Frame::find(input, &stream, audio_start, u64::MAX)?;
        let mut events = VecDeque::from([Event::Start(stream.track.clone(), Origin::AfterFirstSample(0.0))]);
        let start_is_lost = match frame {
            Some(frame) => frame.offset > audio_start && frame.first_sample(1) > 0,
            None => stream.stated_frames > 0,
        };
        if start_is_lost {
            events.push_back(Event::Lost);
        }
        let usual_samples = frame.map_or(0, |frame| frame.samples);
        Ok(Self { stream, frame, usual_samples, events, expected_seconds: None })
    }

    fn seconds(&self, samples: u64) -> f64 {
        samples as f64 / f64::from(self.stream.track.rate)
    }

    fn end_sample(&self, frame: &Frame) -> u64 {
        frame.first_sample(self.usual_samples) + frame.samples
    }

    /// The duration from the first frame to the last, since the stated one may be stale or missing.
    fn measure(&self, input: &mut Input) -> Result<Option<f64>, Error> {
        let Some(first) = self.frame else { return Ok(None) };
        let mut end = self.stream.stated_frames;
        let mut offset = input.length().saturating_sub(TAIL_BYTES).max(first.offset);
        while let Some(frame) = Frame::find(input, &self.stream, offset, u64::MAX)? {
            end = self.end_sample(&frame);
            offset = frame.offset + 1;
        }
        let samples = end.saturating_sub(first.first_sample(self.usual_samples));
        Ok((samples > 0).then(|| self.seconds(samples)))
    }

    fn successor(&self, input: &mut Input, frame: &Frame) -> Result<Option<Frame>, Error> {
        let limit = frame.offset + frame.max_bytes(&self.stream);
        let mut offset = frame.offset;
        for _ in 0..MAX_FALSE_HEADERS {
            let Some(next) = Frame::find(input, &self.stream, offset + 1, limit)? else { break };
            if frame.is_followed_by(&next) {
                return Ok(Some(next));
            }
            offset = next.offset;
        }
        Ok(None)
    }

    fn packet(&self, frame: &Frame, data: &[u8]) -> Event {
        Event::Packet(Packet::at(self.seconds(frame.first_sample(self.usual_samples)), data))
    }

    /// Reads a frame that has no successor, and finds where to go on.
    fn read_last_of_run(&mut self, input: &mut Input, frame: &Frame) -> Result<(), Error> {
        let next = Frame::find(input, &self.stream, frame.offset + 1, u64::MAX)?;
        let gap_end = next.map_or(input.length(), |next| next.offset);
        let joined_file = input.find(JOINED_FILE, frame.offset, gap_end)?;
        let room = joined_file.unwrap_or(gap_end) - frame.offset;
        let bytes = input.bytes(frame.offset, room.min(frame.max_bytes(&self.stream)) as usize)?;
        let length = frame::checksummed_length(bytes);
        if let Some(length) = length {
            self.events.push_back(self.packet(frame, &bytes[..length]));
        }
        let unread = room - length.unwrap_or(0) as u64;

        if let Some(start) = joined_file {
            let joined = Self::new(input, start)?;
            self.events.extend(length.is_none().then_some(Event::Lost));
            self.events.extend(joined.events);
            self.stream = joined.stream;
            self.usual_samples = joined.usual_samples;
            self.frame = joined.frame;
        } else if next.is_some() {
            self.events.extend((unread > 0).then_some(Event::Lost));
            self.frame = next;
        } else {
            let is_short = self.end_sample(frame) < self.stream.stated_frames;
            // Zeros keep a checksum at 0, so the frame's length takes in the blank rest of a broken download.
            let has_blank_rest = bytes.ends_with(&[0; 8]);
            if length.is_none() || (is_short && (unread > MAX_TRAILING_BYTES || has_blank_rest)) {
                let stated_seconds = Some(self.seconds(self.stream.stated_frames));
                self.events.push_back(Event::CutOff { stated_seconds });
            }
        }
        Ok(())
    }
}

impl Demuxer for FlacDemuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        while self.events.is_empty()
            && let Some(frame) = self.frame.take()
        {
            if let Some(next) = self.successor(input, &frame)? {
                self.frame = Some(next);
                let data = input.bytes(frame.offset, (next.offset - frame.offset) as usize)?;
                return Ok(Some(self.packet(&frame, data)));
            }
            self.read_last_of_run(input, &frame)?;
        }
        Ok(self.events.pop_front())
    }

    fn expected_seconds(&self) -> Option<f64> {
        self.expected_seconds
    }
}
