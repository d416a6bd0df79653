//! Lists of files and labels, as spreadsheets save them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cantus::Recording;
use cantus_lyrics::fold;
use cantus_store::has_extension;

use crate::table::{Dialect, Row, Table};
use crate::text::read_text;
use crate::{AUDIO_EXTENSIONS, Error};

const PATH_NAMES: [&str; 5] = ["path", "file", "filename", "audio", "recording"];
const LABEL_NAMES: [&str; 7] = ["label", "labels", "class", "singer", "language", "lyrics", "text"];

/// A row of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ListRow {
    /// The file, found from the list's folder.
    pub path: PathBuf,
    /// Its label. Labels that differ only in letter case are spelled as the first of them.
    pub label: String,
    /// The further column that was asked for, or nothing.
    pub extra: String,
    list: Arc<Path>,
    line: usize,
}

/// Windows's backslashes work everywhere.
fn beside(list: &Path, path: &str) -> PathBuf {
    list.parent().unwrap_or(Path::new("")).join(path.replace('\\', "/"))
}

impl ListRow {
    /// The file, with this row to blame for its errors.
    pub fn recording(&self) -> Recording<'static> {
        Recording::Listed { path: self.path.clone(), list: self.list.clone(), line: self.line }
    }

    /// A path in the list, found from the list's folder.
    pub fn beside_list(&self, path: &str) -> PathBuf {
        beside(&self.list, path)
    }

    /// Names the list and the line in an error, which stays its source.
    pub fn blamed(&self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        Error::Line { line: self.line, cause: error.into() }.in_file(&self.list)
    }
}

/// Where a list has its data.
struct Layout {
    first_line: usize,
    width: usize,
    path: usize,
    label: usize,
    extra: Option<usize>,
}

fn column(header: &Row, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.fields.iter().position(|field| field.eq_ignore_ascii_case(name)))
}

impl Layout {
    fn from_header(row: &Row, extra: Option<&str>) -> Option<Self> {
        Some(Self {
            first_line: row.line + 1,
            width: row.fields.len(),
            path: column(row, &PATH_NAMES)?,
            label: column(row, &LABEL_NAMES)?,
            extra: extra.and_then(|name| column(row, &[name])),
        })
    }

    /// Without a header, the data begins at the first row that begins with an audio file.
    fn from_first_row(row: &Row) -> Option<Self> {
        let is_data = row.fields.len() > 1 && has_extension(row.field(0).as_ref(), &AUDIO_EXTENSIONS);
        is_data.then_some(Self {
            first_line: row.line,
            width: row.fields.len(),
            path: 0,
            label: 1,
            extra: None,
        })
    }

    fn of(table: &Table, extra: Option<&str>) -> Result<Self, Error> {
        let top = table.top_rows();
        let by_header = top.iter().find_map(|row| Self::from_header(row, extra));
        let layout =
            by_header.or_else(|| top.iter().find_map(Self::from_first_row)).ok_or(Error::NoHeader)?;
        match extra {
            Some(name) if layout.extra.is_none() => Err(Error::NoColumn(name.into())),
            _ => Ok(layout),
        }
    }

    fn check(&self, row: &Row) -> Result<(), Error> {
        if row.field(self.path).is_empty() || row.field(self.label).is_empty() {
            Err(Error::EmptyField)
        } else if row.fields.iter().skip(self.width).any(|field| !field.is_empty()) {
            Err(Error::SurplusField)
        } else {
            Ok(())
        }
    }
}

/// Gives labels that differ only in letter case or spacing the spelling of the first.
#[derive(Default)]
struct Spellings(HashMap<String, String>);

impl Spellings {
    fn unify(&mut self, label: &str) -> String {
        let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
        self.0.entry(fold(&label)).or_insert(label).clone()
    }
}

/// The rows of a list's text, whose files need not exist. `list` is where it lies. The [crate's page](crate) has an
/// example.
///
/// # Errors
/// A column is missing, there are no rows, or a row has an empty or surplus field or an open quote.
pub fn parse_list(text: &str, list: &Path, extra: Option<&str>) -> Result<Vec<ListRow>, Error> {
    let fits = |row: &Row| Layout::from_header(row, None).is_some() || Layout::from_first_row(row).is_some();
    let table = Table::new(text, Dialect::Names, fits);
    if let Some(line) = table.open_quote() {
        return Err(Error::OpenQuote.on_line(line));
    }
    let layout = Layout::of(&table, extra)?;
    let list = Arc::<Path>::from(list);
    let mut spellings = Spellings::default();
    let mut rows = Vec::new();
    for row in table.rows().filter(|row| row.line >= layout.first_line) {
        layout.check(&row).map_err(|error| error.on_line(row.line))?;
        rows.push(ListRow {
            path: beside(&list, row.field(layout.path)),
            label: spellings.unify(row.field(layout.label)),
            extra: spellings.unify(layout.extra.map_or("", |column| row.field(column))),
            list: list.clone(),
            line: row.line,
        });
    }
    if rows.is_empty() {
        return Err(Error::NoRows);
    }
    Ok(rows)
}

/// Reads a list with the columns `path` and `label`, and `extra` if given, in any order and letter case, apart by
/// commas, semicolons, tabs or bars. Without a header, they are the first two.
///
/// # Errors
/// As [`parse_list`], or the list cannot be read as text, or one of its files does not exist.
pub fn read_list(list: impl AsRef<Path>, extra: Option<&str>) -> Result<Vec<ListRow>, Error> {
    let list = list.as_ref();
    let rows = read_text(list, |text| parse_list(text, list, extra))?;
    for row in &rows {
        if row.path.is_dir() {
            return Err(row.blamed(cantus_store::Error::IsFolder.in_file(&row.path)));
        }
        if !row.path.is_file() {
            return Err(row.blamed(Error::NoListedFile(row.path.clone())));
        }
    }
    Ok(rows)
}
