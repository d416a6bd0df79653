//! Walks the frames of a raw stream, and groups them into unbroken runs and the runs into the files that were joined.

use std::io;
use std::ops::Range;

use super::info::{INFO_BYTES, Info};
use crate::decode::codec::{FrameFormat, FrameHeader, HEADER_BYTES};
use crate::decode::container::tags;
use crate::decode::input::Input;

/// This many headers in a row do not occur by chance.
const CONVINCING_RUN: usize = 4;
/// The first frame must begin within this many bytes, or the file is something else.
const MAX_LEADING_BYTES: u64 = 1 << 20;

/// Frames of one format that follow each other without a break.
#[derive(Debug, Clone)]
pub struct Run {
    pub bytes: Range<u64>,
    pub format: FrameFormat,
    pub frames: u64,
    /// The least and the greatest size of a frame.
    pub frame_bytes: [usize; 2],
    /// The bytes before it that are neither frames nor tags.
    pub stray_bytes: u64,
}

/// One encoder's output.
#[derive(Debug, Default)]
pub struct Part {
    pub info: Option<Info>,
    pub runs: Vec<Run>,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub parts: Vec<Part>,
    /// The bytes after the last frame that are not tags.
    pub stray_bytes: u64,
    pub ends_inside_frame: bool,
}

impl Scan {
    pub fn new(input: &mut Input, range: Range<u64>) -> io::Result<Self> {
        let mut scan = Self::default();
        let mut offset = range.start;
        // The format of the frame that ends at `offset`.
        let mut previous = None;
        while offset < range.end && (!scan.parts.is_empty() || scan.stray_bytes < MAX_LEADING_BYTES) {
            let Some(header) = frame_at(input, offset, range.end, previous)? else {
                let after_tags = tags::skip(input, offset)?;
                if after_tags > offset {
                    offset = after_tags;
                } else {
                    offset += 1;
                    scan.stray_bytes += 1;
                    previous = None;
                }
                continue;
            };
            if offset + header.bytes as u64 > range.end {
                scan.ends_inside_frame = true;
                break;
            }
            match Info::parse(input.bytes(offset, header.bytes.min(INFO_BYTES))?) {
                Some(info) => scan.parts.push(Part { info: Some(info), runs: Vec::new() }),
                None => scan.add_frame(offset, header),
            }
            scan.stray_bytes = 0;
            previous = Some(header.format);
            offset += header.bytes as u64;
        }
        scan.parts.retain(|part| !part.runs.is_empty());
        Ok(scan)
    }

    fn add_frame(&mut self, offset: u64, header: FrameHeader) {
        let end = offset + header.bytes as u64;
        let run = Run {
            bytes: offset..end,
            format: header.format,
            frames: 1,
            frame_bytes: [header.bytes; 2],
            stray_bytes: self.stray_bytes,
        };
        let Some(part) = self.parts.last_mut() else {
            // What comes before the first frame is no sign of lost time.
            self.parts.push(Part { info: None, runs: vec![Run { stray_bytes: 0, ..run }] });
            return;
        };
        match part.runs.last_mut() {
            Some(last) if last.bytes.end == offset && last.format == header.format => {
                let [least, greatest] = last.frame_bytes;
                last.frame_bytes = [least.min(header.bytes), greatest.max(header.bytes)];
                last.bytes.end = end;
                last.frames += 1;
            }
            _ => part.runs.push(run),
        }
    }
}

/// The header at `offset`, if it continues the frames before it or begins a convincing run.
fn frame_at(
    input: &mut Input,
    offset: u64,
    end: u64,
    previous: Option<FrameFormat>,
) -> io::Result<Option<FrameHeader>> {
    let Some(header) = FrameHeader::parse(input.bytes(offset, HEADER_BYTES)?) else { return Ok(None) };
    if previous == Some(header.format) {
        return Ok(Some(header));
    }
    let mut next = offset + header.bytes as u64;
    for confirmed in 1..CONVINCING_RUN {
        if confirmed > 1 && tags::skip(input, next)? == end {
            break;
        }
        match FrameHeader::parse(input.bytes(next, HEADER_BYTES)?) {
            // An encoder's first frame may differ from the audio in its channels.
            Some(later)
                if later.format.rate == header.format.rate && later.format.layer == header.format.layer =>
            {
                next += later.bytes as u64;
            }
            _ => return Ok(None),
        }
    }
    Ok(Some(header))
}
