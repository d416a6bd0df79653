//! The default weights of the beam search for each kind of scores. Weights are natural logs.
//!
//! Those for the shipped mixtures and networks were chosen on real songs. Other posteriors take the networks'.
//! CTC's grammar scale for words was chosen on wav2vec2's scores of a few sung and read phrases.

use cantus_hmm::Beam;

use crate::acoustic::ScoreKind;

/// A loop of phones has few histories, so a narrow beam is enough.
const PHONE_WIDTH: f32 = 10.0;
const MAX_ACTIVE_PHONES: usize = 500;
const MAX_PHONE_HISTORIES: usize = 24;
/// A CTC model is so sure of its spikes that a word which differs in one label needs a wider beam to survive.
const CTC_WIDTH: f32 = 24.0;

/// The beam for a language model of words.
pub(crate) fn for_words(kind: ScoreKind) -> Beam {
    match kind {
        ScoreKind::Likelihoods => Beam::new(0.8, -1.0),
        ScoreKind::ScaledLikelihoods | ScoreKind::Posteriors => Beam::new(0.93, -0.9),
        ScoreKind::Ctc => {
            // The bonus makes up for the pause that the blanks after each word count as.
            let mut beam = Beam::new(0.9, -1.0);
            beam.width = CTC_WIDTH;
            beam
        }
    }
}

/// The beam for a language model of phones.
pub(crate) fn for_phones(kind: ScoreKind) -> Beam {
    let beam = match kind {
        ScoreKind::Likelihoods | ScoreKind::Ctc => Beam::new(0.5, -1.0),
        ScoreKind::ScaledLikelihoods | ScoreKind::Posteriors => Beam::new(0.7, 0.0),
    };
    beam.pruned(PHONE_WIDTH, MAX_ACTIVE_PHONES, MAX_PHONE_HISTORIES)
}
