//! Adapts the Gaussian acoustic model to your singers.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cantus::acoustic::AcousticModel;
use cantus::adapt::{AdaptationParams, Pass, Sung};
use cantus::{Aligner, Listener, Lyrics, Stored, Transcriber};
use cantus_collection::{LYRICS_EXTENSIONS, ListRow};
use cantus_examples::{Common, Preset, protect_inputs, required, training_list};
use clap::Parser;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;

/// Adapts the Gaussian acoustic model to your singers, and saves it to -o for cantus-align and cantus-transcribe.
#[derive(Parser)]
#[command(name = "cantus-adapt", version)]
struct Arguments {
    /// A list with the columns path,label; a label is a lyrics file, the words themselves, or ? for a first decoding
    list: PathBuf,
    /// gmm, or a model file
    #[arg(long, default_value = "gmm")]
    model: PathBuf,
    /// The passes to make
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    preset: Preset,
    /// Your own passes instead: map, or mllr or cmllr[:global|3|8|22|tree][:full|block|diagonal]; may be repeated
    #[arg(long = "pass", conflicts_with = "preset")]
    passes: Vec<Pass>,
    /// A column such as gender or singer; each of its values gets a model of its own, saved as OUTPUT-VALUE
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    #[command(flatten)]
    common: Common,
}

fn lyrics_file(row: &ListRow) -> Option<PathBuf> {
    Some(row.beside_list(&row.label))
        .filter(|path| cantus_collection::has_extension(path, &LYRICS_EXTENSIONS))
}

fn adapt(arguments: &Arguments) -> Result<()> {
    let output = required(arguments.common.output.as_deref())?;
    let rows = training_list(&arguments.list, arguments.group_by.as_deref(), output)?;
    let inputs: Vec<PathBuf> = rows.iter().filter_map(lyrics_file).chain([arguments.model.clone()]).collect();
    protect_inputs(&[Some(output)], &inputs)?;
    let params = match (&arguments.passes[..], arguments.preset) {
        ([], Preset::Best) => AdaptationParams::default(),
        ([], Preset::Paper) => AdaptationParams::paper(),
        (passes, _) => AdaptationParams(passes.to_vec()),
    };
    let (base, listener) =
        (AcousticModel::named(&arguments.model)?, Listener::from(AcousticModel::neural()?));
    let transcriber = rows.iter().any(|row| row.label == "?").then(Transcriber::new).transpose()?;
    let prepare = |row: &ListRow| {
        if let Some(transcriber) = transcriber.as_ref().filter(|_| row.label == "?") {
            return Ok(Sung::decoded(&row.recording(), transcriber)?);
        }
        let lyrics = lyrics_file(row).map_or_else(|| Ok(Lyrics::parse(&row.label)?), cantus::read_lyrics);
        let lyrics = lyrics.map_err(|error| row.blamed(error))?;
        Ok(Sung::with_lyrics(
            &row.recording(),
            &lyrics,
            &Aligner::with_model(listener.clone(), cantus::language_of(&lyrics)?)?,
        )?)
    };
    let singing: Vec<Sung> = rows.par_iter().map(prepare).collect::<Result<_>>()?;
    let fit =
        |model, singing: &[&Sung]| params.fit(model, singing).map_err(|error| error.in_file(&arguments.list));
    let common = fit(&base, &singing.iter().collect::<Vec<_>>())?;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (row, sung) in rows.iter().zip(&singing).filter(|(row, _)| !row.extra.is_empty()) {
        groups
            .entry(percent_encode(row.extra.as_bytes(), NON_ALPHANUMERIC).to_string())
            .or_default()
            .push(sung);
    }
    for (name, own) in groups {
        let path = PathBuf::from(format!("{}-{name}", output.display()));
        protect_inputs(&[Some(&path)], &inputs)?;
        fit(&common, &own)?.save(path)?;
    }
    Ok(common.save(output)?)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    arguments.common.run(|| adapt(&arguments))
}
