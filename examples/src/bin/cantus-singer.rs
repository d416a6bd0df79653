//! Learns singers, and names them.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cantus::singer::{Preparation, Singers, SingersParams, Timbre, TimbreExtractor};
use cantus::{Error, Stored, classify};
use cantus_collection::ListRow;
use cantus_examples::{Common, Preset, Queries, load, required, training_list, warn_of_damaged_recording};
use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  cantus-singer train singers.csv -o singers.model
  cantus-singer identify --model singers.model a.mp3 b.flac --top 3
  cantus-singer add newcomers.csv --model singers.model -o singers.model";

/// Learns singers from solo or accompanied recordings, and names them in others.
#[derive(Parser)]
#[command(name = "cantus-singer", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Learns the singers of a list, and saves the model to -o
    #[command(after_help = EXAMPLES)]
    Train(Training),
    /// Learns further singers, leaves the others as they are, and saves the model to -o
    #[command(after_help = EXAMPLES)]
    Add {
        /// A list with the columns path,label
        list: PathBuf,
        /// The model to add to; -o may name it again
        #[arg(long)]
        model: PathBuf,
    },
    /// Prints path, label and score for each file; the label is unknown for a stranger, and none where nobody sings
    #[command(after_help = EXAMPLES)]
    Identify {
        /// A model that train saved
        #[arg(long)]
        model: PathBuf,
        #[command(flatten)]
        queries: Queries,
    },
}

#[derive(Args)]
struct Training {
    /// A list with the columns path,label; paths count from its folder
    list: PathBuf,
    /// The settings to start from
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    preset: Preset,
    /// gmm, gmm-map, knn, svm, svm-linear, lda, qda, kl or kl-song
    #[arg(long)]
    classifier: Option<classify::Method>,
    /// neural, nmf, sinusoidal, azimuth or none
    #[arg(long, value_name = "METHOD")]
    separate: Option<String>,
}

/// Hands `learn` the timbres and labels of a list, and saves its model.
fn learn_list(
    list: &Path,
    output: &Path,
    preparation: Preparation,
    learn: impl FnOnce(&[(&Timbre, &str)]) -> Result<Singers, Error>,
) -> Result<()> {
    let rows = training_list(list, None, output)?;
    let recordings: Vec<_> = rows.iter().map(ListRow::recording).collect();
    let timbres =
        TimbreExtractor::new()?.timbres_noting_damage(&recordings, preparation, warn_of_damaged_recording)?;
    let examples: Vec<_> = timbres.iter().zip(rows.iter().map(|row| row.label.as_str())).collect();
    Ok(learn(&examples).map_err(|error| error.in_file(list))?.save(output)?)
}

fn train(training: Training, output: &Path) -> Result<()> {
    let mut params = match training.preset {
        Preset::Best => SingersParams::default(),
        Preset::Paper => SingersParams::paper(),
    };
    if training.classifier.is_some() {
        params.classifier = training.classifier;
    }
    match training.separate {
        Some(name) if name.eq_ignore_ascii_case("none") => params.preparation.separation = None,
        Some(name) => params.preparation.separation = Some(name.parse()?),
        None => {}
    }
    learn_list(&training.list, output, params.preparation, |examples| params.fit(examples))
}

fn add(list: &Path, model: &Path, output: &Path) -> Result<()> {
    // Another run may be adding to the same file, and neither may lose the other's singers.
    let _lock = cantus::store::UpdateLock::acquire(output)?;
    let mut singers = load::<Singers>(model)?;
    learn_list(list, output, singers.preparation(), |examples| {
        singers.add(examples)?;
        Ok(singers)
    })
}

fn identify(model: &Path, queries: &Queries, output: Option<&Path>) -> Result<()> {
    let singers = load::<Singers>(model)?;
    let extractor = TimbreExtractor::new()?;
    queries.answer(Some(model), output, |input| {
        singers.identify(&extractor.timbre(input, singers.preparation())?)
    })
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    let output = common.output.as_deref();
    common.run(|| match task {
        Task::Train(training) => train(training, required(output)?),
        Task::Add { list, model } => add(&list, &model, required(output)?),
        Task::Identify { model, queries } => identify(&model, &queries, output),
    })
}
