//! Adapts the Gaussian acoustic model to your singers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use cantus::acoustic::AcousticModel;
use cantus::adapt::{AdaptationParams, Outcome, Pass, Sung};
use cantus::store::{has_extension, is_standard_stream};
use cantus::{Aligner, Lyrics, RecognitionError, Stored, Transcriber};
use cantus_collection::{LYRICS_EXTENSIONS, ListRow};
use cantus_examples::{AudioFile, Common, Content, Preset};
use cantus_examples::{check_extension, note, protect_inputs, read_lyrics, required, training_list};
use clap::Parser;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;

/// The label of a recording whose words are not known.
const UNKNOWN_WORDS: &str = "?";

const EXAMPLE: &str = "Example, with rows such as `one.mp3,one.txt` under the header `path,label`:
  cantus-adapt songs.csv -o mine.model
  cantus-align song.mp3 lyrics.txt --model mine.model";

/// Adapts the Gaussian acoustic model to your singers, and saves it to -o for cantus-align and cantus-transcribe.
#[derive(Parser)]
#[command(name = "cantus-adapt", version, after_help = EXAMPLE)]
struct Arguments {
    /// A list with the columns path,label; a label is a lyrics file, the words themselves, or ? for a first decoding
    list: PathBuf,
    /// gmm, or a model file
    #[arg(long, default_value = "gmm")]
    model: PathBuf,
    /// The passes to make; only best is checked on held-back singing
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    preset: Preset,
    /// Your own passes instead, unchecked: map, or mllr or cmllr[:global|3|8|22|tree][:full|block|diagonal]; may be
    /// repeated
    #[arg(long = "pass", value_name = "PASS", conflicts_with = "preset")]
    passes: Vec<Pass>,
    /// A column such as gender or singer; each of its values gets a model of its own, saved as OUTPUT-VALUE
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Arguments {
    fn params(&self) -> AdaptationParams {
        match self.preset {
            _ if !self.passes.is_empty() => AdaptationParams::new(self.passes.clone()),
            Preset::Best => AdaptationParams::default(),
            Preset::Paper => AdaptationParams::paper(),
        }
    }

    /// Adapts a model that will be saved to `output`, and says so if the adaptation backed off.
    fn adapt(&self, model: &AcousticModel, singing: &[&Sung], output: &Path) -> Result<AcousticModel> {
        let adapted = self.params().adapt(model, singing, None).map_err(|error| error.in_file(&self.list))?;
        if adapted.outcome != Outcome::Full {
            note(format_args!("{}: {}", output.display(), adapted.outcome));
        }
        Ok(adapted.model)
    }
}

fn lyrics_file(row: &ListRow) -> Option<PathBuf> {
    let path = row.beside_list(&row.label);
    (has_extension(&path, &LYRICS_EXTENSIONS) || path.is_file()).then_some(path)
}

/// Cuts a row's recording into lines. There is a transcriber if any row's words are not known.
fn prepare(row: &ListRow, transcriber: Option<&Transcriber>) -> Result<Sung> {
    let audio = AudioFile::open(&row.path)?;
    if let Some(transcriber) = transcriber
        && row.label == UNKNOWN_WORDS
    {
        return audio.read(|input| Sung::decoded(input, transcriber));
    }
    let lyrics = match lyrics_file(row) {
        Some(path) => read_lyrics(&path)?,
        None => Lyrics::parse(&row.label)?,
    };
    let aligner = Aligner::new(cantus::language_of(&lyrics)?)?;
    audio.read(|input| Sung::with_lyrics(input, &lyrics, &aligner))
}

/// The file of each value in the column of `--group-by`, and the numbers of its rows.
fn groups(rows: &[ListRow], output: &Path) -> BTreeMap<PathBuf, Vec<usize>> {
    let mut groups = BTreeMap::<PathBuf, Vec<usize>>::new();
    for (index, row) in rows.iter().enumerate() {
        if !row.extra.is_empty() {
            let mut path = output.as_os_str().to_owned();
            path.push(format!("-{}", percent_encode(row.extra.as_bytes(), NON_ALPHANUMERIC)));
            groups.entry(path.into()).or_default().push(index);
        }
    }
    groups
}

fn run(arguments: &Arguments) -> Result<()> {
    let output = required(arguments.common.output.as_deref())?;
    check_extension(Some(output), Content::Model)?;
    if arguments.group_by.is_some() && is_standard_stream(output) {
        bail!("--group-by saves several models, which standard output cannot hold; name a file with -o");
    }
    let rows = training_list(&arguments.list, arguments.group_by.as_deref(), output)?;
    let groups = groups(&rows, output);
    let mut inputs = vec![arguments.list.clone(), arguments.model.clone()];
    inputs.extend(rows.iter().map(|row| row.path.clone()));
    inputs.extend(rows.iter().filter_map(lyrics_file));
    let outputs: Vec<_> = groups.keys().map(PathBuf::as_path).chain([output]).map(Some).collect();
    protect_inputs(&outputs, &inputs)?;

    let original = AcousticModel::named(&arguments.model)?;
    if original.mixtures().is_none() {
        bail!("{}: {}", arguments.model.display(), RecognitionError::NotMixtures);
    }
    let transcriber = rows.iter().any(|row| row.label == UNKNOWN_WORDS).then(Transcriber::new).transpose()?;
    let prepare_row = |row: &ListRow| prepare(row, transcriber.as_ref()).map_err(|error| row.blamed(error));
    let singing: Vec<Sung> = rows.par_iter().map(prepare_row).collect::<Result<_, _>>()?;

    let common = arguments.adapt(&original, &Vec::from_iter(&singing), output)?;
    for (path, members) in &groups {
        let own: Vec<&Sung> = members.iter().map(|&row| &singing[row]).collect();
        arguments.adapt(&common, &own, path)?.save(path)?;
    }
    Ok(common.save(output)?)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| run(&arguments))
}
