//! Indexes lyrics, and finds a song from a sung or typed query.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use cantus::lyrics::Line;
use cantus::search::{Index, Match, Searcher};
use cantus::store::{UpdateLock, is_standard_stream};
use cantus::{Lyrics, Stored, Transcriber};
use cantus_collection::{LYRICS_EXTENSIONS, files_under, has_extension};
use cantus_examples::{
    AudioFile, Common, Content, cell, check_extension, deliver, load, note, path_cell_bytes, protect_inputs,
    required,
};
use clap::{Args, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  cantus-search index lyrics/ -o lyrics.index
  cantus-search index more/ --add-to lyrics.index -o lyrics.index
  cantus-search query lyrics.index sung.m4a --lines
  cantus-search query lyrics.index --text \"its fleas was white\"";

/// Finds a song in a folder of lyrics from a piece of it, sung or typed.
#[derive(Parser)]
#[command(name = "cantus-search", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Task {
    /// Indexes the lyrics files in and below a folder, and saves the index to -o
    #[command(after_help = EXAMPLES)]
    Index {
        /// The folder
        folder: PathBuf,
        /// An index to start from; -o may name it again
        #[arg(long, value_name = "INDEX")]
        add_to: Option<PathBuf>,
    },
    /// Prints lyrics file and score for each match, best first
    #[command(after_help = EXAMPLES)]
    Query(Query),
}

#[derive(Args)]
struct Query {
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
}

fn build_index(folder: &Path, add_to: Option<&Path>, output: &Path) -> Result<()> {
    // Comparing the output with every input takes long, and only such a name can lead to one.
    if has_extension(output, &LYRICS_EXTENSIONS) || output.is_symlink() {
        protect_inputs(&[Some(output)], &files_under(folder, &LYRICS_EXTENSIONS)?)?;
    }
    check_extension(Some(output), Content::Model)?;
    if let Some(path) = add_to
        && !path.exists()
        && !is_standard_stream(path)
    {
        bail!(
            "{}: there is no such file; check the path, or leave out --add-to for a new index",
            path.display()
        );
    }
    let mut added = Index::default();
    let (count, left_out) = added.add_folder(folder)?;
    for error in left_out {
        note(format_args!("warning: left out {error}"));
    }
    ensure!(
        count > 0,
        "{}: there are no lyrics in it; name a folder of .txt or .lrc files",
        folder.display()
    );

    // The old index is read only now, under the lock, so that it has what overlapping runs have added meanwhile.
    let _lock = UpdateLock::acquire(output)?;
    let mut index = match add_to {
        Some(path) => load(path)?,
        None => Index::default(),
    };
    index.merge(added)?;
    Ok(index.save(output)?)
}

impl Query {
    fn typed(&self, index: &Index) -> Result<Vec<Match>> {
        // One line as it stands: a query has no tags or titles to pass over.
        let line = self
            .text
            .as_deref()
            .and_then(Line::new)
            .context("--text has no words; type some of the lyrics")?;
        let text = Lyrics::try_from(vec![line])?;
        if self.bag_of_words {
            return Ok(index.query_words(text.words().map(|word| word.text.as_str())));
        }
        let pronouncer = cantus::pronouncer(cantus::language_of(&text)?)?;
        Ok(index.query_text(&text, &pronouncer)?)
    }

    /// `None` if nobody sings.
    fn sung(&self, index: &Index, audio: &AudioFile) -> Result<Option<Vec<Match>>> {
        if !self.bag_of_words {
            return audio.read(|input| Searcher::new()?.query(index, input));
        }
        let transcript = audio.read(|input| Transcriber::new()?.transcribe(input))?;
        if transcript.passages.is_empty() {
            return Ok(None);
        }
        Ok(Some(index.query_words(transcript.tokens().map(|token| token.text.as_str()))))
    }

    fn rows(&self, matches: &[Match]) -> Vec<u8> {
        let mut rows = Vec::new();
        for found in matches.iter().take(self.top) {
            rows.extend(path_cell_bytes(found.locate()));
            rows.extend(format!("\t{:.3}", found.score).bytes());
            if self.lines {
                rows.extend(format!("\t{}", cell(&found.line)).bytes());
            }
            rows.push(b'\n');
        }
        rows
    }

    fn answer(&self, output: Option<&Path>) -> Result<()> {
        let inputs: Vec<&PathBuf> = self.audio.iter().chain([&self.index]).collect();
        protect_inputs(&[output], &inputs)?;
        check_extension(output, Content::Tsv)?;
        let index = load(&self.index)?;
        let found = match &self.audio {
            Some(path) => self.sung(&index, &AudioFile::open(path)?)?,
            None => Some(self.typed(&index)?),
        };
        let Some(matches) = found else {
            note("there is no singing in the query");
            return deliver(output, b"");
        };
        if matches.is_empty() {
            note("no lyrics in the index match the query");
        }
        deliver(output, &self.rows(&matches))
    }
}

fn main() -> ExitCode {
    let Arguments { task, common } = Arguments::parse();
    let output = common.output.as_deref();
    common.run(|| match task {
        Task::Index { folder, add_to } => build_index(&folder, add_to.as_deref(), required(output)?),
        Task::Query(query) => query.answer(output),
    })
}
