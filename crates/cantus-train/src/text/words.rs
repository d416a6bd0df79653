//! The model of English words: a general one and one of old songs, both moved towards the words of modern lyrics by
//! unigram rescaling, then interpolated with those lyrics and pruned.

use cantus::Stored;
use cantus::lm::{Model, ModelParams, Smoothing, State};
use cantus_lyrics::{Language, Lyrics};

use super::sphinx;
use crate::{Error, Recipe, Report, files};

/// One thing for each source of words.
struct Sources<T> {
    general: T,
    old_songs: T,
    modern_songs: T,
}

/// The interpolation weights of the model.
const WEIGHTS: Sources<f64> = Sources { general: 0.7, old_songs: 0.24, modern_songs: 0.06 };
/// Those of the unigrams that it is moved towards.
const STYLE_WEIGHTS: Sources<f64> = Sources { general: 0.25, old_songs: 0.35, modern_songs: 0.4 };
/// The exponent of the rescaling, from 0 for none to 1.
const STYLE_STRENGTH: f64 = 0.45;
/// Words with a lower log10 probability are left out.
const LEAST_LOG10: f32 = -5.9;
/// The threshold of entropy pruning, which keeps the model under a package's 10 MB.
const PRUNING: f64 = 6e-8;

/// What old songs say, and what today's say instead. The replacements are made in this order.
const MODERN_FORMS: &str = "thou=you thee=you ye=you thy=your thine=your o=oh hath=has hast=have doth=does dost=do \
    shalt=shall wilt=will canst=can art=are 'tis=it's tis=it's 'twas=it_was o'er=over ne'er=never e'er=ever ev'ry=every \
    heav'n=heaven unto=to nae=no wi'=with o'=of frae=from sae=so wad=would i_am=i'm you_are=you're we_are=we're \
    it_is=it's there_is=there's that_is=that's do_not=don't cannot=can't will_not=won't did_not=didn't i_will=i'll \
    i_shall=i'll you_will=you'll we_will=we'll we_shall=we'll i_would=i'd let_us=let's";

fn modernised(text: &str) -> String {
    // With a space on both sides, only whole words match.
    let padded = |words: &str| format!(" {} ", words.replace('_', " "));
    let mut text = padded(&text.replace('\n', " \n "));
    for (old, new) in MODERN_FORMS.split_whitespace().filter_map(|change| change.split_once('=')) {
        text = text.replace(&padded(old), &padded(new));
    }
    text
}

fn interpolate(models: Sources<&Model>, weights: Sources<f64>) -> Result<Model, Error> {
    Ok(Model::interpolate(&[
        (models.general, weights.general),
        (models.old_songs, weights.old_songs),
        (models.modern_songs, weights.modern_songs),
    ])?)
}

fn plain_text(songs: &[Lyrics]) -> String {
    songs.iter().map(Lyrics::to_plain).collect()
}

impl Recipe {
    fn general_words(&self) -> Result<Model, Error> {
        let path = self.work.join("general.lm.bin");
        let arpa = sphinx::to_arpa(&files::read(&path)?);
        Ok(Model::from_arpa(&arpa.ok_or_else(|| Error::material(&path, "it is no Sphinx trigram model"))?)?)
    }

    /// Builds and saves the model of English words.
    ///
    /// # Errors
    ///
    /// If a text or the general model cannot be read, or the model cannot be written.
    pub fn words(&self, report: Report) -> Result<(), Error> {
        let general = self.general_words()?;
        let old = modernised(&plain_text(&self.old_songs()?));
        let modern = plain_text(&self.modern_songs(Language::English)?);

        // Kneser-Ney's unigrams count contexts, not words.
        let mut unigrams = ModelParams::new(1);
        unigrams.smoothing = Smoothing::WittenBell;
        let frequencies = Sources {
            general: &general,
            old_songs: &unigrams.fit(&old)?,
            modern_songs: &unigrams.fit(&modern)?,
        };
        let style = interpolate(frequencies, STYLE_WEIGHTS)?;

        let trigrams = ModelParams::new(3);
        let parts = Sources {
            general: &general.adapted_to(&style, STYLE_STRENGTH)?,
            old_songs: &trigrams.fit(&old)?.adapted_to(&style, STYLE_STRENGTH)?,
            modern_songs: &trigrams.fit(&modern)?,
        };
        let whole = interpolate(parts, WEIGHTS)?;

        let is_common = |word: &str| {
            let is_spelled_out = word.chars().all(|letter| letter.is_ascii_lowercase() || letter == '\'');
            is_spelled_out && whole.advance(State::EMPTY, whole.vocabulary().id(word)).0 > LEAST_LOG10
        };
        let model = whole.restricted(is_common).pruned(PRUNING)?;
        report(&format!("words: {:?} n-grams of {:?}", model.sizes(), whole.sizes()));
        Ok(model.save(self.model_path(Language::English, "words"))?)
    }
}

#[test]
fn old_forms_become_modern_ones() {
    let text = modernised("thou art mine\nthe heart i will keep\n");
    assert_eq!(text.split_whitespace().collect::<Vec<_>>().join(" "), "you're mine the heart i'll keep");
}
