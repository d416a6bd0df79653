//! Learns singers, and names them.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cantus::singer::{LEAST_KNOWN_SCORE, Preparation, Singers, SingersParams, Timbre, TimbreExtractor};
use cantus::{Error, Stored, classify};
use cantus_collection::ListRow;
use cantus_examples::{Common, Preset, Queries, required, training_list};
use clap::{Parser, Subcommand};

/// Learns singers from solo or accompanied recordings, and names them in others.
#[derive(Parser)]
#[command(name = "cantus-singer", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Learns the singers of a list, and saves the model to -o
    Train {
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
    },
    /// Learns further singers, leaves the others as they are, and saves the model to -o
    Add {
        /// A list with the columns path,label
        list: PathBuf,
        /// The model to add to; -o may name it again
        #[arg(long)]
        model: PathBuf,
    },
    /// Prints path, label and score for each file; the label is none where nobody sings
    Identify {
        /// A model that train saved
        #[arg(long)]
        model: PathBuf,
        /// Answer unknown when no singer fits well
        #[arg(long)]
        unknown: bool,
        /// Answer unknown below this score
        #[arg(long, value_name = "SCORE", allow_negative_numbers = true)]
        threshold: Option<f64>,
        #[command(flatten)]
        queries: Queries,
    },
}

/// Hands `learn` the timbres and labels of a list, and saves its model.
fn learn_list(
    list: &Path,
    output: &Path,
    preparation: Preparation,
    learn: impl FnOnce(&[(&Timbre, &str)]) -> Result<Singers, Error>,
) -> Result<()> {
    let rows = training_list(list, None, output)?;
    let timbres = TimbreExtractor::new()?
        .timbres(&rows.iter().map(ListRow::recording).collect::<Vec<_>>(), preparation)?;
    let examples: Vec<_> = timbres.iter().zip(rows.iter().map(|row| &*row.label)).collect();
    Ok(learn(&examples).map_err(|error| error.in_file(list))?.save(output)?)
}

fn perform(task: Task, output: Option<&Path>) -> Result<()> {
    match task {
        Task::Train { list, preset, classifier, separate } => {
            let mut params =
                if preset == Preset::Paper { SingersParams::paper() } else { SingersParams::default() };
            params.classifier = classifier.or(params.classifier);
            if let Some(name) = separate {
                params.preparation.separation =
                    (!name.eq_ignore_ascii_case("none")).then(|| name.parse()).transpose()?;
            }
            learn_list(&list, required(output)?, params.preparation, |examples| params.fit(examples))
        }
        Task::Add { list, model } => {
            let mut singers = Singers::load(model)?;
            learn_list(&list, required(output)?, singers.preparation(), |examples| {
                singers.add(examples).map(|()| singers)
            })
        }
        Task::Identify { model, unknown, threshold, queries } => {
            let (singers, extractor) = (Singers::load(&model)?, TimbreExtractor::new()?);
            let least = threshold.unwrap_or(if unknown { LEAST_KNOWN_SCORE } else { f64::NEG_INFINITY });
            queries.answer(Some(&model), output, least, |input| {
                singers.identify(&extractor.timbre(input, singers.preparation())?)
            })
        }
    }
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    common.run(|| perform(task, common.output.as_deref()))
}
