//! FLAC's metadata blocks (RFC 9639, section 8), in a FLAC file or in another container.

use crate::decode::codec::{Coding, Track};
use crate::decode::fields::{Fields, after};
use crate::error::Error;

pub const BLOCK_HEADER_BYTES: usize = 4;
const STREAM_INFO: u8 = 0;
const VORBIS_COMMENT: u8 = 4;
const CHANNEL_MASK_FIELD: &[u8] = b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0X";

pub struct BlockHeader {
    pub is_last: bool,
    kind: u8,
    pub bytes: usize,
}

impl BlockHeader {
    pub fn parse(fields: &mut Fields) -> Option<Self> {
        let flags = fields.u8()?;
        Some(Self { is_last: flags & 0x80 != 0, kind: flags & 0x7f, bytes: fields.be(3)? as usize })
    }

    /// Whether [`Metadata::parse`] uses the block.
    pub fn is_needed(&self) -> bool {
        self.kind == STREAM_INFO || self.kind == VORBIS_COMMENT
    }

    /// Higher kinds are not defined.
    pub fn is_valid(&self) -> bool {
        self.kind <= 6
    }
}

pub struct Metadata {
    pub track: Track,
    pub bits: u8,
    /// The length in frames. It is 0 if unknown, and stale in an excerpt that was copied without re-encoding.
    pub stated_frames: u64,
}

impl Metadata {
    /// Reads blocks that lie one after another, each with its header.
    pub fn parse(blocks: &[u8]) -> Result<Self, Error> {
        let mut fields = Fields(blocks);
        let mut metadata = None;
        while let Some(header) = BlockHeader::parse(&mut fields)
            && let Some(body) = fields.take(header.bytes)
        {
            match (header.kind, &mut metadata) {
                (STREAM_INFO, None) => metadata = Self::from_stream_info(body),
                (VORBIS_COMMENT, Some(Self { track, .. })) => {
                    track.set_channel_mask(channel_mask(body).unwrap_or(0))
                }
                _ => {}
            }
        }
        metadata.ok_or(Error::Header("FLAC"))
    }

    fn from_stream_info(body: &[u8]) -> Option<Self> {
        let packed = Fields(body.get(10..)?).be(8)?;
        let rate = (packed >> 44) as u32;
        let channels = (packed >> 41 & 7) as usize + 1;
        let bits = (packed >> 36 & 31) as u8 + 1;
        let stated_frames = packed & ((1 << 36) - 1);
        Some(Self { track: Track::new(Coding::Flac(body.to_vec()), rate, channels), bits, stated_frames })
    }
}

fn channel_mask(comments: &[u8]) -> Option<u32> {
    let mut fields = Fields(comments);
    let vendor_bytes = fields.le_u32()?;
    fields.skip(vendor_bytes as usize + 4)?;
    loop {
        let bytes = fields.le_u32()?;
        let comment = fields.take(bytes as usize)?.to_ascii_uppercase();
        if let Some(digits) = after(&comment, CHANNEL_MASK_FIELD) {
            return u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        }
    }
}
