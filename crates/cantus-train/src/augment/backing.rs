//! Instrumental recordings, and random excerpts of them.

use std::path::Path;

use cantus::acoustic::MidSide;

use super::effects::interpolate;
use crate::{Dice, Error, corpus};

/// A stereo recording at the models' rate, kept as 16-bit mid and side so that many hours fit in memory.
#[derive(Debug, Clone, Default)]
pub struct Track(Vec<[i16; 2]>);

impl Track {
    /// From pairs of left and right samples, at any level.
    pub fn new(stereo: &[[f32; 2]]) -> Self {
        let peak = stereo.as_flattened().iter().fold(1e-6_f32, |peak, sample| peak.max(sample.abs()));
        Self(
            stereo
                .iter()
                .map(|[left, right]| [left + right, left - right].map(|sum| (sum * 16_000.0 / peak) as i16))
                .collect(),
        )
    }

    /// Decodes a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let audio = corpus::decode(path)?;
        let frames = audio.samples().chunks_exact(audio.channels());
        Ok(Self::new(&frames.map(|frame| [frame[0], frame[frame.len().min(2) - 1]]).collect::<Vec<_>>()))
    }

    /// `length` samples from anywhere in the track, at another speed and stereo width.
    pub(super) fn excerpt(&self, length: usize, dice: &mut Dice) -> MidSide {
        // Positions count in 65536ths of a frame.
        let step = (dice.ratio(0.8, 1.25) * 65_536.0) as usize;
        let width = if dice.chance(0.12) { 0.0 } else { dice.gain(-8.0, 4.0) };
        let frames = &self.0[dice.below(self.0.len().saturating_sub((length * step) >> 16))..];
        let mut sound = MidSide { mid: vec![0.0; length], side: vec![0.0; length] };
        // Gathering the neighbours first lets the arithmetic vectorise.
        const BLOCK: usize = 64;
        let (mut around, mut shares) = ([[[0_i16; 2]; 4]; BLOCK], [0_u16; BLOCK]);
        for (block, (mid, side)) in sound.mid.chunks_mut(BLOCK).zip(sound.side.chunks_mut(BLOCK)).enumerate()
        {
            for (index, (around, share)) in around.iter_mut().zip(&mut shares).enumerate() {
                let at = (block * BLOCK + index) * step;
                *around =
                    frames.get(at >> 16..).and_then(|rest| rest.first_chunk()).copied().unwrap_or_default();
                *share = at as u16;
            }
            cantus_math::vectorised! {
                for ((mid, side), ([a, b, c, d], &share)) in mid.iter_mut().zip(side).zip(around.iter().zip(&shares)) {
                    let share = f32::from(share) / 65_536.0;
                    *mid = interpolate([a[0].into(), b[0].into(), c[0].into(), d[0].into()], share);
                    *side = interpolate([a[1].into(), b[1].into(), c[1].into(), d[1].into()], share) * width;
                }
            }
        }
        sound
    }
}

/// The root mean square of an excerpt's mid, with a floor so that silence is not raised to noise.
pub fn level(sound: &MidSide) -> f32 {
    (cantus_math::dot(&sound.mid, &sound.mid) / sound.mid.len().max(1) as f32).sqrt().max(100.0)
}

pub fn add(target: &mut MidSide, sound: &MidSide, gain: f32) {
    cantus_math::add_scaled(&mut target.mid, gain, &sound.mid);
    cantus_math::add_scaled(&mut target.side, gain, &sound.side);
}

/// Makes the band stop or drop away for a while, as it does in a break.
pub fn hush(band: &mut MidSide, dice: &mut Dice) {
    let (start, length, gain) =
        (dice.below(band.mid.len()), dice.below(band.mid.len() / 2), dice.gain(-35.0, -6.0));
    for channel in [&mut band.mid, &mut band.side] {
        channel.iter_mut().skip(start).take(length).for_each(|sample| *sample *= gain);
    }
}
