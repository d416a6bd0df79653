//! The tables of Mesaros and Virtanen (2010).

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::AdaptationParams;
use cantus::lm::{Model, ModelParams};
use cantus::lyrics::Phone;
use cantus::{Aligner, Language, Listener, Lyrics, Method, Separator, Transcriber, pronouncer};
use cantus_benches::{clips, header, percent, row};
use cantus_train::{corpus, gmm};

use crate::adaptation::{self, at_six_speeds, with_phones};
use crate::sets::{Sets, cells, edits};
use crate::{retrieval, thesis_aligner};

/// The language models, and the texts that they come from.
struct Grammars {
    phone_text: String,
    word_text: String,
    /// None, then orders 1 to 3.
    phones: Vec<Arc<Model>>,
    /// Orders 2 and 3.
    words: Vec<Arc<Model>>,
}

impl Grammars {
    fn new(prompts: &[corpus::Utterance], texts: &Path) -> Result<Self> {
        let distinct: std::collections::BTreeSet<&str> = prompts.iter().map(|prompt| &*prompt.text).collect();
        let phones = |text: &str| Ok(Lyrics::parse(text)?.to_phones(&pronouncer(Language::English)?)?);
        let phone_text: String = distinct.into_iter().map(phones).collect::<Result<_>>()?;
        let files = [
            cantus_collection::files_in(&texts.join("hymns"), &["txt"])?,
            cantus_collection::files_in(&texts.join("en"), &["txt"])?,
        ]
        .concat();
        let word_text: String =
            files.iter().filter_map(|file| Some(cantus::read_lyrics(file).ok()?.to_plain())).collect();
        let uniform = Phone::all().map(Phone::name).collect::<Vec<_>>().join(" ");
        let fit = |order, least_count, text: &str| {
            Ok(Arc::new(ModelParams { least_count, ..ModelParams::new(order) }.fit(text)?))
        };
        let phones = [(1, &uniform), (1, &phone_text), (2, &phone_text), (3, &phone_text)]
            .into_iter()
            .map(|(order, text)| fit(order, 1, text));
        let (phones, words) = (
            phones.collect::<Result<_>>()?,
            [2, 3].into_iter().map(|order| fit(order, 5, &word_text)).collect::<Result<_>>()?,
        );
        Ok(Self { phone_text, word_text, phones, words })
    }

    fn print_perplexities(&self, sets: &Sets) -> Result<()> {
        header(["Table 1: perplexity", "Training text", "Solo singing", "Songs"]);
        let phones = [self.phone_text.clone(), sets.phrases.phones.concat(), sets.songs.phones.concat()];
        let words = [self.word_text.clone(), sets.phrases.words.concat(), sets.songs.words.concat()];
        let of = |model: &Model, texts: &[String; 3]| {
            texts.iter().map(|text| model.perplexity(text)).collect::<Result<Vec<_>, _>>()
        };
        let models = [
            ("Phone bigram", &self.phones[2], &phones),
            ("Phone trigram", &self.phones[3], &phones),
            ("Word bigram", &self.words[0], &words),
            ("Word trigram", &self.words[1], &words),
        ];
        for (name, model, texts) in models {
            row(
                name,
                of(model, texts)?.iter().map(|result| format!("{:.1}", result.perplexity_without_unknown)),
            );
        }
        row("Out of vocabulary", of(&self.words[0], &words)?.iter().map(|result| percent(result.oov_rate)));
        Ok(())
    }
}

/// The paper's grammar scale of 5 and penalty of 10, for scores that count a fifth.
pub fn as_in_paper(mut transcriber: Transcriber) -> Transcriber {
    (transcriber.beam.grammar_scale, transcriber.beam.insertion_penalty) = (1.0, 2.0);
    transcriber
}

pub fn print(data: &Path, sets: &Sets) -> Result<()> {
    let (prompts, texts, pronouncer) =
        (corpus::transcribed(&data.join("arctic"))?, retrieval::texts(data)?, pronouncer(Language::English)?);
    let grammars = Grammars::new(&prompts, texts.path())?;
    grammars.print_perplexities(sets)?;
    let speech = gmm::train_on_speech(
        &prompts.iter().collect::<Vec<_>>(),
        std::slice::from_ref(&pronouncer),
        &|_| (),
    )?;
    let (speech, sung) = (AcousticModel::from_mixtures(speech)?, clips(data, "sung-ngyy", |_| true)?);
    let (singing, varied) = (with_phones(&sung)?, with_phones(&at_six_speeds(&sung)?)?);
    let [singing, varied] = [&singing, &varied].map(|all| all.iter().collect::<Vec<_>>());
    adaptation::print(&speech, &singing, &varied, &grammars.phones[2], &sets.labelled)?;

    let index = retrieval::with_songs(retrieval::other_lyrics(texts.path())?, sets)?;
    for (name, model) in
        [("Adapted", AdaptationParams::paper().fit(&speech, &singing)?), ("Speech only", speech)]
    {
        let solo = Listener::from(model);
        let separated = solo.clone().with_separator(Separator::new(Method::Nmf)?);
        let (labelled, phrases, songs) =
            (sets.labelled.heard(&solo)?, sets.phrases.heard(&solo)?, sets.songs.heard(&separated)?);
        header([
            &*format!("Tables 2 and 3: {name}"),
            "Solo, correct",
            "Solo, accuracy",
            "Songs, correct",
            "Songs, accuracy",
        ]);
        for (name, model) in ["no model", "unigram", "bigram", "trigram"].into_iter().zip(&grammars.phones) {
            let phones = as_in_paper(Transcriber::of_phones(solo.clone(), model.clone())?);
            row(
                &format!("Phones, {name}"),
                [
                    edits(&phones, &labelled, &sets.labelled.phones)?,
                    edits(&phones, &songs, &sets.songs.phones)?,
                ]
                .map(cells)
                .concat(),
            );
        }
        let words = grammars
            .words
            .iter()
            .map(|model| Transcriber::of_words(solo.clone(), model.clone(), &pronouncer).map(as_in_paper))
            .collect::<Result<Vec<_>, _>>()?;
        for (name, words) in ["bigram", "trigram"].into_iter().zip(&words) {
            row(
                &format!("Words, {name}"),
                [edits(words, &phrases, &sets.phrases.words)?, edits(words, &songs, &sets.songs.words)?]
                    .map(cells)
                    .concat(),
            );
        }
        header([&*format!("Table 5: {name}"), "Top 1", "Top 5", "Top 10"]);
        retrieval::print_row("Bag of words, cuts of songs", &retrieval::cuts(sets, &separated)?, |heard| {
            retrieval::bag_of_words(&index, &words[0], heard)
        })?;
        header(["The thesis's aligner: line edges (s)", "Sections", "Whole songs"]);
        thesis_aligner::print_row(name, &Aligner::from_parts(separated, pronouncer.clone()), sets, &songs)?;
    }
    Ok(())
}
