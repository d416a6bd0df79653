//! Estimates, mixes, prunes and tests n-gram language models.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::lm::{Model, ModelParams, Smoothing};
use cantus::{read_ngrams, with_corpus};
use cantus_examples::{Common, Report, deliver, deliver_with, protect_inputs};
use clap::{Parser, Subcommand, ValueEnum};

/// N-gram language models over words, phones or any tokens. Texts have a sentence on each line.
#[derive(Parser)]
#[command(name = "cantus-lm", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Estimates a model and writes it as an ARPA file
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
    Perplexity {
        /// An ARPA file
        model: PathBuf,
        /// The text
        text: PathBuf,
        /// The form of the result
        #[arg(long, value_enum, ignore_case = true, default_value_t = Report::Text)]
        format: Report,
    },
    /// Drops the n-grams that matter least
    Prune {
        /// An ARPA file
        model: PathBuf,
        /// The rise in perplexity, as a share, that an n-gram must prevent to stay
        #[arg(long, default_value_t = 1e-7)]
        threshold: f64,
    },
    /// Mixes models into one
    Interpolate {
        /// ARPA files
        #[arg(required = true)]
        models: Vec<PathBuf>,
        /// A weight for each, apart by commas [default: equal]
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

fn perform(task: &Task, output: Option<&Path>) -> Result<()> {
    let model = match task {
        Task::Train { text, order, smoothing, min_count, max_words } => {
            protect_inputs(&[output], &[text])?;
            let smoothing =
                [Smoothing::KneserNey, Smoothing::WittenBell, Smoothing::Katz][*smoothing as usize];
            let most_words = max_words.unwrap_or(usize::MAX);
            let params =
                ModelParams { order: (*order).into(), smoothing, least_count: *min_count, most_words };
            with_corpus(text, |text| params.fit(text))?
        }
        Task::Perplexity { model, text, format } => {
            protect_inputs(&[output], &[model, text])?;
            let model = read_ngrams(model)?;
            let result = with_corpus(text, |text| model.perplexity(text))?;
            let report = match format {
                Report::Json => serde_json::to_string(&result)? + "\n",
                Report::Text => format!(
                    "perplexity\t{:.4}\nperplexity_without_unknown\t{:.4}\noov_rate\t{:.4}\nwords\t{}\n",
                    result.perplexity, result.perplexity_without_unknown, result.oov_rate, result.words
                ),
            };
            return deliver(output, report.as_bytes());
        }
        Task::Prune { model, threshold } => {
            protect_inputs(&[output], &[model])?;
            read_ngrams(model)?.pruned(*threshold)?
        }
        Task::Interpolate { models, weights } => {
            protect_inputs(&[output], models)?;
            ensure!(
                weights.is_empty() || weights.len() == models.len(),
                "give as many --weights as there are models"
            );
            let models = models.iter().map(read_ngrams).collect::<Result<Vec<_>, _>>()?;
            Model::interpolate(
                &models.iter().zip(weights.iter().copied().chain(std::iter::repeat(1.0))).collect::<Vec<_>>(),
            )?
        }
    };
    deliver_with(output, |out| model.write_arpa(out))
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    common.run(|| perform(&task, common.output.as_deref()))
}
