//! Score matrices from other models.

use std::collections::HashMap;

use cantus_hmm::{Grammar, Unit};
use cantus_lyrics::Phone;
use ndarray::ArrayView2;

use super::Heard;
use super::heard::Spelling;
use super::weights::Weights;
use crate::Error;

/// The labels with which CTC models part words.
const SEPARATORS: [&str; 2] = ["|", " "];

impl Heard {
    /// Wraps the output of a model that scores every frame.
    ///
    /// `scores` holds logits or natural-log probabilities, frames by classes, and frame `i` begins at
    /// `i * frame_seconds`. `labels` names each class: either all 39 ARPAbet phones or single letters, in any
    /// letter case; other labels are ignored. `rest` is the class of frames in which nobody sings.
    pub fn from_scores(
        scores: ArrayView2<f32>,
        frame_seconds: f64,
        labels: &[impl AsRef<str>],
        rest: usize,
    ) -> Result<Self, Error> {
        let duration = scores.nrows() as f64 * frame_seconds;
        if labels.len() != scores.ncols() || rest >= labels.len() {
            return Err(Error::Labels(format!(
                "the scores have {} columns; give a label for each, and the rest or blank among them",
                scores.ncols()
            )));
        } else if !(0.001..=1.0).contains(&frame_seconds) || scores.is_empty() {
            return Err(Error::Labels("the scores need frames of 0.001 to 1 s".into()));
        }
        cantus_audio::check_seconds(duration)?;
        let named = || labels.iter().map(AsRef::as_ref).enumerate().filter(|(column, _)| *column != rest);
        let column_of = |phone| {
            named().find(|(_, label)| Phone::from_name(label) == Some(phone)).map(|(column, _)| column)
        };
        let (columns, spelling) = match Phone::all().map(column_of).collect::<Option<Vec<_>>>() {
            Some(columns) => (columns, Spelling::Phones),
            None => {
                let letter = |(column, label): (usize, &str)| {
                    Some((label.to_lowercase().parse::<char>().ok()?, column))
                };
                let letters: HashMap<char, usize> = named()
                    .filter_map(letter)
                    .filter(|(letter, _)| letter.is_alphabetic() || *letter == '\'')
                    .collect();
                if !"aeiou".chars().all(|vowel| letters.contains_key(&vowel)) {
                    return Err(Error::Labels(
                        "the labels are neither the 39 ARPAbet phones nor an alphabet".into(),
                    ));
                }
                ((0..labels.len()).collect(), Spelling::Letters(letters))
            }
        };
        let (weights, pause) = (Weights::POSTERIORS, columns.len());
        let units = columns.into_iter().chain([rest]).map(Unit::free).collect();
        let (pieces, grammar) = (vec![weights.prepare(scores)?], Grammar::default());
        let odds = |row: ndarray::ArrayView1<f32>| {
            let others = row.indexed_iter().filter(|(column, _)| *column != rest);
            cantus_math::log_sum_exp(others.map(|(_, &score)| score)) - row[rest]
        };
        let voice = pieces[0].rows().into_iter().map(odds).collect();
        Ok(Self { pieces, voice, frame_seconds, origin: 0.0, duration, units, spelling, grammar, weights }
            .with_fillers(pause, &[pause]))
    }

    /// Wraps the output of a CTC model, such as wav2vec2, whose class `blank` may come between any two others.
    /// The rest is as in [`Heard::from_scores`].
    pub fn from_ctc(
        scores: ArrayView2<f32>,
        frame_seconds: f64,
        labels: &[impl AsRef<str>],
        blank: usize,
    ) -> Result<Self, Error> {
        // The lyrics already say where words end, so a separator counts as a blank.
        let mut merged = scores.to_owned();
        let is_separator = |&(column, label): &(usize, &str)| {
            SEPARATORS.contains(&label) && column != blank && column.max(blank) < scores.ncols()
        };
        for (column, _) in labels.iter().map(AsRef::as_ref).enumerate().filter(is_separator) {
            merged.column_mut(blank).zip_mut_with(&scores.column(column), |blank, &score| {
                *blank = cantus_math::log_add(*blank, score)
            });
            merged.column_mut(column).fill(f32::NEG_INFINITY);
        }
        let mut heard = Self::from_scores(merged.view(), frame_seconds, labels, blank)?;
        let pause = &mut heard.grammar.between_words[0];
        // A blank follows nearly every word, and says nothing of a pause.
        pause.entry = 0.0;
        heard.grammar.blank = Some(pause.unit);
        Ok(heard)
    }
}
