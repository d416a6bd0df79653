//! Writes down what is sung.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::{Language, Listener, Method, Recording, Separator, Transcriber, read_lyrics, read_ngrams};
use cantus_examples::{Common, Report, deliver, note, protect_inputs};
use clap::Parser;

/// Writes down sung English, as words or as ARPAbet phones. Expect many errors on songs with a band.
#[derive(Parser)]
#[command(name = "cantus-transcribe", version)]
struct Arguments {
    /// The audio file
    audio: PathBuf,
    /// Recognise phones instead of words
    #[arg(long)]
    phones: bool,
    /// recogniser, multilingual, neural, gmm, or a model file [default: recogniser for English, else multilingual]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Your own language model of words or phones, as an ARPA file
    #[arg(long, value_name = "FILE", group = "grammar")]
    lm: Option<PathBuf>,
    /// Recognise only the lines of these lyrics, in any order
    #[arg(long, value_name = "FILE", group = "grammar", conflicts_with = "phones")]
    lyrics: Option<PathBuf>,
    /// Recognise only the words in this file
    #[arg(long, value_name = "FILE", group = "grammar", conflicts_with = "phones")]
    vocabulary: Option<PathBuf>,
    /// en, es, fr or de; words of the last three need --lm, --lyrics or --vocabulary
    #[arg(short, long, default_value = "en", value_name = "CODE")]
    language: Language,
    /// Your own pronunciations: on each line a word and its ARPAbet phones
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
    /// Listen only to the voice as this method separates it: neural, nmf, sinusoidal or azimuth
    #[arg(long, value_name = "METHOD")]
    separate: Option<Method>,
    /// The factor on the language model
    #[arg(long, value_name = "FACTOR")]
    grammar_scale: Option<f32>,
    /// The cost of each word or phone
    #[arg(long, value_name = "COST", allow_negative_numbers = true)]
    insertion_penalty: Option<f32>,
    /// The readings of each passage; more than one gives JSON
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    n_best: u8,
    /// JSON adds times and confidences [default: by the output's extension, else text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Report>,
    #[command(flatten)]
    common: Common,
}

fn transcriber(arguments: &Arguments) -> Result<Transcriber> {
    let Arguments { model, lm, lyrics, vocabulary, language, .. } = arguments;
    let default = if *language == Language::English { "recogniser" } else { "multilingual" };
    let mut listener =
        Listener::for_recognition(AcousticModel::named(model.as_deref().unwrap_or(default.as_ref()))?)?;
    if let Some(method) = arguments.separate {
        listener = listener.with_separator(Separator::new(method)?);
    }
    let mut pronouncer = cantus::pronouncer(*language)?;
    if let Some(path) = &arguments.dictionary {
        pronouncer = pronouncer.with_dictionary(cantus::read_dictionary(path)?);
    }
    let built = match (lm, lyrics, vocabulary) {
        (_, Some(path), _) => Transcriber::of_lyrics(listener, &read_lyrics(path)?, &pronouncer),
        (_, _, Some(path)) => Transcriber::of_vocabulary(listener, &read_lyrics(path)?, &pronouncer),
        (Some(path), ..) if arguments.phones => Transcriber::of_phones(listener, read_ngrams(path)?),
        (Some(path), ..) => Transcriber::of_words(listener, read_ngrams(path)?, &pronouncer),
        _ if arguments.phones => Transcriber::of_phones(listener, cantus::phone_model(*language)?),
        _ if *language == Language::English => {
            Transcriber::of_words(listener, cantus::word_model()?, &pronouncer)
        }
        _ => anyhow::bail!("only English has a model of words; give one with --lm, or pass --phones"),
    };
    let source = lm.as_ref().or(lyrics.as_ref()).or(vocabulary.as_ref());
    let mut transcriber =
        built.map_err(|error| source.into_iter().fold(error, |error, path| error.in_file(path)))?;
    let beam = &mut transcriber.beam;
    beam.grammar_scale = arguments.grammar_scale.unwrap_or(beam.grammar_scale);
    beam.insertion_penalty = arguments.insertion_penalty.unwrap_or(beam.insertion_penalty);
    transcriber.readings = arguments.n_best.into();
    Ok(transcriber)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let Arguments { audio, model, lm, lyrics, vocabulary, dictionary, common, .. } = &arguments;
    let output = common.output.as_deref();
    common.run(|| {
        let inputs: Vec<_> =
            [model, lm, lyrics, vocabulary, dictionary].into_iter().flatten().chain([audio]).collect();
        protect_inputs(&[output], &inputs)?;
        let transcriber = transcriber(&arguments)?;
        let transcript = Recording::from(audio.clone()).read(|input| transcriber.transcribe(input))?;
        if transcript.passages.is_empty() {
            note(format_args!("{}: nobody sings in it", audio.display()));
        }
        let wants_json = arguments.n_best > 1
            || output.is_some_and(|path| cantus_collection::has_extension(path, &["json"]));
        let text = match arguments.format.unwrap_or(if wants_json { Report::Json } else { Report::Text }) {
            Report::Json => serde_json::to_string(&transcript)? + "\n",
            Report::Text => transcript.to_text(),
        };
        deliver(output, text.as_bytes())
    })
}
