//! Lists where a track's packets, which MP4 calls samples, lie in the file and in time.

use super::boxes::{Body, FullBox};
use crate::decode::codec::Block;
use crate::decode::fields::Fields;

/// Bounds the index: it holds two days of AAC.
const MAX_SAMPLES: u64 = 1 << 23;
/// The frames of uncompressed audio that make one packet.
const PACKET_FRAMES: u64 = 4096;

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub offset: u64,
    pub bytes: u32,
    /// In ticks of the track's clock.
    pub time: u64,
}

/// A track's samples so far.
pub struct Index {
    pub samples: Vec<Sample>,
    /// The time after the last.
    pub end_time: u64,
    /// A table can claim any number of equal samples, but a track holds no more than it has bytes.
    capacity: usize,
}

impl Index {
    pub fn new(track_bytes: u64) -> Self {
        Self { samples: Vec::new(), end_time: 0, capacity: track_bytes.min(MAX_SAMPLES) as usize }
    }

    /// Adds a sample at `offset` and moves that past it. `None` once the index is full.
    pub fn push(&mut self, offset: &mut u64, bytes: u64, duration: u64) -> Option<()> {
        if self.samples.len() == self.capacity {
            return None;
        }
        self.samples.push(Sample { offset: *offset, bytes: u32::try_from(bytes).ok()?, time: self.end_time });
        self.end_time = self.end_time.saturating_add(duration);
        *offset = offset.saturating_add(bytes);
        Some(())
    }

    /// Adds the samples of a sample table (ISO/IEC 14496-12, 8.6 and 8.7). `None` if it breaks off.
    pub fn read_table(&mut self, table: Body, block: Option<Block>) -> Option<()> {
        let mut durations = Durations::new(table.full_child(b"stts")?);
        let mut sizes = table.full_child(b"stsz")?.fields;
        let common_size = sizes.be(4)?;
        let mut samples_left = sizes.be(4)?;
        // Uncompressed audio has a sample for each frame, whose stated size may be a mere 1.
        let block = block.filter(|block| common_size == 1 || (common_size > 0 && block.frames == 1));

        for (mut offset, chunk_samples) in chunks(table)? {
            let mut count = chunk_samples.min(samples_left);
            samples_left -= count;
            while count > 0 {
                let (taken, bytes) = match block {
                    Some(block) => {
                        let frames = count.min(PACKET_FRAMES);
                        (frames, frames / block.frames as u64 * block.bytes as u64)
                    }
                    None if common_size > 0 => (1, common_size),
                    None => (1, sizes.be(4)?),
                };
                self.push(&mut offset, bytes, durations.take(taken))?;
                count -= taken;
            }
        }
        (samples_left == 0).then_some(())
    }
}

/// Each chunk's offset and number of samples.
fn chunks(table: Body) -> Option<impl Iterator<Item = (u64, u64)>> {
    let (offsets, width) = match table.full_child(b"co64") {
        Some(offsets) => (offsets, 8),
        None => (table.full_child(b"stco")?, 4),
    };
    // Each entry is the first chunk of a run, counted from 1, and the samples in each of its chunks.
    let runs = table.full_child(b"stsc")?.entries(12);
    let mut runs = runs.filter_map(|mut entry| entry.be(4).zip(entry.be(4))).peekable();
    let mut samples = 0;
    Some(offsets.entries(width).zip(1..).filter_map(move |(mut entry, chunk)| {
        while let Some((_, count)) = runs.next_if(|&(first_chunk, _)| first_chunk <= chunk) {
            samples = count;
        }
        Some((entry.be(width)?, samples))
    }))
}

/// Reads the runs of equal sample durations.
struct Durations<'a> {
    runs: Fields<'a>,
    left_in_run: u64,
    duration: u64,
}

impl<'a> Durations<'a> {
    fn new(mut table: FullBox<'a>) -> Self {
        table.fields.skip(4);
        Self { runs: table.fields, left_in_run: 0, duration: 0 }
    }

    /// The duration of the next `count` samples. The last run goes on without end.
    fn take(&mut self, mut count: u64) -> u64 {
        let mut total = 0;
        while count > 0 {
            if self.left_in_run == 0 {
                self.left_in_run = self.runs.be(4).unwrap_or(u64::MAX);
                // Muxers write a step backwards as a negative duration.
                let duration = self.runs.be_u32().map(|ticks| ticks.cast_signed().max(0) as u64);
                self.duration = duration.unwrap_or(self.duration);
            }
            let taken = count.min(self.left_in_run);
            total += taken * self.duration;
            self.left_in_run -= taken;
            count -= taken;
        }
        total
    }
}
