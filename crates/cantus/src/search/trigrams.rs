//! The weights of the phone trigrams that pick a shortlist.

use cantus_hmm::WordArc;
use cantus_index::{TRIGRAMS, trigram};
use cantus_lm::{Model, State};
use cantus_lyrics::Phone;

/// The share of the trigrams heard in a query that its own song is expected to explain. Chosen on real songs.
const HEARD_SHARE: f32 = 0.45;
/// Added to each trigram's probability, so that a rare one that is misheard does not decide the search.
const MIN_PROBABILITY: f32 = 1e-5;

/// How common each trigram of phones is in any lyrics.
#[derive(Debug)]
pub(super) struct Background {
    probabilities: Vec<f32>,
    /// The index of the phone that each token of the model names.
    phones: Vec<Option<usize>>,
}

impl Background {
    pub fn new(model: &Model) -> Self {
        let tokens: Vec<u32> = Phone::all().map(|phone| model.vocabulary().id(phone.name())).collect();
        let mut probabilities = vec![0.0; TRIGRAMS];
        for (first, &token) in tokens.iter().enumerate() {
            let (first_log10, state) = model.advance(State::EMPTY, token);
            for (second, &token) in tokens.iter().enumerate() {
                let (second_log10, state) = model.advance(state, token);
                for (third, &token) in tokens.iter().enumerate() {
                    let log10 = first_log10 + second_log10 + model.advance(state, token).0;
                    probabilities[trigram([first, second, third])] = 10_f32.powf(log10) + MIN_PROBABILITY;
                }
            }
        }
        let phones =
            model.vocabulary().words().map(|name| Phone::from_name(name).map(Phone::index)).collect();
        Self { probabilities, phones }
    }

    /// For each trigram, the natural log of how much likelier it is in the right song than in any, from the arcs of the
    /// query's phone lattices.
    pub fn weights<'a>(&self, arcs: impl Iterator<Item = &'a WordArc>) -> Vec<f32> {
        let mut counts = vec![0.0; TRIGRAMS];
        for arc in arcs {
            let tokens = [arc.before[0], arc.before[1], Some(arc.word)];
            if let [Some(first), Some(second), Some(third)] = tokens.map(|token| self.phones[token? as usize])
            {
                counts[trigram([first, second, third])] += arc.posterior;
            }
        }
        let total = cantus_math::sum(&counts).max(1.0);
        let weight =
            |(count, usual): (&f32, &f32)| (1.0 - HEARD_SHARE + HEARD_SHARE * count / total / usual).ln();
        counts.iter().zip(&self.probabilities).map(weight).collect()
    }
}
