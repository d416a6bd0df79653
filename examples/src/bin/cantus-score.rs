//! Scores anyone's predictions.

use std::path::PathBuf;
use std::process::ExitCode;

use cantus_collection::score::Task;
use cantus_examples::{Common, Report, cell, deliver, protect_inputs};
use clap::Parser;

/// Prints a task's metrics, a name and a value to a row. Two folders are compared file by file, by name.
#[derive(Parser)]
#[command(name = "cantus-score", version)]
struct Arguments {
    /// align, melody, separate, detect, singer, language, transcribe, phones or search
    task: Task,
    /// The right answer: a file or a folder
    reference: PathBuf,
    /// The prediction: a file or a folder
    estimate: PathBuf,
    /// The form of the result
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Report,
    #[command(flatten)]
    common: Common,
}

fn main() -> ExitCode {
    let Arguments { task, reference, estimate, format, common } = Arguments::parse();
    let output = common.output.as_deref();
    common.run(|| {
        let pairs = task.pairs(&reference, &estimate)?;
        protect_inputs(&[output], pairs.as_flattened())?;
        let figures = task.score(&pairs)?;
        let text = match format {
            Report::Text => {
                figures.iter().map(|(name, value)| format!("{}\t{value:.4}\n", cell(name))).collect()
            }
            Report::Json => serde_json::Value::from_iter(figures).to_string() + "\n",
        };
        deliver(output, text.as_bytes())
    })
}
