//! Steps over the ID3 and APE tags that programs put before, between and after audio.

use std::io;

use crate::decode::fields::Fields;
use crate::decode::input::Input;

const ID3V1_BYTES: u64 = 128;
const ID3V2_HEADER_BYTES: u64 = 10;
const ID3V2_HAS_FOOTER: u8 = 0x10;
const APE_HEADER_BYTES: u64 = 32;
const APE_IS_HEADER: u32 = 1 << 29;

/// The offset after all the tags at `offset`.
pub fn skip(input: &mut Input, mut offset: u64) -> io::Result<u64> {
    while let Some(length) = tag_length(input.bytes(offset, APE_HEADER_BYTES as usize)?) {
        // A size that passes the end is damage, and there may be audio behind it.
        if offset + length > input.length() {
            break;
        }
        offset += length;
    }
    Ok(offset)
}

fn tag_length(bytes: &[u8]) -> Option<u64> {
    let mut fields = Fields(bytes);
    if bytes.starts_with(b"ID3") {
        let [_, _, _, 2..=4, _, flags] = fields.array()? else { return None };
        let size = fields.take(4)?.iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7f));
        let footer = if flags & ID3V2_HAS_FOOTER != 0 { ID3V2_HEADER_BYTES } else { 0 };
        Some(ID3V2_HEADER_BYTES + size + footer)
    } else if bytes.starts_with(b"APETAGEX") {
        fields.skip(12)?;
        let size = fields.le_u32()?;
        fields.skip(4)?;
        let is_header = fields.le_u32()? & APE_IS_HEADER != 0;
        Some(APE_HEADER_BYTES + if is_header { size.into() } else { 0 })
    } else {
        bytes.starts_with(b"TAG").then_some(ID3V1_BYTES)
    }
}
