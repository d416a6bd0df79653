//! Sung queries. Phones that may have been sung pick a shortlist, and each song on it is then scored against the
//! audio itself, so that no misheard word is final.

use std::ops::Range;
use std::sync::Arc;

use cantus_lm::{Model, State};
use cantus_lyrics::Phone;
use ndarray::Array2;

use crate::{Error, Heard, Input, Listener, Transcriber};
pub use cantus_index::{Index, MAX_INDEXED_WORDS, Match};
use cantus_index::{Query, TRIGRAMS, trigram};

/// The seconds of singing that are used; a passage that begins within them is used whole.
const ENOUGH: f64 = 30.0;
/// Flattens the phones' posteriors, so that more rivals count.
const SHARPNESS: f32 = 0.5;
/// The share of the right song's trigrams that is expected among those heard.
const HEARD_SHARE: f32 = 0.45;
/// What lyrics gain in each second of singing, beside free phones.
const BONUS: f32 = 12.0;
const ENTRY: f32 = 12.0;
/// The least score of a match, and what each second of singing adds to it.
const LEAST: (f32, f32) = (4.0, 7.5);

/// A listener and a model of phones. One searcher serves any number of indexes, queries and threads.
#[derive(Debug, Clone)]
pub struct Searcher {
    phones: Transcriber,
    /// How common each trigram is.
    background: Arc<[f32]>,
}

impl Searcher {
    /// From models of your own.
    pub fn from_parts(listener: impl Into<Listener>, phones: impl Into<Arc<Model>>) -> Result<Self, Error> {
        let phones = Transcriber::of_phones(listener, phones)?;
        let model = &phones.decoder.model;
        let ids: Vec<u32> = Phone::all().map(|phone| model.vocabulary().id(phone.name())).collect();
        let extend = |&(log10, state): &(f32, State)| {
            ids.iter().map(move |&id| model.advance(state, id)).map(move |(own, next)| (log10 + own, next))
        };
        let all =
            (0..3).fold(vec![(0.0, State::EMPTY)], |shorter, _| shorter.iter().flat_map(extend).collect());
        let background = all.into_iter().map(|(log10, _)| 10_f32.powf(log10) + 1e-5).collect();
        Ok(Self { phones, background })
    }

    /// The songs that fit, best first, or `None` if nobody sings. The first 30 s of singing are used.
    pub fn query<'a>(&self, index: &Index, input: impl Into<Input<'a>>) -> Result<Option<Vec<Match>>, Error> {
        let listening = self.phones.listener.stage(ENOUGH)?;
        input.into().run(listening.then(5.0, |heard, _progress| self.query_heard(index, &heard)))
    }

    /// The same from scores.
    pub fn query_heard(&self, index: &Index, heard: &Heard) -> Result<Option<Vec<Match>>, Error> {
        let (mut passages, mut frames) = (Vec::new(), Vec::new());
        for passage in heard.passages()? {
            if frames.len() as f64 * heard.emissions().frame_seconds() < ENOUGH {
                frames.extend(passage.clone());
                passages.push(passage);
            }
        }
        if frames.is_empty() {
            return Ok(None);
        }
        let rests: Vec<usize> = heard.classes().rest_classes().collect();
        let (free, mut seconds) = (heard.classes().labels().len(), 0.0);
        let mut scores = Array2::zeros((frames.len(), free + 1));
        let all = heard.emissions().scores();
        for (mut out, &frame) in scores.rows_mut().into_iter().zip(&frames) {
            let row = all.row(frame);
            let rest = rests.iter().map(|&column| row[column]).fold(f32::MIN, f32::max);
            let background =
                rest.max(heard.garbage_scores()[frame] - BONUS * heard.emissions().frame_seconds() as f32);
            out.iter_mut().zip(row).for_each(|(out, score)| *out = score - background);
            // The column of free phones becomes that of a pause.
            out[free] = rest - background;
            seconds += f32::from(rest < background) * heard.emissions().frame_seconds() as f32;
        }
        let (trigrams, least) = (self.trigram_weights(heard, &passages)?, LEAST.0 + LEAST.1 * seconds);
        Ok(Some(index.find(&Query {
            trigrams,
            scores,
            units: heard.units(),
            pause: free,
            entry: ENTRY,
            least,
        })?))
    }

    /// For each trigram, the log of how much likelier it is in the right song than in any.
    fn trigram_weights(&self, heard: &Heard, passages: &[Range<usize>]) -> Result<Vec<f32>, Error> {
        let Transcriber { decoder, beam, .. } = &self.phones;
        let phones: Vec<_> =
            decoder.model.vocabulary().words().map(|name| Some(Phone::from_name(name)?.index())).collect();
        let mut counts = vec![0.0; TRIGRAMS];
        for arc in decoder
            .decode(heard, passages, *beam, |_, lattice| lattice.arcs(SHARPNESS))?
            .into_iter()
            .flatten()
        {
            if let [Some(a), Some(b), Some(c)] =
                [arc.before[0], arc.before[1], Some(arc.word)].map(|word| phones[word? as usize])
            {
                counts[trigram([a, b, c])] += arc.posterior;
            }
        }
        let total = cantus_math::sum(&counts).max(1.0);
        let weight =
            |(count, usual): (&f32, &f32)| (1.0 - HEARD_SHARE + HEARD_SHARE * count / total / usual).ln();
        Ok(counts.iter().zip(&*self.background).map(weight).collect())
    }
}
