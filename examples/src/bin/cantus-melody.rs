//! Prints the sung melody.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cantus::{Method, Separator};
use cantus_examples::{AudioFile, Common, Content, check_extension, deliver, melody_rows, protect_inputs};
use clap::Parser;

/// Prints the sung melody as rows of time,hertz. An unvoiced frame gives its best guess negated, or 0.
#[derive(Parser)]
#[command(
    name = "cantus-melody",
    version,
    after_help = "Example: cantus-melody song.mp3 --midi notes.mid -o melody.csv"
)]
struct Arguments {
    /// An audio or video file, or - for standard input
    audio: PathBuf,
    /// Also write the notes as a MIDI file
    #[arg(long, value_name = "FILE")]
    midi: Option<PathBuf>,
    /// Use pYIN, which suits any solo voice or instrument, instead of looking for a voice in a mixture
    #[arg(long)]
    solo: bool,
    #[command(flatten)]
    common: Common,
}

fn track(arguments: &Arguments) -> Result<()> {
    let output = arguments.common.output.as_deref();
    let midi = arguments.midi.as_deref();
    protect_inputs(&[output, midi], &[&arguments.audio])?;
    check_extension(output, Content::Csv)?;
    check_extension(midi, Content::Midi)?;

    let audio = AudioFile::open(&arguments.audio)?;
    let melody = if arguments.solo {
        audio.read(|input| cantus::solo_melody(input))?
    } else {
        let separator = Separator::new(Method::default())?;
        audio.read(|input| separator.melody(input))?
    };
    if let Some(path) = midi {
        deliver(midi, &melody.to_midi())?;
        // Standard output cannot take both.
        if cantus::store::is_standard_stream(path) && output.is_none() {
            return Ok(());
        }
    }
    deliver(output, melody_rows(&melody).as_bytes())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| track(&arguments))
}
