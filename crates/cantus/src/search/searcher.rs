use std::ops::Range;
use std::sync::Arc;

use cantus_hmm::{Beam, Lattice};
use cantus_index::{Index, Match, Query};
use cantus_lm::Model;

use super::evidence::{Evidence, SearchWeights};
use super::trigrams::Background;
use crate::acoustic::Spelling;
use crate::ngram_decoder::NgramDecoder;
use crate::progress::Progress;
use crate::transcribe::{ScoreSource, beams};
use crate::{Error, Heard, Input, RecognitionError};

/// The seconds of singing that are used; a passage that begins within them is used whole.
const ENOUGH_SECONDS: f64 = 30.0;
/// The factor on the phone lattice's scores. Below 1, more rivals of the best path count. Chosen on real songs.
const POSTERIOR_SCALE: f32 = 0.5;
/// Roughly the milliseconds that searching takes for a second of a query.
const SEARCH_COST: f32 = 5.0;
/// The share of that work which recognises the phones.
const DECODING_SHARE: f32 = 0.2;

/// Finds songs by a sung query. One searcher serves any number of indexes, queries and threads.
///
/// ```
/// # #[cfg(feature = "models")] {
/// use cantus::acoustic::ScoreKind;
/// use cantus::search::{Index, Searcher};
/// use cantus::{Heard, Language, Lyrics, lyrics::Phone, ndarray::Array2};
///
/// let pronouncer = cantus::pronouncer(Language::English)?;
/// let mut index = Index::default();
/// index.add("lamb", &Lyrics::parse("its fleece was white as snow")?, &pronouncer)?;
/// index.add("boat", &Lyrics::parse("gently down the stream")?, &pronouncer)?;
///
/// // Your own model's logits, in frames of 0.1 s. With audio, use `Searcher::new()?.query(&index, &audio)`.
/// let sung: Vec<&str> = "JH EH N T L IY D AW N DH AH S T R IY M".split(' ').collect();
/// let labels: Vec<&str> = Phone::all().map(Phone::name).chain(["rest"]).collect();
/// let logit = |(frame, column): (usize, usize)| if sung[frame] == labels[column] { 9.0 } else { 0.0 };
/// let logits = Array2::from_shape_fn((sung.len(), labels.len()), logit);
/// let heard = Heard::from_scores(logits.view(), 0.1, &labels, Phone::COUNT)?;
///
/// let searcher = Searcher::from_parts(ScoreKind::Posteriors, cantus::phone_model(Language::English)?)?;
/// let matches = searcher.query_heard(&index, &heard)?.expect("somebody sings");
/// assert_eq!(matches[0].name, "boat");
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
#[doc(alias = "query by singing", alias = "retrieval")]
#[derive(Debug, Clone)]
pub struct Searcher {
    source: ScoreSource,
    decoder: NgramDecoder,
    background: Arc<Background>,
    /// The weights and pruning with which the phones for the shortlist are recognised.
    pub beam: Beam,
    /// How the songs on the shortlist are scored.
    pub weights: SearchWeights,
}

impl Searcher {
    /// From an acoustic model or just a kind of scores, and an n-gram model of phones.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NoPhones`] if none of the n-gram model's tokens is a phone.
    pub fn from_parts(source: impl Into<ScoreSource>, phones: impl Into<Arc<Model>>) -> Result<Self, Error> {
        let source = source.into();
        let decoder = NgramDecoder::new(phones.into(), None)?;
        Ok(Self {
            background: Background::new(decoder.model()).into(),
            beam: beams::for_phones(source.kind()),
            weights: SearchWeights::default(),
            source,
            decoder,
        })
    }

    /// The songs that fit, best first, or `None` if nobody sings. The first 30 s of singing are used.
    /// [`Input::with_progress`] follows and cancels the work.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NoAcousticModel`] if it was built without one, those of the [`Input`], and those of
    /// [`Self::query_heard`].
    pub fn query<'a>(&self, index: &Index, input: impl Into<Input<'a>>) -> Result<Option<Vec<Match>>, Error> {
        let listening = self.source.listener()?.stage(ENOUGH_SECONDS)?;
        input.into().run(listening.then(SEARCH_COST, |heard, progress| self.search(index, &heard, progress)))
    }

    /// The same from scores of phones, which may be a CTC model's.
    ///
    /// # Errors
    ///
    /// [`RecognitionError::NeedsPhones`] for scores of letters: transcribe those, and use [`Index::query_text`].
    /// [`Error::Search`] or [`Error::Index`] if a setting is out of its range.
    pub fn query_heard(&self, index: &Index, heard: &Heard) -> Result<Option<Vec<Match>>, Error> {
        self.search(index, heard, Progress::new(None))
    }

    fn search(&self, index: &Index, heard: &Heard, progress: Progress) -> Result<Option<Vec<Match>>, Error> {
        if *heard.classes().spelling() != Spelling::Phones {
            return Err(RecognitionError::NeedsPhones.into());
        }
        let passages = first_passages(heard)?;
        if passages.is_empty() {
            return Ok(None);
        }
        let read = |_: &Range<usize>, lattice: Lattice| lattice.arcs(POSTERIOR_SCALE);
        let arcs =
            self.decoder.decode(heard, &passages, self.beam, progress.part(0.0..DECODING_SHARE), read)?;
        progress.report(DECODING_SHARE)?;

        let evidence = Evidence::new(heard, &passages, &self.weights)?;
        let query = Query {
            trigrams: self.background.weights(arcs.iter().flatten()),
            scores: evidence.scores,
            units: &evidence.units,
            pause: evidence.pause_column,
            entry: self.weights.entry_cost,
            least: self.weights.min_score + self.weights.min_score_per_second * evidence.sung_seconds,
        };
        Ok(Some(index.find(&query)?))
    }
}

/// The passages that begin within the first `ENOUGH_SECONDS` of singing.
fn first_passages(heard: &Heard) -> Result<Vec<Range<usize>>, Error> {
    let mut first = Vec::new();
    let mut frames = 0;
    for passage in heard.passages()? {
        if frames as f64 * heard.emissions().frame_seconds() >= ENOUGH_SECONDS {
            break;
        }
        frames += passage.len();
        first.push(passage);
    }
    Ok(first)
}
