//! Estimates, mixes, prunes and tests n-gram language models.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use cantus::lm::{FileError, Model, ModelParams, Perplexity, Smoothing, read_text};
use cantus_examples::{
    Common, Content, Report, check_extension, deliver, deliver_with, protect_inputs, read_text_with,
    report_format,
};
use clap::{Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "Examples:
  cantus-lm train lyrics.txt --order 3 -o lyrics.arpa
  cantus-lm perplexity lyrics.arpa test.txt";

/// N-gram language models over words, phones or any tokens. Texts have a sentence on each line. Any input may be
/// gzipped, and - is standard input.
#[derive(Parser)]
#[command(name = "cantus-lm", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Estimates a model and writes it as an ARPA file
    #[command(after_help = "Example:\n  cantus-lm train lyrics.txt --order 3 -o lyrics.arpa")]
    Train {
        /// The text
        text: PathBuf,
        /// The longest n-grams
        #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
        order: u8,
        /// How probability is set aside for the unseen
        #[arg(long, value_enum, ignore_case = true, default_value_t = Method::KneserNey)]
        smoothing: Method,
        /// Words seen less often become <unk>
        #[arg(long, default_value_t = 1, value_name = "N")]
        min_count: usize,
        /// Keep only this many of the most frequent words
        #[arg(long, value_name = "N")]
        max_words: Option<usize>,
    },
    /// Scores a text, counting </s> and <unk> as KenLM does
    #[command(after_help = "Example:\n  cantus-lm perplexity lyrics.arpa test.txt --format json")]
    Perplexity {
        /// An ARPA file
        model: PathBuf,
        /// The text
        text: PathBuf,
        /// The form of the result [default: json for a .json output, else text]
        #[arg(long, value_enum, ignore_case = true)]
        format: Option<Report>,
    },
    /// Drops the n-grams that matter least
    #[command(after_help = "Example:\n  cantus-lm prune big.arpa.gz --threshold 1e-7 -o small.arpa")]
    Prune {
        /// An ARPA file
        model: PathBuf,
        /// The rise in perplexity, as a share, that an n-gram must prevent to stay
        #[arg(long, default_value_t = 1e-7)]
        threshold: f64,
    },
    /// Mixes models into one
    #[command(after_help = "Example:\n  cantus-lm interpolate a.arpa b.arpa --weights 0.7,0.3 -o both.arpa")]
    Interpolate {
        /// ARPA files
        #[arg(required = true)]
        models: Vec<PathBuf>,
        /// A weight for each, separated by commas [default: equal]
        #[arg(long, value_delimiter = ',')]
        weights: Vec<f64>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    KneserNey,
    WittenBell,
    Katz,
}

impl From<Method> for Smoothing {
    fn from(method: Method) -> Self {
        match method {
            Method::KneserNey => Self::KneserNey,
            Method::WittenBell => Self::WittenBell,
            Method::Katz => Self::Katz,
        }
    }
}

fn read_model(path: &Path) -> Result<Model> {
    match Model::open(path) {
        // Only then can it be another kind of input, which the shared reader names.
        Err(error @ FileError::NotText { .. }) => read_text_with(path, |_| Err(error)),
        result => Ok(result?),
    }
}

/// Hands `work` the text of a file, and names the file in any error.
fn with_text<T>(path: &Path, work: impl FnOnce(&str) -> Result<T, cantus::lm::Error>) -> Result<T> {
    let text = read_text_with(path, read_text)?;
    work(&text).map_err(|error| anyhow!("{}: {error}", path.display()))
}

fn interpolate(paths: &[PathBuf], weights: &[f64]) -> Result<Model> {
    let weights = if weights.is_empty() { &vec![1.0; paths.len()] } else { weights };
    ensure!(weights.len() == paths.len(), "give as many --weights as there are models");
    let models: Vec<Model> = paths.iter().map(|path| read_model(path)).collect::<Result<_>>()?;
    let parts: Vec<(&Model, f64)> = models.iter().zip(weights.iter().copied()).collect();
    Ok(Model::interpolate(&parts)?)
}

fn report(result: &Perplexity, format: Report) -> Result<String> {
    Ok(match format {
        Report::Json => serde_json::to_string(result)? + "\n",
        Report::Text => format!(
            "perplexity\t{:.4}\nperplexity_without_unknown\t{:.4}\noov_rate\t{:.4}\nwords\t{}\n",
            result.perplexity, result.perplexity_without_unknown, result.oov_rate, result.words
        ),
    })
}

/// Checks the paths, and then writes the model that `make` gives.
fn write_model(
    inputs: &[&PathBuf],
    output: Option<&Path>,
    make: impl FnOnce() -> Result<Model>,
) -> Result<()> {
    protect_inputs(&[output], inputs)?;
    check_extension(output, Content::Arpa)?;
    let model = make()?;
    deliver_with(output, |out| model.write_arpa(out))
}

fn perform(task: &Task, output: Option<&Path>) -> Result<()> {
    match task {
        Task::Train { text, order, smoothing, min_count, max_words } => {
            let mut params = ModelParams::new(usize::from(*order));
            params.smoothing = Smoothing::from(*smoothing);
            params.min_count = *min_count;
            params.max_words = max_words.unwrap_or(usize::MAX);
            write_model(&[text], output, || with_text(text, |text| params.fit(text)))
        }
        Task::Perplexity { model, text, format } => {
            protect_inputs(&[output], &[model, text])?;
            let format = report_format(*format, output)?;
            let model = read_model(model)?;
            let result = with_text(text, |text| model.perplexity(text))?;
            deliver(output, report(&result, format)?.as_bytes())
        }
        Task::Prune { model, threshold } => {
            write_model(&[model], output, || Ok(read_model(model)?.pruned(*threshold)?))
        }
        Task::Interpolate { models, weights } => {
            write_model(&Vec::from_iter(models), output, || interpolate(models, weights))
        }
    }
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    common.run(|| perform(&task, common.output.as_deref()))
}
