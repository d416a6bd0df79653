//! Runs one step of the recipe; `rebuild` runs them all.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use cantus::Stored;
use cantus::acoustic::AcousticModel;
use cantus::separate::VoiceModel;
use cantus_train::neural::Schedule;
use cantus_train::{Dice, Recipe, augment, gmm, neural};
use clap::{Parser, Subcommand};

/// Rebuilds Cantus's models.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The folder of data sets
    #[arg(long)]
    data: PathBuf,
    /// The folder that fetch-debian filled; intermediate results are kept there too
    #[arg(long)]
    work: PathBuf,
    /// The folder that the models are written to
    #[arg(long)]
    models: PathBuf,
    /// Threads to use; 0 means one for each core
    #[arg(long, default_value_t = 0)]
    threads: usize,
    /// Leaves out half of Common Voice's speakers, for a model to measure on them
    #[arg(long)]
    hold_out: bool,
    #[command(subcommand)]
    step: Step,
}

#[derive(Subcommand)]
enum Step {
    /// Learns letter-to-sound models and packs the dictionaries
    Lexicons,
    /// Estimates the n-gram models of words, phones and letters
    Text,
    /// Trains a GMM on clean speech from a flat start, and times its phones
    Phones,
    /// Trains the GMM on song-like mixtures
    Gmm {
        /// Clips of eight seconds
        #[arg(long, default_value_t = 6000)]
        clips: usize,
    },
    /// Trains the network on song-like mixtures
    Neural {
        /// Updates
        #[arg(long, default_value_t = 11_000)]
        steps: usize,
        /// The highest learning rate
        #[arg(long, default_value_t = 0.004)]
        rate: f32,
        /// A model or checkpoint to go on from
        #[arg(long)]
        from: Option<PathBuf>,
    },
    /// Trains the network that transcribes English, starting from neural.model in the models folder
    Recogniser {
        /// Updates
        #[arg(long, default_value_t = 5500)]
        steps: usize,
        /// The highest learning rate
        #[arg(long, default_value_t = 0.002)]
        rate: f32,
        /// Another model or a checkpoint to start from
        #[arg(long)]
        from: Option<PathBuf>,
    },
    /// Trains the network that hears the phones of all four languages for their identification
    Language {
        /// Updates
        #[arg(long, default_value_t = 1250)]
        steps: usize,
        /// The network of the neural step to start from
        #[arg(long)]
        from: PathBuf,
    },
    /// Trains the network that detects singing, starting from neural.model in the models folder
    Detector {
        /// Updates
        #[arg(long, default_value_t = 2500)]
        steps: usize,
    },
    /// Trains the melody and separation networks, starting from neural.model in the models folder
    Voice {
        /// Updates
        #[arg(long, default_value_t = 2750)]
        steps: usize,
    },
    /// Writes a few training clips, dry and mixed, to listen to
    Listen,
}

fn network(path: &std::path::Path) -> anyhow::Result<cantus::acoustic::NeuralModel> {
    AcousticModel::load(path)?.into_network().with_context(|| format!("{} is not a network", path.display()))
}

fn main() -> anyhow::Result<()> {
    let Arguments { data, work, models, threads, hold_out, step } = Arguments::parse();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    std::fs::create_dir_all(&models)?;
    let (recipe, started) = (Recipe { data, work, models, hold_out }, Instant::now());
    let report = |line: &str| eprintln!("{:5} s  {line}", started.elapsed().as_secs());
    match step {
        Step::Lexicons => recipe.lexicons(&report)?,
        Step::Text => {
            recipe.sounds_and_spellings(&report)?;
            recipe.words(&report)?;
        }
        Step::Phones => recipe.time_phones(&report)?,
        Step::Gmm { clips } => {
            let models = gmm::train_on_songs(&recipe.studio()?, clips, &report)?;
            AcousticModel::from_mixtures(models)?.save(recipe.models.join("gmm.model"))?;
        }
        Step::Neural { steps, rate, from } => {
            let start = from
                .map(AcousticModel::load)
                .transpose()?
                .and_then(AcousticModel::into_network)
                .map(|model| model.network);
            let save =
                |model| Ok(AcousticModel::from_network(model)?.save(recipe.models.join("neural.model"))?);
            neural::train_phones(&recipe.studio()?, start, Schedule { steps, rate }, &save, &report)?;
        }
        Step::Recogniser { steps, rate, from } => {
            let start = network(&from.unwrap_or(recipe.models.join("neural.model")))?;
            let save =
                |model| Ok(AcousticModel::from_network(model)?.save(recipe.models.join("recogniser.model"))?);
            neural::train_sequences(
                &recipe.english_studio()?,
                start,
                Schedule { steps, rate },
                &save,
                &report,
            )?;
        }
        Step::Language { steps, from } => {
            let save =
                |model| Ok(AcousticModel::from_network(model)?.save(recipe.models.join("language.model"))?);
            neural::train_sequences(
                &recipe.language_studio()?,
                network(&from)?,
                Schedule { steps, rate: 0.0015 },
                &save,
                &report,
            )?;
        }
        Step::Detector { steps } => {
            let start = network(&recipe.models.join("neural.model"))?.network;
            let save = |network| {
                Ok(cantus::detect::Detector::from_network(network)?
                    .save(recipe.models.join("detector.model"))?)
            };
            neural::train_detector(
                &recipe.detector_studio()?,
                start,
                Schedule { steps, rate: 0.002 },
                &save,
                &report,
            )?;
        }
        Step::Voice { steps } => {
            let start = network(&recipe.models.join("neural.model"))?.network;
            let save = |model: VoiceModel| Ok(model.save(recipe.models.join("voice.model"))?);
            neural::train_voice(&recipe.studio()?, start, Schedule { steps, rate: 0.004 }, &save, &report)?;
        }
        Step::Listen => {
            let studio = recipe.studio()?;
            for index in 0..12 {
                let dice = &mut Dice::new("listen", index);
                let take = studio.sing(augment::LONGEST_TAKE, dice)?;
                for (name, samples) in [("mixed", studio.mix(&take, dice).mid), ("dry", take.samples)] {
                    let audio = cantus_audio::Audio::new(
                        samples.iter().map(|x| x * 0.05).collect(),
                        1,
                        cantus::acoustic::RATE,
                    )?;
                    audio.write_wav(std::fs::File::create(
                        recipe.work.join(format!("clip-{index}-{name}.wav")),
                    )?)?;
                }
            }
        }
    }
    Ok(())
}
