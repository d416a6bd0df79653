//! Reads where playback starts and stops in an MP4 file (ISO/IEC 14496-12, 8.6.6), which Symphonia ignores.

use std::io;

use super::source::Source;

/// The index of a day of audio is smaller than this.
const LARGEST_INDEX: u64 = 256 << 20;

/// The played part of a track.
#[derive(Debug, Clone, Copy)]
pub struct Edit {
    pub track: u32,
    /// Seconds of silence before the track begins.
    pub lead_in: f64,
    /// Ticks of the track's own clock that are not played.
    pub skipped_ticks: u64,
    /// Seconds played, where stated.
    pub seconds: Option<f64>,
}

/// The edits of all tracks; none if the source is not an MP4 file.
pub fn edits(source: &mut Source) -> io::Result<Vec<Edit>> {
    if source.read_at(4, 4)? != b"ftyp" {
        return Ok(Vec::new());
    }
    let mut offset = 0_u64;
    while let Some((name, header, size)) = box_header(&source.read_at(offset, 16)?) {
        if name == *b"moov" {
            let index = source.read_at(offset + header, (size - header).min(LARGEST_INDEX))?;
            return Ok(children(&index, b"trak").filter_map(|track| edit(&index, track)).collect());
        }
        offset = offset.saturating_add(size);
    }
    Ok(Vec::new())
}

fn number(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    Some(bytes.get(offset..offset + width)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// The name, header size and whole size of the box at the start of `bytes`.
fn box_header(bytes: &[u8]) -> Option<([u8; 4], u64, u64)> {
    let name = bytes.get(4..8)?.try_into().ok()?;
    let (header, size) = match number(bytes, 0, 4)? {
        1 => (16, number(bytes, 8, 8)?),
        size => (8, size),
    };
    (size >= header).then_some((name, header, size))
}

fn children<'a>(mut bytes: &'a [u8], wanted: &'a [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    std::iter::from_fn(move || {
        let (name, header, size) = box_header(bytes)?;
        let (whole, rest) = bytes.split_at_checked(usize::try_from(size).ok()?)?;
        bytes = rest;
        Some((name, &whole[header as usize..]))
    })
    .filter_map(move |(name, body)| (name == *wanted).then_some(body))
}

/// Version 1 of a box widens its times to 64 bits.
fn time_width(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The field after the two dates: a movie's time scale, or a track's number.
fn field_after_dates(body: &[u8]) -> Option<u64> {
    number(body, 4 + 2 * time_width(body), 4)
}

fn edit(index: &[u8], track: &[u8]) -> Option<Edit> {
    let ticks_per_second = field_after_dates(children(index, b"mvhd").next()?)?.max(1) as f64;
    let id = field_after_dates(children(track, b"tkhd").next()?)? as u32;
    let mut edit = Edit { track: id, lead_in: 0.0, skipped_ticks: 0, seconds: None };
    let Some(list) = children(track, b"edts").flat_map(|edits| children(edits, b"elst")).next() else {
        return Some(Edit { skipped_ticks: itunes_priming(index).unwrap_or(0), ..edit });
    };
    let width = time_width(list);
    let mut entries = list.get(8..)?.chunks_exact(2 * width + 4);
    while let Some(entry) = entries.next() {
        let seconds = number(entry, 0, width)? as f64 / ticks_per_second;
        // A start of -1 marks a stretch of silence.
        if entry[width] == 0xff {
            edit.lead_in += seconds;
            continue;
        }
        edit.skipped_ticks = number(entry, width, width)?;
        edit.seconds = (seconds > 0.0 && entries.next().is_none()).then_some(seconds);
        break;
    }
    Some(edit)
}

/// Apple's encoder states its delay in a tag, as the second of a row of hexadecimal numbers.
fn itunes_priming(index: &[u8]) -> Option<u64> {
    let tags = children(index, b"udta").next()?;
    let name = tags.windows(8).position(|bytes| bytes == b"iTunSMPB")?;
    let text = children(&tags[name + 8..], b"data").next()?.get(8..)?;
    u64::from_str_radix(str::from_utf8(text).ok()?.split_whitespace().nth(1)?, 16).ok()
}
