//! Sets a phrase to notes: new durations for its phones, and a pitch for every frame.

use std::f32::consts::TAU;
use std::ops::Range;

use cantus::acoustic::RATE;
use cantus_lyrics::Phone;

use super::vocoder::{Frame, HOP, Manner, Score, Timbre};
use crate::Rng;
use crate::take::Segment;

const FRAMES_PER_SECOND: f32 = RATE as f32 / HOP as f32;
const MAJOR_SCALE: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];
/// The scale steps from one note to the next, each as often as it is listed.
const INTERVALS: [i32; 13] = [0, 0, 0, 1, 1, -1, -1, -1, 2, -2, 3, -3, 4];
/// The beats of a stressed and of an unstressed syllable, likewise.
const STRESSED_BEATS: [f32; 7] = [1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 3.0];
const UNSTRESSED_BEATS: [f32; 7] = [0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0];
/// A vowel that is spoken for more seconds than this counts as stressed.
const STRESSED_VOWEL: f32 = 0.09;
/// The seconds of a syllable that are left to its consonants.
const CONSONANTS: f32 = 0.09;
/// The frames over which a note's vibrato grows to its full depth.
const VIBRATO_ONSET: f32 = 30.0;
/// How much slower than in speech a held phone's transitions are.
const TRANSITION_SLOWING: f32 = 1.4;

/// The semitones above the tonic of a step of the major scale.
pub fn semitones(degree: i32) -> i32 {
    12 * degree.div_euclid(7) + MAJOR_SCALE[degree.rem_euclid(7) as usize]
}

/// The scale step after `degree` in a melody that stays within five steps of the tonic.
pub fn next_degree(degree: i32, rng: &mut Rng) -> i32 {
    let moved = degree + rng.pick(&INTERVALS);
    if moved.abs() > 5 { degree - moved.signum() } else { moved }
}

fn manner(phone: Phone) -> Manner {
    match phone.name() {
        _ if phone.is_vowel() => Manner::Vowel,
        "L" | "M" | "N" | "NG" | "R" | "W" | "Y" => Manner::Sonorant,
        _ => Manner::Obstruent,
    }
}

fn is_diphthong(phone: Phone) -> bool {
    ["AY", "AW", "OY", "EY", "OW"].contains(&phone.name())
}

/// The pitch that a frame aims at.
#[derive(Clone, Copy)]
struct Target {
    /// Above the tonic.
    semitones: f32,
    /// The share of the singer's full vibrato.
    vibrato: f32,
}

/// A score in the making, whose frames have no pitch yet.
struct Draft {
    score: Score,
    targets: Vec<Target>,
    /// The scale step of the latest note.
    degree: i32,
}

impl Draft {
    fn push(&mut self, source: f32, manner: Option<Manner>, scoop: f32, vibrato: f32) {
        self.score.frames.push(Frame { source, hertz: 0.0, manner });
        self.targets.push(Target { semitones: semitones(self.degree) as f32 + scoop, vibrato });
    }
}

/// The habits of one made-up singer.
pub struct Singer {
    pub timbre: Timbre,
    /// In hertz.
    tonic: f32,
    /// Seconds in a short syllable.
    beat: f32,
    /// A consonant's sung duration over its spoken one.
    consonant_stretch: f32,
    /// The time constant of the move between notes, in seconds.
    glide: f32,
    vibrato_semitones: f32,
    vibrato_hertz: f32,
    /// Semitones of slow drift; large for half-spoken styles.
    unsteadiness: f32,
    /// The chance that a held vowel moves to a new note, about four times a second.
    melisma: f32,
    /// The seconds of a note that is held at the end of a phrase.
    last_note: Range<f32>,
}

impl Singer {
    pub fn new(last_note: Range<f32>, rng: &mut Rng) -> Self {
        let tonic = rng.log_uniform(115.0..440.0);
        Self {
            timbre: Timbre::new(tonic, rng),
            tonic,
            beat: rng.log_uniform(0.14..0.5),
            consonant_stretch: rng.log_uniform(0.75..1.35),
            glide: rng.log_uniform(0.012..0.06),
            vibrato_semitones: if rng.chance(0.35) { 0.0 } else { rng.log_uniform(0.1..0.9) },
            vibrato_hertz: rng.uniform(4.5..7.0),
            unsteadiness: if rng.chance(0.12) { rng.uniform(0.6..2.0) } else { rng.log_uniform(0.06..0.4) },
            melisma: rng.uniform(0.1..0.8),
            last_note,
        }
    }

    /// The same singer with notes `factor` times as long. Consonants and glides slow down less.
    pub fn slowed(self, factor: f32) -> Self {
        Self {
            beat: self.beat * factor,
            consonant_stretch: self.consonant_stretch * factor.sqrt(),
            glide: self.glide * factor.sqrt(),
            last_note: self.last_note.start * factor..self.last_note.end * factor,
            ..self
        }
    }

    pub fn score(&self, phrase: &[Segment], rng: &mut Rng) -> Score {
        let mut draft =
            Draft { score: Score::default(), targets: Vec::new(), degree: rng.below(7) as i32 - 3 };
        let last_vowel = phrase.iter().rposition(|segment| segment.phone.is_some_and(Phone::is_vowel));
        for (index, segment) in phrase.iter().enumerate() {
            if index > 0 && segment.starts_word && rng.chance(0.05) {
                let rest_frames = 5 + rng.below(25);
                for _ in 0..rest_frames {
                    draft.push(segment.span.start as f32, None, 0.0, 0.0);
                }
            }
            self.add_phone(&mut draft, segment, Some(index) == last_vowel, rng);
        }
        self.tune(&mut draft.score.frames, &draft.targets, rng);
        draft.score
    }

    /// How many seconds to sing a phone that was `spoken` for so many.
    fn duration(&self, manner: Manner, spoken: f32, ends_phrase: bool, rng: &mut Rng) -> f32 {
        match manner {
            Manner::Vowel if ends_phrase && rng.chance(0.7) => rng.log_uniform(self.last_note.clone()),
            Manner::Vowel => {
                let beats =
                    rng.pick(if spoken > STRESSED_VOWEL { &STRESSED_BEATS } else { &UNSTRESSED_BEATS });
                let syllable = self.beat * beats * rng.log_uniform(0.85..1.15);
                (syllable - CONSONANTS).max(0.06)
            }
            // Sometimes an m or an l carries the note.
            Manner::Sonorant if rng.chance(0.12) => spoken * rng.log_uniform(1.5..4.0),
            Manner::Sonorant => spoken * self.consonant_stretch * rng.log_uniform(0.9..1.6),
            Manner::Obstruent => spoken * self.consonant_stretch * rng.log_uniform(0.75..1.25),
        }
    }

    fn add_phone(&self, draft: &mut Draft, segment: &Segment, ends_phrase: bool, rng: &mut Rng) {
        let manner = segment.phone.map_or(Manner::Vowel, manner);
        let spoken_frames = segment.span.len() as f32 / HOP as f32;
        let seconds = self.duration(manner, spoken_frames / FRAMES_PER_SECOND, ends_phrase, rng);
        let sung_frames = ((seconds * FRAMES_PER_SECOND) as usize).max(2);
        // Singers hold a diphthong on its first sound.
        let held = rng.uniform(if segment.phone.is_some_and(is_diphthong) { 0.25..0.45 } else { 0.4..0.6 });
        // Some notes are approached from a few semitones away, mostly from below.
        let mut scoop = if rng.chance(0.35) { rng.uniform(-2.5..0.5) } else { 0.0 };

        let start = draft.score.frames.len() * HOP;
        draft.score.segments.push(Segment { span: start..start + sung_frames * HOP, ..*segment });
        let mut next_note = 0;
        for frame in 0..sung_frames {
            let may_change_note = frame == next_note;
            if may_change_note && manner == Manner::Vowel && (frame == 0 || rng.chance(self.melisma)) {
                draft.degree = next_degree(draft.degree, rng);
            }
            let note_frames = 12 + rng.below(30);
            if may_change_note {
                next_note += note_frames;
            }
            scoop *= 0.85;
            let progress =
                spoken_progress(frame as f32 + 0.5, sung_frames as f32, spoken_frames, held, manner);
            let source = segment.span.start as f32 + progress * segment.span.len() as f32;
            draft.push(source, Some(manner), scoop, (frame as f32 / VIBRATO_ONSET).min(1.0));
        }
    }

    /// Gives each frame its pitch: a glide to its target, with vibrato, slow drift and fast flutter.
    fn tune(&self, frames: &mut [Frame], targets: &[Target], rng: &mut Rng) {
        let drift = rng.smooth_noise(targets.len(), 18);
        let flutter = rng.smooth_noise(targets.len(), 3);
        let glide_share = 1.0 - (-1.0 / (self.glide * FRAMES_PER_SECOND)).exp();
        let mut pitch = targets.first().map_or(0.0, |target| target.semitones);
        let mut vibrato_depth = 0.0;
        let mut vibrato_phase = 0.0_f32;
        for (index, (frame, target)) in frames.iter_mut().zip(targets).enumerate() {
            pitch += (target.semitones - pitch) * glide_share;
            vibrato_depth += (target.vibrato * self.vibrato_semitones - vibrato_depth) * 0.2;
            vibrato_phase += TAU * (self.vibrato_hertz + 0.3 * drift[index]) / FRAMES_PER_SECOND;
            let vibrato = vibrato_depth * vibrato_phase.sin();
            let sung = pitch + vibrato + self.unsteadiness * drift[index] + 0.07 * flutter[index];
            frame.hertz = self.tonic * (sung / 12.0).exp2();
        }
    }
}

/// How far through the spoken phone, from 0 to 1, a sung `frame` is. `sung` and `spoken` are the phone's lengths in
/// frames. A stretched vowel keeps its transitions near their natural speed, and lingers within 0.12 of `held`.
fn spoken_progress(frame: f32, sung: f32, spoken: f32, held: f32, manner: Manner) -> f32 {
    let natural = spoken * TRANSITION_SLOWING;
    let entry = (held - 0.12) * spoken * TRANSITION_SLOWING;
    let exit = (0.88 - held) * spoken * TRANSITION_SLOWING;
    if manner == Manner::Obstruent || sung <= natural {
        frame / sung
    } else if frame < entry {
        frame / natural
    } else if frame > sung - exit {
        1.0 - (sung - frame) / natural
    } else {
        held - 0.12 + 0.24 * (frame - entry) / (sung - entry - exit)
    }
}
