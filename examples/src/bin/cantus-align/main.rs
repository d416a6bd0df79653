//! Times lyrics to a song, or to every song in a folder.

mod folder;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cantus::acoustic::AcousticModel;
use cantus::lyrics::{Dictionary, Media};
use cantus::{Aligner, Format, Language, Listener, Method, Options, Pin, Separator};
use cantus_examples::{Common, deliver, note, protect_inputs};
use clap::Parser;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

/// Browsers cannot open much larger pages, so a larger song or video is linked instead.
const LARGEST_EMBEDDED: u64 = 100 << 20;

/// Times lyrics to a song, word by word.
#[derive(Parser)]
#[command(name = "cantus-align", version)]
struct Arguments {
    /// An audio or video file, or a folder of them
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
    /// Fix when a line or a word of the result begins, counted from 1: 12=1:03.5 or 12.3=64.2; may be repeated
    #[arg(long = "pin", value_name = "LINE[.WORD]=TIME")]
    pins: Vec<Pin>,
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
    format: Format,
}

impl Job<'_> {
    /// Aligns one song and delivers the result. Returns a warning if there is one.
    fn song(&self, audio: &Path, lyrics: &Path, output: Option<&Path>) -> Result<Option<String>> {
        let Arguments { model, dictionary, pins, media, .. } = self.arguments;
        let media = media.as_deref().unwrap_or(audio);
        protect_inputs(&[output], &[audio, lyrics, media, model, dictionary.as_deref().unwrap_or(lyrics)])?;
        let text = cantus::read_lyrics(lyrics)?;
        let language = self.language.map_or_else(|| cantus::language_of(&text), Ok)?;
        let aligner =
            Aligner::with_model(self.listener.clone(), language)?.with_dictionary(self.dictionary.clone());
        let timed = aligner
            .align_file(audio, &text, Options { pins, progress: None })
            .map_err(|error| error.in_file(lyrics))?;
        let text = if self.format == Format::Html {
            let title = audio.file_stem().unwrap_or_default().to_string_lossy();
            let unreadable = |error| cantus::Error::Io(error).in_file(media);
            if media.metadata().map_err(unreadable)?.len() > LARGEST_EMBEDDED {
                note(format_args!(
                    "{}: too large to go into the page; keep the two in one folder",
                    media.display()
                ));
                let name = percent_encode(
                    media.file_name().unwrap_or_default().as_encoded_bytes(),
                    NON_ALPHANUMERIC,
                );
                timed.to_page(&title, Some(Media::Linked(&name.to_string())))
            } else {
                timed.to_page(&title, Some(Media::Embedded(&std::fs::read(media).map_err(unreadable)?)))
            }
        } else if self.format == Format::UltraStar {
            let decoder = cantus::audio::Decoder::open(audio).map_err(cantus::Error::from);
            let melody = decoder
                .and_then(|decoder| Separator::new(Method::default())?.melody(decoder))
                .map_err(|error| error.in_file(audio))?;
            timed.to_ultrastar(&audio.file_name().unwrap_or_default().to_string_lossy(), |seconds| {
                melody.median_midi(seconds)
            })
        } else {
            timed.to_format(self.format)
        };
        deliver(output, text.as_bytes())?;
        let (lyrics, audio) = (lyrics.display(), audio.display());
        Ok(timed.mismatch.then(|| format!("warning: mismatch: {lyrics} does not seem to be what is sung in {audio}; check the lyrics and --language")))
    }
}

fn align(arguments: &Arguments) -> Result<()> {
    let (output, is_folder) = (arguments.common.output.as_deref(), arguments.audio.is_dir());
    let named = arguments.format.as_deref().map(str::parse).transpose()?;
    let format = named.or(output.filter(|_| !is_folder).and_then(Format::of_path)).unwrap_or_default();
    let mut listener = Listener::from(AcousticModel::named(&arguments.model)?);
    if let Some(method) = &arguments.separate {
        listener = listener.with_separator(Separator::new(method.parse()?)?);
    }
    let language = arguments.language.as_deref().map(str::parse).transpose()?;
    let dictionary =
        arguments.dictionary.as_ref().map(cantus::read_dictionary).transpose()?.unwrap_or_default();
    let job = Job { arguments, listener, language, dictionary, format };
    match &arguments.lyrics {
        _ if is_folder => folder::align_all(&job),
        Some(lyrics) => {
            job.song(&arguments.audio, lyrics, output).map(|warning| warning.into_iter().for_each(note))
        }
        None => bail!(
            "{}: it is not a folder; name the lyrics file after the audio file",
            arguments.audio.display()
        ),
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| align(&arguments))
}
