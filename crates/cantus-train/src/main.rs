//! Runs one step of the recipe; `rebuild` runs them all, and holds their lengths and learning rates.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use cantus::Stored;
use cantus::acoustic::{AcousticModel, NeuralModel, RATE};
use cantus::detect::Detector;
use cantus::separate::VoiceModel;
use cantus_audio::{Audio, Encoding};
use cantus_train::augment::{LONGEST_TAKE, Studio};
use cantus_train::neural::{self, Schedule};
use cantus_train::{Error, Recipe, Report, Rng, Stage, gmm};
use clap::{Args, Parser, Subcommand};

const CLIPS_TO_LISTEN_TO: usize = 12;
/// A studio's voices have a power of 1, which this brings down to a level that does not clip.
const LISTENING_GAIN: f32 = 0.05;

/// Rebuilds Cantus's models.
#[derive(Parser)]
#[command(
    version,
    after_help = "Example: cantus-train --data DATA --work WORK --models WORK/models listen pop"
)]
struct Arguments {
    /// The folder of data sets
    #[arg(long)]
    data: PathBuf,
    /// The folder that fetch-debian filled; intermediate results are kept there too
    #[arg(long)]
    work: PathBuf,
    /// The folder that holds the lexicons, and that the models are written to
    #[arg(long)]
    models: PathBuf,
    /// Threads to use; 0 means one for each core
    #[arg(long, default_value_t = 0)]
    threads: usize,
    #[command(subcommand)]
    step: Step,
}

/// One run of gradient descent.
#[derive(Args)]
struct Run {
    /// The material to train on
    stage: Stage,
    /// The file to write in the models folder, every 250 steps and at the end
    name: PathBuf,
    /// The number of updates
    #[arg(long)]
    steps: usize,
    /// The highest learning rate
    #[arg(long)]
    rate: f32,
}

impl Run {
    fn schedule(&self) -> Schedule {
        Schedule::new(self.steps, self.rate)
    }
}

/// What a detector starts from.
#[derive(Args)]
#[group(required = true, multiple = false)]
struct DetectorStart {
    /// An acoustic model whose first layers it takes
    #[arg(long)]
    from: Option<PathBuf>,
    /// A detector to go on from
    #[arg(long)]
    from_detector: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Step {
    /// Learns letter-to-sound models and packs the dictionaries
    Lexicons,
    /// Estimates the n-gram models of words, phones and letters
    Text,
    /// Trains gmm.model on song-like mixtures
    Gmm {
        /// The material to train on
        stage: Stage,
        /// Clips of eight seconds
        #[arg(long)]
        clips: usize,
    },
    /// Trains an acoustic network frame by frame
    Frames {
        #[command(flatten)]
        run: Run,
        /// A model or checkpoint to go on from
        #[arg(long)]
        from: Option<PathBuf>,
    },
    /// Trains an acoustic network further, by lattice-free MMI
    Sequences {
        #[command(flatten)]
        run: Run,
        /// The model or checkpoint to go on from
        #[arg(long)]
        from: PathBuf,
        /// The weight of a further loss on voice activity
        #[arg(long, default_value_t = 0.0)]
        vad_weight: f32,
    },
    /// Trains the network that detects singing
    Detector {
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        start: DetectorStart,
    },
    /// Trains the melody and separation networks
    Voice {
        #[command(flatten)]
        run: Run,
        /// An acoustic model whose first layers they take
        #[arg(long)]
        from: PathBuf,
    },
    /// Prints the share of real solo instruments' time that a detector calls a voice
    FalseAlarms {
        /// The detector's file
        detector: PathBuf,
    },
    /// Writes a few training clips to the work folder, dry and mixed, to listen to
    Listen {
        /// The material to take them from
        stage: Stage,
    },
}

fn load_network(path: &Path) -> Result<NeuralModel> {
    let model = AcousticModel::load(path)?.into_network();
    model.with_context(|| format!("{} holds Gaussian mixtures; start from a network", path.display()))
}

fn save_network(model: NeuralModel, path: &Path) -> Result<(), Error> {
    Ok(AcousticModel::from_network(model)?.save(path)?)
}

fn train_detector(recipe: &Recipe, run: &Run, start: DetectorStart, report: Report) -> Result<()> {
    let network = match (start.from, start.from_detector) {
        (Some(acoustic), _) => neural::untrained_detector(load_network(&acoustic)?.network)?,
        (None, detector) => {
            let detector = Detector::load(detector.context("name a model to start from")?)?;
            detector.into_network().context("that detector is a classifier; start from a network")?
        }
    };
    let path = recipe.models.join(&run.name);
    let save = &mut |network| Ok(Detector::from_network(network)?.save(&path)?);
    Ok(neural::train_detector(&recipe.studio(run.stage, report)?, network, run.schedule(), save, report)?)
}

fn write_clips(studio: &Studio, folder: &Path) -> Result<()> {
    for index in 0..CLIPS_TO_LISTEN_TO {
        let rng = &mut Rng::new("listen", index);
        let take = studio.sing(LONGEST_TAKE, rng)?;
        let mix = studio.mix(&take, rng);
        for (name, samples) in [("mixed", mix.mid), ("dry", take.samples)] {
            let audio = Audio::new(samples.iter().map(|sample| sample * LISTENING_GAIN).collect(), 1, RATE)?;
            let path = folder.join(format!("clip-{index}-{name}.wav"));
            let file = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
            audio.write(file, Encoding::WavFloat)?;
        }
    }
    Ok(())
}

fn run_step(recipe: &Recipe, step: Step, report: Report) -> Result<()> {
    match step {
        Step::Lexicons => recipe.lexicons(report)?,
        Step::Text => {
            recipe.phones_and_letters(report)?;
            recipe.words(report)?;
        }
        Step::Gmm { stage, clips } => {
            let models = gmm::train_on_songs(&recipe.studio(stage, report)?, clips, report)?;
            AcousticModel::from_mixtures(models)?.save(recipe.models.join("gmm.model"))?;
        }
        Step::Frames { run, from } => {
            let start = from.as_deref().map(load_network).transpose()?.map(|model| model.network);
            let studio = recipe.studio(run.stage, report)?;
            let save = &mut |model| save_network(model, &recipe.models.join(&run.name));
            neural::train_frames(&studio, start, run.schedule(), save, report)?;
        }
        Step::Sequences { run, from, vad_weight } => {
            let start = load_network(&from)?;
            let studio = recipe.studio(run.stage, report)?;
            let save = &mut |model| save_network(model, &recipe.models.join(&run.name));
            neural::train_sequences(&studio, start, vad_weight, run.schedule(), save, report)?;
        }
        Step::Detector { run, start } => train_detector(recipe, &run, start, report)?,
        Step::Voice { run, from } => {
            let start = load_network(&from)?.network;
            let studio = recipe.studio(run.stage, report)?;
            let save = &mut |model: VoiceModel| Ok(model.save(recipe.models.join(&run.name))?);
            neural::train_voice(&studio, start, run.schedule(), save, report)?;
        }
        Step::FalseAlarms { detector } => {
            for row in recipe.false_alarms(&Detector::load(detector)?)? {
                let role = if row.held_out { "held out" } else { "trained on" };
                println!("{}\t{role}\t{:.1}%", row.recording, 100.0 * row.share);
            }
        }
        Step::Listen { stage } => write_clips(&recipe.studio(stage, report)?, &recipe.work)?,
    }
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { data, work, models, threads, step } = Arguments::parse();
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    std::fs::create_dir_all(&models).with_context(|| format!("cannot make {}", models.display()))?;
    let started = Instant::now();
    let report = |line: &str| eprintln!("{:5} s  {line}", started.elapsed().as_secs());
    run_step(&Recipe::new(data, work, models), step, &report)
}
