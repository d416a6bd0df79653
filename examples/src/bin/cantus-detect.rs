//! Finds where somebody sings.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use cantus::detect::DetectorParams;
use cantus::{Detector, Stored, classify};
use cantus_collection::labelled_files;
use cantus_examples::{
    AudioFile, Common, Content, Preset, check_extension, deliver, load, protect_inputs, read_text_with,
    required, warn_of_damaged_recording,
};
use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  cantus-detect song.mp3 -o labels.txt
  cantus-detect train recordings/ -o mine.model
  cantus-detect song.mp3 --model mine.model";

/// Prints Audacity labels: start, end, and vocal or instrumental.
#[derive(Parser)]
#[command(name = "cantus-detect", version, subcommand_negates_reqs = true, after_help = EXAMPLES)]
struct Arguments {
    /// The audio file, or - for standard input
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
    #[command(after_help = EXAMPLES)]
    Train(Training),
}

#[derive(Args)]
struct Training {
    /// A folder of recordings with Audacity label files of the same names, a folder with the folders vocal and
    /// instrumental, or a list with the columns path,label
    material: PathBuf,
    /// The settings to start from
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    preset: Preset,
    /// gmm, gmm-map, knn, svm, svm-linear, lda or qda
    #[arg(long)]
    classifier: Option<classify::Method>,
}

fn train(training: Training, output: &Path) -> Result<()> {
    let labelled = read_text_with(&training.material, labelled_files)?;
    protect_inputs(&[Some(output)], &labelled.files)?;
    let mut params = match training.preset {
        Preset::Best => DetectorParams::on_top_of(&Detector::new()?)?,
        Preset::Paper => DetectorParams::paper(),
    };
    if let Some(method) = training.classifier {
        params.chain.method = method;
    }
    let detector = params.fit_noting_damage(&labelled.recordings, warn_of_damaged_recording);
    Ok(detector.map_err(|error| error.in_file(&training.material))?.save(output)?)
}

fn detect(audio: &Path, model: Option<&Path>, output: Option<&Path>) -> Result<()> {
    check_extension(output, Content::Tsv)?;
    let inputs: Vec<&Path> = [audio].into_iter().chain(model).collect();
    protect_inputs(&[output], &inputs)?;
    let detector = match model {
        Some(path) => load::<Detector>(path)?,
        None => Detector::new()?,
    };
    let segments = AudioFile::open(audio)?.read(|input| detector.detect(input))?;
    deliver(output, segments.to_labels().as_bytes())
}

fn main() -> ExitCode {
    let Arguments { audio, model, task, common } = Arguments::parse();
    let output = common.output.as_deref();
    common.run(|| match task {
        Some(Task::Train(training)) => train(training, required(output)?),
        None => detect(&audio.context("name an audio file")?, model.as_deref(), output),
    })
}
