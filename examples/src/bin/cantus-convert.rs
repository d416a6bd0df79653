//! Turns timed lyrics in any format into any other.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cantus::lyrics::{Detail, MAX_TEXT_BYTES};
use cantus::{Format, TimedLyrics};
use cantus_examples::{Common, deliver, protect_inputs};
use clap::Parser;

/// Turns timed lyrics into another format.
#[derive(Parser)]
#[command(name = "cantus-convert", version, after_help = "Example:\n  cantus-convert song.lrc -o song.ttml")]
struct Arguments {
    /// LRC, ASS, SRT, WebVTT, TTML, TextGrid, JSON or UltraStar, told from the content; - is standard input
    timed: PathBuf,
    /// lrc, elrc, ass, srt, vtt, ttml, textgrid, json, html or ultrastar; by default the output's extension, else lrc
    #[arg(short, long)]
    format: Option<String>,
    /// Give each syllable its own time in elrc, ass, vtt, ttml and textgrid
    #[arg(long)]
    syllables: bool,
    #[command(flatten)]
    common: Common,
}

fn convert(arguments: &Arguments) -> Result<()> {
    let output = arguments.common.output.as_deref();
    let named = arguments.format.as_deref().map(str::parse).transpose()?;
    let format = cantus_examples::timed_format(named, output, Format::default())?;
    protect_inputs(&[output], &[&arguments.timed])?;

    let bytes = cantus::store::read(&arguments.timed, MAX_TEXT_BYTES)?;
    let timed = TimedLyrics::from_bytes(&bytes)
        .map_err(|error| cantus::Error::from(error).in_file(&arguments.timed))?;
    let detail = if arguments.syllables { Detail::Syllables } else { Detail::Words };
    deliver(output, timed.to_format_with(format, detail).as_bytes())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| convert(&arguments))
}
