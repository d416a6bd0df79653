//! The tables of Mesaros and Virtanen (2010).

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::AdaptationParams;
use cantus::lm::{Model, ModelParams};
use cantus::lyrics::Phone;
use cantus::search::Index;
use cantus::{Aligner, Language, Listener, Lyrics, Method, Separator, Transcriber, pronouncer};
use cantus_benches::{header, other_lyrics, percent, row, texts};
use cantus_train::{corpus, gmm};

use crate::adaptation::{Experiment, OtherSinger};
use crate::sets::{Clip, Sets, Tokens, as_in_paper, cells, edits, listen};
use crate::{retrieval, thesis_aligner};

/// Rarer words are left out of the vocabulary, as in the paper.
const MIN_WORD_COUNT: u8 = 5;

/// The language models, and the texts that they come from.
struct Grammars {
    phone_text: String,
    word_text: String,
    /// Indexed by their order. At 0, all phones are equally likely.
    phones: Vec<Arc<Model>>,
    word_bigram: Arc<Model>,
    word_trigram: Arc<Model>,
}

impl Grammars {
    fn new(prompts: &[corpus::Utterance], texts: &Path) -> Result<Self> {
        let pronouncer = pronouncer(Language::English)?;
        let mut phone_text = String::new();
        for text in prompts.iter().map(|prompt| &*prompt.text).collect::<BTreeSet<&str>>() {
            phone_text += &Lyrics::parse(text)?.to_phones(&pronouncer)?;
        }
        let uniform = Phone::all().map(Phone::name).collect::<Vec<_>>().join(" ");
        let mut phones = vec![Arc::new(ModelParams::new(1).fit(&uniform)?)];
        for order in 1..=3 {
            phones.push(ModelParams::new(order).fit(&phone_text)?.into());
        }

        let mut word_text = String::new();
        for folder in ["hymns", "en"] {
            let files = cantus_collection::files_in(&texts.join(folder), &["txt"])?;
            let readable = files.iter().filter_map(|file| cantus::read_lyrics(file).ok());
            word_text.extend(readable.map(|lyrics| lyrics.to_plain()));
        }
        let of_words = |order| {
            let mut params = ModelParams::new(order);
            params.min_count = MIN_WORD_COUNT.into();
            params.fit(&word_text).map(Arc::new)
        };
        Ok(Self { phones, word_bigram: of_words(2)?, word_trigram: of_words(3)?, phone_text, word_text })
    }

    fn print_perplexities(&self, sets: &Sets) -> Result<()> {
        header(["Table 1: perplexity", "Training text", "Solo singing", "Songs"]);
        let text = |clips: &[Clip], tokens| clips.iter().map(|clip| clip.truth(tokens)).collect::<String>();
        let texts = |training: &str, tokens| {
            [training.into(), text(&sets.phrases, tokens), text(&sets.songs, tokens)]
        };
        let phones = texts(&self.phone_text, Tokens::Phones);
        let words = texts(&self.word_text, Tokens::Words);
        let measure = |model: &Model, texts: &[String]| {
            texts.iter().map(|text| model.perplexity(text)).collect::<Result<Vec<_>, _>>()
        };
        for (name, model, texts) in [
            ("Phone bigram", &self.phones[2], &phones),
            ("Phone trigram", &self.phones[3], &phones),
            ("Word bigram", &self.word_bigram, &words),
            ("Word trigram", &self.word_trigram, &words),
        ] {
            let results = measure(model, texts)?;
            row(name, results.iter().map(|result| format!("{:.1}", result.perplexity_without_unknown)));
        }
        row(
            "Out of vocabulary",
            measure(&self.word_bigram, &words)?.iter().map(|result| percent(result.oov_rate)),
        );
        Ok(())
    }
}

/// Tables 2, 3 and 5, and the thesis's aligner, for one acoustic model.
fn print_model(
    name: &str,
    model: AcousticModel,
    grammars: &Grammars,
    sets: &Sets,
    index: &Index,
) -> Result<()> {
    let pronouncer = pronouncer(Language::English)?;
    let solo = Listener::from(model);
    let separated = solo.clone().with_separator(Separator::new(Method::Nmf)?);
    let labelled = listen(&solo, &sets.labelled)?;
    let phrases = listen(&solo, &sets.phrases)?;
    let songs = listen(&separated, &sets.songs)?;

    let title = format!("Tables 2 and 3: {name}");
    header([&title, "Solo, correct", "Solo, accuracy", "Songs, correct", "Songs, accuracy"]);
    for (name, model) in ["no model", "unigram", "bigram", "trigram"].into_iter().zip(&grammars.phones) {
        let phones = as_in_paper(Transcriber::of_phones(solo.clone(), model.clone())?);
        let results = [edits(&phones, Tokens::Phones, &labelled)?, edits(&phones, Tokens::Phones, &songs)?];
        row(&format!("Phones, {name}"), results.map(cells).concat());
    }
    let of_words =
        |model: &Arc<Model>| Transcriber::of_words(solo.clone(), model.clone(), &pronouncer).map(as_in_paper);
    let bigram = of_words(&grammars.word_bigram)?;
    for (name, words) in [("bigram", &bigram), ("trigram", &of_words(&grammars.word_trigram)?)] {
        let results = [edits(words, Tokens::Words, &phrases)?, edits(words, Tokens::Words, &songs)?];
        row(&format!("Words, {name}"), results.map(cells).concat());
    }

    header([&format!("Table 5: {name}"), "Top 1", "Top 5", "Top 10"]);
    let cuts = retrieval::cuts(sets, &separated)?;
    retrieval::print_row("Bag of words, cuts of songs", &cuts, |heard| {
        retrieval::bag_of_words(index, &bigram, heard)
    })?;

    header(["The thesis's aligner: line edges (s)", "Sections", "Whole songs"]);
    thesis_aligner::print_row(name, &Aligner::from_parts(separated, pronouncer), &sets.timed, &songs)
}

pub fn print(data: &Path, sets: &Sets) -> Result<()> {
    let prompts = corpus::transcribed(&data.join("arctic"))?;
    let texts = texts(data)?;
    let grammars = Grammars::new(&prompts, texts.path())?;
    grammars.print_perplexities(sets)?;

    let speech = gmm::train_on_speech(&Vec::from_iter(&prompts), &[pronouncer(Language::English)?], &|_| ())?;
    let speech = AcousticModel::from_mixtures(speech)?;
    let other_singer = OtherSinger::read(data)?;
    Experiment { speech: &speech, bigram: &grammars.phones[2], clips: &sets.labelled }
        .print(&other_singer)?;

    let index = retrieval::with_songs(other_lyrics(texts.path())?, sets)?;
    let adapted = AdaptationParams::paper().fit(&speech, &Vec::from_iter(&other_singer.as_sung))?;
    print_model("Adapted", adapted, &grammars, sets, &index)?;
    print_model("Speech only", speech, &grammars, sets, &index)
}
