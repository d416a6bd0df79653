//! Finds the columns of numbers in a table: by its header if it has one, and otherwise by position.

use std::cmp::Reverse;

use cantus_lyrics::parse_time;

use crate::Error;
use crate::table::{Dialect, Row, Table};

/// The words by which a header may name a column, in lower case and in order of preference.
pub type ColumnNames = &'static [&'static str];

pub const START: ColumnNames = &["wordstart", "start", "onset", "begin"];

/// A number with a decimal point or comma, or a clock time in seconds.
fn number(field: &str) -> Option<f64> {
    // That comma is a separator.
    if field.ends_with(',') {
        return None;
    }
    let plain = || field.replace(',', ".").replace('−', "-").parse::<f64>().ok();
    parse_time(field).or_else(plain).filter(|value| value.is_finite())
}

/// The column whose name begins or ends with one of the words, as `word_start` and `Start (s)` do.
pub fn named_column(header: &Row, names: ColumnNames) -> Option<usize> {
    let has_name = |field: &str, name: &str| {
        let letters: String = field.chars().filter(|letter| letter.is_alphanumeric()).collect();
        let letters = letters.to_lowercase();
        !field.contains([',', ';', '|']) && (letters.starts_with(name) || letters.ends_with(name))
    };
    names.iter().find_map(|name| header.fields.iter().position(|field| has_name(field, name)))
}

fn header_columns<const N: usize>(row: &Row, names: [ColumnNames; N]) -> Option<[usize; N]> {
    if first_number(row).is_some() {
        return None;
    }
    let mut columns = [0; N];
    for (column, names) in columns.iter_mut().zip(names) {
        *column = named_column(row, names)?;
    }
    Some(columns)
}

fn first_number(row: &Row) -> Option<usize> {
    row.fields.iter().position(|field| number(field).is_some())
}

fn numbers_at<const N: usize>(row: &Row, columns: [usize; N]) -> Option<[f64; N]> {
    let mut numbers = [0.0; N];
    for (value, column) in numbers.iter_mut().zip(columns) {
        *value = number(row.field(column))?;
    }
    Some(numbers)
}

/// The columns from the one in which most rows have their first number. A title or a word may be a number too.
fn usual_columns<const N: usize>(rows: &[Row]) -> [usize; N] {
    let firsts: Vec<usize> = rows.iter().filter_map(first_number).collect();
    let votes = |column: usize| firsts.iter().filter(|&&first| first == column).count();
    let first = firsts.iter().copied().max_by_key(|&column| (votes(column), Reverse(column))).unwrap_or(0);
    std::array::from_fn(|offset| first + offset)
}

/// A table in which each row has `N` numbers.
pub struct NumberTable<const N: usize> {
    table: Table,
    pub header: Option<Row>,
    pub columns: [usize; N],
    /// The numbers, as an error describes them.
    expected: &'static str,
}

impl<const N: usize> NumberTable<N> {
    pub fn new(text: &str, names: [ColumnNames; N], expected: &'static str) -> Self {
        let has_numbers = |row: &Row| row.fields.iter().filter_map(|field| number(field)).count() >= N;
        let table = Table::new(text, Dialect::Numbers, |row| {
            has_numbers(row) || header_columns(row, names).is_some()
        });
        let mut top = table.top_rows();
        let mut columns: [usize; N] = usual_columns(&top);
        if let Some(first_data) = top.iter().position(|row| number(row.field(columns[0])).is_some()) {
            // A title may have a column's name in it, but is not laid out as the data is.
            let is_unseparated = top[first_data].is_unseparated;
            top.truncate(first_data);
            top.retain(|row| row.is_unseparated == is_unseparated);
        }
        let mut header = None;
        for row in top {
            if let Some(named) = header_columns(&row, names) {
                columns = named;
                header = Some(row);
            }
        }
        Self { table, header, columns, expected }
    }

    /// Reads each row below the title and the header.
    pub fn read<T>(&self, read_row: impl Fn([f64; N], &Row) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        self.check_commas()?;
        let not_numbers = |line| Error::NotNumbers(self.expected).on_line(line);
        let mut values = Vec::new();
        let mut title = None;
        for row in self.table.rows() {
            if self
                .header
                .as_ref()
                .is_some_and(|header| row.line <= header.line || row.fields == header.fields)
            {
                continue;
            }
            let may_be_title = self.header.is_none() && values.is_empty() && number(row.field(0)).is_none();
            match numbers_at(&row, self.columns) {
                Some(numbers) => {
                    values.push(read_row(numbers, &row).map_err(|error| error.on_line(row.line))?)
                }
                None if may_be_title => title = Some(row.line),
                None => return Err(not_numbers(row.line)),
            }
        }
        match title {
            Some(line) if values.is_empty() => Err(not_numbers(line)),
            _ => Ok(values),
        }
    }

    /// Refuses a bare column such as `1,5` and `2,25`, which may as well be two columns of whole numbers.
    fn check_commas(&self) -> Result<(), Error> {
        let is_ambiguous =
            |row: &Row| row.is_unseparated && row.fields.len() == 1 && row.field(0).contains(',');
        let top = self.table.top_rows();
        match top.first() {
            Some(first)
                if N == 1 && top.iter().all(|row| is_ambiguous(row) && first_number(row).is_some()) =>
            {
                Err(Error::AmbiguousComma(first.field(0).into()).on_line(first.line))
            }
            _ => Ok(()),
        }
    }
}
