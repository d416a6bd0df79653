//! Finds FLAC frames by their headers (RFC 9639, 9.1).

use std::io;

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::io::Monitor;

use super::metadata::Metadata;
use crate::decode::fields::Fields;
use crate::decode::input::Input;

const MAX_HEADER_BYTES: usize = 16;
/// The search reads this much at a time, and looks at it in groups.
const SEARCH_BYTES: usize = 1 << 12;
const GROUP_BYTES: usize = 32;
/// Bits a sample by the header's code. 0 refers to the stream's metadata, and 255 is reserved.
const BIT_DEPTHS: [u8; 8] = [0, 8, 12, 255, 16, 20, 24, 32];

#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub offset: u64,
    /// Its place in the stream: in samples if `has_variable_size`, else in frames.
    number: u64,
    has_variable_size: bool,
    /// The samples of each channel.
    pub samples: u64,
}

impl Frame {
    /// The first header in `from..to` that is valid and fits the stream.
    pub fn find(input: &mut Input, stream: &Metadata, from: u64, to: u64) -> io::Result<Option<Self>> {
        for start in (from..to.min(input.length())).step_by(SEARCH_BYTES) {
            let bytes = input.bytes(start, SEARCH_BYTES + MAX_HEADER_BYTES)?;
            for (group_index, group) in bytes.chunks(GROUP_BYTES).take(SEARCH_BYTES / GROUP_BYTES).enumerate()
            {
                // This fold vectorises, and rules out most groups.
                if !group.iter().fold(false, |any, &byte| any | (byte == 0xff)) {
                    continue;
                }
                let group_start = group_index * GROUP_BYTES;
                for index in group_start..group_start + group.len() {
                    if let [0xff, 0xf8 | 0xf9, ..] = bytes[index..]
                        && let Some(frame) = Self::parse(&bytes[index..], start + index as u64, stream)
                    {
                        return Ok((frame.offset < to).then_some(frame));
                    }
                }
            }
        }
        Ok(None)
    }

    fn parse(bytes: &[u8], offset: u64, stream: &Metadata) -> Option<Self> {
        let mut fields = Fields(bytes);
        let [_, strategy, sizes, format] = fields.array()?;
        let channels = match format >> 4 {
            code @ 0..=7 => usize::from(code) + 1,
            8..=10 => 2,
            _ => return None,
        };
        let bits = BIT_DEPTHS[usize::from(format >> 1 & 7)];
        if channels != stream.track.channels || (bits != 0 && bits != stream.bits) || format & 1 != 0 {
            return None;
        }
        let number = coded_number(&mut fields)?;
        let samples = match sizes >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            6 => fields.be(1)? + 1,
            7 => fields.be(2)? + 1,
            code => 1 << code,
        };
        match sizes & 15 {
            12 => fields.skip(1)?,
            13 | 14 => fields.skip(2)?,
            15 => return None,
            _ => {}
        }
        let mut checksum = Crc8Ccitt::new(0);
        checksum.process_buf_bytes(&bytes[..bytes.len() - fields.0.len()]);
        let has_variable_size = strategy & 1 == 1;
        (fields.u8()? == checksum.crc()).then_some(Self { offset, number, has_variable_size, samples })
    }

    pub fn is_followed_by(&self, next: &Self) -> bool {
        next.number == self.number + if self.has_variable_size { self.samples } else { 1 }
    }

    /// The place of its first sample, in a stream whose frames all have `usual_samples` but for the last.
    pub fn first_sample(&self, usual_samples: u64) -> u64 {
        if self.has_variable_size { self.number } else { self.number * usual_samples }
    }

    /// Its size if nothing could be compressed, with room to spare for poor encoders.
    pub fn max_bytes(&self, stream: &Metadata) -> u64 {
        let sample_bytes = u64::from(stream.bits).div_ceil(8) + 1;
        self.samples * stream.track.channels as u64 * sample_bytes + 1024
    }
}

/// A number of up to 36 bits, coded like a character in UTF-8.
fn coded_number(fields: &mut Fields) -> Option<u64> {
    let first = fields.u8()?;
    let length = match first.leading_ones() {
        0 => return Some(first.into()),
        length @ 2..=7 => length as usize,
        _ => return None,
    };
    let mut number = u64::from(first & (0x7f >> length));
    for &byte in fields.take(length - 1)? {
        if byte >> 6 != 2 {
            return None;
        }
        number = number << 6 | u64::from(byte & 0x3f);
    }
    Some(number)
}

/// The longest start of `bytes` that ends in its own checksum, as a whole frame does. A decoder ignores any excess.
pub fn checksummed_length(bytes: &[u8]) -> Option<usize> {
    let mut checksum = Crc16Ansi::new(0);
    let mut length = None;
    for (index, &byte) in bytes.iter().enumerate() {
        checksum.process_byte(byte);
        if checksum.crc() == 0 {
            length = Some(index + 1);
        }
    }
    length
}
