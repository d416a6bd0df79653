//! Finds and checks Ogg pages (RFC 3533, section 6).

use std::io;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::decode::fields::Fields;
use crate::decode::input::Input;

pub const SIGNATURE: &[u8] = b"OggS\0";
pub const MAX_PAGE_BYTES: usize = 65_307;
const CHECKSUM_OFFSET: usize = 22;
/// A segment of this size does not end its packet.
const FULL_SEGMENT: u8 = 255;

pub struct Page {
    pub start: u64,
    pub end: u64,
    /// Whether it begins with the rest of a packet.
    pub is_continued: bool,
    pub is_first: bool,
    pub is_last: bool,
    /// The count of samples at the end of the last packet that ends here.
    pub granule: Option<u64>,
    pub serial: u32,
    pub sequence: u32,
    /// The packets, or the rest of one, that end here.
    pub packets: Vec<Vec<u8>>,
    /// The start of a packet that goes on in the next page.
    pub unfinished: Vec<u8>,
}

impl Page {
    /// The first intact page at or after `offset`.
    pub fn find(input: &mut Input, mut offset: u64) -> io::Result<Option<Self>> {
        while let Some(start) = input.find(SIGNATURE, offset, u64::MAX)? {
            if let Some(page) = Self::parse(input.bytes(start, MAX_PAGE_BYTES)?, start) {
                return Ok(Some(page));
            }
            offset = start + 1;
        }
        Ok(None)
    }

    fn parse(bytes: &[u8], start: u64) -> Option<Self> {
        let mut fields = Fields(bytes);
        fields.skip(SIGNATURE.len())?;
        let flags = fields.u8()?;
        let granule = Some(fields.le_u64()?).filter(|granule| granule.cast_signed() >= 0);
        let serial = fields.le_u32()?;
        let sequence = fields.le_u32()?;
        let stated_checksum = fields.le_u32()?;
        let segment_count = fields.u8()?;
        let segments = fields.take(segment_count.into())?;
        let mut body = Fields(fields.take(segments.iter().copied().map(usize::from).sum())?);
        let length = bytes.len() - fields.0.len();
        if checksum(&bytes[..length]) != stated_checksum {
            return None;
        }
        let mut packets = Vec::new();
        let mut packet_bytes = 0;
        for &segment in segments {
            packet_bytes += usize::from(segment);
            if segment != FULL_SEGMENT {
                packets.push(body.take(packet_bytes)?.to_vec());
                packet_bytes = 0;
            }
        }
        Some(Self {
            start,
            end: start + length as u64,
            is_continued: flags & 1 != 0,
            is_first: flags & 2 != 0,
            is_last: flags & 4 != 0,
            granule,
            serial,
            sequence,
            packets,
            unfinished: body.0.to_vec(),
        })
    }
}

/// The checksum is that of the page with zeros in its own place.
fn checksum(page: &[u8]) -> u32 {
    let mut checksum = Crc32::new(0);
    checksum.process_buf_bytes(&page[..CHECKSUM_OFFSET]);
    checksum.process_buf_bytes(&[0; 4]);
    checksum.process_buf_bytes(&page[CHECKSUM_OFFSET + 4..]);
    checksum.crc()
}
