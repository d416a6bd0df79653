//! Gathers what speaks for and against each word's start.

use super::confidence::Evidence;
use super::refine::Firmness;
use super::search::SongSearch;
use super::slot::Slot;
use super::tempo::Tempo;
use crate::scores::Rows;
use crate::{Error, WordSpan};

/// The words on each side that count as a word's neighbours, and as its surroundings.
const NEIGHBOURS: usize = 2;
const SURROUNDINGS: usize = 10;
/// Added to the share of paths that disagree, so that its log is finite.
const LEAST_DISAGREEMENT: f32 = 0.003;
/// A start has moved if the best path has it more than this many seconds from the final time.
const MOVED: f64 = 0.3;
/// The limits that keep one odd word from deciding for its neighbours.
const WORST_SOUND: f32 = -3.0;
const SUREST_VOICE: f32 = 5.0;
const MOST_OVERSTAY: f32 = 2.0;

fn log_disagreement(agreement: f32) -> f32 {
    (1.0 - agreement + LEAST_DISAGREEMENT).ln()
}

fn mean(values: &[f32]) -> f32 {
    cantus_math::sum(values) / values.len().max(1) as f32
}

/// Replaces a field by its mean over the `reach` words on each side.
fn smooth(words: &mut [Evidence], reach: usize, field: fn(&mut Evidence) -> &mut f32) {
    let values: Vec<f32> = words.iter_mut().map(|word| *field(word)).collect();
    for (index, word) in words.iter_mut().enumerate() {
        *field(word) = mean(&values[index.saturating_sub(reach)..values.len().min(index + reach + 1)]);
    }
}

impl SongSearch<'_> {
    /// The mean over a word's units of how near each comes to being the best class in one of its frames. This is
    /// the goodness of pronunciation (Witt and Young, 2000), by the best frame because a held note drifts.
    fn sound_fit(&self, word: &WordSpan, rows: &mut Rows) -> Result<f32, Error> {
        let mut peaks = Vec::with_capacity(word.units.len());
        for unit in &word.units {
            let mut peak = WORST_SOUND;
            for frame in unit.frames.clone() {
                let row = rows.get(frame)?;
                let best = cantus_math::max(row);
                for state in &self.units[unit.unit].states {
                    peak = peak.max(row[state.column] - best);
                }
            }
            peaks.push(peak);
        }
        Ok(mean(&peaks))
    }

    /// The evidence on each word that was found. `firmness` has an item for each of them.
    pub(super) fn evidence(&self, slots: &[Slot], firmness: &[Firmness]) -> Result<Vec<Evidence>, Error> {
        let tempo = Tempo::of(slots, &self.model);
        let scores = self.scores.whole();
        let mut rows = Rows::new(&scores, 0)?;
        let mut words = Vec::with_capacity(firmness.len());
        for (slot, passage_shortfall) in slots.iter().zip(self.passage_shortfalls(slots)?) {
            let firmness = &firmness[words.len()..][..slot.words.iter().flatten().count()];
            let first_disagreements: Vec<f32> =
                firmness.iter().map(|word| log_disagreement(word.first_agreement)).collect();
            for (word, firmness) in slot.words.iter().flatten().zip(firmness) {
                let slowness = self.model.seconds(word.frames.len()) / tempo.seconds(word.units.len());
                words.push(Evidence {
                    disagreement: log_disagreement(firmness.last_agreement),
                    disagreement_around: log_disagreement(firmness.last_agreement),
                    unadapted_disagreement: mean(&first_disagreements),
                    moved: f32::from(self.model.seconds(firmness.drift) > MOVED),
                    sound_fit: self.sound_fit(word, &mut rows)?,
                    voice: mean(&self.scores.voice_odds[word.frames.clone()])
                        .clamp(-SUREST_VOICE, SUREST_VOICE),
                    overstay: (slowness.ln() as f32).clamp(0.0, MOST_OVERSTAY),
                    line_length: (slot.fit.units.max(1) as f32).ln(),
                    passage_shortfall,
                });
            }
        }
        smooth(&mut words, SURROUNDINGS, |word| &mut word.disagreement_around);
        smooth(&mut words, NEIGHBOURS, |word| &mut word.moved);
        smooth(&mut words, NEIGHBOURS, |word| &mut word.sound_fit);
        smooth(&mut words, NEIGHBOURS, |word| &mut word.voice);
        smooth(&mut words, NEIGHBOURS, |word| &mut word.overstay);
        Ok(words)
    }
}
