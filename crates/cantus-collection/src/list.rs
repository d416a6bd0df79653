//! Lists of files and labels, as spreadsheets save them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cantus_lyrics::{MAX_TEXT_BYTES, decode_text, fold};

use crate::files::read_with;
use crate::{Error, Recording};

const SEPARATORS: [u8; 4] = *b",;\t|";
const PATH_NAMES: [&str; 5] = ["path", "file", "filename", "audio", "recording"];
const LABEL_NAMES: [&str; 7] = ["label", "labels", "class", "singer", "language", "lyrics", "text"];
/// The header is looked for in this many rows.
const TOP: usize = 20;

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

impl ListRow {
    /// The file, with this row to blame for its errors.
    pub fn recording(&self) -> Recording<'static> {
        Recording::Listed { path: self.path.clone(), list: self.list.clone(), line: self.line }
    }

    /// A path in the list, found from the list's folder. Windows's backslashes work everywhere.
    pub fn beside_list(&self, path: &str) -> PathBuf {
        self.list.parent().unwrap_or(Path::new("")).join(path.replace('\\', "/"))
    }

    /// Names the list and the line in an error.
    pub fn blamed(&self, error: impl ToString) -> Error {
        Error::Line { line: self.line, problem: error.to_string() }.in_file(&self.list)
    }
}

/// The rows that have anything in them, with their line numbers.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .has_headers(false)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        let fields: Vec<String> = record.iter().map(|field| field.trim().trim_matches('"').into()).collect();
        let line = record.position().map_or(0, |position| position.line() as usize);
        fields.iter().any(|field| !field.is_empty()).then_some((line, fields))
    };
    reader.into_records().flatten().filter_map(row)
}

fn column(fields: &[String], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| fields.iter().position(|field| field.eq_ignore_ascii_case(name)))
}

/// The rows of a list's text, whose files need not exist. `list` is where it lies.
pub fn parse_list(text: &str, list: &Path, extra: Option<&str>) -> Result<Vec<ListRow>, Error> {
    // An empty line becomes a space, since the reader would not count it.
    let text = text.replace("\r\n", "\n");
    let text: String =
        text.split(['\r', '\n']).flat_map(|line| [if line.is_empty() { " " } else { line }, "\n"]).collect();
    let tops = || {
        SEPARATORS
            .into_iter()
            .flat_map(|separator| records(&text, separator).take(TOP).map(move |row| (separator, row)))
    };
    let header = |(separator, (line, fields)): (u8, (usize, Vec<String>))| {
        let columns = [column(&fields, &PATH_NAMES)?, column(&fields, &LABEL_NAMES)?];
        Some((separator, line, columns, extra.and_then(|name| column(&fields, &[name]))))
    };
    let first_row = |(separator, (line, fields)): (u8, (usize, Vec<String>))| {
        let is_file = |field: &String| crate::has_extension(field.as_ref(), &crate::AUDIO_EXTENSIONS);
        (fields.len() > 1 && is_file(&fields[0])).then_some((separator, line - 1, [0, 1], None))
    };
    let layout =
        tops().find_map(header).or_else(|| tops().filter_map(first_row).min_by_key(|layout| layout.1));
    let (separator, last_heading, [path, label], extra_column) = layout.ok_or_else(|| {
        Error::Training("it has no columns path and label; begin it with the row path,label".into())
    })?;
    if let Some(name) = extra.filter(|_| extra_column.is_none()) {
        return Err(Error::Training(format!("it has no column {name}; add it to the header")));
    }
    let (list, mut spellings, mut rows) = (Arc::<Path>::from(list), HashMap::new(), Vec::new());
    let width = records(&text, separator)
        .find(|(line, _)| *line >= last_heading.max(1))
        .map_or(2, |row| row.1.len().max(2));
    for (line, fields) in records(&text, separator).filter(|(line, _)| *line > last_heading) {
        let field = |column: usize| {
            fields
                .get(column)
                .map_or(String::new(), |field| field.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let mut spelled = |text: String| spellings.entry(fold(&text)).or_insert(text).clone();
        let (label, extra) = (spelled(field(label)), spelled(extra_column.map(field).unwrap_or_default()));
        let mut row = ListRow { path: PathBuf::new(), label, extra, list: list.clone(), line };
        if row.label.is_empty() || field(path).is_empty() {
            return Err(row.blamed("a row needs a path and a label; fill it in or remove it"));
        } else if fields.iter().skip(width).any(|field| !field.is_empty()) {
            return Err(row.blamed(
                "it has more fields than the header; put quotes around one that holds the separator",
            ));
        }
        row.path = row.beside_list(&fields[path]);
        rows.push(row);
    }
    if rows.is_empty() {
        Err(Error::Training("it lists no files; add a row for each recording".into()))
    } else {
        Ok(rows)
    }
}

/// Reads a list with the columns `path` and `label`, and `extra` if given, in any order and letter case, apart by
/// commas, semicolons, tabs or bars. Without a header, they are the first two. Every file must exist.
pub fn read_list(list: impl AsRef<Path>, extra: Option<&str>) -> Result<Vec<ListRow>, Error> {
    let list = list.as_ref();
    let rows = read_with(list, MAX_TEXT_BYTES, |bytes| {
        parse_list(&decode_text(bytes, MAX_TEXT_BYTES)?, list, extra)
    })?;
    match rows.iter().find(|row| !row.path.is_file()) {
        Some(row) => Err(row
            .blamed(format!("there is no file {}; paths count from the list's folder", row.path.display()))),
        None => Ok(rows),
    }
}
