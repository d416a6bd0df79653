//! Collects the boxes at the top of an MP4 file that describe its audio.

use std::io;

use super::boxes::{BoxHeader, MAX_HEADER_BYTES};
use super::fragments::Fragment;
use crate::decode::input::Input;
use crate::error::Error;

/// The index of a day of video is smaller.
const MAX_INDEX_BYTES: u64 = 256 << 20;

pub struct File {
    /// The body of the `moov` box.
    pub movie: Vec<u8>,
    pub fragments: Vec<Fragment>,
    /// Whether the file ends inside a fragment's index.
    pub is_cut_off: bool,
}

impl File {
    pub fn read(input: &mut Input, mut offset: u64) -> Result<Self, Error> {
        let mut movie = None;
        let mut fragments = Vec::new();
        let mut is_cut_off = false;
        while offset < input.length() {
            let header = BoxHeader::parse(input.bytes(offset, MAX_HEADER_BYTES)?);
            let Some(header) =
                header.filter(|header| header.name.iter().all(|byte| (b' '..=b'~').contains(byte)))
            else {
                offset = next_index(input, offset, movie.is_some())?;
                continue;
            };
            let available = input.length() - offset;
            let bytes = header.bytes.unwrap_or(available);
            let body_bytes = (bytes - header.header_bytes).min(MAX_INDEX_BYTES) as usize;
            let mut body = || input.bytes(offset + header.header_bytes, body_bytes).map(<[u8]>::to_vec);
            match &header.name {
                b"moov" if movie.is_none() => movie = Some(body()?),
                b"moof" if bytes <= available => fragments.push(Fragment { offset, body: body()? }),
                _ => {}
            }
            is_cut_off = header.name == *b"moof" && bytes > available;
            offset =
                if bytes <= available { offset + bytes } else { next_index(input, offset, movie.is_some())? };
        }
        Ok(Self { movie: movie.ok_or(Error::NoIndex)?, fragments, is_cut_off })
    }
}

/// After a broken box at `offset`, the start of the movie's index or of the next fragment; else the file's end.
fn next_index(input: &mut Input, offset: u64, has_movie: bool) -> io::Result<u64> {
    // The name of the index, and after a size that of its first child.
    let (name, first_child) = if has_movie { (b"moof", b"mfhd") } else { (b"moov", b"mvhd") };
    let mut from = offset + 5;
    while let Some(found) = input.find(name, from, u64::MAX)? {
        if input.has_at(found + 8, first_child)? {
            return Ok(found - 4);
        }
        from = found + 1;
    }
    Ok(input.length())
}
