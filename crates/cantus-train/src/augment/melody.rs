//! Sets a phrase to notes: new durations for its phones, and a pitch for every moment.

use std::f32::consts::TAU;

use cantus::acoustic::RATE;
use cantus_lyrics::Phone;

use super::vocoder::{HOP, Manner, Moment, Score, Timbre};
use crate::Dice;
use crate::take::Segment;

const MOMENTS_PER_SECOND: f32 = RATE as f32 / HOP as f32;
const MAJOR_SCALE: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];

/// The semitones above the tonic of a step of the major scale.
pub fn semitones(degree: i32) -> i32 {
    12 * degree.div_euclid(7) + MAJOR_SCALE[degree.rem_euclid(7) as usize]
}

/// The scale step after `degree` in a melody that stays within an octave or so.
pub fn next_degree(degree: i32, dice: &mut Dice) -> i32 {
    let moved = degree + dice.pick(&[0, 0, 0, 1, 1, -1, -1, -1, 2, -2, 3, -3, 4]);
    if moved.abs() > 5 { degree - moved.signum() } else { moved }
}

/// The habits of one made-up singer.
pub struct Singer {
    pub timbre: Timbre,
    tonic: f32,
    /// Seconds in a short syllable.
    beat: f32,
    consonant_stretch: f32,
    /// Seconds to move between notes.
    glide: f32,
    vibrato_semitones: f32,
    vibrato_hertz: f32,
    /// Semitones of slow drift; large for half-spoken styles.
    unsteadiness: f32,
    melisma: f32,
    last_note: (f32, f32),
}

fn manner(phone: Phone) -> Manner {
    match phone.name() {
        _ if phone.is_vowel() => Manner::Vowel,
        "L" | "M" | "N" | "NG" | "R" | "W" | "Y" => Manner::Sonorant,
        _ => Manner::Obstruent,
    }
}

impl Singer {
    pub fn new(last_note: (f32, f32), dice: &mut Dice) -> Self {
        let tonic = dice.ratio(115.0, 440.0);
        Self {
            timbre: Timbre::new(tonic, dice),
            tonic,
            beat: dice.ratio(0.14, 0.5),
            consonant_stretch: dice.ratio(0.75, 1.35),
            glide: dice.ratio(0.012, 0.06),
            vibrato_semitones: if dice.chance(0.35) { 0.0 } else { dice.ratio(0.1, 0.9) },
            vibrato_hertz: dice.between(4.5, 7.0),
            unsteadiness: if dice.chance(0.12) { dice.between(0.6, 2.0) } else { dice.ratio(0.06, 0.4) },
            melisma: dice.between(0.1, 0.8),
            last_note,
        }
    }

    fn seconds(&self, manner: Manner, spoken: f32, ends_phrase: bool, dice: &mut Dice) -> f32 {
        match manner {
            Manner::Vowel if ends_phrase && dice.chance(0.7) => {
                dice.ratio(self.last_note.0, self.last_note.1)
            }
            Manner::Vowel => {
                // Stressed vowels are long in speech, and tend to get the long notes.
                let beats = dice.pick(if spoken > 0.09 {
                    &[1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 3.0]
                } else {
                    &[0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0]
                });
                (self.beat * beats * dice.ratio(0.85, 1.15) - 0.09).max(0.06)
            }
            Manner::Sonorant if dice.chance(0.12) => spoken * dice.ratio(1.5, 4.0),
            Manner::Sonorant => spoken * self.consonant_stretch * dice.ratio(0.9, 1.6),
            Manner::Obstruent => spoken * self.consonant_stretch * dice.ratio(0.75, 1.25),
        }
    }

    pub fn score(&self, phrase: &[Segment], dice: &mut Dice) -> Score {
        let (mut score, mut degree) = (Score::default(), dice.below(7) as i32 - 3);
        let last_vowel = phrase.iter().rposition(|segment| segment.phone.is_some_and(Phone::is_vowel));
        // Each moment's note in semitones, and its share of the full vibrato.
        let mut notes = Vec::new();
        for (index, segment) in phrase.iter().enumerate() {
            if index > 0 && segment.starts_word && dice.chance(0.05) {
                let rest = Moment { source: segment.span.start as f32, hertz: 0.0, manner: None };
                score.moments.extend(std::iter::repeat_n(rest, 5 + dice.below(25)));
                notes.resize(score.moments.len(), (semitones(degree) as f32, 0.0));
            }
            let manner = segment.phone.map_or(Manner::Vowel, manner);
            let spoken = segment.span.len() as f32 / HOP as f32;
            let seconds = self.seconds(manner, spoken / MOMENTS_PER_SECOND, Some(index) == last_vowel, dice);
            let (first, count) = (score.moments.len(), ((seconds * MOMENTS_PER_SECOND) as usize).max(2));
            let glides =
                segment.phone.is_some_and(|phone| ["AY", "AW", "OY", "EY", "OW"].contains(&phone.name()));
            let held = if glides { dice.between(0.25, 0.45) } else { dice.between(0.4, 0.6) };
            let (mut scoop, mut next_note) =
                (if dice.chance(0.35) { dice.between(-2.5, 0.5) } else { 0.0 }, 0);
            for step in 0..count {
                if manner == Manner::Vowel && step == next_note && (step == 0 || dice.chance(self.melisma)) {
                    degree = next_degree(degree, dice);
                }
                next_note += usize::from(step == next_note) * (12 + dice.below(30));
                scoop *= 0.85;
                let share = source_share(step as f32 + 0.5, count as f32, spoken, held, manner);
                let source = segment.span.start as f32 + share * segment.span.len() as f32;
                score.moments.push(Moment { source, hertz: 0.0, manner: Some(manner) });
                notes.push((semitones(degree) as f32 + scoop, (step as f32 / 30.0).min(1.0)));
            }
            score.segments.push(Segment { span: first * HOP..(first + count) * HOP, ..*segment });
        }
        self.tune(&mut score.moments, &notes, dice);
        score
    }

    fn tune(&self, moments: &mut [Moment], notes: &[(f32, f32)], dice: &mut Dice) {
        let (drift, flutter) = (dice.wander(notes.len(), 18), dice.wander(notes.len(), 3));
        let follow = 1.0 - (-1.0 / (self.glide * MOMENTS_PER_SECOND)).exp();
        let (mut pitch, mut depth, mut phase) = (notes.first().map_or(0.0, |note| note.0), 0.0, 0.0_f32);
        for (index, (moment, &(note, vibrato))) in moments.iter_mut().zip(notes).enumerate() {
            pitch += (note - pitch) * follow;
            depth += (vibrato * self.vibrato_semitones - depth) * 0.2;
            phase += TAU * (self.vibrato_hertz + 0.3 * drift[index]) / MOMENTS_PER_SECOND;
            let sung = pitch + depth * phase.sin() + self.unsteadiness * drift[index] + 0.07 * flutter[index];
            moment.hertz = self.tonic * (sung / 12.0).exp2();
        }
    }
}

/// How far through the spoken phone a sung moment is. A stretched vowel keeps its transitions near their
/// natural speed and lingers around the share `held`.
fn source_share(step: f32, sung: f32, spoken: f32, held: f32, manner: Manner) -> f32 {
    const SLOWING: f32 = 1.4;
    let (entry, exit) = ((held - 0.12) * spoken * SLOWING, (0.88 - held) * spoken * SLOWING);
    if manner == Manner::Obstruent || sung <= spoken * SLOWING {
        step / sung
    } else if step < entry {
        step / (spoken * SLOWING)
    } else if step > sung - exit {
        1.0 - (sung - step) / (spoken * SLOWING)
    } else {
        held - 0.12 + 0.24 * (step - entry) / (sung - entry - exit)
    }
}
