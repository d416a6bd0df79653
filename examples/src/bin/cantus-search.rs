//! Indexes lyrics, and finds a song from a sung or typed query.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::search::{Index, Match, Searcher};
use cantus::{Lyrics, Recording, Stored, Transcriber};
use cantus_collection::LYRICS_EXTENSIONS;
use cantus_examples::{Common, cell, deliver, note, path_cell, protect_inputs, required};
use clap::{Parser, Subcommand};

/// Finds a song in a folder of lyrics from a piece of it, sung or typed.
#[derive(Parser)]
#[command(name = "cantus-search", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Indexes the .txt and .lrc files in and below a folder, and saves the index to -o
    Index {
        /// The folder
        folder: PathBuf,
        /// An index to start from; -o may name it again
        #[arg(long, value_name = "INDEX")]
        add_to: Option<PathBuf>,
    },
    /// Prints lyrics file and score for each match, best first
    Query {
        /// The index
        index: PathBuf,
        /// A recording; its first 30 s of singing are used
        #[arg(required_unless_present = "text")]
        audio: Option<PathBuf>,
        /// Typed words instead of a recording
        #[arg(long, conflicts_with = "audio")]
        text: Option<String>,
        /// Count the words in common, as the paper does
        #[arg(long)]
        bag_of_words: bool,
        /// The most rows, up to 200
        #[arg(long, default_value_t = 10, value_name = "N")]
        top: usize,
        /// Add the matching line to each row
        #[arg(long)]
        lines: bool,
    },
}

fn index(folder: &Path, add_to: Option<&Path>, output: &Path) -> Result<()> {
    if output.exists() && cantus_collection::has_extension(output, &LYRICS_EXTENSIONS) {
        protect_inputs(&[Some(output)], &cantus_collection::files_under(folder, &LYRICS_EXTENSIONS)?)?;
    }
    let mut index = add_to.map(Index::load).transpose()?.unwrap_or_default();
    let (added, left_out) = index.add_folder(folder)?;
    left_out.into_iter().for_each(|error| note(format_args!("warning: left out {error}")));
    ensure!(
        added > 0,
        "{}: there are no lyrics in it; name a folder of .txt or .lrc files",
        folder.display()
    );
    Ok(index.save(output)?)
}

/// `None` if nobody sings.
fn find(
    index: &Index,
    audio: Option<PathBuf>,
    text: Option<String>,
    bag_of_words: bool,
) -> Result<Option<Vec<Match>>, cantus::Error> {
    let Some(audio) = audio.map(Recording::from) else {
        let text = Lyrics::try_from(Vec::from_iter(cantus::lyrics::Line::new(&text.unwrap_or_default())))?;
        return Ok(Some(match bag_of_words {
            true => index.query_words(text.words().map(|word| &*word.text)),
            false => index.query_text(&text, &cantus::pronouncer(cantus::language_of(&text)?)?)?,
        }));
    };
    if !bag_of_words {
        return audio.read(|input| Searcher::new()?.query(index, input));
    }
    let transcript = audio.read(|input| Transcriber::new()?.transcribe(input))?;
    Ok((!transcript.passages.is_empty())
        .then(|| index.query_words(transcript.tokens().map(|token| &*token.text))))
}

fn perform(task: Task, output: Option<&Path>) -> Result<()> {
    match task {
        Task::Index { folder, add_to } => index(&folder, add_to.as_deref(), required(output)?),
        Task::Query { index, audio, text, bag_of_words, top, lines } => {
            protect_inputs(&[output], &audio.iter().chain([&index]).collect::<Vec<_>>())?;
            let found = find(&Index::load(&index)?, audio, text, bag_of_words)?;
            match &found {
                None => note("there is no singing in the query"),
                Some(matches) if matches.is_empty() => note("no lyrics in the index match the query"),
                Some(_) => {}
            }
            let row = |Match { name, score, line }| {
                format!(
                    "{}\t{score:.3}{}\n",
                    path_cell(&name),
                    if lines { format!("\t{}", cell(&line)) } else { String::new() }
                )
            };
            deliver(output, found.into_iter().flatten().take(top).map(row).collect::<String>().as_bytes())
        }
    }
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    common.run(|| perform(task, common.output.as_deref()))
}
