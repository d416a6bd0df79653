//! Measures every pipeline on a fixed part of the real recordings, and fails if a figure is past its bound.
//!
//! Each bound lies just beyond today's figure. Where a change improves a figure, move its bound along.

mod bound;
mod karaoke;
mod songs;
mod voices;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cantus_benches::{header, row};
use clap::Parser;

const SETS: [&str; 5] = ["songs", "mir-1k", "sung-floarea", "common-voice", "text"];

/// Checks every pipeline's accuracy on real recordings.
#[derive(Parser)]
struct Arguments {
    /// The folder of data sets
    data: PathBuf,
}

fn main() -> Result<()> {
    let data = Arguments::parse().data;
    for set in SETS.map(|set| data.join(set)) {
        ensure!(set.is_dir(), "{}: the data set is missing; name the folder that holds it", set.display());
    }
    header(["Figure", "Measured", "Bound", "Holds"]);
    let mut failures = 0;
    for measure in [songs::figures, karaoke::figures, voices::figures] {
        for figure in measure(&data)? {
            let verdict = if figure.holds() { "yes" } else { "NO" };
            row(figure.name, [format!("{:.3}", figure.value), figure.bound.to_string(), verdict.into()]);
            failures += usize::from(!figure.holds());
        }
    }
    ensure!(failures == 0, "{failures} figures are past their bounds");
    Ok(())
}
