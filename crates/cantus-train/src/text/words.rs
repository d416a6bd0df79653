//! The model of English words: a general one and one of old songs, both moved towards the words of modern lyrics.

use cantus::Stored;
use cantus::lm::{Model, ModelParams, Smoothing, State};
use cantus_lyrics::{Language, Lyrics};

use super::sphinx;
use crate::{Error, Recipe, Report, in_file};

/// The shares of present-day English, old songs and modern songs in the model, and in the style that it is moved to.
const SHARES: [f64; 3] = [0.7, 0.24, 0.06];
const STYLE_SHARES: [f64; 3] = [0.25, 0.35, 0.4];
const STYLE_STRENGTH: f64 = 0.45;
/// Rarer words are left out.
const LEAST_LOG10: f32 = -5.9;
const PRUNING: f64 = 6e-8;

/// What old songs say, and what today's say instead. The replacements are made in this order.
const MODERN_FORMS: &str = "thou=you thee=you ye=you thy=your thine=your o=oh hath=has hast=have doth=does dost=do \
    shalt=shall wilt=will canst=can art=are 'tis=it's tis=it's 'twas=it_was o'er=over ne'er=never e'er=ever ev'ry=every \
    heav'n=heaven unto=to nae=no wi'=with o'=of frae=from sae=so wad=would i_am=i'm you_are=you're we_are=we're \
    it_is=it's there_is=there's that_is=that's do_not=don't cannot=can't will_not=won't did_not=didn't i_will=i'll \
    i_shall=i'll you_will=you'll we_will=we'll we_shall=we'll i_would=i'd let_us=let's";

fn modernised(text: &str) -> String {
    let padded = |words: &str| format!(" {} ", words.replace('_', " "));
    let changes = MODERN_FORMS.split_whitespace().filter_map(|change| change.split_once('='));
    changes.fold(padded(&text.replace('\n', " \n ")), |text, (old, new)| {
        text.replace(&padded(old), &padded(new))
    })
}

fn blend(models: [&Model; 3], shares: [f64; 3]) -> Result<Model, Error> {
    Ok(Model::interpolate(&models.into_iter().zip(shares).collect::<Vec<_>>())?)
}

impl Recipe {
    /// Builds and saves the model of English words.
    pub fn words(&self, report: Report) -> Result<(), Error> {
        let path = self.work.join("general.lm.bin");
        let file = std::fs::read(&path).map_err(|cause| in_file(&path, cause))?;
        let arpa = sphinx::to_arpa(&file).ok_or_else(|| in_file(&path, "it is no Sphinx trigram model"))?;
        let general = Model::from_arpa(&arpa)?;
        let text = |songs: Vec<Lyrics>| songs.iter().map(Lyrics::to_plain).collect::<String>();
        let (old, modern) =
            (modernised(&text(self.old_songs()?)), text(self.modern_songs(Language::English)?));

        // Kneser-Ney's unigrams count contexts, not words.
        let frequencies = ModelParams { smoothing: Smoothing::WittenBell, ..ModelParams::new(1) };
        let style = blend([&general, &frequencies.fit(&old)?, &frequencies.fit(&modern)?], STYLE_SHARES)?;
        let trigrams = ModelParams::new(3);
        let styled = |model: &Model| model.towards(&style, STYLE_STRENGTH);
        let all =
            blend([&styled(&general)?, &styled(&trigrams.fit(&old)?)?, &trigrams.fit(&modern)?], SHARES)?;

        let is_common = |word: &str| {
            let is_spelled_out = word.chars().all(|letter| letter.is_ascii_lowercase() || letter == '\'');
            is_spelled_out && all.advance(State::EMPTY, all.vocabulary().id(word)).0 > LEAST_LOG10
        };
        let model = all.restricted(is_common).pruned(PRUNING)?;
        report(&format!("words: {:?} n-grams of {:?}", model.sizes(), all.sizes()));
        Ok(model.save(self.models.join("en.words"))?)
    }
}

#[test]
fn old_forms_become_modern_ones() {
    let text = modernised("thou art mine\nthe heart i will keep\n");
    assert_eq!(text.split_whitespace().collect::<Vec<_>>().join(" "), "you're mine the heart i'll keep");
}
