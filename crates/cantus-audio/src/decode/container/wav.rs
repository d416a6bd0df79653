//! Reads RIFF WAVE, and RF64 (EBU Tech 3306), its form for more than 4 GB.
//!
//! The size of the whole file is ignored, and that of the samples is checked against what follows them: programs
//! that crash or write to a pipe leave both wrong.

use std::io;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};

use super::{blocks, mpeg, tags};
use crate::decode::codec::{Block, ByteOrder, Coding, Pcm, Track};
use crate::decode::demuxer::Demuxer;
use crate::decode::fields::Fields;
use crate::decode::input::Input;
use crate::error::Error;

const BAD_HEADER: Error = Error::Header("WAV");
const CHUNK_HEADER_BYTES: u64 = 8;
/// The size of `WAVEFORMATEXTENSIBLE`, and more than is needed of `ds64`.
const FORMAT_BYTES: usize = 40;
const EXTENSIBLE: u16 = 0xfffe;
/// Programs that write to a pipe claim about 2 GB or more, since they cannot go back to fix the header.
const MIN_PIPED_SIZE: u64 = 0x7fff_0000;
/// More unexplained bytes than this after the samples are samples too.
const MAX_TRAILING_BYTES: u64 = 1024;
/// Where 24-bit samples lie in their 4-byte slots is judged from this many places of this many bytes.
const PROBES: u64 = 64;
const PROBE_BYTES: usize = 4096;

/// The fields of `WAVEFORMATEX`, which Matroska uses too.
pub struct WaveFormat {
    tag: u16,
    channels: usize,
    rate: u32,
    block_bytes: usize,
    /// The bits of a sample that are used.
    bits: usize,
    /// Only the extensible header has one.
    channel_mask: Option<u32>,
}

pub fn open(input: &mut Input, start: u64) -> Result<Box<dyn Demuxer>, Error> {
    let mut format = None;
    let mut long_size = None;
    let mut offset = start + 12;
    let (data_start, data_size) = loop {
        let (name, size) = chunk_header(input, offset)?.ok_or(BAD_HEADER)?;
        let body = offset + CHUNK_HEADER_BYTES;
        let head = input.bytes(body, FORMAT_BYTES.min(size as usize))?;
        match &name {
            b"fmt " => format = WaveFormat::parse(head),
            b"ds64" => long_size = head.get(8..).and_then(|rest| Fields(rest).le_u64()),
            b"data" => break (body, long_size.unwrap_or(size)),
            _ => {}
        }
        offset = next_chunk(input, body + size)?;
    };
    let format = format.ok_or(BAD_HEADER)?;
    let mut track = format.track()?;
    let stated_bytes = believable_size(input, data_start, data_size)?;
    let data_end =
        stated_bytes.map_or(u64::MAX, |bytes| data_start.saturating_add(bytes)).min(input.length());

    match &mut track.coding {
        Coding::Framed => return mpeg::open(input, data_start..data_end)?.ok_or(Error::Undecodable),
        Coding::Pcm(pcm) if pcm.bytes == 4 && format.bits == 24 => {
            let is_extensible = format.channel_mask.is_some();
            pcm.low_bits = uses_low_bits(input, data_start, data_end, is_extensible)?.then_some(24);
        }
        _ => {}
    }
    blocks::open(input, track, data_start, stated_bytes)
}

/// The name and the size of a chunk, if the name is printable.
fn chunk_header(input: &mut Input, offset: u64) -> io::Result<Option<([u8; 4], u64)>> {
    let mut fields = Fields(input.bytes(offset, CHUNK_HEADER_BYTES as usize)?);
    let name = fields.array().filter(|name| name.iter().all(|byte| (b' '..=b'~').contains(byte)));
    Ok(name.zip(fields.le_u32().map(u64::from)))
}

/// A chunk of odd size should be followed by a zero byte, which some programs leave out.
fn next_chunk(input: &mut Input, end: u64) -> io::Result<u64> {
    let is_padded = end % 2 == 1 && (input.has_at(end, &[0])? || chunk_header(input, end)?.is_none());
    Ok(end + u64::from(is_padded))
}

/// The size of the samples, or `None` if they go on to the end of the file.
fn believable_size(input: &mut Input, start: u64, size: u64) -> io::Result<Option<u64>> {
    let available = input.length().saturating_sub(start);
    if size > available {
        return Ok((size < MIN_PIPED_SIZE).then_some(size));
    }
    let next = next_chunk(input, start + size)?;
    let rest = input.length().saturating_sub(next);
    let chunk_follows =
        chunk_header(input, next)?.is_some_and(|(name, size)| size <= rest || name == *b"LIST");
    let tag_follows = tags::skip(input, next)? > next;
    let little_follows = size > 0 && rest <= MAX_TRAILING_BYTES;
    Ok((chunk_follows || tag_follows || little_follows).then_some(size))
}

/// Whether 24-bit samples fill the low three bytes of their slots, as ALSA's recorder writes them, and not the high
/// three, as the format prescribes. The header is the same for both.
fn uses_low_bits(input: &mut Input, start: u64, end: u64, is_extensible: bool) -> io::Result<bool> {
    let slots = end.saturating_sub(start) / 4;
    let mut low_byte_is_used = false;
    for probe in 0..PROBES {
        let offset = start + slots * probe / PROBES * 4;
        let bytes = input.bytes(offset, PROBE_BYTES.min((end - offset) as usize))?;
        for &[low, _, _, high] in bytes.as_chunks().0 {
            if high != 0 && high != 0xff {
                return Ok(false);
            }
            low_byte_is_used |= low != 0;
        }
    }
    Ok(low_byte_is_used || !is_extensible)
}

impl WaveFormat {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let mut tag = fields.le_u16()?;
        let channels = fields.le_u16()?.into();
        let rate = fields.le_u32()?;
        fields.skip(4)?;
        let block_bytes = fields.le_u16()?.into();
        let mut bits = fields.le_u16()?;
        let mut channel_mask = None;
        if tag == EXTENSIBLE {
            fields.skip(2)?;
            let valid_bits = fields.le_u16()?;
            if (1..bits).contains(&valid_bits) {
                bits = valid_bits;
            }
            channel_mask = Some(fields.le_u32()?);
            tag = fields.le_u16()?;
        }
        Some(Self { tag, channels, rate, block_bytes, bits: bits.into(), channel_mask })
    }

    pub fn track(&self) -> Result<Track, Error> {
        let coding = match self.tag {
            0x01 => Coding::Pcm(Pcm::integer(self.slot_bits(), ByteOrder::Little)?),
            0x03 => Coding::Pcm(Pcm::float(self.slot_bits(), ByteOrder::Little)?),
            0x06 => Coding::Pcm(Pcm::A_LAW),
            0x07 => Coding::Pcm(Pcm::MU_LAW),
            0x02 if self.bits == 4 => Coding::Adpcm(CODEC_ID_ADPCM_MS, self.adpcm_block(7, 2)?),
            0x11 if self.bits == 4 => Coding::Adpcm(CODEC_ID_ADPCM_IMA_WAV, self.adpcm_block(4, 1)?),
            0x50 | 0x55 => Coding::Framed,
            tag => return Err(unsupported(tag)),
        };
        let mut track = Track::new(coding, self.rate, self.channels);
        track.set_channel_mask(self.channel_mask.unwrap_or(0));
        Ok(track)
    }

    /// The room that a sample takes, which the size of a frame shows unless it is nonsense.
    fn slot_bits(&self) -> usize {
        let slot = 8 * self.block_bytes.checked_div(self.channels).unwrap_or(0);
        let is_believable = slot == self.bits || (self.bits > 16 && (self.bits..=32).contains(&slot));
        if is_believable { slot } else { self.bits }
    }

    /// Each channel has a preamble with some whole samples, and then four bits a sample.
    fn adpcm_block(&self, preamble_bytes: usize, preamble_samples: usize) -> Result<Block, Error> {
        let channel_bytes = self.block_bytes.checked_div(self.channels).ok_or(BAD_HEADER)?;
        let coded_bytes = channel_bytes.checked_sub(preamble_bytes).ok_or(BAD_HEADER)?;
        Ok(Block { bytes: self.block_bytes, frames: preamble_samples + 2 * coded_bytes })
    }
}

fn unsupported(tag: u16) -> Error {
    let name = match tag {
        0x0a | 0x160..=0x163 => "WMA",
        0x31 => "GSM",
        0x92 | 0x2000 => "AC-3",
        0x08 | 0x2001 => "DTS",
        0xff | 0x1610 => "AAC in WAV",
        _ => return Error::unsupported_codec(format!("WAV format {tag:#06x}")),
    };
    Error::unsupported_codec(name)
}
