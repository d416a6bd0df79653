//! The options that several commands have, and how a command ends.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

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
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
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
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(..=1024))]
    pub threads: u16,
}

impl Common {
    /// Runs `work` on the chosen threads. A failure becomes one line on standard error and status 1.
    pub fn run(&self, work: impl FnOnce() -> Result<()> + Send) -> ExitCode {
        match self.on_threads(work) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                note(format_args!("error: {error}"));
                ExitCode::FAILURE
            }
        }
    }

    fn on_threads(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.into()).build()?;
        pool.install(work)
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(line: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}
