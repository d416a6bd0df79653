//! Names the language of singing or speech, and learns others.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::language::{Cleaning, Example, LanguageIdentifier, Languages, LanguagesParams};
use cantus::{Stored, classify};
use cantus_collection::{LYRICS_EXTENSIONS, ListRow, has_extension};
use cantus_examples::{Common, Preset, Queries, required, training_list};
use clap::{Parser, Subcommand};

/// Names the language that is sung or spoken: en, de, es or fr, or those that you trained.
#[derive(Parser)]
#[command(name = "cantus-language", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Learns the languages of a list, and saves the model to -o
    Train {
        /// A list with the columns path,label; a path is a recording, or a .txt file in en, de, es or fr
        list: PathBuf,
        /// best learns the order of phones; paper classifies cepstra, and takes the options below
        #[arg(long, value_enum, ignore_case = true, default_value_t)]
        preset: Preset,
        /// gmm, gmm-map, knn, svm, svm-linear, lda, qda, kl or kl-song
        #[arg(long)]
        classifier: Option<classify::Method>,
        /// Keep the seconds with most energy in the high band
        #[arg(long)]
        segmentation: bool,
        /// Drop the frames of onsets
        #[arg(long)]
        drop_onsets: bool,
        /// Keep the middle of the stereo image
        #[arg(long)]
        azimuth: bool,
        /// Keep 200 to 2500 Hz
        #[arg(long)]
        speech_band: bool,
    },
    /// Prints path, label and score for each file; the label is none where there is no voice
    Identify {
        /// A model that train saved
        #[arg(long)]
        model: Option<PathBuf>,
        #[command(flatten)]
        queries: Queries,
    },
}

fn example(row: &ListRow) -> Result<Example<'static>, cantus::Error> {
    if !has_extension(&row.path, &LYRICS_EXTENSIONS) {
        return Ok(Example::Recording(row.recording()));
    }
    let text = cantus::read_lyrics(&row.path)?;
    let language = row.label.parse().or_else(|_| cantus::language_of(&text))?;
    Ok(Example::Phones(text.to_phones(&cantus::pronouncer(language)?)?))
}

fn perform(task: Task, output: Option<&Path>) -> Result<()> {
    let mut identifier = LanguageIdentifier::new()?;
    match task {
        Task::Train { list, preset, classifier, segmentation, drop_onsets, azimuth, speech_band } => {
            let (output, cleaning) =
                (required(output)?, Cleaning { segmentation, drop_onsets, azimuth, speech_band });
            let is_plain = classifier.is_none() && cleaning == Cleaning::default();
            ensure!(preset == Preset::Paper || is_plain, "those options are for cepstra; add --preset paper");
            let params = match preset {
                Preset::Best => LanguagesParams::default(),
                Preset::Paper => {
                    LanguagesParams::Cepstral(cleaning, classifier.unwrap_or(LanguagesParams::PAPER_METHOD))
                }
            };
            let rows = training_list(&list, None, output)?;
            let examples =
                rows.iter().map(|row| Ok((example(row).map_err(|error| row.blamed(error))?, &*row.label)));
            let languages = identifier.train(&params, &examples.collect::<Result<Vec<_>>>()?);
            Ok(languages.map_err(|error| error.in_file(&list))?.save(output)?)
        }
        Task::Identify { model, queries } => {
            if let Some(path) = &model {
                identifier = identifier.with_languages(Languages::load(path)?)?;
            }
            queries.answer(model.as_deref(), output, f64::NEG_INFINITY, |input| identifier.identify(input))
        }
    }
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    common.run(|| perform(task, common.output.as_deref()))
}
