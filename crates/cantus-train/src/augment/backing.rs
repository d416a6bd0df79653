//! Instrumental recordings, and random excerpts of them.

use std::path::Path;

use cantus::acoustic::MidSide;

use super::speed::interpolate;
use crate::take::{power, samples};
use crate::{Error, Rng, files};

/// What a track's loudest sample is scaled to. Mid and side are sums of two, and still fit 16 bits.
const PEAK: f32 = 16_000.0;
/// The least level of an excerpt, 44 dB below [`PEAK`], so that silence is not raised to noise.
const LEAST_LEVEL: f32 = 100.0;
/// Positions in a track are fixed-point numbers with this many bits of fraction.
const FRACTION_BITS: u32 = 16;
const ONE_FRAME: f32 = (1 << FRACTION_BITS) as f32;
/// The frames that are interpolated at a time.
const BLOCK: usize = 64;

/// The length of a tune that is made of single notes, in samples.
const TUNE: usize = samples(10.0);
/// The cross-fade between its notes, in samples.
const FADE: usize = samples(0.03);
/// It draws on this many neighbouring notes, since sample libraries are sorted by pitch.
const TUNE_COMPASS: usize = 16;

/// A stereo recording at the models' rate, kept as 16-bit mid and side so that many hours fit in memory.
#[derive(Debug, Clone, Default)]
pub struct Track(Vec<[i16; 2]>);

impl Track {
    /// From pairs of left and right samples, at any level.
    pub fn new(stereo: &[[f32; 2]]) -> Self {
        let peak = stereo.as_flattened().iter().fold(1e-6_f32, |peak, sample| peak.max(sample.abs()));
        let quantise = |sample: f32| (sample * PEAK / peak) as i16;
        Self(stereo.iter().map(|[left, right]| [quantise(left + right), quantise(left - right)]).collect())
    }

    /// Decodes a file.
    ///
    /// # Errors
    ///
    /// [`Error::Material`] if it cannot be read or decoded.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let audio = files::decode(path)?;
        Ok(Self::new(audio.to_stereo().as_chunks().0))
    }

    /// Makes up a tune from one instrument's single notes, none of which may be empty.
    pub(crate) fn from_notes(notes: &[Vec<f32>], rng: &mut Rng) -> Self {
        let lowest = rng.below(notes.len());
        let beat_seconds = rng.log_uniform(0.2..1.2);
        let mut tune = vec![0.0_f32; TUNE];
        let mut start = 0;
        while start < TUNE {
            let note = &notes[(lowest + rng.below(TUNE_COMPASS)) % notes.len()];
            let length = samples(beat_seconds * rng.pick(&[0.5, 1.0, 1.0, 2.0, 4.0]));
            // Without its attack a note sounds legato, and more like a voice.
            let attack = if rng.chance(0.5) { note.len() / 8 } else { 0 };
            let played = &note[attack..note.len().min(attack + length)];
            let gain = rng.gain(-3.0..3.0) / power(note).sqrt().max(1e-4);
            for (index, (output, sample)) in tune[start..].iter_mut().zip(played).enumerate() {
                let fade = index.min(played.len() - index).min(FADE) as f32 / FADE as f32;
                *output += gain * fade * sample;
            }
            start += played.len().saturating_sub(FADE).max(FADE);
            if rng.chance(0.12) {
                start += samples(rng.log_uniform(0.1..1.0));
            }
        }
        Self::new(&tune.iter().map(|&sample| [sample; 2]).collect::<Vec<_>>())
    }

    /// `length` samples from anywhere in the track, at another speed and stereo width.
    pub(super) fn excerpt(&self, length: usize, rng: &mut Rng) -> MidSide {
        let step = (rng.log_uniform(0.8..1.25) * ONE_FRAME) as usize;
        let width = if rng.chance(0.12) { 0.0 } else { rng.gain(-8.0..4.0) };
        let latest_start = self.0.len().saturating_sub((length * step) >> FRACTION_BITS);
        let frames = &self.0[rng.below(latest_start)..];

        let mut sound = MidSide { mid: vec![0.0; length], side: vec![0.0; length] };
        let mut neighbours = [[[0_i16; 2]; 4]; BLOCK];
        let mut fractions = [0_u16; BLOCK];
        let blocks = sound.mid.chunks_mut(BLOCK).zip(sound.side.chunks_mut(BLOCK));
        for (block, (mids, sides)) in blocks.enumerate() {
            // Gathering the neighbours first lets the arithmetic vectorise. Past the track's end they are silent.
            for index in 0..BLOCK {
                let position = (block * BLOCK + index) * step;
                let four = frames.get(position >> FRACTION_BITS..).and_then(|rest| rest.first_chunk());
                neighbours[index] = four.copied().unwrap_or([[0; 2]; 4]);
                fractions[index] = position as u16;
            }
            let outputs = mids.iter_mut().zip(sides);
            cantus_math::vectorised! {
                for ((mid, side), ([a, b, c, d], &fraction)) in outputs.zip(neighbours.iter().zip(&fractions)) {
                    let fraction = f32::from(fraction) / ONE_FRAME;
                    *mid = interpolate([a[0].into(), b[0].into(), c[0].into(), d[0].into()], fraction);
                    *side = interpolate([a[1].into(), b[1].into(), c[1].into(), d[1].into()], fraction) * width;
                }
            }
        }
        sound
    }
}

/// The root mean square of an excerpt's mid.
pub fn level(excerpt: &MidSide) -> f32 {
    power(&excerpt.mid).sqrt().max(LEAST_LEVEL)
}
