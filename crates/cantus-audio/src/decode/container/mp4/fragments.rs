//! Reads the samples of a fragmented MP4 file (ISO/IEC 14496-12, 8.8).

use super::boxes::{Body, FullBox};
use super::samples::Index;

// The flags of a track fragment's header.
const HAS_BASE_OFFSET: u32 = 0x1;
const HAS_DESCRIPTION: u32 = 0x2;
const HAS_DEFAULT_DURATION: u32 = 0x8;
const HAS_DEFAULT_SIZE: u32 = 0x10;
const BASE_IS_FRAGMENT: u32 = 0x2_0000;
// The flags of a run of samples.
const HAS_DATA_OFFSET: u32 = 0x1;
const HAS_FIRST_FLAGS: u32 = 0x4;
const HAS_DURATIONS: u32 = 0x100;
const HAS_SIZES: u32 = 0x200;
const HAS_FLAGS: u32 = 0x400;
const HAS_COMPOSITION_OFFSETS: u32 = 0x800;

/// A `moof` box.
pub struct Fragment {
    pub offset: u64,
    pub body: Vec<u8>,
}

/// What holds for the samples of a track fragment that do not say otherwise.
struct Defaults {
    track: u32,
    base_offset: u64,
    duration: u64,
    size: u64,
}

impl Fragment {
    /// The time at which a track begins in this fragment, if it is in it and says so.
    pub fn start_time(&self, track: u32) -> Option<u64> {
        let is_wanted = |part: &Body| {
            part.full_child(b"tfhd").and_then(|mut header| header.fields.be_u32()) == Some(track)
        };
        Body(&self.body).children(b"traf").find(is_wanted).and_then(decode_time)
    }

    /// Adds a track's samples to its index. `None` if the fragment breaks off.
    pub fn read(&self, movie: Body, track: u32, index: &mut Index) -> Option<()> {
        // By default, each track's data follows that of the track before it.
        let mut offset = self.offset;
        for part in Body(&self.body).children(b"traf") {
            let defaults = self.defaults(movie, part, offset)?;
            let mut index = Some(&mut *index).filter(|_| defaults.track == track);
            if let (Some(index), Some(time)) = (&mut index, decode_time(part)) {
                index.end_time = time;
            }
            offset = defaults.base_offset;
            for run in part.children(b"trun") {
                read_run(run.full()?, &defaults, &mut offset, index.as_deref_mut())?;
            }
        }
        Some(())
    }

    fn defaults(&self, movie: Body, part: Body, previous_end: u64) -> Option<Defaults> {
        let mut header = part.full_child(b"tfhd")?;
        let track = header.fields.be_u32()?;
        let implied_base = if header.flags & BASE_IS_FRAGMENT != 0 { self.offset } else { previous_end };
        let base_offset = header.optional(HAS_BASE_OFFSET, 8)?.unwrap_or(implied_base);
        header.optional(HAS_DESCRIPTION, 4)?;
        let (track_duration, track_size) = track_defaults(movie, track).unwrap_or_default();
        let duration = header.optional(HAS_DEFAULT_DURATION, 4)?.unwrap_or(track_duration);
        let size = header.optional(HAS_DEFAULT_SIZE, 4)?.unwrap_or(track_size);
        Some(Defaults { track, base_offset, duration, size })
    }
}

fn decode_time(part: Body) -> Option<u64> {
    let mut time = part.full_child(b"tfdt")?;
    // A time before 0, of a codec's delay, wraps around.
    time.fields.be(time.time_bytes()).map(|ticks| ticks.cast_signed().max(0) as u64)
}

/// The duration and the size that the movie's header gives a track's samples.
fn track_defaults(movie: Body, track: u32) -> Option<(u64, u64)> {
    movie.child(b"mvex")?.children(b"trex").find_map(|defaults| {
        let mut fields = defaults.full()?.fields;
        fields.be_u32().filter(|&id| id == track)?;
        fields.skip(4)?;
        fields.be(4).zip(fields.be(4))
    })
}

/// Moves `offset` past a run's samples, and adds them to `index` if there is one.
fn read_run(
    mut run: FullBox,
    defaults: &Defaults,
    offset: &mut u64,
    mut index: Option<&mut Index>,
) -> Option<()> {
    let count = run.fields.be(4)?;
    if let Some(relative) = run.optional(HAS_DATA_OFFSET, 4)? {
        *offset = defaults.base_offset.checked_add_signed((relative as u32).cast_signed().into())?;
    }
    run.optional(HAS_FIRST_FLAGS, 4)?;
    if index.is_none() && run.flags & HAS_SIZES == 0 {
        *offset = offset.saturating_add(count * defaults.size);
        return Some(());
    }
    for _ in 0..count {
        let duration = run.optional(HAS_DURATIONS, 4)?.unwrap_or(defaults.duration);
        let size = run.optional(HAS_SIZES, 4)?.unwrap_or(defaults.size);
        run.optional(HAS_FLAGS, 4)?;
        run.optional(HAS_COMPOSITION_OFFSETS, 4)?;
        match &mut index {
            Some(index) => index.push(offset, size, duration)?,
            None => *offset = offset.saturating_add(size),
        }
    }
    Some(())
}
