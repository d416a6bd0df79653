//! Makes up pieces as MIDI events. Programs and drum keys are General MIDI's, counted from 0, and each is drawn as
//! often as it is listed.

use crate::Rng;
use crate::augment::melody::{next_degree, semitones};

const NOTE_ON: i32 = 0x90;
const CONTROL_CHANGE: i32 = 0xb0;
const PROGRAM_CHANGE: i32 = 0xc0;
const PITCH_BEND: i32 = 0xe0;
const VOLUME: i32 = 7;
const PAN: i32 = 10;
const REVERB_SEND: i32 = 91;

const LEAD_CHANNEL: i32 = 0;
const PAD_CHANNEL: i32 = 2;
const BASS_CHANNEL: i32 = 3;
const DRUM_CHANNEL: i32 = 9;

/// Pianos, organs, accordion, guitars (most often), banjo, strings and synthesisers.
const CHORD_PROGRAMS: [i32; 26] =
    [0, 0, 1, 4, 5, 7, 16, 18, 21, 24, 24, 25, 25, 25, 25, 26, 27, 27, 28, 29, 29, 30, 30, 105, 80, 81];
const DISTORTED_GUITARS: [i32; 2] = [29, 30];
/// Organs, strings, brass and synthesiser pads.
const PAD_PROGRAMS: [i32; 12] = [17, 19, 48, 49, 50, 51, 61, 62, 88, 89, 90, 95];
const BASS_PROGRAMS: [i32; 8] = [32, 33, 34, 35, 36, 37, 38, 39];
/// Everything that can carry a tune, except the sampled voices.
const LEAD_PROGRAMS: [i32; 36] = [
    16, 18, 21, 22, 22, 26, 27, 29, 29, 30, 30, 31, 40, 40, 41, 42, 56, 57, 59, 60, 64, 65, 66, 67, 68, 71,
    73, 75, 78, 79, 80, 80, 81, 81, 84, 110,
];
/// Lutes, zithers, fiddles, flutes and reeds.
const FOLK_PROGRAMS: [i32; 16] = [15, 24, 24, 40, 41, 72, 73, 74, 75, 77, 104, 106, 107, 109, 110, 111];

const DRUM_KITS: [i32; 7] = [0, 8, 16, 24, 25, 32, 40];
/// Hi-hats, cymbals, tambourine and shakers.
const TIMEKEEPING_KEYS: [i32; 8] = [42, 42, 46, 51, 54, 69, 70, 57];
/// Snares, clap and side stick.
const BACKBEAT_KEYS: [i32; 5] = [38, 38, 40, 39, 37];
/// Toms, crash and snare.
const FILL_KEYS: [i32; 5] = [41, 45, 48, 49, 38];
const KICK_KEY: i32 = 36;

const EIGHTHS_PER_BAR: usize = 8;
/// The roots of chords, in scale steps.
const ROOTS: [i32; 10] = [0, 0, 1, 2, 3, 3, 4, 4, 5, -2];
/// The notes of a chord, in scale steps above its root.
const POWER_CHORD: [i32; 3] = [0, 4, 7];
const OPEN_CHORD: [i32; 6] = [0, 4, 7, 9, 11, 14];
/// The lengths of a tune's notes, in eighths.
const NOTE_LENGTHS: [f32; 8] = [0.5, 1.0, 1.0, 1.0, 2.0, 2.0, 3.0, 6.0];
const BENDS_PER_SECOND: f32 = 100.0;

/// What the band plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Chords, with or without bass, drums and a pad.
    Accompaniment,
    /// One instrument playing a tune, with bends and vibrato.
    Lead,
    /// The same on an instrument of traditional music.
    Folk,
}

/// A MIDI message at its time.
pub struct Event {
    pub seconds: f32,
    pub channel: i32,
    pub command: i32,
    pub data: [i32; 2],
}

/// One stroke of a rhythm.
struct Stroke {
    /// In seconds.
    start: f32,
    seconds: f32,
    /// The chord's root, in scale steps.
    root: i32,
}

struct Arrangement<'a> {
    events: Vec<Event>,
    rng: &'a mut Rng,
    /// The MIDI key of the scale's first step.
    tonic: i32,
    /// Seconds in an eighth note.
    eighth: f32,
    /// The chord's root in each bar, in scale steps.
    roots: Vec<i32>,
}

/// The events of a piece that lasts at least `seconds`, in no order.
pub fn arrange(part: Part, seconds: f32, rng: &mut Rng) -> Vec<Event> {
    let eighth = rng.log_uniform(0.15..0.42);
    let bars = 1 + (seconds / eighth) as usize / EIGHTHS_PER_BAR;
    let roots = (0..bars).map(|_| *rng.pick(&ROOTS)).collect();
    let tonic = 38 + rng.below(10) as i32;
    let mut piece = Arrangement { events: Vec::new(), rng, tonic, eighth, roots };
    match part {
        Part::Accompaniment => piece.accompaniment(),
        Part::Lead => piece.lead(&LEAD_PROGRAMS, seconds),
        Part::Folk => piece.lead(&FOLK_PROGRAMS, seconds),
    }
    piece.events
}

impl Arrangement<'_> {
    fn send(&mut self, seconds: f32, channel: i32, command: i32, data: [i32; 2]) {
        self.events.push(Event { seconds, channel, command, data });
    }

    /// Sets a channel up. `spread` is how far from the centre it may be panned, from 0 to 1.
    fn instrument(&mut self, channel: i32, program: i32, spread: f32) {
        let pan = (64.0 + self.rng.uniform(-63.0..63.0) * spread) as i32;
        let volume = 80 + self.rng.below(45) as i32;
        let reverb = self.rng.below(90) as i32;
        self.send(0.0, channel, PROGRAM_CHANGE, [program, 0]);
        for data in [[VOLUME, volume], [PAN, pan], [REVERB_SEND, reverb]] {
            self.send(0.0, channel, CONTROL_CHANGE, data);
        }
    }

    /// A note, a little late and a little short, as a player would have it.
    fn note(&mut self, channel: i32, key: i32, start: f32, seconds: f32) {
        let start = start + self.rng.uniform(0.001..0.012);
        let velocity = 65 + self.rng.below(50) as i32;
        self.send(start, channel, NOTE_ON, [key, velocity]);
        self.send(start + (seconds - 0.02).max(0.03), channel, NOTE_ON, [key, 0]);
    }

    /// A one-bar rhythm, repeated in every bar. It strikes the first eighth, and each other by the chance `density`.
    fn rhythm(&mut self, density: f32) -> Vec<Stroke> {
        let mut struck = vec![0];
        struck.extend((1..EIGHTHS_PER_BAR).filter(|_| self.rng.chance(density)));
        struck.push(EIGHTHS_PER_BAR);
        let mut strokes = Vec::new();
        for (bar, &root) in self.roots.iter().enumerate() {
            for &[eighth, next] in struck.array_windows() {
                let start = (bar * EIGHTHS_PER_BAR + eighth) as f32 * self.eighth;
                strokes.push(Stroke { start, seconds: (next - eighth) as f32 * self.eighth, root });
            }
        }
        strokes
    }

    fn accompaniment(&mut self) {
        let players = 1 + self.rng.below(2) as i32;
        for channel in 0..players {
            let density = self.rng.uniform(0.3..1.0);
            self.chords(channel, &CHORD_PROGRAMS, density);
        }
        if self.rng.chance(0.3) {
            self.chords(PAD_CHANNEL, &PAD_PROGRAMS, 0.0);
        }
        if self.rng.chance(0.75) {
            self.bass();
        }
        if self.rng.chance(0.7) {
            self.drums();
        }
    }

    /// Chords, strummed or picked.
    fn chords(&mut self, channel: i32, programs: &[i32], density: f32) {
        let program = *self.rng.pick(programs);
        self.instrument(channel, program, 1.0);
        let is_distorted = DISTORTED_GUITARS.contains(&program);
        let voicing: &[i32] = if is_distorted { &POWER_CHORD } else { &OPEN_CHORD };
        let is_picked = self.rng.chance(0.3);
        let seconds_per_string = self.rng.uniform(0.0..0.015);
        let octave = 12 * self.rng.below(2) as i32;
        // An open chord already spans two octaves.
        let lowest_key = if is_distorted || is_picked { self.tonic + octave } else { self.tonic };
        for stroke in self.rhythm(density) {
            for (string, step) in voicing.iter().enumerate() {
                if !is_picked || self.rng.chance(0.3) {
                    let start = stroke.start + seconds_per_string * string as f32;
                    self.note(channel, lowest_key + semitones(stroke.root + step), start, stroke.seconds);
                }
            }
        }
    }

    fn bass(&mut self) {
        let program = *self.rng.pick(&BASS_PROGRAMS);
        let density = self.rng.uniform(0.2..1.0);
        self.instrument(BASS_CHANNEL, program, 0.0);
        for stroke in self.rhythm(density) {
            self.note(BASS_CHANNEL, self.tonic - 12 + semitones(stroke.root), stroke.start, stroke.seconds);
        }
    }

    fn drums(&mut self) {
        let kit = *self.rng.pick(&DRUM_KITS);
        self.instrument(DRUM_CHANNEL, kit, 0.0);
        let timekeeper = *self.rng.pick(&TIMEKEEPING_KEYS);
        let backbeat = *self.rng.pick(&BACKBEAT_KEYS);
        // A bit for each eighth of a bar: always the first, and never the backbeat's.
        let kicks = self.rng.below(256) & 0b1011_1010 | 1;
        for eighth in 0..self.roots.len() * EIGHTHS_PER_BAR {
            let mut keys = vec![timekeeper];
            if eighth % 4 == 2 {
                keys.push(backbeat);
            }
            if kicks >> (eighth % EIGHTHS_PER_BAR) & 1 == 1 {
                keys.push(KICK_KEY);
            }
            if self.rng.chance(0.08) {
                keys.push(*self.rng.pick(&FILL_KEYS));
            }
            for key in keys {
                self.note(DRUM_CHANNEL, key, eighth as f32 * self.eighth, 2.0);
            }
        }
    }

    fn lead(&mut self, programs: &[i32], seconds: f32) {
        let program = *self.rng.pick(programs);
        self.instrument(LEAD_CHANNEL, program, 0.25);
        let octave = 12 * (1 + self.rng.below(3) as i32);
        let vibrato_semitones = self.rng.uniform(-0.2..0.6).max(0.0);
        let mut start = 0.0;
        let mut degree = 0;
        while start < seconds {
            let length = self.eighth * self.rng.pick(&NOTE_LENGTHS);
            degree = next_degree(degree, self.rng);
            if self.rng.chance(0.88) {
                self.note(LEAD_CHANNEL, self.tonic + octave + semitones(degree), start, length);
            }
            self.bend_note(start, length, vibrato_semitones);
            start += length;
        }
    }

    /// Bends a note as a singer would: sometimes up from below, and into a vibrato of nearly 6 Hz.
    fn bend_note(&mut self, start: f32, seconds: f32, vibrato_semitones: f32) {
        let scoop_semitones = if self.rng.chance(0.3) { -1.4 } else { 0.0 };
        for step in 0..(seconds * BENDS_PER_SECOND) as usize {
            let elapsed = step as f32 / BENDS_PER_SECOND;
            let scoop = scoop_semitones * (-elapsed / 0.06).exp();
            let vibrato = vibrato_semitones * (elapsed * 4.0).min(1.0) * (elapsed * 36.0).sin();
            // The wheel has 14 bits for two semitones either way, and is sent in halves of 7.
            let wheel = (8192.0 + (scoop + vibrato) * 4096.0) as i32;
            self.send(start + elapsed, LEAD_CHANNEL, PITCH_BEND, [wheel & 0x7f, wheel >> 7]);
        }
    }
}
