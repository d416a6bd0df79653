//! Reads AIFF and AIFF-C.

use super::{blocks, core_audio};
use crate::decode::codec::{ByteOrder, Track};
use crate::decode::demuxer::Demuxer;
use crate::decode::fields::Fields;
use crate::decode::input::Input;
use crate::error::Error;

const BAD_HEADER: Error = Error::Header("AIFF");
/// More than is needed of any chunk but the samples.
const HEAD_BYTES: usize = 1024;
/// The offset and the block size in front of the samples.
const SOUND_HEADER_BYTES: u64 = 8;

/// The `COMM` chunk.
struct Common {
    channels: usize,
    bits: usize,
    rate: u32,
    codec: [u8; 4],
}

pub fn open(input: &mut Input, start: u64) -> Result<Box<dyn Demuxer>, Error> {
    let has_codec = input.has_at(start + 8, b"AIFC")?;
    let mut common = None;
    let mut speakers = Vec::new();
    let mut sound = None;
    let mut offset = start + 12;
    loop {
        let mut fields = Fields(input.bytes(offset, HEAD_BYTES)?);
        let Some((name, size)) = fields.array().zip(fields.be(4)) else { break };
        let body = offset + 8;
        match &name {
            b"COMM" => common = Common::parse(fields, has_codec),
            b"CHAN" => speakers = core_audio::speakers(fields.take(size as usize).ok_or(BAD_HEADER)?),
            b"SSND" => {
                let skipped = SOUND_HEADER_BYTES + fields.be(4).ok_or(BAD_HEADER)?;
                // Written to a pipe, the chunk has a size of 0 and goes on to the end.
                let stated_bytes = size.checked_sub(skipped);
                sound = Some((body + skipped, stated_bytes));
                if stated_bytes.is_none() {
                    break;
                }
            }
            _ => {}
        }
        offset = body + size.next_multiple_of(2);
    }
    let Common { channels, bits, rate, codec } = common.ok_or(BAD_HEADER)?;
    let (data_start, stated_bytes) = sound.ok_or(BAD_HEADER)?;
    let coding = core_audio::coding(codec, bits, channels, ByteOrder::Big)?;
    blocks::open(input, Track { coding, rate, channels, speakers }, data_start, stated_bytes)
}

impl Common {
    fn parse(mut fields: Fields, has_codec: bool) -> Option<Self> {
        let channels = fields.be_u16()?.into();
        fields.skip(4)?;
        let bits = fields.be_u16()?.into();
        // The rate is an 80-bit float: a biased exponent, then a mantissa with its point after the first bit.
        let exponent = i32::from(fields.be_u16()?) - 16_383;
        let rate = fields.be(8)? as f64 * 2_f64.powi(exponent - 63);
        let codec = if has_codec { fields.array()? } else { *b"NONE" };
        Some(Self { channels, bits, rate: rate.round() as u32, codec })
    }
}
