//! Times lyrics to a song, or to every song in a folder.

mod folder;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use cantus::acoustic::AcousticModel;
use cantus::lyrics::Dictionary;
use cantus::{Aligner, Analysis, Format, Language, Listener, Method, Pins, Separator};
use cantus_examples::{AudioFile, Common, TimedOutput};
use cantus_examples::{
    alignment_warning, deliver, note, protect_inputs, read_lyrics, read_text_with, timed_format,
};
use clap::Parser;

/// Times lyrics to a song, word by word.
#[derive(Parser)]
#[command(
    name = "cantus-align",
    version,
    after_help = "Example: cantus-align song.mp3 lyrics.txt -o song.lrc"
)]
struct Arguments {
    /// An audio or video file, a folder of them, or - for standard input
    audio: PathBuf,
    /// The lyrics; for a folder, where each song's NAME.txt or NAME.lrc is [default: beside the songs]
    lyrics: Option<PathBuf>,
    /// en, es, fr or de [default: by the lyrics' spelling]
    #[arg(short, long, value_name = "CODE")]
    language: Option<String>,
    /// neural, gmm, or a model file
    #[arg(long, default_value = "neural")]
    model: PathBuf,
    /// lrc, elrc, ass, srt, vtt, ttml, textgrid, json, html or ultrastar [default: by the output's extension, else lrc]
    #[arg(short, long)]
    format: Option<String>,
    /// Your own pronunciations: on each line a word and its ARPAbet phones
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
    /// Fix when a line or a word of the result begins or ends, counted from 1: 12=1:03.5, 12.3=64.2 or 12=63.5..67;
    /// may be repeated
    #[arg(long = "pin", value_name = "LINE[.WORD]=START[..END]")]
    pins: Vec<Pins>,
    /// A file with such a pin on each line
    #[arg(long = "pins", value_name = "FILE")]
    pin_file: Option<PathBuf>,
    /// Never repeat or reorder lines, even if the song does
    #[arg(long)]
    as_written: bool,
    /// Listen to the voice as this method separates it: neural, nmf, sinusoidal or azimuth
    #[arg(long, value_name = "METHOD")]
    separate: Option<String>,
    /// What an html page plays instead of the audio, such as the song's video
    #[arg(long, value_name = "FILE")]
    media: Option<PathBuf>,
    /// For a folder: replace results that exist already
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    common: Common,
}

struct Job<'a> {
    arguments: &'a Arguments,
    listener: Listener,
    language: Option<Language>,
    dictionary: Dictionary,
    pins: Pins,
    format: Format,
}

impl<'a> Job<'a> {
    fn new(arguments: &'a Arguments) -> Result<Self> {
        let named = arguments.format.as_deref().map(str::parse).transpose()?;
        // A folder's name says nothing of the format.
        let output_file = arguments.common.output.as_deref().filter(|_| !arguments.audio.is_dir());
        let format = timed_format(named, output_file, Format::default())?;
        let mut listener = Listener::from(AcousticModel::named(&arguments.model)?);
        if let Some(method) = &arguments.separate {
            listener = listener.with_separator(Separator::new(method.parse()?)?);
        }
        let language = arguments.language.as_deref().map(str::parse).transpose()?;
        let dictionary = match &arguments.dictionary {
            Some(path) => read_text_with(path, cantus::read_dictionary)?,
            None => Dictionary::default(),
        };
        let mut pins = match &arguments.pin_file {
            Some(path) => read_text_with(path, Pins::read)?,
            None => Pins::default(),
        };
        for pin in &arguments.pins {
            pins.append(pin.clone());
        }
        Ok(Self { arguments, listener, language, dictionary, pins, format })
    }

    /// Aligns one song and delivers the result. Returns a warning if there is one.
    fn song(&self, audio_path: &Path, lyrics_path: &Path, output: Option<&Path>) -> Result<Option<String>> {
        let Arguments { model, dictionary, pin_file, media, .. } = self.arguments;
        let optional_inputs = dictionary.iter().chain(pin_file).chain(media).map(PathBuf::as_path);
        let inputs: Vec<&Path> =
            [audio_path, lyrics_path, model].into_iter().chain(optional_inputs).collect();
        protect_inputs(&[output], &inputs)?;

        let audio = AudioFile::open(audio_path)?;
        let lyrics = read_lyrics(lyrics_path)?;
        let language = self.language.map_or_else(|| cantus::language_of(&lyrics), Ok)?;
        let aligner = Aligner::with_model(self.listener.clone(), language)?
            .with_dictionary(self.dictionary.clone())
            .with_inference(!self.arguments.as_written);
        let separator =
            (self.format == Format::UltraStar).then(|| Separator::new(Method::default())).transpose()?;
        let mut analysis = Analysis::new().with_pinned_lyrics(&aligner, &lyrics, &self.pins);
        if let Some(separator) = &separator {
            analysis = analysis.with_melody(separator);
        }
        let findings = audio.read(|input| analysis.run(input).map_err(|error| blamed(error, lyrics_path)))?;
        let timed = findings.lyrics.context("the lyrics were not aligned")?;

        let timed_output = TimedOutput {
            format: self.format,
            audio: &audio,
            media: media.as_deref(),
            melody: findings.melody.as_ref(),
        };
        deliver(output, timed_output.render(&timed)?.as_bytes())?;
        Ok(alignment_warning(&timed, lyrics_path, audio_path))
    }
}

/// Names the lyrics in an error that is theirs. Any other is the audio's.
fn blamed(error: cantus::Error, lyrics: &Path) -> cantus::Error {
    match error {
        cantus::Error::Lyrics(_) | cantus::Error::Alignment(_) => error.in_file(lyrics),
        other => other,
    }
}

fn align(arguments: &Arguments) -> Result<()> {
    let job = Job::new(arguments)?;
    if arguments.audio.is_dir() {
        return folder::align_all(&job);
    }
    let Some(lyrics) = &arguments.lyrics else {
        // A file that is missing, or is not audio, is the first mistake.
        AudioFile::open(&arguments.audio)?.decoder()?;
        bail!(
            "{}: no lyrics are given; name the lyrics file after the audio file",
            arguments.audio.display()
        );
    };
    if let Some(warning) = job.song(&arguments.audio, lyrics, arguments.common.output.as_deref())? {
        note(warning);
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| align(&arguments))
}
