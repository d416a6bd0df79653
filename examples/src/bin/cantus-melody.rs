//! Prints the sung melody.

use std::path::PathBuf;
use std::process::ExitCode;

use cantus::audio::Decoder;
use cantus::separate::{Melody, Spectrogram};
use cantus::{Method, Separator};
use cantus_examples::{Common, deliver, protect_inputs};
use clap::Parser;

/// Prints the sung melody as rows of time,hertz. An unvoiced frame gives its best guess negated, or 0.
#[derive(Parser)]
#[command(name = "cantus-melody", version)]
struct Arguments {
    /// The audio file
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

fn track(arguments: &Arguments) -> Result<Melody, cantus::Error> {
    let decoder = Decoder::open(&arguments.audio)?;
    if arguments.solo {
        cantus::solo_melody(decoder)
    } else {
        Separator::new(Method::default())?.melody(decoder)
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let (output, midi) = (arguments.common.output.as_deref(), arguments.midi.as_deref());
    arguments.common.run(|| {
        protect_inputs(&[output, midi], &[&arguments.audio])?;
        let melody = track(&arguments).map_err(|error| error.in_file(&arguments.audio))?;
        if let Some(path) = midi {
            cantus::store::write_whole(path, &melody.to_midi())?;
        }
        let rows = melody.pitches.iter().enumerate();
        let text: String = rows
            .map(|(frame, pitch)| {
                format!("{:.2},{:.2}\n", frame as f64 * Spectrogram::FRAME_SECONDS, pitch.signed_hertz())
            })
            .collect();
        deliver(output, text.as_bytes())
    })
}
