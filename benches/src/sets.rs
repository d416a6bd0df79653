//! The sets of short clips.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cantus::Audio;
use cantus::acoustic::RATE;
use cantus::audio::Decoder;
use cantus::lyrics::Phone;
use rayon::prelude::*;
use serde::Deserialize;

use crate::table;

/// A row of a set's index, with the columns that the set has.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Row {
    /// The audio file.
    pub path: PathBuf,
    /// Its language's code.
    pub language: String,
    /// Who speaks or sings.
    #[serde(alias = "singer")]
    pub speaker: String,
    /// The song that it is from.
    pub song: String,
    /// The words.
    pub text: String,
    /// The labelled phones.
    pub phones: String,
}

impl Row {
    /// The labelled phones among the 39, without breaths and pauses.
    pub fn phone_names(&self) -> Vec<&'static str> {
        self.phones.split(' ').flat_map(cantus_train::corpus::sung_phones).map(Phone::name).collect()
    }
}

/// Decodes a file at the models' rate.
pub fn decode(path: &Path) -> Result<Audio> {
    Ok(Decoder::open(path)?.resampled(RATE)?.read_to_end()?)
}

/// The rows of a set that `keep` accepts, with their audio.
pub fn clips(data: &Path, set: &str, keep: impl Fn(&Row) -> bool + Sync) -> Result<Vec<(Row, Audio)>> {
    let rows: Vec<Row> = table(&data.join(set).join("index.tsv"))?;
    rows.into_par_iter()
        .filter(|row| keep(row))
        .map(|row| Ok((row.clone(), decode(&data.join(set).join(row.path))?)))
        .collect()
}
