//! What every container is turned into: a sequence of [`Event`]s for one audio track.
//!
//! Times are seconds on the container's own clock, which need not start at 0.

use super::codec::Track;
use super::input::Input;
use crate::error::Error;

/// Far above any real packet. A larger size is damage, and is not allocated.
pub const MAX_PACKET_BYTES: usize = 1 << 24;
/// The most audio tracks of a file that are tried.
pub const MAX_TRACKS: usize = 16;

/// Reads one audio track of a container.
pub trait Demuxer: Send + Sync {
    /// The next event, or `None` after the last. An [`Event::Start`] comes before any packet.
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error>;

    /// The likely duration in seconds.
    fn expected_seconds(&self) -> Option<f64>;
}

/// A file's audio tracks with the default one first; for a track that cannot be read, the reason.
pub type Tracks = Vec<Result<Box<dyn Demuxer>, Error>>;

pub enum Event {
    /// A part with its own decoder and clock begins: the track itself, a link of an Ogg chain, one of several
    /// joined files, or an entry of an edit list. Parts are played back to back.
    Start(Track, Origin),
    Packet(Packet),
    /// Unreadable bytes were passed over. The next packet's time shows how much they held.
    Lost,
    /// The file ends too early.
    CutOff {
        /// The duration that the whole file should have.
        stated_seconds: Option<f64>,
    },
    /// A stream that states no length ends inside a frame. Many old MP3 files do, after the song has died away.
    Scrap,
}

/// The time at which a part begins to play. Earlier samples are dropped, and silence leads up to later ones.
#[derive(Debug, Clone, Copy)]
pub enum Origin {
    At(f64),
    /// This many seconds after its first sample, whatever time that has.
    AfterFirstSample(f64),
}

/// One unit of a codec's input.
#[derive(Default)]
pub struct Packet {
    pub data: Vec<u8>,
    pub timestamp: Option<Timestamp>,
    /// The time at which the part stops playing, where the container says so.
    pub stop: Option<f64>,
    /// Seconds at the packet's end that are not played.
    pub padding: f64,
}

#[derive(Debug, Clone, Copy)]
pub enum Timestamp {
    /// The time of the packet's first sample.
    Start(f64),
    /// The time just after its last sample.
    End(f64),
}

impl Packet {
    /// A packet that follows on from the one before.
    pub fn new(data: impl Into<Vec<u8>>) -> Self {
        Self { data: data.into(), ..Self::default() }
    }

    /// A packet whose first sample is at `time`.
    pub fn at(time: f64, data: impl Into<Vec<u8>>) -> Self {
        Self { timestamp: Some(Timestamp::Start(time)), ..Self::new(data) }
    }
}
