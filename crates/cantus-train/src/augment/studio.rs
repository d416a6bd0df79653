//! Draws voices, bands and effects, and puts them together.

use std::fmt;
use std::ops::Range;

use cantus::acoustic::MidSide;

use super::backing::{self, Track};
use super::melody::Singer;
use super::reverb::Rooms;
use super::style::Style;
use super::{choir, effects, speed, stereo, vocoder};
use crate::take::{Segment, Take, amplify, samples};
use crate::{Error, Rng};

/// The longest take that can be mixed, in samples.
pub const LONGEST_TAKE: usize = samples(8.0);

/// How much faster a recording is played when it keeps its own melody.
const TAPE_SPEED: Range<f32> = 0.72..1.2;
/// How many times as long a slow take's notes are.
const SLOWING: Range<f32> = 1.15..2.0;
/// The band's level in a solo, in decibels over the voice.
const SOLO_BAND_LEVEL: Range<f32> = -45.0..-12.0;
/// The level of a band that buries the voice, likewise.
const BURYING_BAND_LEVEL: Range<f32> = 3.0..10.0;
/// The level of a second band, likewise.
const SECOND_BAND_LEVEL: Range<f32> = -3.0..6.0;
/// The reverberation time (RT60) of the voice's rooms, in seconds.
const ROOM_DECAY: Range<f32> = 0.25..3.0;
/// Their level, in decibels over the dry sound.
const ROOM_LEVEL: Range<f32> = -22.0..-3.0;
/// The same two for the halls that a whole mix is played in.
const HALL_DECAY: Range<f32> = 0.8..3.5;
const HALL_LEVEL: Range<f32> = -11.0..1.0;

/// Recordings of one kind.
#[derive(Debug, Clone)]
pub struct Voices {
    /// The recordings; neighbours are mostly by one speaker.
    pub takes: Vec<Take>,
    /// How often this kind is used, relative to the others.
    pub weight: f32,
    /// The share that the vocoder sets to a new melody. The rest keeps its own, faster or slower.
    pub resung: f32,
}

/// Instrumental recordings of one kind.
#[derive(Debug, Clone)]
pub struct Backings {
    /// The recordings.
    pub tracks: Vec<Track>,
    /// How often this kind is used, relative to the others.
    pub weight: f32,
}

/// An endless source of labelled, song-like audio.
///
/// ```
/// use cantus_train::augment::{Backings, Studio, Track, Voices};
/// use cantus_train::take::{Segment, Take, samples};
/// use cantus_train::Rng;
///
/// let tone = |step: f32| (0..samples(2.0)).map(move |index| (index as f32 * step).sin());
/// let sung = Segment { phone: None, span: 0..samples(2.0), starts_word: true };
/// let takes = vec![Take { samples: tone(0.1).collect(), segments: vec![sung] }];
/// let drone = Track::new(&tone(0.03).map(|sample| [sample; 2]).collect::<Vec<_>>());
/// let studio = Studio::new(
///     vec![Voices { takes, weight: 1.0, resung: 0.0 }],
///     vec![Backings { tracks: vec![drone.clone()], weight: 1.0 }],
///     vec![drone],
/// )?;
///
/// let rng = &mut Rng::new("example", 0);
/// let take = studio.sing(samples(4.0), rng)?;
/// assert_eq!(studio.mix(&take, rng).mid.len(), samples(4.0));
/// # Ok::<(), cantus_train::Error>(())
/// ```
pub struct Studio {
    voices: Vec<Voices>,
    backings: Vec<Backings>,
    leads: Vec<Track>,
    rooms: Rooms,
    halls: Rooms,
    /// What its songs are like.
    pub style: Style,
}

impl fmt::Debug for Studio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Studio").field("style", &self.style).finish_non_exhaustive()
    }
}

/// How all phrases of one take are sung.
enum Performance {
    /// Set to a new melody.
    Resung(Singer),
    /// Played as a tape at this speed, and then perhaps stretched by a factor.
    Replayed { speed: f32, slowing: Option<f32> },
}

impl Performance {
    fn draw(voices: &Voices, style: &Style, rng: &mut Rng) -> Self {
        let singer = rng.chance(voices.resung).then(|| Singer::new(style.last_note.clone(), rng));
        let speed = rng.log_uniform(TAPE_SPEED);
        let slowing = rng.chance_if_used(style.slow_share).then(|| rng.log_uniform(SLOWING));
        match singer {
            Some(singer) => Self::Resung(singer.slowed(slowing.unwrap_or(1.0))),
            None => Self::Replayed { speed, slowing },
        }
    }

    /// Sings a run of whole words that fills about `room` samples of the source at most.
    fn phrase(&self, source: &Take, room: usize, rng: &mut Rng) -> Result<Take, Error> {
        match self {
            Self::Resung(singer) => {
                // Singing takes about three times as long as speaking.
                let phrase = choose_phrase(&source.segments, 0.6..2.6, room, rng);
                let score = singer.score(phrase, rng);
                vocoder::render(&source.samples, &score, &singer.timbre, rng)
            }
            Self::Replayed { speed, slowing } => {
                let phrase = choose_phrase(&source.segments, 2.0..6.0, room, rng);
                let replayed = speed::replay(source, phrase, *speed);
                Ok(match slowing {
                    Some(factor) => speed::stretch(&replayed, *factor),
                    None => replayed,
                })
            }
        }
    }
}

/// A run of whole words that lasts about `seconds`. A word is cut only if it starts past `room` samples.
fn choose_phrase<'a>(all: &'a [Segment], seconds: Range<f32>, room: usize, rng: &mut Rng) -> &'a [Segment] {
    // Stepping back a few phones keeps a phrase from being only the recording's last word.
    let drawn = rng.below(all.len()).saturating_sub(4);
    let first = all[..=drawn].iter().rposition(|segment| segment.starts_word).unwrap_or(0);
    let rest = &all[first..];
    let longest = samples(rng.uniform(seconds)).min(room);
    let is_past_phrase = |segment: &Segment| {
        let elapsed = segment.span.start - rest[0].span.start;
        elapsed > longest && (segment.starts_word || elapsed > room)
    };
    &rest[..rest.iter().position(is_past_phrase).unwrap_or(rest.len())]
}

impl Studio {
    /// `leads` are solo instruments, laid over some backings so that a melody alone does not pass for a voice.
    ///
    /// # Errors
    ///
    /// [`Error::NoMaterial`] if there is no take with a sounding segment, no backing or no lead.
    pub fn new(
        mut voices: Vec<Voices>,
        mut backings: Vec<Backings>,
        leads: Vec<Track>,
    ) -> Result<Self, Error> {
        for kind in &mut voices {
            kind.takes.retain(|take| take.active_power() > 0.0);
        }
        voices.retain(|kind| !kind.takes.is_empty());
        backings.retain(|kind| !kind.tracks.is_empty());
        if voices.is_empty() {
            return Err(Error::NoMaterial("voices"));
        }
        if backings.is_empty() {
            return Err(Error::NoMaterial("backings"));
        }
        if leads.is_empty() {
            return Err(Error::NoMaterial("lead instruments"));
        }
        let rooms = Rooms::new("room", ROOM_DECAY, LONGEST_TAKE);
        let halls = Rooms::new("hall", HALL_DECAY, LONGEST_TAKE);
        Ok(Self { voices, backings, leads, rooms, halls, style: Style::default() })
    }

    /// A dry solo voice of `length` samples, at most [`LONGEST_TAKE`], with rests between its phrases.
    ///
    /// # Errors
    ///
    /// If a recording holds samples that are not finite.
    pub fn sing(&self, length: usize, rng: &mut Rng) -> Result<Take, Error> {
        let length = length.min(LONGEST_TAKE);
        let voices = rng.pick_weighted(&self.voices, |kind| kind.weight);
        let performance = Performance::draw(voices, &self.style, rng);
        let mut next_source = rng.below(voices.takes.len());
        // Some takes start inside a phrase, and some hold a long rest or no voice at all.
        let start = rng.below(samples(1.0));
        let end = start + length;
        let longest_first_gap = if rng.chance(0.25) { length + length / 4 } else { samples(1.0) };
        let mut gap = rng.below(longest_first_gap);

        let mut take = Take::default();
        while take.samples.len() + gap < end {
            let source = &voices.takes[next_source % voices.takes.len()];
            let mut phrase = performance.phrase(source, end - take.samples.len() - gap, rng)?;
            let gain = rng.gain(-2.0..2.0) / phrase.active_power().max(1e-12).sqrt();
            amplify(&mut phrase.samples, gain);
            take.append(gap, phrase);
            let gap_seconds =
                if rng.chance(0.15) { rng.uniform(1.0..4.0) } else { rng.log_uniform(0.08..1.0) };
            gap = samples(gap_seconds);
            next_source += 1;
        }
        Ok(take.cut(start..end))
    }

    /// A finished stereo mix of the take, as long as it is.
    pub fn mix(&self, take: &Take, rng: &mut Rng) -> MidSide {
        let reverberant = self.draw_reverberant(rng);
        self.mix_in_room(take, reverberant, rng)
    }

    /// Whether a voice is to have reverberation of its own.
    pub(crate) fn draw_reverberant(&self, rng: &mut Rng) -> bool {
        !rng.chance(self.style.dry_share)
    }

    /// The same as [`Self::mix`], with or without reverberation on the voice.
    pub(crate) fn mix_in_room(&self, take: &Take, reverberant: bool, rng: &mut Rng) -> MidSide {
        let [mut song, band] = self.stems_in_room(take, reverberant, rng);
        stereo::add(&mut song, &band, 1.0);
        if rng.chance_if_used(self.style.hall_share) {
            self.halls.add_reverb(&mut song, HALL_LEVEL, rng);
        }
        if rng.chance_if_used(self.style.second_band_share) {
            let second = self.backing(take.samples.len(), rng);
            stereo::add(&mut song, &second, rng.gain(SECOND_BAND_LEVEL) / backing::level(&second));
        }
        if rng.chance(self.style.mono_share) {
            song.side.fill(0.0);
        }
        effects::master(&mut song, rng);
        song
    }

    /// The produced voice and a band, at their levels in a mix.
    pub fn stems(&self, take: &Take, rng: &mut Rng) -> [MidSide; 2] {
        let reverberant = self.draw_reverberant(rng);
        self.stems_in_room(take, reverberant, rng)
    }

    fn stems_in_room(&self, take: &Take, reverberant: bool, rng: &mut Rng) -> [MidSide; 2] {
        let mut voice = effects::produce(take, rng);
        if rng.chance_if_used(self.style.choir_share) {
            choir::add_choir(&mut voice, rng);
        }
        if reverberant {
            self.rooms.add_reverb(&mut voice, ROOM_LEVEL, rng);
        }

        let mut band = self.backing(take.samples.len(), rng);
        effects::equalise_band(&mut band, rng);
        if rng.chance(0.15) {
            effects::add_break(&mut band, rng);
        }
        let level = if rng.chance(self.style.solo_share) {
            SOLO_BAND_LEVEL
        } else if rng.chance_if_used(self.style.buried_share) {
            BURYING_BAND_LEVEL
        } else {
            self.style.band_level.clone()
        };
        let gain = rng.gain(level) / backing::level(&band);
        stereo::amplify(&mut band, gain);
        [voice, band]
    }

    /// An excerpt of a backing, often with a second one or a lead instrument over it.
    fn backing(&self, length: usize, rng: &mut Rng) -> MidSide {
        if rng.chance_if_used(self.style.lone_lead_share) {
            return rng.pick(&self.leads).excerpt(length, rng);
        }
        let excerpt = |rng: &mut Rng| {
            let tracks = &rng.pick_weighted(&self.backings, |kind| kind.weight).tracks;
            rng.pick(tracks).excerpt(length, rng)
        };
        let mut band = excerpt(rng);
        let level = backing::level(&band);
        if rng.chance(0.3) {
            let second = excerpt(rng);
            stereo::add(&mut band, &second, level * rng.gain(-10.0..0.0) / backing::level(&second));
        }
        if rng.chance(0.3) {
            let lead = rng.pick(&self.leads).excerpt(length, rng);
            stereo::add(&mut band, &lead, level * rng.gain(-10.0..4.0) / backing::level(&lead));
        }
        band
    }
}
