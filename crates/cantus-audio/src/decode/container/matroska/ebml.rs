//! The elements of EBML (RFC 8794), in which Matroska is written.

use std::io;

use crate::decode::fields::{Fields, big_endian};
use crate::decode::input::Input;

/// An identifier of four bytes and a size of eight.
const MAX_HEADER_BYTES: usize = 12;

/// The identifiers that are used (RFC 9559, section 5).
pub mod id {
    pub const EBML: u32 = 0x1a45_dfa3;
    pub const SEGMENT: u32 = 0x1853_8067;
    pub const SEEK_HEAD: u32 = 0x114d_9b74;
    pub const INFO: u32 = 0x1549_a966;
    pub const TRACKS: u32 = 0x1654_ae6b;
    pub const CLUSTER: u32 = 0x1f43_b675;
    pub const CUES: u32 = 0x1c53_bb6b;
    pub const ATTACHMENTS: u32 = 0x1941_a469;
    pub const CHAPTERS: u32 = 0x1043_a770;
    pub const TAGS: u32 = 0x1254_c367;
    pub const VOID: u32 = 0xec;
    pub const CRC_32: u32 = 0xbf;

    pub const TIMESTAMP_SCALE: u32 = 0x2a_d7b1;
    pub const DURATION: u32 = 0x4489;

    pub const TRACK_ENTRY: u32 = 0xae;
    pub const TRACK_NUMBER: u32 = 0xd7;
    pub const TRACK_TYPE: u32 = 0x83;
    pub const FLAG_DEFAULT: u32 = 0x88;
    pub const CODEC_ID: u32 = 0x86;
    pub const CODEC_PRIVATE: u32 = 0x63a2;
    pub const CODEC_DELAY: u32 = 0x56aa;
    pub const AUDIO: u32 = 0xe1;
    pub const SAMPLING_FREQUENCY: u32 = 0xb5;
    pub const CHANNELS: u32 = 0x9f;
    pub const BIT_DEPTH: u32 = 0x6264;
    pub const CONTENT_ENCODINGS: u32 = 0x6d80;
    pub const CONTENT_ENCODING: u32 = 0x6240;
    pub const CONTENT_COMPRESSION: u32 = 0x5034;
    pub const CONTENT_COMPRESSION_ALGORITHM: u32 = 0x4254;
    pub const CONTENT_COMPRESSION_SETTINGS: u32 = 0x4255;
    pub const CONTENT_ENCRYPTION: u32 = 0x5035;

    pub const TIMESTAMP: u32 = 0xe7;
    pub const SILENT_TRACKS: u32 = 0x5854;
    pub const POSITION: u32 = 0xa7;
    pub const PREVIOUS_SIZE: u32 = 0xab;
    pub const SIMPLE_BLOCK: u32 = 0xa3;
    pub const BLOCK_GROUP: u32 = 0xa0;
    pub const BLOCK: u32 = 0xa1;
    pub const DISCARD_PADDING: u32 = 0x75a2;
}

/// The place of an element in the file.
#[derive(Debug, Clone, Copy)]
pub struct Element {
    pub id: u32,
    pub body: u64,
    /// `None` for the unknown size of a live stream.
    pub end: Option<u64>,
}

impl Element {
    pub fn at(input: &mut Input, offset: u64) -> io::Result<Option<Self>> {
        let bytes = input.bytes(offset, MAX_HEADER_BYTES)?;
        let mut fields = Fields(bytes);
        Ok(header(&mut fields).map(|(id, size)| {
            let body = offset + (bytes.len() - fields.0.len()) as u64;
            Self { id, body, end: size.map(|size| body + size) }
        }))
    }
}

/// A number whose leading zeros give its width. Returns it with the count of its value's bits.
pub fn variable_integer(fields: &mut Fields) -> Option<(u64, u32)> {
    let width = fields.0.first()?.leading_zeros() + 1;
    if width > 8 {
        return None;
    }
    let bits = 7 * width;
    Some((fields.be(width as usize)? & ((1 << bits) - 1), bits))
}

/// An element's identifier, and its size if that is known.
fn header(fields: &mut Fields) -> Option<(u32, Option<u64>)> {
    let (id, id_bits) = variable_integer(fields)?;
    // Identifiers are written with the bit that marks their width.
    let id = u32::try_from(id | 1 << id_bits).ok()?;
    let (size, size_bits) = variable_integer(fields)?;
    Some((id, (size != (1 << size_bits) - 1).then_some(size)))
}

/// The body of an element in memory.
#[derive(Clone, Copy, Default)]
pub struct Body<'a>(pub &'a [u8]);

impl Body<'_> {
    pub fn children(self, wanted: u32) -> impl Iterator<Item = Self> {
        let mut fields = Fields(self.0);
        std::iter::from_fn(move || {
            loop {
                let (id, size) = header(&mut fields)?;
                let body = fields.take(usize::try_from(size?).ok()?)?;
                if id == wanted {
                    return Some(Self(body));
                }
            }
        })
    }

    pub fn child(self, id: u32) -> Option<Self> {
        self.children(id).next()
    }

    pub fn integer(self, id: u32) -> Option<u64> {
        self.child(id).map(|child| big_endian(child.0))
    }

    pub fn float(self, id: u32) -> Option<f64> {
        let mut fields = Fields(self.child(id)?.0);
        if fields.0.len() == 4 {
            fields.array().map(f32::from_be_bytes).map(f64::from)
        } else {
            fields.be_f64()
        }
    }
}
