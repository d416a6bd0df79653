//! Walks the blocks of all tracks through a Matroska file's clusters, and finds its way back after damage.

use std::io;
use std::ops::Range;

use super::ebml::{Element, id, variable_integer};
use crate::decode::fields::{Fields, big_endian};
use crate::decode::input::Input;

/// A track number of eight bytes, a timestamp of two and the flags.
const MAX_BLOCK_HEADER_BYTES: usize = 11;
/// This many blocks in a row do not occur by chance.
const CONVINCING_RUN: usize = 3;
/// More children than a block group can have.
const MAX_GROUP_CHILDREN: usize = 32;

pub struct Block {
    pub track: u64,
    /// In ticks of the segment.
    pub timestamp: f64,
    pub flags: u8,
    pub data: Range<u64>,
    /// Nanoseconds at its end that are not played.
    pub padding: u64,
}

pub enum Found {
    Block(Block),
    /// Unreadable bytes were passed over.
    Damage,
    /// The file ends inside a cluster.
    CutOff,
    /// The file ends in bytes that are not elements.
    TrailingBytes,
}

#[derive(Clone)]
pub struct Clusters {
    position: u64,
    track_numbers: Vec<u64>,
    /// The current cluster's, once it has been read.
    timestamp: Option<u64>,
    /// The end of the current cluster, where that is known.
    cluster_end: Option<u64>,
}

impl Clusters {
    pub fn new(position: u64, track_numbers: Vec<u64>) -> Self {
        Self { position, track_numbers, timestamp: None, cluster_end: None }
    }

    pub fn next(&mut self, input: &mut Input) -> io::Result<Option<Found>> {
        loop {
            if self.cluster_end.is_some_and(|end| self.position >= end) {
                self.leave_cluster();
            }
            if self.position >= input.length() {
                return Ok(self.cluster_end.take().map(|_| Found::CutOff));
            }
            let Some(element) = Element::at(input, self.position)? else {
                return self.resynchronise(input).map(Some);
            };
            match (element.id, self.end_of(element, input)) {
                (id::SEGMENT, _) => self.position = element.body,
                (id::CLUSTER, _) => {
                    self.timestamp = None;
                    self.cluster_end = element.end;
                    self.position = element.body;
                }
                (id::TIMESTAMP, Some(end)) if end - element.body <= 8 => {
                    self.timestamp =
                        Some(big_endian(input.bytes(element.body, (end - element.body) as usize)?));
                    self.position = end;
                }
                (id::SIMPLE_BLOCK | id::BLOCK_GROUP, Some(end)) => {
                    let Some(block) = self.block(input, element)? else {
                        return self.resynchronise(input).map(Some);
                    };
                    self.position = end;
                    return Ok(Some(Found::Block(block)));
                }
                (id::VOID | id::CRC_32 | id::POSITION | id::PREVIOUS_SIZE | id::SILENT_TRACKS, Some(end)) => {
                    self.position = end;
                }
                (id, Some(end)) if is_top_level(id) => {
                    self.leave_cluster();
                    self.position = end;
                }
                _ => return self.resynchronise(input).map(Some),
            }
        }
    }

    fn leave_cluster(&mut self) {
        self.timestamp = None;
        self.cluster_end = None;
    }

    /// The element's end, if it lies within the file and the current cluster.
    fn end_of(&self, element: Element, input: &Input) -> Option<u64> {
        element.end.filter(|&end| end <= input.length() && self.cluster_end.is_none_or(|limit| end <= limit))
    }

    /// Reads a simple block or a block group.
    fn block(&self, input: &mut Input, element: Element) -> io::Result<Option<Block>> {
        let Some(end) = self.end_of(element, input) else { return Ok(None) };
        match element.id {
            id::SIMPLE_BLOCK => self.block_header(input, element.body..end),
            id::BLOCK_GROUP => self.block_group(input, element.body..end),
            _ => Ok(None),
        }
    }

    fn block_group(&self, input: &mut Input, mut group: Range<u64>) -> io::Result<Option<Block>> {
        let mut block = None;
        let mut padding = 0;
        for _ in 0..MAX_GROUP_CHILDREN {
            let Some(Element { id, body, end: Some(end) }) = Element::at(input, group.start)? else { break };
            if end > group.end {
                break;
            } else if id == id::BLOCK {
                block = self.block_header(input, body..end)?;
            } else if id == id::DISCARD_PADDING {
                let value = input.bytes(body, (end - body).min(8) as usize)?;
                let is_negative = value.first().is_some_and(|&byte| byte >= 0x80);
                padding = if is_negative { 0 } else { big_endian(value) };
            }
            group.start = end;
        }
        Ok(block.map(|block| Block { padding, ..block }))
    }

    fn block_header(&self, input: &mut Input, body: Range<u64>) -> io::Result<Option<Block>> {
        let bytes =
            input.bytes(body.start, (body.end - body.start).min(MAX_BLOCK_HEADER_BYTES as u64) as usize)?;
        let mut fields = Fields(bytes);
        let mut parse = || {
            let (track, _) = variable_integer(&mut fields)?;
            let timestamp = self.timestamp? as f64 + f64::from(fields.be_u16()?.cast_signed());
            let flags = fields.u8()?;
            let data = body.start + (bytes.len() - fields.0.len()) as u64..body.end;
            self.track_numbers.contains(&track).then_some(Block { track, timestamp, flags, data, padding: 0 })
        };
        Ok(parse())
    }

    /// Goes on at the next intact blocks of this cluster, else at the next cluster.
    fn resynchronise(&mut self, input: &mut Input) -> io::Result<Found> {
        let from = self.position + 1;
        let cluster_id = id::CLUSTER.to_be_bytes();
        // Past the stated end of this cluster, blocks would belong to one whose timestamp is lost.
        for offset in from..self.cluster_end.unwrap_or(from).min(input.length()) {
            if input.has_at(offset, &cluster_id)? {
                break;
            }
            if self.starts_run(input, offset)? {
                self.position = offset;
                return Ok(Found::Damage);
            }
        }
        let next_cluster = input.find(&cluster_id, from, u64::MAX)?;
        let was_in_cluster = self.cluster_end.is_some() || self.timestamp.is_some();
        self.leave_cluster();
        self.position = next_cluster.unwrap_or(input.length());
        Ok(match next_cluster {
            Some(_) => Found::Damage,
            None if was_in_cluster => Found::CutOff,
            None => Found::TrailingBytes,
        })
    }

    fn starts_run(&self, input: &mut Input, mut offset: u64) -> io::Result<bool> {
        for _ in 0..CONVINCING_RUN {
            let Some(element) = Element::at(input, offset)? else { return Ok(false) };
            let (Some(_), Some(end)) = (self.block(input, element)?, element.end) else { return Ok(false) };
            if Some(end) == self.cluster_end {
                break;
            }
            offset = end;
        }
        Ok(true)
    }
}

fn is_top_level(id: u32) -> bool {
    matches!(
        id,
        id::EBML
            | id::SEEK_HEAD
            | id::INFO
            | id::TRACKS
            | id::CUES
            | id::ATTACHMENTS
            | id::CHAPTERS
            | id::TAGS
    )
}
