//! Reads raw MP1, MP2, MP3 and ADTS streams.
//!
//! The whole stream is scanned first, which costs little beside decoding it. That gives its length, the files that
//! were joined in it, and the time of every run of frames.

mod info;
mod losses;
mod scan;

use std::collections::VecDeque;
use std::ops::Range;

use self::scan::{Part, Run, Scan};
use crate::decode::codec::{Coding, FrameHeader, HEADER_BYTES, Track, check_frame_format};
use crate::decode::demuxer::{Demuxer, Event, Origin, Packet};
use crate::decode::input::Input;
use crate::error::Error;

enum Step {
    Event(Event),
    Frames { bytes: Range<u64>, time: f64, stop: Option<f64> },
}

#[derive(Default)]
struct MpegDemuxer {
    steps: VecDeque<Step>,
    seconds: f64,
}

/// `None` if there are no frames in the range.
pub fn open(input: &mut Input, range: Range<u64>) -> Result<Option<Box<dyn Demuxer>>, Error> {
    let scan = Scan::new(input, range)?;
    let runs = scan.parts.iter().flat_map(|part| &part.runs);
    let Some(longest) = runs.clone().max_by_key(|run| run.frames) else { return Ok(None) };
    check_frame_format(longest.format)?;
    // A jingle in front does not set the rate, and mono does not cost the stereo that follows it.
    let is_stereo = runs.clone().any(|run| run.format.channels == 2);
    let track = Track::new(Coding::Framed, longest.format.rate, if is_stereo { 2 } else { 1 });

    let mut demuxer = MpegDemuxer::default();
    let has_ragged_end = scan.ends_inside_frame || scan.stray_bytes > 0;
    let mut missing_frames = 0;
    for (index, part) in scan.parts.iter().enumerate() {
        let is_last = index + 1 == scan.parts.len();
        missing_frames = demuxer.add_part(part, &track, is_last && has_ragged_end);
    }
    // Some encoders count their own first frame, so one whole frame too few is no sign of a cut.
    if missing_frames > u64::from(!has_ragged_end) {
        let stated_seconds = Some(demuxer.seconds + missing_frames as f64 * longest.format.seconds());
        demuxer.steps.push_back(Step::Event(Event::CutOff { stated_seconds }));
    } else if scan.ends_inside_frame {
        demuxer.steps.push_back(Step::Event(Event::Scrap));
    }
    Ok(Some(Box::new(demuxer)))
}

impl MpegDemuxer {
    /// Plans the reading of a part, and returns the frames by which it is shorter than its encoder says.
    fn add_part(&mut self, part: &Part, track: &Track, is_cut_off: bool) -> u64 {
        let info = part.info.unwrap_or_default();
        let format = part.runs[0].format;
        let rate = f64::from(format.rate);
        let losses = losses::lost_frames(part, is_cut_off);
        let frames_with_loss = |(run, lost): (&Run, &Option<u64>)| run.frames + lost.unwrap_or(0);
        let frames: u64 = part.runs.iter().zip(&losses).map(frames_with_loss).sum();
        // The padding is where the encoder says only if the frames are those that it counted.
        let stop = (info.frames == Some(frames))
            .then(|| frames as f64 * format.seconds() - f64::from(info.padding) / rate);

        let delay = f64::from(info.delay) / rate;
        self.steps.push_back(Step::Event(Event::Start(track.clone(), Origin::At(delay))));
        let mut time = 0.0;
        for (run, lost) in part.runs.iter().zip(losses) {
            if let Some(lost) = lost {
                self.steps.push_back(Step::Event(Event::Lost));
                time += lost as f64 * run.format.seconds();
            }
            self.steps.push_back(Step::Frames { bytes: run.bytes.clone(), time, stop });
            time += run.frames as f64 * run.format.seconds();
        }
        self.seconds += stop.unwrap_or(time) - delay;
        info.frames.unwrap_or(0).saturating_sub(frames)
    }
}

impl Demuxer for MpegDemuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        let (mut bytes, time, stop) = match self.steps.pop_front() {
            None => return Ok(None),
            Some(Step::Event(event)) => return Ok(Some(event)),
            Some(Step::Frames { bytes, time, stop }) => (bytes, time, stop),
        };
        // Only a file that has changed since the scan has no header here.
        let Some(header) = FrameHeader::parse(input.bytes(bytes.start, HEADER_BYTES)?) else {
            return Ok(Some(Event::Lost));
        };
        let packet = Packet { stop, ..Packet::at(time, input.bytes(bytes.start, header.bytes)?) };
        bytes.start += header.bytes as u64;
        if !bytes.is_empty() {
            self.steps.push_front(Step::Frames { bytes, time: time + header.format.seconds(), stop });
        }
        Ok(Some(Event::Packet(packet)))
    }

    fn expected_seconds(&self) -> Option<f64> {
        Some(self.seconds)
    }
}
