//! Reads MP4 and QuickTime files, whole or fragmented.

mod boxes;
mod description;
mod edits;
mod file;
mod fragments;
mod samples;

use std::ops::Range;
use std::{mem, vec};

use self::boxes::Body;
pub use self::description::elementary_stream_coding;
use self::edits::Edit;
use self::file::File;
use self::samples::{Index, Sample};
use crate::decode::codec::Track;
use crate::decode::demuxer::{Demuxer, Event, MAX_PACKET_BYTES, MAX_TRACKS, Origin, Packet, Tracks};
use crate::decode::input::Input;
use crate::error::Error;

const BAD_HEADER: Error = Error::Header("MP4");
const TRACK_IS_ENABLED: u32 = 1;
/// Seconds decoded before an edit begins, so that the decoder's overlap and bit reservoir are filled.
const PRE_ROLL: f64 = 0.5;

/// What is needed of any track, audio or video.
struct Media<'a> {
    id: u32,
    handler: [u8; 4],
    is_enabled: bool,
    ticks_per_second: f64,
    edits: Vec<Edit>,
    sample_table: Body<'a>,
}

struct Mp4Demuxer {
    track: Track,
    samples: Vec<Sample>,
    ticks_per_second: f64,
    /// Those that have not begun yet.
    edits: vec::IntoIter<Edit>,
    /// The samples that are left of the current edit.
    unread: Range<usize>,
    stop: Option<f64>,
    seconds: f64,
    /// Set once samples are known to be missing at the end, and cleared by the last event.
    is_cut_off: bool,
}

pub fn has_signature(head: &[u8]) -> bool {
    match head.get(4..8) {
        Some(b"ftyp" | b"styp") => true,
        // Old QuickTime files begin with any box. These names can occur in text, which has no zero bytes.
        Some(b"moov" | b"mdat" | b"wide" | b"free" | b"skip") => head.contains(&0),
        _ => false,
    }
}

pub fn open(input: &mut Input, start: u64) -> Result<Tracks, Error> {
    let file = File::read(input, start)?;
    let movie = Body(&file.movie);
    let movie_ticks =
        movie.full_child(b"mvhd").and_then(|header| header.field_after_dates()).ok_or(BAD_HEADER)?;
    let tracks = || movie.children(b"trak").take(usize::from(u8::MAX));
    let mut all: Vec<_> =
        tracks().filter_map(|track| Media::parse(track, movie_ticks.max(1).into())).collect();
    let is_complete = !all.is_empty() && all.len() == tracks().count();

    // A player counts from the first picture or sound, whatever time that has.
    all.retain(|media| matches!(&media.handler, b"soun" | b"vide"));
    let movie_start = all.iter().map(|media| media.start(&file)).fold(f64::INFINITY, f64::min);

    all.retain(|media| media.handler == *b"soun");
    if all.is_empty() && !is_complete {
        return Err(BAD_HEADER);
    }
    all.sort_by_key(|media| !media.is_enabled);
    let bytes_per_track = input.length() / all.len().max(1) as u64;
    let open_track = |media| Mp4Demuxer::open(media, &file, movie_start, bytes_per_track);
    Ok(all.into_iter().take(MAX_TRACKS).map(open_track).collect())
}

impl<'a> Media<'a> {
    fn parse(track: Body<'a>, movie_ticks_per_second: f64) -> Option<Self> {
        let header = track.full_child(b"tkhd")?;
        let media = track.child(b"mdia")?;
        let ticks_per_second = media.full_child(b"mdhd")?.field_after_dates()?.max(1).into();
        let mut handler = media.full_child(b"hdlr")?.fields;
        handler.skip(4)?;
        Some(Self {
            is_enabled: header.flags & TRACK_IS_ENABLED != 0,
            id: header.field_after_dates()?,
            handler: handler.array()?,
            ticks_per_second,
            edits: edits::edits(track, movie_ticks_per_second, ticks_per_second),
            sample_table: media.child(b"minf")?.child(b"stbl")?,
        })
    }

    /// The time of its first sample on its own clock. Only a track that is all in fragments can begin after 0.
    fn first_sample_time(&self, file: &File) -> f64 {
        let has_table =
            self.sample_table.full_child(b"stts").is_some_and(|table| table.entries(8).next().is_some());
        let first = file.fragments.iter().find_map(|fragment| fragment.start_time(self.id));
        first.filter(|_| !has_table).unwrap_or(0) as f64 / self.ticks_per_second
    }

    /// The time on the movie's clock at which it begins to play.
    fn start(&self, file: &File) -> f64 {
        let edit = self.edits.first().copied().unwrap_or_default();
        edit.lead_in + (self.first_sample_time(file) - edit.start).max(0.0)
    }
}

impl Mp4Demuxer {
    fn open(
        media: Media,
        file: &File,
        movie_start: f64,
        track_bytes: u64,
    ) -> Result<Box<dyn Demuxer>, Error> {
        let movie = Body(&file.movie);
        let track = description::track(media.sample_table)?;
        let mut index = Index::new(track_bytes);
        let mut is_whole = index.read_table(media.sample_table, track.block()).is_some();
        for fragment in &file.fragments {
            // A broken fragment shows as a gap before the next one.
            is_whole = fragment.read(movie, media.id, &mut index).is_some();
        }
        if index.samples.is_empty() && !is_whole {
            return Err(BAD_HEADER);
        }

        let Media { mut edits, ticks_per_second, .. } = media;
        if edits.is_empty() {
            let priming = edits::itunes_priming(movie).map(|samples| f64::from(samples) / ticks_per_second);
            edits.push(Edit { start: priming.unwrap_or(track.pre_skip()), ..Edit::default() });
        }
        edits[0].lead_in -= movie_start;
        if !file.fragments.is_empty()
            && let Some(last) = edits.last_mut()
        {
            // The list was written before the fragments, and cannot know their length.
            last.duration = None;
        }
        let end = index.end_time as f64 / ticks_per_second;
        let played =
            |edit: &Edit| edit.lead_in + edit.duration.unwrap_or(f64::INFINITY).min(end - edit.start);
        Ok(Box::new(Self {
            track,
            samples: index.samples,
            ticks_per_second,
            seconds: edits.iter().map(played).sum(),
            edits: edits.into_iter(),
            unread: 0..0,
            stop: None,
            is_cut_off: file.is_cut_off || !is_whole,
        }))
    }

    fn time(&self, sample: &Sample) -> f64 {
        sample.time as f64 / self.ticks_per_second
    }

    fn begin_edit(&mut self, edit: Edit) -> Event {
        self.stop = edit.duration.map(|duration| edit.start + duration);
        let first = self.samples.iter().position(|sample| self.time(sample) >= edit.start - PRE_ROLL);
        let last =
            self.samples.iter().rposition(|sample| self.stop.is_none_or(|stop| self.time(sample) < stop));
        self.unread = first.zip(last).map_or(0..0, |(first, last)| first.saturating_sub(1)..last + 1);
        Event::Start(self.track.clone(), Origin::At(edit.start - edit.lead_in))
    }
}

impl Demuxer for Mp4Demuxer {
    fn next_event(&mut self, input: &mut Input) -> Result<Option<Event>, Error> {
        let Some(index) = self.unread.next() else {
            if let Some(edit) = self.edits.next() {
                return Ok(Some(self.begin_edit(edit)));
            }
            let is_cut_off = mem::take(&mut self.is_cut_off);
            return Ok(is_cut_off.then_some(Event::CutOff { stated_seconds: Some(self.seconds) }));
        };
        let sample = self.samples[index];
        let bytes = sample.bytes as usize;
        if bytes > MAX_PACKET_BYTES || sample.offset.saturating_add(bytes as u64) > input.length() {
            self.is_cut_off |= self.unread.is_empty();
            return Ok(Some(Event::Lost));
        }
        let packet = Packet::at(self.time(&sample), input.bytes(sample.offset, bytes)?);
        Ok(Some(Event::Packet(Packet { stop: self.stop, ..packet })))
    }

    fn expected_seconds(&self) -> Option<f64> {
        Some(self.seconds)
    }
}
