use cantus_features::{Pitch, PitchMoves, PitchTracker};
use cantus_math::Real;
use serde::{Deserialize, Serialize};

use crate::salience::{HARMONIC_BINS, pitch_hertz};
use crate::{Error, Hearing, PITCHES, Spectrogram, salience, values};

/// The log evidence for a pitch from each unit of salience.
const SALIENCE_WEIGHT: f32 = 12.0;
/// Added to a model's log odds of a pitch, since real singers are less sure-sounding than its training voices.
const VOICED_BIAS: f32 = 1.0;
/// How far a heard pitch makes its neighbours likelier: two and a half semitones.
const RANGE_BINS: f32 = 10.0;
/// Without a model, a frame is voiced when its best salience is above this.
const VOICED_SALIENCE: f32 = 0.2;

/// The sung pitch in each frame of a [`Spectrogram`].
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Melody {
    /// Pitch `i` is at `i * Spectrogram::FRAME_SECONDS`.
    pub pitches: Vec<Pitch>,
}

impl Melody {
    /// Follows the melody. A model's `hearing` tells the voice from instruments; without one, the most salient
    /// line is taken, whatever plays it.
    pub fn track(spectrogram: &Spectrogram, hearing: Option<&Hearing>) -> Result<Self, Error> {
        spectrogram
            .require_frames(hearing.map_or(spectrogram.0.nrows(), |hearing| hearing.pitches.nrows()))?;
        let moves =
            PitchMoves { steps: (0..16).map(|bins| -0.3 * bins as f32).collect(), leap: -4.8, switch: -1.0 };
        let mut tracker = PitchTracker::new((0..PITCHES).map(pitch_hertz).collect(), moves)?;
        let (mut evidence, mut pitches) = ([0.0; 2 * PITCHES], Vec::new());
        let range = hearing.map(singers_range).unwrap_or_default();
        let weight = if hearing.is_some() { SALIENCE_WEIGHT / 4.0 } else { SALIENCE_WEIGHT };
        for (frame, saliences) in values(&salience(spectrogram)?).chunks_exact(PITCHES).enumerate() {
            let (voiced, unvoiced) = evidence.split_at_mut(PITCHES);
            let odds = match hearing
                .map(|hearing| &values(&hearing.pitches)[frame * (PITCHES + 1)..][..=PITCHES])
            {
                Some(posteriors) => {
                    unvoiced.iter_mut().zip(posteriors).for_each(|(out, posterior)| *out = posterior + 1e-6);
                    let odds = cantus_math::sum(unvoiced) / (posteriors[PITCHES] + 1e-4);
                    f32::ln_in_place(unvoiced);
                    cantus_math::add_scaled(unvoiced, 1.0, &range);
                    odds.ln() + VOICED_BIAS
                }
                None => {
                    unvoiced.fill(0.0);
                    SALIENCE_WEIGHT * (cantus_math::max(saliences) - VOICED_SALIENCE)
                }
            };
            // An unvoiced frame follows the evidence too, which gives its best guess.
            cantus_math::add_scaled(unvoiced, weight, saliences);
            voiced.iter_mut().zip(&*unvoiced).for_each(|(voiced, unvoiced)| *voiced = unvoiced + odds);
            tracker.push(&evidence, &mut pitches)?;
        }
        tracker.finish(&mut pitches);
        pitches
            .iter_mut()
            .zip(values(&spectrogram.0).chunks_exact(Spectrogram::BINS))
            .for_each(|(pitch, frame)| refine(pitch, frame));
        Ok(Self { pitches })
    }

    /// The median MIDI pitch of the voiced frames between two times in seconds, if there are any.
    pub fn median_midi(&self, seconds: std::ops::Range<f64>) -> Option<f32> {
        let [first, last] =
            [seconds.start, seconds.end].map(|time| (time / Spectrogram::FRAME_SECONDS).round() as usize);
        let frames = self.pitches.iter().take(last.max(first.saturating_add(1))).skip(first);
        let mut notes: Vec<f32> = frames.filter(|pitch| pitch.voiced).map(|pitch| pitch.midi()).collect();
        notes.sort_by(f32::total_cmp);
        notes.get(notes.len() / 2).copied()
    }
}

/// The log of how often the model hears pitches near each one. Where it is unsure, the singer's range decides.
fn singers_range(hearing: &Hearing) -> Vec<f32> {
    let mut heard = [0.1; PITCHES];
    values(&hearing.pitches)
        .chunks_exact(PITCHES + 1)
        .for_each(|frame| cantus_math::add_scaled(&mut heard, 1.0, frame));
    let near = |pitch: usize| {
        heard
            .iter()
            .enumerate()
            .map(|(other, count)| count * (-(pitch.abs_diff(other) as f32) / RANGE_BINS).exp())
            .sum::<f32>()
    };
    (0..PITCHES).map(|pitch| near(pitch).ln()).collect()
}

/// Moves a pitch off its bin, to the weighted mean of what the peaks at its first harmonics imply.
fn refine(pitch: &mut Pitch, magnitudes: &[f32]) {
    if cantus_math::max(magnitudes) == 0.0 {
        *pitch = Pitch::default();
    }
    let spacing = pitch.hertz / Spectrogram::BIN_HERTZ;
    let (mut sum, mut weights) = (0.0, 0.0);
    for harmonic in (1..=10)
        .map(|harmonic| harmonic as f32)
        .take_while(|harmonic| (2.0..HARMONIC_BINS as f32).contains(&(harmonic * spacing)))
    {
        let nearest = (harmonic * spacing).round() as usize;
        let Some(bin) = (nearest - 1..=nearest + 1)
            .find(|&bin| magnitudes[bin] > magnitudes[bin - 1].max(magnitudes[bin + 1]))
        else {
            continue;
        };
        let [below, peak, above] = [bin - 1, bin, bin + 1].map(|bin| magnitudes[bin]);
        // Exact for a steady tone under a Hann window (Grandke, 1983).
        let implied = (bin as f32 + 2.0 * (above - below) / (below + 2.0 * peak + above)) / harmonic;
        if (implied / spacing - 1.0).abs() < 0.02 {
            (sum, weights) = (sum + peak * harmonic * implied, weights + peak * harmonic);
        }
    }
    if weights > 0.0 {
        pitch.hertz = sum / weights * Spectrogram::BIN_HERTZ;
    }
}
