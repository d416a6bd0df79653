//! Writes down what is sung.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cantus::acoustic::AcousticModel;
use cantus::lyrics::Pronouncer;
use cantus::{Format, Language, Listener, Method, Separator, Transcriber, read_dictionary};
use cantus_examples::{AudioFile, Common, Content, TimedOutput};
use cantus_examples::{check_extension, deliver, note, protect_inputs, read_lyrics, read_text_with};
use clap::Parser;

const EXAMPLES: &str = "Examples:
  cantus-transcribe song.mp3
  cantus-transcribe song.mp3 -o song.lrc
  cantus-transcribe solo.wav --phones --format json";

/// Writes down sung English, as words or as ARPAbet phones. Expect many errors on songs with a band.
#[derive(Parser)]
#[command(name = "cantus-transcribe", version, after_help = EXAMPLES)]
struct Arguments {
    /// The audio file, or - for standard input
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
    /// text, json (with times and confidences), or a timed format of cantus-align such as lrc or srt [default: by
    /// the output's extension, else text]
    #[arg(short, long)]
    format: Option<Form>,
    #[command(flatten)]
    common: Common,
}

/// What is written.
#[derive(Clone, Copy)]
enum Form {
    Text,
    /// The transcript with all its readings, and not the JSON of timed lyrics.
    Json,
    Timed(Format),
}

impl From<Format> for Form {
    fn from(format: Format) -> Self {
        if format == Format::Json { Self::Json } else { Self::Timed(format) }
    }
}

impl std::str::FromStr for Form {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("text") || name.eq_ignore_ascii_case("txt") {
            return Ok(Self::Text);
        }
        name.parse::<Format>().map(Self::from).map_err(|error| format!("{error}, or text"))
    }
}

impl Arguments {
    /// The form that `--format` names, or else the output's extension. It must be true to the extension.
    fn form(&self) -> Result<Form> {
        let output = self.common.output.as_deref();
        let wants_readings = self.n_best > 1;
        let default = if wants_readings { Form::Json } else { Form::Text };
        let form = self.format.or(output.and_then(Format::of_path).map(Form::from)).unwrap_or(default);
        let content = match form {
            Form::Text => Content::Text,
            Form::Json => Content::Json,
            Form::Timed(_) if wants_readings => {
                bail!("only JSON holds several readings; leave out --n-best, or write .json")
            }
            Form::Timed(format) => Content::Timed(format),
        };
        check_extension(output, content)?;
        Ok(form)
    }

    fn inputs(&self) -> Vec<&PathBuf> {
        let optional = [&self.model, &self.lm, &self.lyrics, &self.vocabulary, &self.dictionary];
        optional.into_iter().flatten().chain([&self.audio]).collect()
    }

    fn listener(&self) -> Result<Listener> {
        let default = if self.language == Language::English { "recogniser" } else { "multilingual" };
        let model = AcousticModel::named(self.model.as_deref().unwrap_or(Path::new(default)))?;
        let listener = Listener::for_recognition(model)?;
        Ok(match self.separate {
            Some(method) => listener.with_separator(Separator::new(method)?),
            None => listener,
        })
    }

    fn pronouncer(&self) -> Result<Pronouncer> {
        let pronouncer = cantus::pronouncer(self.language)?;
        Ok(match &self.dictionary {
            Some(path) => pronouncer.with_dictionary(read_text_with(path, read_dictionary)?),
            None => pronouncer,
        })
    }

    /// A transcriber with the user's language model, lyrics or vocabulary, or else the shipped language model.
    fn transcriber(&self, listener: Listener) -> Result<Transcriber> {
        let pronouncer = self.pronouncer()?;
        let built = if let Some(path) = &self.lyrics {
            Transcriber::of_lyrics(listener, &read_lyrics(path)?, &pronouncer)
                .map_err(|error| error.in_file(path))
        } else if let Some(path) = &self.vocabulary {
            Transcriber::of_vocabulary(listener, &read_lyrics(path)?, &pronouncer)
                .map_err(|error| error.in_file(path))
        } else if let Some(path) = &self.lm {
            let model = cantus::lm::Model::open(path)?;
            let built = if self.phones {
                Transcriber::of_phones(listener, model)
            } else {
                Transcriber::of_words(listener, model, &pronouncer)
            };
            built.map_err(|error| error.in_file(path))
        } else if self.phones {
            Transcriber::of_phones(listener, cantus::phone_model(self.language)?)
        } else if self.language == Language::English {
            Transcriber::of_words(listener, cantus::word_model()?, &pronouncer)
        } else {
            bail!("only English has a model of words; give one with --lm, or pass --phones");
        };
        let mut transcriber = built?;
        let beam = &mut transcriber.beam;
        beam.grammar_scale = self.grammar_scale.unwrap_or(beam.grammar_scale);
        beam.insertion_penalty = self.insertion_penalty.unwrap_or(beam.insertion_penalty);
        beam.check()?;
        transcriber.readings = self.n_best.into();
        Ok(transcriber)
    }
}

fn transcribe(arguments: &Arguments) -> Result<()> {
    let output = arguments.common.output.as_deref();
    protect_inputs(&[output], &arguments.inputs())?;
    let form = arguments.form()?;
    let listener = arguments.listener()?;
    let transcriber = arguments.transcriber(listener.clone())?;

    let audio = AudioFile::open(&arguments.audio)?;
    let heard = audio.read(|input| listener.listen(input))?;
    let transcript = transcriber.transcribe_heard(&heard)?;
    if transcript.passages.is_empty() {
        note(format_args!("{}: nobody sings in it", arguments.audio.display()));
    }
    let text = match form {
        Form::Text => transcript.to_text(),
        Form::Json => serde_json::to_string(&transcript)? + "\n",
        Form::Timed(format) => {
            let timed = transcript.to_timed(heard.duration(), arguments.language);
            let mut melody = None;
            if format == Format::UltraStar {
                melody = Some(audio.read(|input| Separator::new(Method::default())?.melody(input))?);
            }
            TimedOutput { format, audio: &audio, media: None, melody: melody.as_ref() }.render(&timed)?
        }
    };
    deliver(output, text.as_bytes())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| transcribe(&arguments))
}
