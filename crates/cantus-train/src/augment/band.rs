//! A made-up pop band on General MIDI instruments. Debian's music has few strummed guitars and solo lines.

use std::path::Path;
use std::sync::Arc;

use cantus::acoustic::RATE;
use cantus_audio::Audio;
use rustysynth::{SoundFont, Synthesizer, SynthesizerSettings};

use super::effects::saturate;
use super::melody::{next_degree, semitones};
use crate::{Dice, Error, in_file};

/// Rendered an octave up, since the synthesiser does not filter what it transposes.
const RENDER_RATE: u32 = 2 * RATE;
const DRUMS: i32 = 9;
const NOTE_ON: i32 = 0x90;
const CONTROL: i32 = 0xb0;
const PROGRAM: i32 = 0xc0;
const BEND: i32 = 0xe0;

/// Pianos, organs, accordion, guitars (most often), banjo, strings and synthesisers.
const CHORD_PROGRAMS: [i32; 26] =
    [0, 0, 1, 4, 5, 7, 16, 18, 21, 24, 24, 25, 25, 25, 25, 26, 27, 27, 28, 29, 29, 30, 30, 105, 80, 81];
const PAD_PROGRAMS: [i32; 12] = [17, 19, 48, 49, 50, 51, 61, 62, 88, 89, 90, 95];
/// Everything that can carry a tune, except the sampled voices.
const LEAD_PROGRAMS: [i32; 36] = [
    16, 18, 21, 22, 22, 26, 27, 29, 29, 30, 30, 31, 40, 40, 41, 42, 56, 57, 59, 60, 64, 65, 66, 67, 68, 71,
    73, 75, 78, 79, 80, 80, 81, 81, 84, 110,
];

/// Lutes, zithers, fiddles, flutes and reeds.
const FOLK_PROGRAMS: [i32; 16] = [15, 24, 24, 40, 41, 72, 73, 74, 75, 77, 104, 106, 107, 109, 110, 111];

/// What the band plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Chords, with or without bass, drums and a pad.
    Accompaniment,
    /// One instrument playing a tune, with bends and vibrato.
    Lead,
    /// The same on an instrument of traditional music.
    Folk,
}

/// A General MIDI sound font.
pub struct Instruments(Arc<SoundFont>);

struct Arrangement<'a> {
    /// Seconds, then channel, command and two data bytes.
    events: Vec<(f32, [i32; 4])>,
    dice: &'a mut Dice,
    tonic: i32,
    eighth: f32,
    /// The root's scale step in each bar.
    chords: Vec<i32>,
}

impl Arrangement<'_> {
    fn instrument(&mut self, channel: i32, program: i32, spread: f32) {
        let pan = (64.0 + self.dice.between(-63.0, 63.0) * spread) as i32;
        let controls = [(7, 80 + self.dice.below(45) as i32), (10, pan), (91, self.dice.below(90) as i32)];
        self.events.push((0.0, [channel, PROGRAM, program, 0]));
        self.events.extend(controls.map(|(control, value)| (0.0, [channel, CONTROL, control, value])));
    }

    fn note(&mut self, channel: i32, key: i32, start: f32, seconds: f32) {
        let start = start + self.dice.between(0.001, 0.012);
        self.events.push((start, [channel, NOTE_ON, key, 65 + self.dice.below(50) as i32]));
        self.events.push((start + (seconds - 0.02).max(0.03), [channel, NOTE_ON, key, 0]));
    }

    /// Calls `play` with the start, length and chord of each hit of a one-bar rhythm.
    fn rhythm(&mut self, density: f32, mut play: impl FnMut(&mut Self, f32, f32, i32)) {
        let hits: Vec<usize> = (0..=8).filter(|step| step % 8 == 0 || self.dice.chance(density)).collect();
        for (bar, chord) in self.chords.clone().into_iter().enumerate() {
            for &[hit, next] in hits.array_windows() {
                play(self, (bar * 8 + hit) as f32 * self.eighth, (next - hit) as f32 * self.eighth, chord);
            }
        }
    }

    fn chords(&mut self, channel: i32, programs: &[i32], density: f32) {
        let program = *self.dice.pick(programs);
        self.instrument(channel, program, 1.0);
        let voicing: &[i32] = if (29..=30).contains(&program) { &[0, 4, 7] } else { &[0, 4, 7, 9, 11, 14] };
        let (picked, strum, octave) =
            (self.dice.chance(0.3), self.dice.between(0.0, 0.015), 12 * self.dice.below(2) as i32);
        self.rhythm(density, |this, start, seconds, chord| {
            for (string, step) in voicing.iter().enumerate() {
                if !picked || this.dice.chance(0.3) {
                    let key = this.tonic
                        + octave * i32::from(voicing.len() == 3 || picked)
                        + semitones(chord + step);
                    this.note(channel, key, start + strum * string as f32, seconds);
                }
            }
        });
    }

    fn bass(&mut self) {
        let (program, density) = (32 + self.dice.below(8) as i32, self.dice.between(0.2, 1.0));
        self.instrument(3, program, 0.0);
        self.rhythm(density, |this, start, seconds, chord| {
            this.note(3, this.tonic - 12 + semitones(chord), start, seconds)
        });
    }

    fn drums(&mut self) {
        let kit = *self.dice.pick(&[0, 8, 16, 24, 25, 32, 40]);
        self.instrument(DRUMS, kit, 0.0);
        let cymbal = *self.dice.pick(&[42, 42, 46, 51, 54, 69, 70, 57]);
        let (snare, kicks) = (*self.dice.pick(&[38, 38, 40, 39, 37]), self.dice.below(256) & 0b1011_1010 | 1);
        for step in 0..self.chords.len() * 8 {
            let fill = self.dice.chance(0.08).then(|| *self.dice.pick(&[41, 45, 48, 49, 38]));
            let hits = [
                Some(cymbal),
                (step % 4 == 2).then_some(snare),
                (kicks >> (step % 8) & 1 == 1).then_some(36),
                fill,
            ];
            hits.into_iter().flatten().for_each(|key| self.note(DRUMS, key, step as f32 * self.eighth, 2.0));
        }
    }

    fn lead(&mut self, programs: &[i32], seconds: f32) {
        let program = *self.dice.pick(programs);
        self.instrument(0, program, 0.25);
        let (octave, vibrato) = (12 * (1 + self.dice.below(3) as i32), self.dice.between(-0.2, 0.6).max(0.0));
        let (mut start, mut degree) = (0.0, 0);
        while start < seconds {
            let length = self.eighth * self.dice.pick(&[0.5, 1.0, 1.0, 1.0, 2.0, 2.0, 3.0, 6.0]);
            degree = next_degree(degree, self.dice);
            if self.dice.chance(0.88) {
                self.note(0, self.tonic + octave + semitones(degree), start, length);
            }
            let scoop = if self.dice.chance(0.3) { -1.4 } else { 0.0 };
            for elapsed in (0..(length * 100.0) as usize).map(|step| step as f32 / 100.0) {
                let bend = scoop * (-elapsed / 0.06).exp()
                    + vibrato * (elapsed * 4.0).min(1.0) * (elapsed * 36.0).sin();
                let wheel = (8192.0 + bend * 4096.0) as i32;
                self.events.push((start + elapsed, [0, BEND, wheel & 0x7f, wheel >> 7]));
            }
            start += length;
        }
    }
}

impl Instruments {
    /// Reads an SF2 file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut file =
            std::io::BufReader::new(std::fs::File::open(path).map_err(|cause| in_file(path, cause))?);
        Ok(Self(Arc::new(SoundFont::new(&mut file).map_err(|cause| in_file(path, cause))?)))
    }

    /// Makes up a piece of `seconds` and plays it, in stereo at the models' rate.
    pub fn play(&self, part: Part, seconds: f32, dice: &mut Dice) -> Result<Audio, Error> {
        let eighth = dice.ratio(0.15, 0.42);
        let chords = (0..=(seconds / eighth) as usize / 8)
            .map(|_| *dice.pick(&[0, 0, 1, 2, 3, 3, 4, 4, 5, -2]))
            .collect();
        let mut piece =
            Arrangement { events: Vec::new(), tonic: 38 + dice.below(10) as i32, eighth, chords, dice };
        if part != Part::Accompaniment {
            piece.lead(if part == Part::Folk { &FOLK_PROGRAMS } else { &LEAD_PROGRAMS }, seconds);
        } else {
            for channel in 0..=piece.dice.below(2) as i32 {
                let density = piece.dice.between(0.3, 1.0);
                piece.chords(channel, &CHORD_PROGRAMS, density);
            }
            if piece.dice.chance(0.3) {
                piece.chords(2, &PAD_PROGRAMS, 0.0);
            }
            if piece.dice.chance(0.75) {
                piece.bass();
            }
            if piece.dice.chance(0.7) {
                piece.drums();
            }
        }
        let mut stereo = self.render(piece.events, seconds)?;
        if dice.chance(0.25) {
            let level = (cantus_math::dot(&stereo, &stereo) / stereo.len() as f32).sqrt();
            saturate(&mut stereo, dice.ratio(0.4, 4.0) / level.max(1e-6));
        }
        Ok(Audio::new(stereo, 2, RENDER_RATE)?.resampled(RATE)?)
    }

    fn render(&self, mut events: Vec<(f32, [i32; 4])>, seconds: f32) -> Result<Vec<f32>, Error> {
        let settings = SynthesizerSettings::new(RENDER_RATE as i32);
        let mut synthesiser =
            Synthesizer::new(&self.0, &settings).map_err(|cause| Error::Data(cause.to_string()))?;
        let length = (seconds * RENDER_RATE as f32) as usize;
        let (mut left, mut right, mut done) = (vec![0.0; length], vec![0.0; length], 0);
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (time, [channel, command, first, second]) in events.into_iter().chain([(seconds, [0; 4])]) {
            let until = ((time * RENDER_RATE as f32) as usize).min(length);
            synthesiser.render(&mut left[done..until], &mut right[done..until]);
            synthesiser.process_midi_message(channel, command, first, second);
            done = until;
        }
        Ok(left.into_iter().zip(right).flat_map(<[f32; 2]>::from).collect())
    }
}
