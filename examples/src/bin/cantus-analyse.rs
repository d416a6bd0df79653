//! Writes all that Cantus hears in a song, from one pass over its audio.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cantus::language::LanguageIdentifier;
use cantus::singer::{Singers, TimbreExtractor};
use cantus::{Aligner, Analysis, Detector, Findings, Format, Language, Lyrics};
use cantus_examples::{AudioFile, Common, StemFiles, StemOptions, TimedOutput};
use cantus_examples::{
    alignment_warning, deliver, load, melody_rows, note, protect_inputs, ranking_row, read_lyrics,
};
use clap::Parser;

/// Finds a song's voice activity, language, melody, stems and timed lyrics in one pass.
///
/// The folder gets voice-activity.txt, language.tsv, melody.csv, vocals.wav and accompaniment.wav; with --lyrics,
/// lyrics.json; and with --singers, singer.tsv. Each is what its own command would write.
#[derive(Parser)]
#[command(
    name = "cantus-analyse",
    version,
    after_help = "Example: cantus-analyse song.mp3 --lyrics song.txt -o results/",
    mut_arg("output", |output| output.value_name("FOLDER").help("The folder for the results").global(false).required(true))
)]
struct Arguments {
    /// An audio or video file, or - for standard input
    audio: PathBuf,
    /// Also time these lyrics
    #[arg(long, value_name = "FILE")]
    lyrics: Option<PathBuf>,
    /// The lyrics' language: en, es, fr or de [default: by their spelling]
    #[arg(short, long, value_name = "CODE")]
    language: Option<String>,
    /// The timed lyrics' format, as for cantus-align
    #[arg(short, long, default_value = "json")]
    format: String,
    /// Also name the singer, with a model from cantus-singer
    #[arg(long, value_name = "FILE")]
    singers: Option<PathBuf>,
    /// Write the stems as FLAC
    #[arg(long)]
    flac: bool,
    /// Replace results that exist already
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    stems: StemOptions,
    #[command(flatten)]
    common: Common,
}

/// Where each result goes.
struct Outputs {
    voice_activity: PathBuf,
    language: PathBuf,
    melody: PathBuf,
    vocals: PathBuf,
    accompaniment: PathBuf,
    lyrics: Option<PathBuf>,
    singer: Option<PathBuf>,
}

impl Outputs {
    fn new(folder: &Path, arguments: &Arguments, format: Format) -> Self {
        let audio_extension = if arguments.flac { "flac" } else { "wav" };
        Self {
            voice_activity: folder.join("voice-activity.txt"),
            language: folder.join("language.tsv"),
            melody: folder.join("melody.csv"),
            vocals: folder.join("vocals").with_extension(audio_extension),
            accompaniment: folder.join("accompaniment").with_extension(audio_extension),
            lyrics: arguments
                .lyrics
                .is_some()
                .then(|| folder.join("lyrics").with_extension(format.extension())),
            singer: arguments.singers.is_some().then(|| folder.join("singer.tsv")),
        }
    }

    /// Refuses to replace an input, or any file without being asked to.
    fn check(&self, arguments: &Arguments) -> Result<()> {
        let always = [&self.voice_activity, &self.language, &self.melody, &self.vocals, &self.accompaniment];
        let outputs: Vec<&Path> =
            always.into_iter().chain(&self.lyrics).chain(&self.singer).map(AsRef::as_ref).collect();
        let inputs: Vec<_> =
            [&arguments.audio].into_iter().chain(&arguments.lyrics).chain(&arguments.singers).collect();
        protect_inputs(&outputs.iter().copied().map(Some).collect::<Vec<_>>(), &inputs)?;
        for output in outputs {
            ensure!(
                arguments.overwrite || !output.exists(),
                "{}: it exists already; pass --overwrite, or another folder with -o",
                output.display()
            );
        }
        Ok(())
    }

    fn write(&self, findings: &Findings, audio: &AudioFile, format: Format) -> Result<()> {
        let timed_output = TimedOutput { format, audio, media: None, melody: findings.melody.as_ref() };
        let row = |ranking| ranking_row(audio.path(), ranking, 1);
        let texts = [
            (
                Some(&self.voice_activity),
                findings.voice_activity.as_ref().map(|segments| segments.to_labels()),
            ),
            (Some(&self.language), findings.language.as_ref().map(row)),
            (Some(&self.melody), findings.melody.as_ref().map(melody_rows)),
            (
                self.lyrics.as_ref(),
                findings.lyrics.as_ref().map(|timed| timed_output.render(timed)).transpose()?,
            ),
            (self.singer.as_ref(), findings.singer.as_ref().map(row)),
        ];
        for (path, text) in texts {
            if let Some((path, text)) = path.zip(text) {
                deliver(Some(path), text.as_bytes())?;
            }
        }
        Ok(())
    }
}

fn aligner_and_lyrics(path: &Path, language: Option<&str>) -> Result<(Aligner, Lyrics)> {
    let lyrics = read_lyrics(path)?;
    let language: Language = match language {
        Some(code) => code.parse()?,
        None => cantus::language_of(&lyrics)?,
    };
    Ok((Aligner::new(language)?, lyrics))
}

fn analyse(arguments: &Arguments) -> Result<()> {
    let folder = arguments.common.output.as_deref().unwrap_or(Path::new("."));
    ensure!(
        !cantus::store::is_standard_stream(folder) && !folder.is_file(),
        "{}: the results are several files; name a folder with -o",
        folder.display()
    );
    let format = arguments.format.parse()?;
    let outputs = Outputs::new(folder, arguments, format);
    outputs.check(arguments)?;

    let detector = Detector::new()?;
    let identifier = LanguageIdentifier::new()?;
    let separator = arguments.stems.separator()?;
    let extractor = TimbreExtractor::new()?;
    let singers = arguments.singers.as_deref().map(load::<Singers>).transpose()?;
    let alignment = arguments
        .lyrics
        .as_deref()
        .map(|path| aligner_and_lyrics(path, arguments.language.as_deref()))
        .transpose()?;
    let mut analysis =
        Analysis::new().with_voice_activity(&detector).with_language(&identifier).with_melody(&separator);
    if let Some((aligner, lyrics)) = &alignment {
        analysis = analysis.with_lyrics(aligner, lyrics);
    }
    if let Some(singers) = &singers {
        analysis = analysis.with_singer(&extractor, singers);
    }

    let audio = AudioFile::open(&arguments.audio)?;
    // Audio that cannot be decoded must not leave an empty folder behind.
    audio.decoder()?;
    std::fs::create_dir_all(folder).map_err(|error| cantus::store::Error::from(error).in_file(folder))?;
    let stems = StemFiles::create(Some(&outputs.vocals), Some(&outputs.accompaniment), &arguments.stems)?;
    let findings = stems.write_during(analysis, &separator, &audio)?;
    outputs.write(&findings, &audio, format)?;
    if let Some((timed, lyrics)) = findings.lyrics.as_ref().zip(arguments.lyrics.as_deref())
        && let Some(warning) = alignment_warning(timed, lyrics, audio.path())
    {
        note(warning);
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| analyse(&arguments))
}
