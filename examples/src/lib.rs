//! What the commands share: threads, output and the reporting of failure.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};

/// The options of every command.
#[derive(Debug, clap::Args)]
pub struct Common {
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Threads to use; 0 means one for each core
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1024))]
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

/// Refuses an output file that is an input or another output.
pub fn protect_inputs(outputs: &[Option<&Path>], inputs: &[&Path]) -> Result<()> {
    let mut taken = inputs.to_vec();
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
    if let Some(path) = output {
        return Ok(cantus::write_whole(path, bytes)?);
    }
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        // The reader has all it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| anyhow!("standard output: {error}; check the free space")),
    }
}
