//! Parts the voice from the band.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::Analysis;
use cantus::store::is_standard_stream;
use cantus_examples::{AudioFile, Common, Content, StemFiles, StemOptions};
use cantus_examples::{check_extension, deliver, note, protect_inputs};
use clap::Parser;

/// Parts the voice from the band, as WAV or FLAC files with the input's rate, channels and length.
///
/// With no output named, NAME.vocals.wav and NAME.accompaniment.wav are written in the current folder.
#[derive(Parser)]
#[command(
    name = "cantus-separate",
    version,
    after_help = "Example: cantus-separate song.mp3 --vocals voice.wav --accompaniment karaoke.flac",
    mut_arg("output", |output| output.long("vocals").help("Where the voice goes"))
)]
struct Arguments {
    /// An audio or video file, or - for standard input
    audio: PathBuf,
    /// Where everything else goes
    #[arg(long, value_name = "FILE")]
    accompaniment: Option<PathBuf>,
    /// Draw the spectrogram, the melody and the mask as a PNG file [default: NAME.png]
    #[arg(long, value_name = "FILE")]
    plot: Option<Option<PathBuf>>,
    #[command(flatten)]
    stems: StemOptions,
    #[command(flatten)]
    common: Common,
}

/// A name in the current folder that the user did not choose, and so must be free.
fn default_name(audio: &Path, extension: &str) -> Result<PathBuf> {
    let audio = if is_standard_stream(audio) { Path::new("song") } else { audio };
    let path = PathBuf::from(audio.with_extension(extension).file_name().unwrap_or_default());
    ensure!(
        path.symlink_metadata().is_err(),
        "{}: it exists already; name the output to replace it",
        path.display()
    );
    Ok(path)
}

fn separate(arguments: &Arguments) -> Result<()> {
    let separator = arguments.stems.separator()?;
    let mut chosen_names = Vec::new();
    let mut choose =
        |extension| default_name(&arguments.audio, extension).inspect(|path| chosen_names.push(path.clone()));
    let plot = match &arguments.plot {
        Some(None) => Some(choose("png")?),
        named => named.clone().flatten(),
    };
    let mut vocals = arguments.common.output.clone();
    let mut accompaniment = arguments.accompaniment.clone();
    if vocals.is_none() && accompaniment.is_none() && plot.is_none() {
        vocals = Some(choose("vocals.wav")?);
        accompaniment = Some(choose("accompaniment.wav")?);
    }
    protect_inputs(&[vocals.as_deref(), accompaniment.as_deref(), plot.as_deref()], &[&arguments.audio])?;
    check_extension(plot.as_deref(), Content::Png)?;

    let audio = AudioFile::open(&arguments.audio)?;
    let stems = StemFiles::create(vocals.as_deref(), accompaniment.as_deref(), &arguments.stems)?;
    let analysis = if plot.is_some() { Analysis::new().with_plot(&separator) } else { Analysis::new() };
    if let Some(picture) = stems.write_during(analysis, &separator, &audio)?.plot {
        deliver(plot.as_deref(), &picture)?;
    }
    for path in chosen_names {
        note(format_args!("wrote {}", path.display()));
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| separate(&arguments))
}
