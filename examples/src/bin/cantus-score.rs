//! Scores anyone's predictions.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use cantus::Language;
use cantus_collection::score::{Figures, Scorer, Task, pairs};
use cantus_examples::{Common, Report, cell, deliver, protect_inputs, report_format, warn_of_damage};
use clap::Parser;

const EXAMPLES: &str = "Examples:
  cantus-score align words.csv timed.json
  cantus-score transcribe JamendoLyrics/lyrics transcripts/ -o scores.json";

/// Prints a task's metrics, a name and a value to a row. Two folders are compared file by file, by name.
#[derive(Parser)]
#[command(name = "cantus-score", version, after_help = EXAMPLES)]
struct Arguments {
    /// align, melody, separate, detect, singer, language, transcribe, phones or search
    task: Task,
    /// The right answer: a file or a folder
    reference: PathBuf,
    /// The prediction: a file or a folder
    estimate: PathBuf,
    /// For transcribe: the language that decides how words are split [default: by each reference's spelling]
    #[arg(short, long, value_name = "CODE", value_parser = language_code)]
    language: Option<String>,
    /// The form of the result [default: json for a .json output, else text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Report>,
    #[command(flatten)]
    common: Common,
}

/// Words can be split in any language, not only in those that Cantus pronounces.
fn language_code(name: &str) -> Result<String> {
    if let Ok(language) = name.parse::<Language>() {
        return Ok(language.code().into());
    }
    if name.len() != 2 || !name.chars().all(|letter| letter.is_ascii_alphabetic()) {
        bail!("use a code of two letters, such as en or it");
    }
    Ok(name.to_ascii_lowercase())
}

fn to_text(figures: Figures, format: Report) -> String {
    match format {
        Report::Text => {
            figures.values.iter().map(|(name, value)| format!("{}\t{value:.4}\n", cell(name))).collect()
        }
        Report::Json => format!("{}\n", serde_json::Value::from_iter(figures.values)),
    }
}

fn score(arguments: &Arguments) -> Result<()> {
    let output = arguments.common.output.as_deref();
    let pairs = pairs(arguments.task, &arguments.reference, &arguments.estimate)?;
    let inputs: Vec<&PathBuf> = pairs.iter().flat_map(|pair| [&pair.reference, &pair.estimate]).collect();
    protect_inputs(&[output], &inputs)?;
    let format = report_format(arguments.format, output)?;

    let mut scorer = Scorer::new(arguments.task);
    scorer.language.clone_from(&arguments.language);
    let figures = scorer.score(&pairs)?;
    for (path, damage) in &figures.damaged {
        warn_of_damage(path, damage);
    }
    deliver(output, to_text(figures, format).as_bytes())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| score(&arguments))
}
