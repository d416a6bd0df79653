//! Parts the voice from the band.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::Separator;
use cantus::audio::Decoder;
use cantus_examples::{Common, note, protect_inputs};
use clap::Parser;

/// Parts the voice from the band, as WAV files with the input's rate, channels and length.
///
/// With no output named, NAME.vocals.wav and NAME.accompaniment.wav are written in the current folder.
#[derive(Parser)]
#[command(name = "cantus-separate", version, mut_arg("output", |output| output.long("vocals").help("Where the voice goes")))]
struct Arguments {
    /// The audio file
    audio: PathBuf,
    /// Where everything else goes
    #[arg(long, value_name = "FILE")]
    accompaniment: Option<PathBuf>,
    /// neural, nmf, sinusoidal or azimuth
    #[arg(long, default_value = "neural")]
    method: String,
    /// Draw the spectrogram, the melody and the mask as a PNG file [default: NAME.png]
    #[arg(long, value_name = "FILE")]
    plot: Option<Option<PathBuf>>,
    #[command(flatten)]
    common: Common,
}

/// A name in the current folder that the user did not choose, and so must be free.
fn default_name(audio: &Path, extension: &str) -> Result<PathBuf> {
    let path = PathBuf::from(audio.with_extension(extension).file_name().unwrap_or_default());
    ensure!(!path.exists(), "{}: it exists already; name the output to replace it", path.display());
    note(format_args!("writing {}", path.display()));
    Ok(path)
}

fn separate(arguments: &Arguments) -> Result<()> {
    let (audio, separator) = (&arguments.audio, Separator::new(arguments.method.parse()?)?);
    let plot = arguments
        .plot
        .clone()
        .map(|named| named.map_or_else(|| default_name(audio, "png"), Ok))
        .transpose()?;
    let (mut vocals, mut accompaniment) = (arguments.common.output.clone(), arguments.accompaniment.clone());
    if vocals.is_none() && accompaniment.is_none() && plot.is_none() {
        (vocals, accompaniment) =
            (Some(default_name(audio, "vocals.wav")?), Some(default_name(audio, "accompaniment.wav")?));
    }
    protect_inputs(&[vocals.as_deref(), accompaniment.as_deref(), plot.as_deref()], &[audio])?;
    if vocals.is_some() || accompaniment.is_some() {
        separator.separate_file(audio, vocals.as_deref(), accompaniment.as_deref())?;
    }
    if let Some(path) = plot {
        let picture =
            Decoder::open(audio).map_err(cantus::Error::from).and_then(|decoder| separator.plot(decoder));
        cantus::store::write_whole(path, &picture.map_err(|error| error.in_file(audio))?)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| separate(&arguments))
}
