//! Reads Matroska and WebM (RFC 9559).

mod clusters;
mod ebml;
mod lacing;
mod tracks;

use std::collections::VecDeque;

use self::clusters::{Block, Clusters, Found};
use self::ebml::{Body, Element, id};
use crate::decode::demuxer::{
    Demuxer, Event, MAX_PACKET_BYTES, MAX_TRACKS, Origin, Packet, Timestamp, Tracks,
};
use crate::decode::input::Input;
use crate::error::Error;

pub const SIGNATURE: &[u8] = &id::EBML.to_be_bytes();
const BAD_HEADER: Error = Error::Header("Matroska");
const AUDIO_TRACK: u64 = 2;
const NANOSECOND: f64 = 1e-9;
const DEFAULT_TICK_NANOSECONDS: u64 = 1_000_000;
/// The earliest of this many blocks starts the file. Video is stored a few frames out of order.
const OPENING_BLOCKS: usize = 32;
/// Seconds by which the last block may miss the stated duration: laced blocks are long.
const DURATION_TOLERANCE: f64 = 2.0;
/// Muxers strip a few bytes from each packet at most.
const MAX_STRIPPED_BYTES: usize = 64;

/// The elements in front of the clusters.
#[derive(Default)]
struct Head {
    info: Vec<u8>,
    tracks: Vec<u8>,
    end: u64,
}

/// The segment's clock, in seconds.
#[derive(Clone, Copy)]
struct Clock {
    tick: f64,
    /// The time of the earliest block of any track, from which a player counts.
    start: f64,
    duration: Option<f64>,
}

struct MatroskaDemuxer {
    clusters: Clusters,
    clock: Clock,
    track_number: u64,
    codec_delay: f64,
    stripped_header: Vec<u8>,
    /// The time of the latest block of any track.
    time: f64,
    events: VecDeque<Event>,
}

pub fn open(input: &mut Input, start: u64) -> Result<Tracks, Error> {
    let head = Head::read(input, start)?;
    let mut entries: Vec<_> =
        Body(&head.tracks).children(id::TRACK_ENTRY).take(usize::from(u8::MAX)).collect();
    if entries.is_empty() {
        return Err(BAD_HEADER);
    }
    let numbers = entries.iter().filter_map(|entry| entry.integer(id::TRACK_NUMBER)).collect();
    let clusters = Clusters::new(head.end, numbers);
    let clock = Clock::read(input, Body(&head.info), clusters.clone())?;

    entries.retain(|entry| entry.integer(id::TRACK_TYPE) == Some(AUDIO_TRACK));
    entries.sort_by_key(|entry| entry.integer(id::FLAG_DEFAULT) == Some(0));
    let open_track = |entry| MatroskaDemuxer::open(entry, clusters.clone(), clock);
    Ok(entries.into_iter().take(MAX_TRACKS).map(open_track).collect())
}

impl Head {
    fn read(input: &mut Input, start: u64) -> Result<Self, Error> {
        let mut head = Self::default();
        let mut offset = start;
        let mut first_cluster = None;
        while let Some(element) = Element::at(input, offset)? {
            if element.id == id::SEGMENT {
                offset = element.body;
                continue;
            }
            if element.id == id::CLUSTER {
                first_cluster.get_or_insert(offset);
                // An editor that had no room for the changed tracks has put them after the clusters.
                if !head.tracks.is_empty() {
                    break;
                }
            }
            let Some(end) = element.end.filter(|&end| end <= input.length()) else { break };
            let bytes = (end - element.body).min(MAX_PACKET_BYTES as u64) as usize;
            match element.id {
                id::INFO => head.info = input.bytes(element.body, bytes)?.to_vec(),
                id::TRACKS => {
                    head.tracks = input.bytes(element.body, bytes)?.to_vec();
                    head.end = end;
                }
                _ => {}
            }
            offset = end;
        }
        head.end = first_cluster.unwrap_or(head.end);
        Ok(head)
    }
}

impl Clock {
    fn read(input: &mut Input, info: Body, mut clusters: Clusters) -> Result<Self, Error> {
        let tick = info.integer(id::TIMESTAMP_SCALE).unwrap_or(DEFAULT_TICK_NANOSECONDS) as f64 * NANOSECOND;
        let duration = info.float(id::DURATION).map(|ticks| ticks * tick).filter(|&seconds| seconds > 0.0);
        let mut earliest = None;
        for _ in 0..OPENING_BLOCKS {
            let Some(Found::Block(block)) = clusters.next(input)? else { break };
            earliest = Some(block.timestamp.min(earliest.unwrap_or(f64::INFINITY)));
        }
        // What is stamped before 0 is a codec's delay.
        Ok(Self { tick, start: earliest.unwrap_or(0.0).max(0.0) * tick, duration })
    }

    /// Some muxers state the duration from 0, and others from the first block.
    fn seconds(self) -> Option<f64> {
        self.duration.map(|duration| if duration > self.start { duration - self.start } else { duration })
    }
}

impl MatroskaDemuxer {
    fn open(entry: Body, clusters: Clusters, clock: Clock) -> Result<Box<dyn Demuxer>, Error> {
        let stripped_header = tracks::stripped_header(entry)?;
        if stripped_header.len() > MAX_STRIPPED_BYTES {
            return Err(BAD_HEADER);
        }
        let track = tracks::track(entry)?;
        let stated_delay = entry.integer(id::CODEC_DELAY).map(|delay| delay as f64 * NANOSECOND);
        Ok(Box::new(Self {
            clusters,
            clock,
            track_number: entry.integer(id::TRACK_NUMBER).ok_or(BAD_HEADER)?,
            codec_delay: stated_delay.unwrap_or(track.pre_skip()),
            stripped_header,
            time: clock.start,
            events: VecDeque::from([Event::Start(track, Origin::At(clock.start))]),
        }))
    }

    fn read_block(&mut self, input: &mut Input, block: &Block) -> Result<(), Error> {
        let bytes = (block.data.end - block.data.start).min(MAX_PACKET_BYTES as u64) as usize;
        let Some(packets) = lacing::packets(block.flags, input.bytes(block.data.start, bytes)?) else {
            self.events.push_back(Event::Lost);
            return Ok(());
        };
        let latest = self.clock.duration.map(|duration| self.clock.start + duration + DURATION_TOLERANCE);
        let is_believable = latest.is_none_or(|latest| self.time <= latest);
        for (index, data) in packets.iter().enumerate() {
            let mut packet = Packet::new([&self.stripped_header, *data].concat());
            if index == 0 && is_believable {
                packet.timestamp = Some(Timestamp::Start(self.time - self.codec_delay));
            }
            if index + 1 == packets.len() {
                packet.padding = block.padding as f64 * NANOSECOND;
            }
            self.events.push_back(Event::Packet(packet));
        }
        Ok(())
    }

    fn is_before_the_end(&self) -> bool {
        self.clock
            .seconds()
            .is_some_and(|seconds| self.time - self.clock.start + DURATION_TOLERANCE < seconds)
    }
}

impl Demuxer for MatroskaDemuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        while self.events.is_empty()
            && let Some(found) = self.clusters.next(input)?
        {
            match found {
                Found::Block(block) => {
                    self.time = block.timestamp * self.clock.tick;
                    if block.track == self.track_number {
                        self.read_block(input, &block)?;
                    }
                }
                Found::Damage => return Ok(Some(Event::Lost)),
                Found::TrailingBytes if !self.is_before_the_end() => {}
                Found::TrailingBytes | Found::CutOff => {
                    return Ok(Some(Event::CutOff { stated_seconds: self.clock.seconds() }));
                }
            }
        }
        Ok(self.events.pop_front())
    }

    fn expected_seconds(&self) -> Option<f64> {
        self.clock.seconds()
    }
}
