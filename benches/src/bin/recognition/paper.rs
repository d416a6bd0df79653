//! The tables of Mesaros and Virtanen (2010), and the thesis's aligner.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::{AdaptationParams, Sung};
use cantus::eval::{Edits, grouped_folds};
use cantus::lm::{Model, ModelParams};
use cantus::lyrics::Phone;
use cantus::{Aligner, Language, Listener, Lyrics, Method, Separator, Transcriber, pronouncer};
use cantus_benches::{clips, header, line_error, mean, percent, row};
use cantus_train::{corpus, gmm};
use rayon::prelude::*;

use crate::retrieval;
use crate::sets::{Set, Sets, cells, edits};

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
            cantus::files_in(&texts.join("hymns"), &["txt"])?,
            cantus::files_in(&texts.join("en"), &["txt"])?,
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
fn as_in_paper(mut transcriber: Transcriber) -> Transcriber {
    (transcriber.beam.grammar_scale, transcriber.beam.insertion_penalty) = (1.0, 2.0);
    transcriber
}

fn with_phones(clips: &[(cantus_benches::Row, cantus::Audio)]) -> Result<Vec<Sung>> {
    clips
        .par_iter()
        .map(|(row, audio)| {
            Ok(Sung::with_phones(&audio.into(), &Phone::sequence(&row.phone_names().join(" ")))?)
        })
        .collect()
}

/// Phone recognition with a bigram on some of the labelled clips.
fn test(model: AcousticModel, bigram: &Arc<Model>, set: &Set, items: &[usize]) -> Result<Edits> {
    let listener = Listener::from(model);
    let heard =
        items.par_iter().map(|&item| listener.listen(&set.audio[item])).collect::<Result<Vec<_>, _>>()?;
    edits(
        &as_in_paper(Transcriber::of_phones(listener, bigram.clone())?),
        &heard,
        &items.iter().map(|&item| set.phones[item].clone()).collect::<Vec<_>>(),
    )
}

fn print_adaptations(
    speech: &AcousticModel,
    other_singer: &[&Sung],
    bigram: &Arc<Model>,
    set: &Set,
) -> Result<()> {
    header(["Adaptation, solo phones with a bigram", "Correct", "Accuracy"]);
    let all: Vec<usize> = (0..set.rows.len()).collect();
    row("None", cells(test(speech.clone(), bigram, set, &all)?));
    let listed = [
        "mllr",
        "cmllr:diagonal",
        "cmllr:block",
        "cmllr",
        "cmllr:3",
        "cmllr:8",
        "cmllr:22",
        "cmllr:tree",
        "map",
    ];
    let singles =
        listed.into_iter().map(|pass| Ok((format!("`{pass}`"), AdaptationParams(vec![pass.parse()?]))));
    let presets = [
        ("The paper's two passes", AdaptationParams::paper()),
        ("Default passes", AdaptationParams::default()),
    ];
    for (name, params) in singles
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .chain(presets.clone().map(|(name, params)| (name.into(), params)))
    {
        row(
            &format!("{name}, to another singer"),
            cells(test(params.fit(speech, other_singer)?, bigram, set, &all)?),
        );
    }
    let first_pass = as_in_paper(Transcriber::of_phones(speech.clone(), bigram.clone())?);
    let own = with_phones(&set.rows.iter().cloned().zip(set.audio.iter().cloned()).collect::<Vec<_>>())?;
    let decoded = set
        .audio
        .par_iter()
        .map(|audio| Sung::decoded(&audio.into(), &first_pass))
        .collect::<Result<Vec<_>, _>>()?;
    let folds = grouped_folds(&set.rows.iter().map(|row| &row.song).collect::<Vec<_>>(), 5)?;
    for ((name, params), kind, singing) in
        [(&presets[0], "", &own), (&presets[1], "", &own), (&presets[0], ", from a first decoding", &decoded)]
    {
        let fold = |fold: &cantus::eval::Fold| {
            test(
                params.fit(speech, &fold.train.iter().map(|&item| &singing[item]).collect::<Vec<_>>())?,
                bigram,
                set,
                &fold.test,
            )
        };
        row(
            &format!("{name}, to the singer's other songs{kind}"),
            cells(folds.iter().map(fold).sum::<Result<_>>()?),
        );
    }
    Ok(())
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
    let (speech, singing) =
        (AcousticModel::from_mixtures(speech)?, with_phones(&clips(data, "sung-ngyy", |_| true)?)?);
    let singing: Vec<&Sung> = singing.iter().collect();
    print_adaptations(&speech, &singing, &grammars.phones[2], &sets.labelled)?;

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
        let aligner = Aligner::from_parts(separated, pronouncer.clone());
        let error = |(song, heard): (&cantus_benches::Song, _)| {
            line_error(&song.words, &aligner.place(heard, &song.lyrics, Default::default())?)
        };
        let errors: Vec<f64> = sets.timed.par_iter().zip(&songs).map(error).collect::<Result<_>>()?;
        println!("\n{name}: the aligner's mean error on line starts and ends is {:.2} s.", mean(errors));
    }
    Ok(())
}
