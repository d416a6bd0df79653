//! Counts n-grams by sorting the places in the text, one word deeper for each order.

use crate::model::{Gram, ROOT};
use crate::{Error, Model, ModelParams, Vocabulary, lines, tokens};

pub struct Counts {
    /// The n-grams, without probabilities. Those with one history lie together.
    pub model: Model,
    pub counts: Vec<u32>,
    /// For each n-gram, the one without its first word.
    pub tails: Vec<u32>,
}

/// The vocabulary, and the text in its numbers with the marks of each sentence.
fn number(text: &str, params: &ModelParams) -> Result<(Vocabulary, Vec<u32>), Error> {
    let (mut vocabulary, mut ids) = (Vocabulary::new(), Vec::new());
    for line in lines(text)?.filter(|line| tokens(line).next().is_some()) {
        ids.push(Vocabulary::START);
        ids.extend(tokens(line).map(|token| vocabulary.add(token)));
        ids.push(Vocabulary::END);
    }
    if ids.is_empty() {
        return Err(Error::NoWords);
    }
    let mut counts = vec![0; vocabulary.words().len()];
    ids.iter().for_each(|&id| counts[id as usize] += 1);
    let mut ranked: Vec<usize> = (Vocabulary::END as usize + 1..counts.len()).collect();
    ranked.sort_by_key(|&id| std::cmp::Reverse(counts[id]));
    ranked.iter().skip(params.most_words).for_each(|&id| counts[id] = 0);
    let (kept, new_ids) = vocabulary.restricted(|id, _| counts[id] >= params.least_count.max(1));
    ids.iter_mut().for_each(|id| *id = new_ids[*id as usize]);
    Ok((kept, ids))
}

impl Counts {
    pub fn new(text: &str, params: &ModelParams) -> Result<Self, Error> {
        let (vocabulary, ids) = number(text, params)?;
        let gram = |history, word| Gram { history, word, log10: 0.0, backoff: 0.0 };
        let mut grams: Vec<Gram> =
            (0..vocabulary.words().len() as u32).map(|word| gram(ROOT, word)).collect();
        let (mut counts, mut tails) = (vec![0_u32; grams.len()], vec![ROOT; grams.len()]);
        // The last word of an n-gram above the place where it starts, grouped by n-gram.
        let mut places: Vec<u64> = ids.iter().zip(0..).map(|(&id, at)| u64::from(id) << 32 | at).collect();
        places.sort_unstable();
        ids.iter().for_each(|&id| counts[id as usize] += 1);
        let (mut gram_at, mut histories) = (ids.clone(), 0..grams.len());
        for depth in 1..params.order {
            let (mut rest, mut longer_places) = (&mut places[..], Vec::with_capacity(ids.len()));
            let mut longer_at = vec![ROOT; if depth + 1 < params.order { ids.len() } else { 0 }];
            for history in histories.clone() {
                let group;
                (group, rest) = rest.split_at_mut(counts[history] as usize);
                if grams[history].word == Vocabulary::END {
                    continue;
                }
                let start = |place: u64| place as u32 as usize;
                group
                    .iter_mut()
                    .for_each(|at| *at = u64::from(ids[start(*at) + depth]) << 32 | start(*at) as u64);
                group.sort_unstable();
                for same in group.chunk_by(|a, b| a >> 32 == b >> 32) {
                    if !longer_at.is_empty() {
                        same.iter().for_each(|&place| longer_at[start(place)] = grams.len() as u32);
                        longer_places.extend_from_slice(same);
                    }
                    grams.push(gram(history as u32, (same[0] >> 32) as u32));
                    counts.push(same.len() as u32);
                    tails.push(gram_at[start(same[0]) + 1]);
                }
            }
            (places, gram_at, histories) = (longer_places, longer_at, histories.end..grams.len());
        }
        // The start of a sentence is never predicted.
        counts[Vocabulary::START as usize] = 0;
        Ok(Self { model: Model::new(vocabulary, grams), counts, tails })
    }
}
