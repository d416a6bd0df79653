//! Makes speech and solo singing sound like songs, and keeps their labels.
//!
//! [`Studio::sing`] sets speech to a new melody or varies real singing; [`Studio::mix`] produces the voice as a
//! record would and puts it over a band.

mod analysis;
mod backing;
mod band;
mod effects;
mod melody;
mod reverb;
mod style;
mod vocoder;

use cantus::acoustic::MidSide;

pub use self::backing::Track;
pub use self::band::{Instruments, Part};
use self::melody::Singer;
use self::reverb::Rooms;
pub use self::style::Style;
use crate::take::{Segment, Take, samples};
use crate::{Dice, Error};

/// The longest take that can be mixed, in samples.
pub const LONGEST_TAKE: usize = samples(8.0);

/// Recordings of one kind.
#[derive(Debug, Clone)]
pub struct Voices {
    /// The recordings; neighbours are mostly by one speaker.
    pub takes: Vec<Take>,
    /// How often this kind is used, relative to the others.
    pub weight: f32,
    /// The share that is set to a new melody. The rest keeps its own, faster or slower.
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
pub struct Studio {
    voices: Vec<Voices>,
    backings: Vec<Backings>,
    leads: Vec<Track>,
    rooms: Rooms,
    /// What its songs are like.
    pub style: Style,
}

impl Studio {
    /// `leads` are solo instruments, laid over some backings so that a melody alone does not pass for a voice.
    pub fn new(
        mut voices: Vec<Voices>,
        mut backings: Vec<Backings>,
        leads: Vec<Track>,
    ) -> Result<Self, Error> {
        voices.iter_mut().for_each(|kind| kind.takes.retain(|take| take.active_power() > 0.0));
        voices.retain(|kind| !kind.takes.is_empty());
        backings.retain(|kind| !kind.tracks.is_empty());
        if voices.is_empty() || backings.is_empty() || leads.is_empty() {
            return Err(Error::Data("a studio needs voices, backings and leads".into()));
        }
        Ok(Self { voices, backings, leads, rooms: Rooms::new(), style: Style::POP })
    }

    /// A dry solo voice of `length` samples, at most [`LONGEST_TAKE`], with rests between its phrases.
    pub fn sing(&self, length: usize, dice: &mut Dice) -> Result<Take, Error> {
        let length = length.min(LONGEST_TAKE);
        let kind = dice.weighted(&self.voices, |kind| kind.weight);
        let singer = dice.chance(kind.resung).then(|| Singer::new(self.style.last_note, dice));
        let speed = dice.ratio(0.72, 1.2);
        let (mut take, mut next) = (Take::default(), dice.below(kind.takes.len()));
        let skipped = dice.below(samples(1.0));
        let mut gap =
            if dice.chance(0.25) { dice.below(length + length / 4) } else { dice.below(samples(1.0)) };
        while take.samples.len() + gap < skipped + length {
            let source = &kind.takes[next % kind.takes.len()];
            let phrase = phrase(source, skipped + length - take.samples.len() - gap, singer.is_some(), dice);
            let mut sung = match &singer {
                Some(singer) => {
                    vocoder::render(&source.samples, &singer.score(phrase, dice), &singer.timbre, dice)?
                }
                None => effects::replay(source, phrase, speed),
            };
            let gain = dice.gain(-2.0, 2.0) / sung.active_power().max(1e-12).sqrt();
            sung.samples.iter_mut().for_each(|sample| *sample *= gain);
            take.append(gap, sung);
            gap = samples(if dice.chance(0.15) { dice.between(1.0, 4.0) } else { dice.ratio(0.08, 1.0) });
            next += 1;
        }
        Ok(take.cut(skipped..skipped + length))
    }

    /// A finished stereo mix of the take, as long as it is.
    pub fn mix(&self, take: &Take, dice: &mut Dice) -> MidSide {
        self.mix_in_room(take, !dice.chance(self.style.dry_share), dice)
    }

    /// The same, with or without reverberation on the voice.
    pub fn mix_in_room(&self, take: &Take, rings: bool, dice: &mut Dice) -> MidSide {
        let [mut song, band] = self.stems_in_room(take, rings, dice);
        backing::add(&mut song, &band, 1.0);
        if dice.chance(self.style.mono_share) {
            song.side.fill(0.0);
        }
        effects::master(&mut song, dice);
        song
    }

    /// The produced voice and a band, at their levels in a mix.
    pub fn stems(&self, take: &Take, dice: &mut Dice) -> [MidSide; 2] {
        self.stems_in_room(take, !dice.chance(self.style.dry_share), dice)
    }

    fn stems_in_room(&self, take: &Take, rings: bool, dice: &mut Dice) -> [MidSide; 2] {
        let dry = effects::produce(take, dice);
        let voice = if rings { self.rooms.play(dry, dice) } else { dry };
        let mut band = self.backing(take.samples.len(), dice);
        effects::equalise_both(&mut band, 7.0, dice);
        if dice.chance(0.15) {
            backing::hush(&mut band, dice);
        }
        let (low, high) =
            if dice.chance(self.style.solo_share) { (-45.0, -12.0) } else { self.style.band_level };
        let level = dice.gain(low, high);
        let gain = level / backing::level(&band);
        band.mid.iter_mut().chain(&mut band.side).for_each(|sample| *sample *= gain);
        [voice, band]
    }

    fn backing(&self, length: usize, dice: &mut Dice) -> MidSide {
        if self.style.lone_lead_share > 0.0 && dice.chance(self.style.lone_lead_share) {
            return dice.pick(&self.leads).excerpt(length, dice);
        }
        let excerpt = |dice: &mut Dice| {
            let tracks = &dice.weighted(&self.backings, |kind| kind.weight).tracks;
            dice.pick(tracks).excerpt(length, dice)
        };
        let mut band = excerpt(dice);
        let level = backing::level(&band);
        if dice.chance(0.3) {
            let second = excerpt(dice);
            backing::add(&mut band, &second, level * dice.gain(-10.0, 0.0) / backing::level(&second));
        }
        if dice.chance(0.3) {
            let lead = dice.pick(&self.leads).excerpt(length, dice);
            backing::add(&mut band, &lead, level * dice.gain(-10.0, 4.0) / backing::level(&lead));
        }
        band
    }
}

/// A run of whole words that fills about `room` samples at most.
fn phrase<'a>(source: &'a Take, room: usize, resung: bool, dice: &mut Dice) -> &'a [Segment] {
    let all = &source.segments;
    let at = dice.below(all.len()).saturating_sub(4);
    let first = all[..=at].iter().rposition(|segment| segment.starts_word).unwrap_or(0);
    let longest = samples(if resung { dice.between(0.6, 2.6) } else { dice.between(2.0, 6.0) }).min(room);
    let ends_phrase = |segment: &Segment| {
        let elapsed = segment.span.start - all[first].span.start;
        elapsed > longest && (segment.starts_word || elapsed > room)
    };
    &all[first..first + all[first..].iter().position(ends_phrase).unwrap_or(all.len() - first)]
}
