//! Finds where somebody sings.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use cantus::detect::DetectorParams;
use cantus::{Detector, Recording, Stored, classify};
use cantus_collection::labelled_files;
use cantus_examples::{Common, Preset, deliver, protect_inputs, required};
use clap::{Parser, Subcommand};

/// Prints Audacity labels: start, end, and vocal or instrumental.
#[derive(Parser)]
#[command(name = "cantus-detect", version, subcommand_negates_reqs = true)]
struct Arguments {
    /// The audio file
    #[arg(required = true)]
    audio: Option<PathBuf>,
    /// A model that train saved, instead of the shipped one
    #[arg(long)]
    model: Option<PathBuf>,
    #[command(subcommand)]
    task: Option<Task>,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Learns from your recordings, and saves the model to -o
    Train {
        /// A folder of recordings with Audacity label files of the same names, a folder with the folders vocal and
        /// instrumental, or a list with the columns path,label
        material: PathBuf,
        /// The settings to start from
        #[arg(long, value_enum, ignore_case = true, default_value_t)]
        preset: Preset,
        /// gmm, gmm-map, knn, svm, svm-linear, lda or qda
        #[arg(long)]
        classifier: Option<classify::Method>,
    },
}

fn train(Task::Train { material, preset, classifier }: Task, output: &Path) -> Result<()> {
    let labelled = labelled_files(&material)?;
    protect_inputs(&[Some(output)], &labelled.files)?;
    let mut params = if preset == Preset::Paper {
        DetectorParams::paper()
    } else {
        DetectorParams::on_top_of(&Detector::new()?)?
    };
    params.chain.method = classifier.unwrap_or(params.chain.method);
    Ok(params.fit(&labelled.recordings).map_err(|error| error.in_file(&material))?.save(output)?)
}

fn main() -> ExitCode {
    let Arguments { audio, model, task, common } = Arguments::parse();
    let output = common.output.as_deref();
    common.run(|| {
        if let Some(task) = task {
            return train(task, required(output)?);
        }
        protect_inputs(&[output], &audio.iter().chain(&model).collect::<Vec<_>>())?;
        let detector = model.map_or_else(Detector::new, |path| Ok(Detector::load(path)?))?;
        let segments = Recording::from(audio.unwrap_or_default()).read(|input| detector.detect(input))?;
        deliver(output, segments.to_labels().as_bytes())
    })
}
