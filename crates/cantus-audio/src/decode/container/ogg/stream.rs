//! Turns the pages of one logical Ogg stream into events.

use std::collections::VecDeque;
use std::mem;

use super::page::Page;
use crate::decode::codec::{Coding, OpusHeader, Track};
use crate::decode::container::flac;
use crate::decode::demuxer::{Event, MAX_PACKET_BYTES, Origin, Packet, Timestamp};
use crate::decode::fields::Fields;
use crate::error::Error;

/// The mapping's own header and FLAC's signature, in front of the first metadata block.
const FLAC_PREFIX_BYTES: usize = 13;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mapping {
    Vorbis,
    Opus,
    Flac,
}

impl Mapping {
    /// Recognises an audio stream by its first page.
    pub fn of(page: &Page) -> Option<Result<Self, Error>> {
        match page.packets.first()?.first_chunk()? {
            b"\x01vorb" => Some(Ok(Self::Vorbis)),
            b"OpusH" => Some(Ok(Self::Opus)),
            b"\x7fFLAC" => Some(Ok(Self::Flac)),
            b"Speex" => Some(Err(Error::unsupported_codec("Speex"))),
            _ => None,
        }
    }

    /// For a header packet, the part that the decoder needs. Going by content lets a lost comment do no harm.
    fn header(self, packet: &[u8]) -> Option<&[u8]> {
        match (self, packet) {
            (Self::Vorbis, [1 | 5, b'v', ..]) => Some(packet),
            (Self::Vorbis, [3, b'v', ..]) => Some(&[]),
            (Self::Opus, _) if packet.starts_with(b"OpusHead") => Some(packet),
            (Self::Opus, _) if packet.starts_with(b"OpusTags") => Some(&[]),
            (Self::Flac, [0x7f, ..]) => packet.get(FLAC_PREFIX_BYTES..),
            (Self::Flac, [0..=0xfe, ..]) => Some(packet),
            _ => None,
        }
    }

    fn track(self, headers: Vec<u8>) -> Result<Track, Error> {
        match self {
            Self::Vorbis => {
                let mut fields = Fields(&headers);
                let channels = fields.skip(11).and_then(|()| fields.u8());
                let (channels, rate) = channels.zip(fields.le_u32()).ok_or(Error::Header("Vorbis"))?;
                Ok(Track::new(Coding::Vorbis(headers), rate, channels.into()))
            }
            Self::Opus => {
                let header = OpusHeader::parse_packet(&headers)?;
                let channels = header.channels;
                Ok(Track::new(Coding::Opus(header), OpusHeader::RATE, channels))
            }
            Self::Flac => Ok(flac::Metadata::parse(&headers)?.track),
        }
    }
}

pub struct Stream {
    pub serial: u32,
    mapping: Mapping,
    headers: Vec<u8>,
    /// Granules a second, known once the headers are complete.
    pub rate: Option<f64>,
    next_sequence: u32,
    unfinished: Vec<u8>,
    /// Whether pages are missing since the last audio packet.
    lost: bool,
    pub has_ended: bool,
}

impl Stream {
    pub fn new(first: &Page, mapping: Mapping) -> Self {
        Self {
            serial: first.serial,
            mapping,
            headers: Vec::new(),
            rate: None,
            next_sequence: first.sequence,
            unfinished: Vec::new(),
            lost: false,
            has_ended: false,
        }
    }

    /// `follows_junk` says that unreadable bytes came before the page.
    pub fn read(
        &mut self,
        mut page: Page,
        follows_junk: bool,
        events: &mut VecDeque<Event>,
    ) -> Result<(), Error> {
        let mut packets = self.whole_packets(&mut page, follows_junk);
        self.has_ended = page.is_last;
        packets.retain(|packet| match self.mapping.header(packet) {
            Some(header) if self.rate.is_none() => {
                self.headers.extend(header);
                false
            }
            // Some muxers close a stream with an empty packet.
            _ => !packet.is_empty(),
        });
        if packets.is_empty() {
            return Ok(());
        }
        let rate = match self.rate {
            Some(rate) => rate,
            None => self.start(events)?,
        };
        let follows_loss = mem::take(&mut self.lost);
        events.extend(follows_loss.then_some(Event::Lost));

        // The last page's count says where to stop, which may be inside a packet. It places the page only if
        // nothing else can.
        let end = page.granule.map(|granule| granule as f64 / rate);
        let stop = end.filter(|_| page.is_last);
        let timestamp = end.filter(|_| !page.is_last || follows_loss).map(Timestamp::End);
        let last = packets.len() - 1;
        for (index, data) in packets.into_iter().enumerate() {
            let timestamp = timestamp.filter(|_| index == last);
            events.push_back(Event::Packet(Packet { timestamp, stop, ..Packet::new(data) }));
        }
        Ok(())
    }

    fn start(&mut self, events: &mut VecDeque<Event>) -> Result<f64, Error> {
        let track = self.mapping.track(mem::take(&mut self.headers))?;
        let rate = f64::from(track.rate);
        let origin = Origin::AfterFirstSample(track.pre_skip());
        events.push_back(Event::Start(track, origin));
        Ok(*self.rate.insert(rate))
    }

    /// Joins the page's first packet to its start, or drops it if that is lost.
    fn whole_packets(&mut self, page: &mut Page, follows_junk: bool) -> Vec<Vec<u8>> {
        let mut start = mem::take(&mut self.unfinished);
        if page.sequence != self.next_sequence || start.len() > MAX_PACKET_BYTES {
            // A recording of a broadcast goes from the headers straight to a later page.
            self.lost |= self.rate.is_some() || follows_junk;
            start.clear();
        }
        self.next_sequence = page.sequence.wrapping_add(1);

        let mut pieces = mem::take(&mut page.packets);
        pieces.push(mem::take(&mut page.unfinished));
        if page.is_continued && start.is_empty() {
            pieces[0].clear();
        } else if page.is_continued {
            start.append(&mut pieces[0]);
            pieces[0] = start;
        }
        self.unfinished = pieces.pop().unwrap_or_default();
        pieces
    }
}
