//! Melody tracking (predominant pitch estimation).
//!
//! Each frame gives log evidence for every pitch bin, from the harmonic salience and from a model's posteriors, and
//! log odds of being voiced. A Viterbi search picks a smooth path through the bins. The spectral peaks at the path's
//! harmonics then give each pitch more finely than its bin does.

use std::ops::Range;

use cantus_features::song::{RATE, SILENCE};
use cantus_features::{Pitch, PitchTracker, PitchTransitions, Pyin, YinConfig};
use cantus_math::{Real, add_scaled, flat, rows};

use crate::error::{Error, require_frames};
use crate::melody::Melody;
use crate::neural::VoiceEstimate;
use crate::salience::{HARMONIC_BINS, PITCHES, pitch_hertz, salience};
use crate::spectrogram::Spectrogram;

// The weights are natural logs of probability. They are set by hand, not trained.

/// The weight of moving by one bin from a frame to the next.
const STEP_WEIGHT: f32 = -0.3;
/// Any move of this many bins (four semitones) or more is a leap, and costs the same.
const LEAP_BINS: usize = 16;
const LEAP_WEIGHT: f32 = STEP_WEIGHT * LEAP_BINS as f32;
/// The weight of a change between voiced and unvoiced.
const SWITCH_WEIGHT: f32 = -1.0;

/// Without a model, the evidence for a pitch from each unit of salience.
const SALIENCE_WEIGHT: f32 = 12.0;
/// Without a model, a frame is voiced when its best salience is above this.
const VOICED_SALIENCE: f32 = 0.2;

/// Beside a model, the evidence for a pitch from each unit of salience.
const SALIENCE_WEIGHT_WITH_MODEL: f32 = 3.0;
/// Added to a model's log odds of a voice, since it is less sure of real singers than of its training voices.
const VOICED_BIAS: f32 = 1.0;
/// Added to the posteriors of each pitch and of none, so that no single frame rules anything out.
const PITCH_POSTERIOR_FLOOR: f32 = 1e-6;
const UNVOICED_POSTERIOR_FLOOR: f32 = 1e-4;
/// The distance over which a sung pitch makes its neighbours likelier, in bins (two and a half semitones).
const RANGE_BINS: f32 = 10.0;
/// The frames that every pitch is assumed to have been sung for, before any are counted.
const RANGE_PRIOR_FRAMES: f32 = 0.1;

/// The harmonics whose peaks refine a pitch.
const REFINING_HARMONICS: u8 = 10;
/// The bins in which those peaks are looked for.
const REFINING_BINS: Range<f32> = 2.0..HARMONIC_BINS as f32;
/// A peak that implies a pitch further off than this share (a third of a semitone) belongs to another sound.
const MAX_REFINEMENT: f32 = 0.02;

impl Melody {
    /// Follows the melody of a mixture, from 65 to 1100 Hz. A model's `estimate` tells the voice from instruments;
    /// without one, the most salient line is taken, whatever plays it. The [crate's front page](crate) has an example.
    ///
    /// # Errors
    /// [`Error::Frames`] if the estimate belongs to other audio.
    #[doc(alias = "f0", alias = "predominant_pitch")]
    pub fn track(spectrogram: &Spectrogram, estimate: Option<&VoiceEstimate>) -> Result<Self, Error> {
        let model = estimate.map(ModelEvidence::new);
        if let Some(estimate) = estimate {
            require_frames(spectrogram.frames(), estimate.pitches().nrows())?;
        }
        let steps = (0..LEAP_BINS).map(|bins| STEP_WEIGHT * bins as f32).collect();
        let transitions = PitchTransitions::new(steps, LEAP_WEIGHT, SWITCH_WEIGHT);
        let mut tracker = PitchTracker::new((0..PITCHES).map(pitch_hertz).collect(), transitions)?;

        let mut pitches = Vec::new();
        let mut evidence = [0.0; 2 * PITCHES];
        for (frame, saliences) in rows(&salience(spectrogram)?).enumerate() {
            // An unvoiced frame follows the evidence for the pitches too, which gives its best guess.
            let (voiced, unvoiced) = evidence.split_at_mut(PITCHES);
            let voiced_log_odds = match &model {
                Some(model) => model.write(frame, &saliences, unvoiced),
                None => write_salience_evidence(&saliences, unvoiced),
            };
            for (voiced, unvoiced) in voiced.iter_mut().zip(unvoiced) {
                *voiced = *unvoiced + voiced_log_odds;
            }
            tracker.push(&evidence, &mut pitches)?;
        }
        tracker.finish(&mut pitches);

        for (pitch, magnitudes) in pitches.iter_mut().zip(rows(&spectrogram.magnitudes)) {
            *pitch = refined(*pitch, &magnitudes);
        }
        Ok(Self { pitches })
    }

    /// Follows one voice or instrument in a mono signal at [`RATE`], by pYIN. It finds pitches from 65 to 2200 Hz,
    /// and a tone outside that range is unvoiced.
    ///
    /// ```
    /// let flute: Vec<f32> = (0..16_000).map(|n| (n as f32 * std::f32::consts::TAU * 1760.0 / 16_000.0).sin()).collect();
    /// assert_eq!(cantus_separate::Melody::track_solo(&flute)?.notes()[0].key, 93);
    /// # Ok::<(), cantus_separate::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Features`] if a sample is NaN or infinite.
    #[doc(alias = "pyin")]
    pub fn track_solo(signal: &[f32]) -> Result<Self, Error> {
        let mut config = YinConfig::any_soloist(RATE);
        config.hop = Spectrogram::STFT.hop;
        let mut pitches = Pyin::new(&config)?.track(signal)?;
        // pYIN ignores the level, so it would follow the traces that resampling leaves of a tone above 8 kHz.
        for (frame, pitch) in pitches.iter_mut().enumerate() {
            let centre = frame * config.hop;
            let around = &signal[centre.saturating_sub(config.hop)..signal.len().min(centre + config.hop)];
            if cantus_math::dot(around, around) < SILENCE * SILENCE * around.len() as f32 {
                pitch.voiced = false;
            }
        }
        Ok(Self { pitches })
    }
}

/// Writes the evidence for each pitch from the salience alone, and returns the log odds of a voice.
fn write_salience_evidence(saliences: &[f32], evidence: &mut [f32]) -> f32 {
    evidence.fill(0.0);
    add_scaled(evidence, SALIENCE_WEIGHT, saliences);
    SALIENCE_WEIGHT * (cantus_math::max(saliences) - VOICED_SALIENCE)
}

/// A model's posteriors, and the singer's range that they show. Where the model is unsure, the range decides.
struct ModelEvidence<'a> {
    estimate: &'a VoiceEstimate,
    /// The log of how often pitches near each one are sung.
    range_prior: Vec<f32>,
}

impl<'a> ModelEvidence<'a> {
    fn new(estimate: &'a VoiceEstimate) -> Self {
        let mut counts = [RANGE_PRIOR_FRAMES; PITCHES];
        for posteriors in rows(estimate.pitches()) {
            add_scaled(&mut counts, 1.0, &posteriors);
        }
        let smoothed_count = |pitch: usize| -> f32 {
            let closeness = |other: usize| (-(pitch.abs_diff(other) as f32) / RANGE_BINS).exp();
            counts.iter().enumerate().map(|(other, count)| count * closeness(other)).sum()
        };
        Self { estimate, range_prior: (0..PITCHES).map(|pitch| smoothed_count(pitch).ln()).collect() }
    }

    /// Writes a frame's evidence for each pitch, and returns the log odds of a voice.
    fn write(&self, frame: usize, saliences: &[f32], evidence: &mut [f32]) -> f32 {
        let posteriors = flat(self.estimate.pitches().index_axis_move(ndarray::Axis(0), frame));
        for (evidence, posterior) in evidence.iter_mut().zip(posteriors.iter()) {
            *evidence = posterior + PITCH_POSTERIOR_FLOOR;
        }
        let odds =
            cantus_math::sum(evidence) / (posteriors[VoiceEstimate::UNVOICED] + UNVOICED_POSTERIOR_FLOOR);
        f32::ln_in_place(evidence);
        add_scaled(evidence, 1.0, &self.range_prior);
        add_scaled(evidence, SALIENCE_WEIGHT_WITH_MODEL, saliences);
        odds.ln() + VOICED_BIAS
    }
}

/// Moves a pitch off its bin, to the weighted mean of what the peaks at its first harmonics imply.
fn refined(pitch: Pitch, magnitudes: &[f32]) -> Pitch {
    if cantus_math::max(magnitudes) == 0.0 {
        return Pitch::default();
    }
    let spacing = pitch.hertz / Spectrogram::BIN_HERTZ;
    let mut weighted_sum = 0.0;
    let mut total_weight = 0.0;
    for harmonic in (1..=REFINING_HARMONICS).map(f32::from) {
        let expected_bin = harmonic * spacing;
        if !REFINING_BINS.contains(&expected_bin) {
            break;
        }
        let Some(peak) = Peak::near(expected_bin.round() as usize, magnitudes) else { continue };
        let implied_spacing = peak.bin / harmonic;
        if (implied_spacing / spacing - 1.0).abs() < MAX_REFINEMENT {
            // A higher harmonic measures the pitch more finely.
            let weight = peak.magnitude * harmonic;
            weighted_sum += weight * implied_spacing;
            total_weight += weight;
        }
    }
    if total_weight > 0.0 {
        Pitch { hertz: weighted_sum / total_weight * Spectrogram::BIN_HERTZ, ..pitch }
    } else {
        pitch
    }
}

/// A local maximum of a spectrum.
struct Peak {
    /// With a fraction.
    bin: f32,
    magnitude: f32,
}

impl Peak {
    /// The first peak in `bin` or beside it.
    fn near(bin: usize, magnitudes: &[f32]) -> Option<Self> {
        let is_peak = |&bin: &usize| magnitudes[bin] > magnitudes[bin - 1].max(magnitudes[bin + 1]);
        let bin = (bin - 1..=bin + 1).find(is_peak)?;
        let [below, magnitude, above] = [bin - 1, bin, bin + 1].map(|bin| magnitudes[bin]);
        // Exact for a steady tone under a Hann window (Grandke, 1983).
        let offset = 2.0 * (above - below) / (below + 2.0 * magnitude + above);
        Some(Self { bin: bin as f32 + offset, magnitude })
    }
}
