//! The one reader of tables: lists, label files and predictions.
//!
//! The caller says what a row of its table looks like. The separator is the one under which most of the first rows
//! look so, which tells a decimal comma from a separating one, and is not misled by a title.

use std::cmp::Reverse;

/// In order of preference. The comma is last, since it also occurs within numbers and names.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The rows that decide the separator and hold the header.
const TOP_ROWS: usize = 50;

/// How the cells begin in which a spreadsheet's formula failed. They look like comments, but stand for lost data.
const SPREADSHEET_ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// What a table mostly holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Spaces belong to a field, and a quoted field may hold line breaks.
    Names,
    /// A row without the separator is split at its spaces, and a lone quote is text. Comments (`#`) and Audacity's
    /// frequency rows (`\`) are passed over.
    Numbers,
}

/// A row that has something in it.
pub struct Row {
    /// Counted from 1.
    pub line: usize,
    /// Without the spaces and quotes around them.
    pub fields: Vec<String>,
    /// Whether it lacks the table's separator.
    pub is_unseparated: bool,
}

impl Row {
    /// A row that ends early has empty fields there.
    pub fn field(&self, column: usize) -> &str {
        self.fields.get(column).map_or("", String::as_str)
    }
}

pub struct Table {
    text: String,
    dialect: Dialect,
    separator: u8,
}

impl Table {
    /// `fits` says whether a row is a header or a data row of the expected kind.
    pub fn new(text: &str, dialect: Dialect, fits: impl Fn(&Row) -> bool) -> Self {
        let text = with_plain_lines(text, dialect);
        let fitting_rows = |separator| rows(&text, dialect, separator).take(TOP_ROWS).filter(&fits).count();
        let best = SEPARATORS.into_iter().min_by_key(|&separator| Reverse(fitting_rows(separator)));
        Self { separator: best.unwrap_or(SEPARATORS[0]), text, dialect }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        rows(&self.text, self.dialect, self.separator)
    }

    pub fn top_rows(&self) -> Vec<Row> {
        self.rows().take(TOP_ROWS).collect()
    }

    /// The line of a quote that is never closed, and so swallows the rows below it.
    pub fn open_quote(&self) -> Option<usize> {
        if self.text.matches('"').count().is_multiple_of(2) {
            return None;
        }
        self.rows().find(|row| row.fields.iter().any(|field| field.contains('\n'))).map(|row| row.line)
    }
}

/// The text with `\n` after every line. An empty line becomes a space, since the CSV reader would not count it.
fn with_plain_lines(text: &str, dialect: Dialect) -> String {
    let mut plain = String::with_capacity(text.len());
    for line in text.split("\r\n").flat_map(|part| part.split(['\r', '\n'])) {
        let is_numbers = dialect == Dialect::Numbers;
        if line.is_empty() || (is_numbers && is_comment(line)) {
            plain.push(' ');
        } else if is_numbers && line.matches('"').count() % 2 == 1 {
            plain.push_str(&line.replace('"', " "));
        } else {
            plain.push_str(line);
        }
        plain.push('\n');
    }
    plain
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['#', '\\']) && !SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error))
}

/// Whether spaces alone part a line's fields. In `1.5, 2` they only follow another separator.
fn is_spaced(line: &str) -> bool {
    let mut before_separators =
        line.split_whitespace().filter_map(|token| token.strip_suffix([',', ';', '|']));
    !before_separators.any(|text| text.is_empty() || text.ends_with(char::is_numeric))
}

fn trimmed(field: &str) -> String {
    field.trim_matches(|letter: char| letter.is_whitespace() || letter == '"' || letter == '\u{feff}').into()
}

fn rows(text: &str, dialect: Dialect, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .has_headers(false)
        .from_reader(text.as_bytes());
    // A flexible reader of valid UTF-8 in memory has no errors.
    reader.into_records().flatten().filter_map(move |record| {
        let is_unseparated = record.len() == 1;
        let fields: Vec<String> = if is_unseparated && dialect == Dialect::Numbers && is_spaced(&record[0]) {
            record[0].split_whitespace().map(trimmed).collect()
        } else {
            record.iter().map(trimmed).collect()
        };
        let line = record.position()?.line() as usize;
        let has_content = fields.iter().any(|field| field.contains(char::is_alphanumeric));
        has_content.then_some(Row { line, fields, is_unseparated })
    })
}
