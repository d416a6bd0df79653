//! What the commands share: threads, output and the reporting of failure.

mod identify;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};

pub use self::identify::{Queries, required, training_list};

/// A pipeline's settings by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum Preset {
    /// What measures best
    #[default]
    Best,
    /// The paper's method
    #[value(alias = "thesis")]
    Paper,
}

/// The form of a small result.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Report {
    /// Plain text
    Text,
    /// JSON
    Json,
}

/// The options of every command.
#[derive(Debug, clap::Args)]
pub struct Common {
    /// Write here instead of to standard output
    #[arg(short, long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Threads to use; 0 means one for each core
    #[arg(long, global = true, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1024))]
    pub threads: u16,
}

impl Common {
    /// Runs `work` on the chosen threads. A failure becomes one line on standard error and status 1.
    pub fn run(&self, work: impl FnOnce() -> Result<()> + Send) -> ExitCode {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into()).build();
        match pool.map_err(Into::into).and_then(|pool| pool.install(work)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                note(format_args!("error: {error}"));
                ExitCode::FAILURE
            }
        }
    }
}

/// Writes a line to standard error, which may be closed.
pub fn note(line: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// A user's text as one cell of a tab-separated row, which no spreadsheet takes for a formula.
pub fn cell(text: &str) -> String {
    format!(
        "{}{}",
        if text.starts_with(['=', '+', '-', '@', '"']) { "'" } else { "" },
        text.replace(char::is_control, " ")
    )
}

/// The same for a path, which must still name its file.
pub fn path_cell(path: &str) -> String {
    cell(path)
        .strip_prefix('\'')
        .filter(|_| !path.starts_with('\''))
        .map_or_else(|| cell(path), |rest| format!("./{rest}"))
}

/// Refuses an output file that is an input or another output.
pub fn protect_inputs(outputs: &[Option<&Path>], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let mut taken = inputs.iter().map(AsRef::as_ref).collect::<Vec<_>>();
    for &output in outputs.iter().flatten().filter(|output| output.is_file() || !output.exists()) {
        let is_same = |other: &&Path| match output.is_file() && other.is_file() {
            true => same_file::is_same_file(other, output).unwrap_or(false),
            false => std::path::absolute(other).ok() == std::path::absolute(output).ok(),
        };
        if taken.iter().any(is_same) {
            bail!("{}: it is also an input or another output; choose another name", output.display());
        }
        taken.push(output);
    }
    Ok(())
}

/// Writes a result to a file, whole or not at all, or else to standard output.
pub fn deliver(output: Option<&Path>, bytes: &[u8]) -> Result<()> {
    deliver_with(output, |out| out.write_all(bytes))
}

/// As [`deliver`], for a result that is written piece by piece.
pub fn deliver_with(
    output: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    if let Some(path) = output {
        return Ok(cantus::store::write_whole_with(path, write)?);
    }
    let mut out = std::io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        // The reader has all it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| anyhow!("standard output: {error}; check the free space")),
    }
}
