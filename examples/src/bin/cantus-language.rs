//! Names the language of singing or speech, and learns others.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::language::{Cleaning, Example, LanguageIdentifier, Languages, LanguagesParams};
use cantus::{Stored, classify};
use cantus_collection::{LYRICS_EXTENSIONS, ListRow, has_extension};
use cantus_examples::{Common, Preset, Queries, load, required, training_list, warn_of_damaged_recording};
use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  cantus-language identify song.mp3 speech.wav
  cantus-language train languages.csv -o mine.model
  cantus-language identify --model mine.model song.mp3 --top 2";

/// Names the language that is sung or spoken: en, de, es or fr, or those that you trained.
#[derive(Parser)]
#[command(name = "cantus-language", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Learns the languages of a list, and saves the model to -o
    #[command(after_help = EXAMPLES)]
    Train(Training),
    /// Prints path, label and score for each file; the label is unknown if no language fits, and none without a voice
    #[command(after_help = EXAMPLES)]
    Identify {
        /// A model that train saved
        #[arg(long)]
        model: Option<PathBuf>,
        #[command(flatten)]
        queries: Queries,
    },
}

#[derive(Args)]
struct Training {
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
}

impl Training {
    fn params(&self) -> Result<LanguagesParams> {
        let mut cleaning = Cleaning::default();
        cleaning.segmentation = self.segmentation;
        cleaning.drop_onsets = self.drop_onsets;
        cleaning.azimuth = self.azimuth;
        cleaning.speech_band = self.speech_band;
        if self.preset == Preset::Paper {
            let method = self.classifier.clone().unwrap_or(LanguagesParams::PAPER_METHOD);
            return Ok(LanguagesParams::Cepstral(cleaning, method));
        }
        let is_plain = self.classifier.is_none() && cleaning == Cleaning::default();
        ensure!(is_plain, "those options are for cepstra; add --preset paper");
        Ok(LanguagesParams::default())
    }
}

/// A row's recording, or the phones of its text.
fn example(row: &ListRow) -> Result<Example<'static>, cantus::Error> {
    if !has_extension(&row.path, &LYRICS_EXTENSIONS) {
        return Ok(Example::Recording(row.recording()));
    }
    let text = cantus::read_lyrics(&row.path)?;
    let language = row.label.parse().or_else(|_| cantus::language_of(&text))?;
    Ok(Example::Phones(text.to_phones(&cantus::pronouncer(language)?)?))
}

fn train(training: &Training, output: &Path) -> Result<()> {
    let params = training.params()?;
    let rows = training_list(&training.list, None, output)?;
    let mut examples = Vec::new();
    for row in &rows {
        examples.push((example(row).map_err(|error| row.blamed(error))?, row.label.as_str()));
    }
    let languages =
        LanguageIdentifier::new()?.train_noting_damage(&params, &examples, warn_of_damaged_recording);
    Ok(languages.map_err(|error| error.in_file(&training.list))?.save(output)?)
}

fn identify(model: Option<&Path>, queries: &Queries, output: Option<&Path>) -> Result<()> {
    let mut identifier = LanguageIdentifier::new()?;
    if let Some(path) = model {
        identifier =
            identifier.with_languages(load::<Languages>(path)?).map_err(|error| error.in_file(path))?;
    }
    queries.answer(model, output, |input| identifier.identify(input))
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    let output = common.output.as_deref();
    common.run(|| match task {
        Task::Train(training) => train(&training, required(output)?),
        Task::Identify { model, queries } => identify(model.as_deref(), &queries, output),
    })
}
