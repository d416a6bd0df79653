//! Reads Apple's Core Audio Format.

use std::{mem, vec};

use super::{blocks, core_audio, mp4};
use crate::decode::codec::{ByteOrder, Coding, Pcm, Track};
use crate::decode::demuxer::{Demuxer, Event, MAX_PACKET_BYTES, Origin, Packet};
use crate::decode::fields::{Fields, after};
use crate::decode::input::Input;
use crate::error::Error;

const BAD_HEADER: Error = Error::Header("CAF");
const CHUNK_HEADER_BYTES: u64 = 12;
/// The packet table of a day of audio is smaller.
const MAX_CHUNK_BYTES: u64 = 1 << 25;
const UNKNOWN_SIZE: u64 = u64::MAX;
const EDIT_COUNT_BYTES: u64 = 4;
const IS_FLOAT: u32 = 1;
const IS_LITTLE_ENDIAN: u32 = 2;

#[derive(Default)]
struct Chunks {
    description: Vec<u8>,
    cookie: Vec<u8>,
    layout: Vec<u8>,
    packet_table: Vec<u8>,
    data_start: u64,
    data_bytes: Option<u64>,
}

/// The `desc` chunk.
struct Description {
    rate: u32,
    codec: [u8; 4],
    flags: u32,
    packet_frames: u32,
    channels: usize,
    bits: usize,
}

/// Reads packets whose sizes are listed in a table.
struct CafDemuxer {
    /// Taken by the first event.
    track: Option<Track>,
    sizes: vec::IntoIter<u32>,
    position: u64,
    time: f64,
    packet_seconds: f64,
    priming_seconds: f64,
    seconds: f64,
    /// Set once packets are known to be missing at the end, and cleared by the last event.
    is_cut_off: bool,
}

pub fn open(input: &mut Input, start: u64) -> Result<Box<dyn Demuxer>, Error> {
    let chunks = Chunks::read(input, start + 8)?;
    let description = Description::parse(Fields(&chunks.description)).ok_or(BAD_HEADER)?;
    let track = Track {
        coding: description.coding(&chunks.cookie)?,
        rate: description.rate,
        channels: description.channels,
        speakers: core_audio::speakers(&chunks.layout),
    };
    if track.block().is_some() {
        return blocks::open(input, track, chunks.data_start, chunks.data_bytes);
    }
    if chunks.packet_table.is_empty() {
        return Err(Error::NoIndex);
    }
    Ok(Box::new(CafDemuxer::new(track, &description, &chunks).ok_or(BAD_HEADER)?))
}

impl Chunks {
    fn read(input: &mut Input, mut offset: u64) -> Result<Self, Error> {
        let mut chunks = Self::default();
        loop {
            let mut fields = Fields(input.bytes(offset, CHUNK_HEADER_BYTES as usize)?);
            let Some((name, size)) = fields.array().zip(fields.be(8)) else { break };
            let body = offset + CHUNK_HEADER_BYTES;
            let mut contents = || input.bytes(body, size.min(MAX_CHUNK_BYTES) as usize).map(<[u8]>::to_vec);
            match &name {
                b"desc" => chunks.description = contents()?,
                b"kuki" => chunks.cookie = contents()?,
                b"chan" => chunks.layout = contents()?,
                b"pakt" => chunks.packet_table = contents()?,
                b"data" => {
                    chunks.data_start = body + EDIT_COUNT_BYTES;
                    chunks.data_bytes = size.checked_sub(EDIT_COUNT_BYTES).filter(|_| size != UNKNOWN_SIZE);
                }
                _ => {}
            }
            offset = body.saturating_add(size);
        }
        if chunks.data_start == 0 { Err(BAD_HEADER) } else { Ok(chunks) }
    }
}

impl Description {
    fn parse(mut fields: Fields) -> Option<Self> {
        let rate = fields.be_f64()?.round() as u32;
        let codec = fields.array()?;
        let flags = fields.be_u32()?;
        fields.skip(4)?;
        let packet_frames = fields.be_u32()?;
        let channels = fields.be_u32()? as usize;
        let bits = fields.be_u32()? as usize;
        Some(Self { rate, codec, flags, packet_frames, channels, bits })
    }

    fn coding(&self, cookie: &[u8]) -> Result<Coding, Error> {
        let order = if self.flags & IS_LITTLE_ENDIAN != 0 { ByteOrder::Little } else { ByteOrder::Big };
        match &self.codec {
            b"lpcm" if self.flags & IS_FLOAT != 0 => Pcm::float(self.bits, order).map(Coding::Pcm),
            b"lpcm" => Pcm::signed(self.bits, order).map(Coding::Pcm),
            b"aac " => mp4::elementary_stream_coding(cookie),
            b"alac" => {
                // Older files wrap the configuration in QuickTime's `frma` and `alac` boxes.
                let wrapped = after(cookie, b"frmaalac").and_then(|rest| rest.get(12..));
                Ok(Coding::Alac(wrapped.unwrap_or(cookie).to_vec()))
            }
            _ => core_audio::coding(self.codec, self.bits, self.channels, order),
        }
    }
}

impl CafDemuxer {
    fn new(track: Track, description: &Description, chunks: &Chunks) -> Option<Self> {
        let rate = f64::from(description.rate);
        let mut table = Fields(&chunks.packet_table);
        let packets = table.be(8)?;
        let valid_frames = table.be(8)?;
        let priming_frames = table.be_u32()?;
        table.skip(4)?;
        let mut sizes = Vec::new();
        while (sizes.len() as u64) < packets
            && let Some(size) = table.base_128()
        {
            sizes.push(size.min(MAX_PACKET_BYTES as u64) as u32);
            // Where packets differ in their frames, each size is followed by that count.
            if description.packet_frames == 0 {
                table.base_128()?;
            }
        }
        Some(Self {
            track: Some(track),
            is_cut_off: (sizes.len() as u64) < packets,
            sizes: sizes.into_iter(),
            position: chunks.data_start,
            time: 0.0,
            packet_seconds: f64::from(description.packet_frames) / rate,
            priming_seconds: f64::from(priming_frames) / rate,
            seconds: valid_frames as f64 / rate,
        })
    }
}

impl Demuxer for CafDemuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        if let Some(track) = self.track.take() {
            return Ok(Some(Event::Start(track, Origin::At(self.priming_seconds))));
        }
        let Some(size) = self.sizes.next() else {
            let is_cut_off = mem::take(&mut self.is_cut_off);
            return Ok(is_cut_off.then_some(Event::CutOff { stated_seconds: Some(self.seconds) }));
        };
        let data = input.bytes(self.position, size as usize)?;
        self.position += u64::from(size);
        if data.len() < size as usize {
            self.is_cut_off = true;
            return Ok(Some(Event::Lost));
        }
        let mut packet = Packet::at(self.time, data);
        // ALAC's last packet states its own length, and ffmpeg's count of valid frames for it is not exact.
        packet.stop = (self.priming_seconds > 0.0).then_some(self.priming_seconds + self.seconds);
        self.time += self.packet_seconds;
        Ok(Some(Event::Packet(packet)))
    }

    fn expected_seconds(&self) -> Option<f64> {
        Some(self.seconds)
    }
}
