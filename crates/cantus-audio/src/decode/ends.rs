//! What a container says about its own end, where Symphonia does not pass it on.

use std::io;

use super::source::Source;

/// Programs that write WAV to a pipe claim about 2 GB or more, since they cannot go back to fix the header.
const PIPED_WAV_LENGTH: u64 = 0x7fff_0000;
/// The start of a Matroska segment of unknown size, as browsers record it.
const LIVE_SEGMENT: [u8; 12] = [0x18, 0x53, 0x80, 0x67, 0x01, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];
const LONGEST_OGG_PAGE: u64 = 65_307;

/// Whether the file was written as a stream, so that running out of bytes is its proper end.
pub fn is_open_ended(head: &[u8], length: u64) -> bool {
    match head.strip_prefix(b"RIFF").and_then(|rest| rest.first_chunk()) {
        Some(&size) => u64::from(u32::from_le_bytes(size)) > PIPED_WAV_LENGTH.max(length),
        None => {
            head.starts_with(&[0x1a, 0x45, 0xdf, 0xa3])
                && head.array_windows().any(|bytes| *bytes == LIVE_SEGMENT)
        }
    }
}

/// The serial number on the last page of an Ogg file.
pub fn last_ogg_stream(head: &[u8], source: &mut Source) -> io::Result<Option<u32>> {
    if !head.starts_with(b"OggS") {
        return Ok(None);
    }
    let tail = source.read_at(source.length.saturating_sub(LONGEST_OGG_PAGE), LONGEST_OGG_PAGE)?;
    let page = tail.array_windows::<18>().rfind(|header| header.starts_with(b"OggS\0"));
    Ok(page.and_then(|header| header.last_chunk()).map(|&serial| u32::from_le_bytes(serial)))
}
