use serde::{Deserialize, Serialize};

/// How probability is set aside for what was not seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Smoothing {
    /// Interpolated modified Kneser-Ney, as KenLM estimates it. An order with too few n-grams to fit its discounts
    /// uses 0.5, 1 and 1.5.
    #[default]
    KneserNey,
    /// Interpolated Witten-Bell, which suits small vocabularies such as phones.
    WittenBell,
    /// Good-Turing discounts with Katz back-off. A count with no usable estimate loses 0.5.
    Katz,
}

/// The settings of estimation.
///
/// ```
/// use cantus_lm::{ModelParams, Smoothing, Vocabulary};
///
/// let mut params = ModelParams::new(3);
/// params.smoothing = Smoothing::WittenBell;
/// params.min_count = 2;
/// let model = params.fit("row row row your boat")?;
/// assert_eq!(model.vocabulary().id("boat"), Vocabulary::UNKNOWN);
/// # Ok::<(), cantus_lm::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelParams {
    /// The longest n-grams, from 1 to 5.
    pub order: usize,
    /// The smoothing.
    pub smoothing: Smoothing,
    /// Words that are seen less often than this become `<unk>`.
    pub min_count: usize,
    /// Only this many of the most frequent words are kept, and the rest become `<unk>`.
    pub max_words: usize,
}

impl ModelParams {
    /// Kneser-Ney smoothing, with every word kept.
    pub fn new(order: usize) -> Self {
        Self { order, smoothing: Smoothing::default(), min_count: 1, max_words: usize::MAX }
    }
}
