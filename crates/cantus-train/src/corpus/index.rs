//! A data set's `index.tsv`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::take::samples;
use crate::{Error, files};

/// One recording's row.
pub struct Row {
    index: PathBuf,
    fields: HashMap<String, String>,
}

impl Row {
    /// A field whose column the set must have.
    pub fn field(&self, column: &'static str) -> Result<&str, Error> {
        self.optional(column).ok_or_else(|| Error::MissingColumn { index: self.index.clone(), column })
    }

    pub fn optional(&self, column: &str) -> Option<&str> {
        self.fields.get(column).map(String::as_str)
    }

    /// Where the recording is.
    pub fn path(&self) -> Result<PathBuf, Error> {
        Ok(self.index.with_file_name(self.field("path")?))
    }

    /// The recording, in mono at the models' rate.
    pub fn samples(&self) -> Result<Vec<f32>, Error> {
        Ok(files::decode(&self.path()?)?.to_mono())
    }

    /// Reads a field of end times in seconds as spans of samples that follow each other from 0, none past `length`.
    pub fn spans(&self, column: &'static str, length: usize) -> Result<Vec<std::ops::Range<usize>>, Error> {
        let mut spans = Vec::new();
        let mut start = 0;
        for seconds in self.field(column)?.split(' ') {
            let seconds = seconds.parse().map_err(|cause| Error::material(&self.index, cause))?;
            let end = samples(seconds).clamp(start, length);
            spans.push(start..end);
            start = end;
        }
        Ok(spans)
    }
}

/// Loads each row of a set, in parallel and in order. `load` returns `None` to pass over a row.
pub fn load_rows<T: Send>(
    folder: &Path,
    load: impl Fn(&Row) -> Result<Option<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let index = folder.join("index.tsv");
    let unreadable = |cause| Error::material(&index, cause);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(&index).map_err(unreadable)?;
    let mut rows = Vec::new();
    for fields in reader.deserialize() {
        rows.push(Row { index: index.clone(), fields: fields.map_err(unreadable)? });
    }
    rows.par_iter().filter_map(|row| load(row).transpose()).collect()
}
