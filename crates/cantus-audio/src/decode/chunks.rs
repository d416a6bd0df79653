//! Decodes a track packet by packet, and notes what went wrong on the way.

use std::mem;
use std::ops::Range;

use super::codec::{Codec, Coding, Format, Track};
use super::demuxer::{Demuxer, Event, Origin, Packet, Timestamp};
use super::input::Input;
use crate::checks::all_finite;
use crate::error::Error;

/// Seconds by which timestamps may miss the count of samples. Matroska rounds them to milliseconds, and muxers of
/// live streams jitter by more.
const TIMESTAMP_TOLERANCE: f64 = 0.015;
/// Muxers disagree on which of two overlapping Vorbis windows a timestamp belongs to. This is the usual long one.
const VORBIS_WINDOW_FRAMES: f64 = 2048.0;
/// A peak of -54 dB, under which a song has died away.
const FADED_PEAK: f32 = 0.002;

/// The samples of one packet.
pub struct Chunk {
    pub samples: Vec<f32>,
    pub format: Format,
    /// The container's time for the first sample, in seconds.
    pub time: Option<f64>,
    /// By how many seconds that time can be off in an intact file.
    pub tolerance: f64,
    /// The container's time at which playing stops.
    pub stop: Option<f64>,
    /// Set in the first chunk of a part.
    pub origin: Option<Origin>,
    /// Whether something before it was lost, so that only timestamps show where it belongs.
    pub follows_loss: bool,
    /// The frames that are silence in the place of corrupt data.
    pub corrupt: Option<Range<usize>>,
}

impl Chunk {
    pub fn frames(&self) -> usize {
        self.samples.len() / self.format.layout.channels()
    }

    pub fn seconds(&self) -> f64 {
        self.frames() as f64 / f64::from(self.format.rate)
    }
}

/// The sign that a file ends too early.
#[derive(Clone, Copy)]
pub struct CutOff {
    pub stated_seconds: Option<f64>,
}

pub struct Chunks {
    demuxer: Box<dyn Demuxer>,
    track: Track,
    codec: Codec,
    preferred_rate: Option<u32>,
    /// Waits for the part's first chunk.
    origin: Option<Origin>,
    /// Whether bytes were passed over since the last packet.
    lost: bool,
    /// Whether the current part's header is damaged, so that its packets cannot be decoded.
    part_is_unreadable: bool,
    last_was_corrupt: bool,
    last_time: Option<f64>,
    /// The length of the last packet that decoded: the best guess for one that does not.
    last_frames: usize,
    has_faded: bool,
    cut_off: Option<CutOff>,
}

impl Chunks {
    pub fn new(mut demuxer: Box<dyn Demuxer>, input: &mut Input) -> Result<Self, Error> {
        let (track, origin) = match demuxer.next_event(input)? {
            Some(Event::Start(track, origin)) => (track, origin),
            Some(_) => return Err(Error::Undecodable),
            None => return Err(Error::Empty),
        };
        Ok(Self {
            demuxer,
            codec: Codec::new(&track, None)?,
            track,
            preferred_rate: None,
            origin: Some(origin),
            lost: false,
            part_is_unreadable: false,
            last_was_corrupt: false,
            last_time: None,
            last_frames: 0,
            has_faded: false,
            cut_off: None,
        })
    }

    /// Asks the codec for samples at `rate` hertz, from the next part that has not begun yet.
    pub fn prefer_rate(&mut self, rate: u32) -> Result<(), Error> {
        self.preferred_rate = Some(rate);
        if self.origin.is_some() && matches!(self.track.coding, Coding::Opus(_)) {
            self.codec = Codec::new(&self.track, self.preferred_rate)?;
        }
        Ok(())
    }

    pub fn format(&self) -> Format {
        self.codec.format()
    }

    pub fn expected_seconds(&self) -> Option<f64> {
        self.demuxer.expected_seconds()
    }

    pub fn into_demuxer(self) -> Box<dyn Demuxer> {
        self.demuxer
    }

    /// After the last chunk, whether there should have been more.
    pub fn cut_off(&self) -> Option<CutOff> {
        self.cut_off.or(self.lost.then_some(CutOff { stated_seconds: None }))
    }

    pub fn next(&mut self, input: &mut Input) -> Result<Option<Chunk>, Error> {
        while let Some(event) = self.demuxer.next_event(input)? {
            match event {
                Event::Packet(_) if self.part_is_unreadable => self.lost = true,
                Event::Packet(packet) => return Ok(Some(self.decode(&packet))),
                Event::Start(track, origin) => self.start_part(track, origin),
                Event::Lost => self.lost = true,
                Event::CutOff { stated_seconds } => self.cut_off = Some(CutOff { stated_seconds }),
                Event::Scrap if self.has_faded => {}
                Event::Scrap => self.cut_off = Some(CutOff { stated_seconds: None }),
            }
        }
        Ok(None)
    }

    fn start_part(&mut self, track: Track, origin: Origin) {
        let codec = Codec::new(&track, self.preferred_rate);
        self.part_is_unreadable = codec.is_err();
        if let Ok(codec) = codec {
            self.codec = codec;
            self.track = track;
            self.origin = Some(origin);
            self.last_time = None;
        }
    }

    fn decode(&mut self, packet: &Packet) -> Chunk {
        let decoded = self.codec.decode(&packet.data);
        let format = self.codec.format();
        let channels = format.layout.channels();
        let rate = f64::from(format.rate);
        let is_corrupt = decoded.is_none();
        let mut samples = decoded.unwrap_or_else(|| vec![0.0; self.last_frames * channels]);
        self.last_frames = samples.len() / channels;
        self.has_faded = samples.iter().all(|sample| sample.abs() < FADED_PEAK);

        let time = self.start_time(packet, self.last_frames as f64 / rate);
        let played_frames = self.last_frames.saturating_sub((packet.padding * rate).round() as usize);
        samples.truncate(played_frames * channels);
        let corrupt =
            if is_corrupt { Some(0..played_frames) } else { silence_non_finite(&mut samples, channels) };

        let follows_loss = mem::take(&mut self.lost) || self.last_was_corrupt;
        self.last_was_corrupt = is_corrupt;
        let tolerance = match self.track.coding {
            Coding::Vorbis(_) => TIMESTAMP_TOLERANCE + VORBIS_WINDOW_FRAMES / rate,
            _ => TIMESTAMP_TOLERANCE,
        };
        let origin = self.origin.take();
        Chunk { samples, format, time, tolerance, stop: packet.stop, origin, follows_loss, corrupt }
    }

    /// A timestamp that only repeats the last one says nothing.
    fn start_time(&mut self, packet: &Packet, seconds: f64) -> Option<f64> {
        let time = match packet.timestamp? {
            Timestamp::Start(time) => time,
            Timestamp::End(time) => time - seconds,
        };
        let is_repeat = self.last_time.replace(time) == Some(time);
        (time.is_finite() && !is_repeat).then_some(time)
    }
}

/// Replaces NaN and infinite samples by silence, and returns the frames from the first to the last of them.
fn silence_non_finite(samples: &mut [f32], channels: usize) -> Option<Range<usize>> {
    if all_finite(samples) {
        return None;
    }
    let first = samples.iter().position(|sample| !sample.is_finite())?;
    let last = samples.iter().rposition(|sample| !sample.is_finite())?;
    for sample in &mut samples[first..=last] {
        if !sample.is_finite() {
            *sample = 0.0;
        }
    }
    Some(first / channels..last / channels + 1)
}
