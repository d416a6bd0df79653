//! Songs with their correct lyrics.

use anyhow::Result;
use cantus::Language;
use cantus_benches::{header, line_error, mean, row, sung_errors};

use crate::run::{ERROR_COLUMNS, Half, Run, error_cells};

fn print_group(name: &str, runs: &[&Run]) -> Result<()> {
    let errors = runs.iter().map(|run| sung_errors(&run.words)).collect::<Result<Vec<_>>>()?;
    // A result that moved lines has no line edges to compare.
    let edges = runs.iter().filter_map(|run| line_error(&run.song.words, &run.timed).ok());
    let changed = runs.iter().flat_map(|run| &run.timed.lines).filter(|line| line.inferred || !line.sung);
    let mut cells = error_cells(&errors);
    cells.push(format!("{:.2}", mean(edges)));
    cells.push(changed.count().to_string());
    row(name, cells);
    Ok(())
}

pub fn print(runs: &[Run]) -> Result<()> {
    header(["Song"].into_iter().chain(ERROR_COLUMNS).chain(["Line edges (s)", "Lines not as written"]));
    for run in runs {
        print_group(&format!("{} ({})", run.song.name, run.song.language.code()), &[run])?;
    }
    let english: Vec<&Run> = runs.iter().filter(|run| run.song.language == Language::English).collect();
    print_group("**English**", &english)?;
    for (half, name) in Half::EACH.into_iter().zip(["**Odd**", "**Even**", "**All**"]) {
        print_group(name, &half.of(runs, runs))?;
    }
    Ok(())
}
