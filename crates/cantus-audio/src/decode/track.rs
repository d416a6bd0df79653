//! Places decoded packets on the player's timeline, and notices when some are missing.

use std::io::{ErrorKind, Seek};

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_VORBIS};
use symphonia::core::errors::Error as SymphoniaError;
use symphonia::core::formats::{FormatReader, TrackType, probe::Hint, well_known as formats};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::codec::{Codec, OPUS_RATE};
use super::mpeg::Ending;
use super::{ends, mp4, mpeg, source::Source};
use crate::{Error, checks::check_samples};

/// Matroska rounds times to milliseconds, and muxers of live streams jitter by more.
const MATROSKA_JITTER: f64 = 0.015;
/// A track that starts later than this is taken to be damaged.
const LONGEST_LEAD_IN: f64 = 600.0;

/// What the container says about one logical stream, in seconds of decoded samples.
struct Timing {
    track: u32,
    parameters: AudioCodecParameters,
    seconds_per_tick: f64,
    /// Dropped from the start; negative where silence comes first.
    skip: f64,
    /// Played after that, where exact.
    length: Option<f64>,
    expected: Option<f64>,
}

pub struct TrackReader {
    format: Box<dyn FormatReader>,
    codec: Codec,
    timing: Timing,
    run: Option<mpeg::Run>,
    open_ended: bool,
    last_ogg_stream: Option<u32>,
    packets: u64,
    /// The container's time for decoded frame 0, in seconds.
    origin: Option<f64>,
    decoded: u64,
    delivered: u64,
    samples: Vec<f32>,
    failed: bool,
}

impl Timing {
    fn of(format: &dyn FormatReader, edits: &[mp4::Edit], rate: u32) -> Result<(Self, Codec), Error> {
        let no_audio = || Error::Unsupported("it has no audio track in a supported codec".into());
        let track = format.default_track(TrackType::Audio).ok_or_else(no_audio)?;
        let parameters =
            track.codec_params.as_ref().and_then(|all| all.audio()).ok_or_else(no_audio)?.clone();
        let codec = Codec::new(&parameters, rate)?;
        let frame = 1.0 / f64::from(if codec.pre_skip.is_some() { OPUS_RATE } else { codec.rate });
        let seconds_per_tick =
            track.time_base.map_or(frame, |base| f64::from(base.numer.get()) / f64::from(base.denom.get()));
        let stated = track.num_frames.map(|frames| frames as f64 * frame);
        let mut skip = codec.pre_skip.or(track.delay.map(u64::from)).unwrap_or(0) as f64 * frame;
        // Ogg marks its end in the last packet, and an MP4's index is read to its end or fails.
        let mut length = stated.filter(|_| {
            ![formats::FORMAT_ID_OGG, formats::FORMAT_ID_ISOMP4].contains(&format.format_info().format)
        });
        if let Some(edit) = edits.iter().find(|edit| edit.track == track.id) {
            skip = edit.skipped_ticks as f64 * seconds_per_tick - edit.lead_in;
            length = edit.seconds.map(|seconds| seconds + edit.lead_in);
        }
        let media = format.media_info();
        let whole = media.time_base.zip(media.duration).and_then(|(base, ticks)| base.calc_duration(ticks));
        let expected = length.or(stated).or(whole.map(|time| time.as_secs_f64()));
        Ok((Self { track: track.id, parameters, seconds_per_tick, skip, length, expected }, codec))
    }
}

impl TrackReader {
    pub fn open(mut source: Source) -> Result<Self, Error> {
        if source.length == 0 {
            return Err(Error::Empty);
        }
        let head = source.read_at(0, 256)?;
        let open_ended = ends::is_open_ended(&head, source.length);
        let last_ogg_stream = ends::last_ogg_stream(&head, &mut source)?;
        let edits = mp4::edits(&mut source)?;
        let may_be_raw =
            [&b"ID3"[..], &[0xff], &[0]].iter().any(|start| head.starts_with(start)) && edits.is_empty();
        let run = if may_be_raw { mpeg::first_run(&mut source)? } else { None };
        source.rewind()?;

        let stream = MediaSourceStream::new(Box::new(source), Default::default());
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| match error {
                SymphoniaError::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => error.into(),
                _ => Error::Unsupported(
                    "it is not audio in a supported format, or it is damaged or cut off".into(),
                ),
            })?;
        let (mut timing, codec) = Timing::of(format.as_ref(), &edits, OPUS_RATE)?;
        let is_raw = [formats::FORMAT_ID_MP3, formats::FORMAT_ID_ADTS].contains(&format.format_info().format);
        let run = run.filter(|_| is_raw);
        if open_ended || (is_raw && !run.is_some_and(|run| run.states_length)) {
            timing.length = None;
        }
        if open_ended {
            timing.expected = None;
        }
        let samples = Vec::new();
        Ok(Self {
            format,
            codec,
            timing,
            run,
            open_ended,
            last_ogg_stream,
            packets: 0,
            origin: None,
            decoded: 0,
            delivered: 0,
            samples,
            failed: false,
        })
    }

    pub fn prefer_rate(&mut self, rate: u32) -> Result<(), Error> {
        if self.packets == 0 {
            self.codec = Codec::new(&self.timing.parameters, rate)?;
        }
        Ok(())
    }

    pub fn rate(&self) -> u32 {
        self.codec.rate
    }

    pub fn channels(&self) -> usize {
        self.codec.channels
    }

    pub fn expected_seconds(&self) -> Option<f64> {
        self.timing.expected
    }

    /// A length that is not exact may be a rough guess.
    pub fn least_seconds(&self) -> f64 {
        self.timing.length.or(self.timing.expected.map(|guess| guess / 1.5)).unwrap_or(0.0)
    }

    /// The next samples, perhaps none, or `None` at the end. After an error, every later call fails too.
    pub fn next_block(&mut self) -> Result<Option<&[f32]>, Error> {
        if self.failed {
            return Err(self.damaged("decoding has already failed"));
        }
        self.failed = true;
        let more = match self.next_packet()? {
            Some(packet) => self.decode(&packet).map(|()| true)?,
            None => self.check_complete().map(|()| false)?,
        };
        self.failed = false;
        Ok(more.then_some(&self.samples))
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.rate())
    }

    fn frames(&self, seconds: f64) -> u64 {
        (seconds * f64::from(self.rate())).round() as u64
    }

    fn is(&self, container: symphonia::core::formats::FormatId) -> bool {
        self.format.format_info().format == container
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { seconds: self.seconds(self.delivered), cause: cause.to_string() }
    }

    fn cut_off(&self) -> Error {
        Error::CutOff { seconds: self.seconds(self.delivered) }
    }

    /// Many old MP3 files end in a scrap of a frame. After the song has died away, nothing is missing.
    fn has_faded(&self) -> bool {
        self.samples.iter().all(|sample| sample.abs() < 0.002)
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        match self.run.filter(|run| self.packets == run.audio_frames).map(|run| run.ending) {
            Some(Ending::CutOff) if self.timing.length.is_none() && !self.has_faded() => {
                return Err(self.cut_off());
            }
            Some(Ending::Clean | Ending::CutOff) => return Ok(None),
            Some(Ending::Hole) => return Err(self.damaged("frames are missing")),
            None => {}
        }
        loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.timing.track => {}
                Ok(packet) => return Ok(packet),
                Err(SymphoniaError::ResetRequired) => self.start_chained_stream()?,
                Err(SymphoniaError::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return if self.open_ended { Ok(None) } else { Err(self.cut_off()) };
                }
                Err(SymphoniaError::IoError(error)) => return Err(error.into()),
                Err(error) => return Err(self.damaged(error)),
            }
        }
    }

    fn start_chained_stream(&mut self) -> Result<(), Error> {
        let (timing, codec) = Timing::of(self.format.as_ref(), &[], self.rate())?;
        if (codec.rate, codec.channels) != (self.rate(), self.channels()) {
            return Err(self.damaged("the rate or the channels change"));
        }
        (self.timing, self.codec, self.origin, self.decoded) = (timing, codec, None, 0);
        Ok(())
    }

    fn decode(&mut self, packet: &Packet) -> Result<(), Error> {
        self.codec.decode(packet, &mut self.samples).map_err(|cause| self.damaged(cause))?;
        self.packets += 1;
        self.check_continuous(packet)?;

        let (channels, first) = (self.channels(), self.decoded);
        self.decoded += (self.samples.len() / channels) as u64;
        let mut end = self.decoded;
        if self.is(formats::FORMAT_ID_OGG) {
            end =
                end.saturating_sub(self.frames(packet.trim_end.get() as f64 * self.timing.seconds_per_tick));
        }
        if let Some(length) = self.timing.length {
            end = end.min(self.frames(length + self.timing.skip));
        }
        let end = end.max(first);
        let start = self.frames(self.timing.skip).clamp(first, end);
        self.samples.truncate((end - first) as usize * channels);
        self.samples.drain(..(start - first) as usize * channels);
        if self.packets == 1 && self.timing.skip < 0.0 {
            if -self.timing.skip > LONGEST_LEAD_IN {
                return Err(self.damaged("the track starts more than ten minutes late"));
            }
            self.samples
                .splice(..0, std::iter::repeat_n(0.0, self.frames(-self.timing.skip) as usize * channels));
        }
        check_samples(&self.samples, channels, self.rate(), self.delivered)?;
        self.delivered += (self.samples.len() / channels) as u64;
        Ok(())
    }

    /// Compares the packet's time with the count of decoded frames.
    fn check_continuous(&mut self, packet: &Packet) -> Result<(), Error> {
        let time = packet.pts.get() as f64 * self.timing.seconds_per_tick;
        let matroska = self.is(formats::FORMAT_ID_MKV);
        if self.packets == 1 && matroska && (time + self.timing.skip).abs() > MATROSKA_JITTER {
            self.timing.skip = -time;
        }
        let drift = time - self.seconds(self.decoded);
        let drift = drift - *self.origin.get_or_insert(drift);
        let tolerance = match self.timing.parameters.codec {
            // Muxers disagree on which of two overlapping Vorbis windows a time belongs to.
            CODEC_ID_VORBIS => 4096.0 / f64::from(self.rate()),
            CODEC_ID_AAC if !matroska => 1024.0 / f64::from(self.rate()),
            _ => MATROSKA_JITTER,
        };
        if drift.abs() > tolerance { Err(self.damaged("packets are missing")) } else { Ok(()) }
    }

    fn check_complete(&self) -> Result<(), Error> {
        // An MP4's length is rounded to its movie clock, and may be that of the longest track.
        let stated = self.timing.length.filter(|_| !self.is(formats::FORMAT_ID_ISOMP4));
        // A LAME header may count the decoder's delay past the last frame.
        let slack = if self.is(formats::FORMAT_ID_MP3) { 529 } else { 0 };
        if stated.is_some_and(|length| self.delivered + slack < self.frames(length)) {
            Err(self.cut_off())
        } else if self
            .last_ogg_stream
            .is_some_and(|last| last != self.timing.track && self.format.tracks().len() == 1)
        {
            Err(self.damaged("a chained stream cannot be read"))
        } else if self.delivered == 0 {
            Err(Error::Empty)
        } else {
            Ok(())
        }
    }
}
