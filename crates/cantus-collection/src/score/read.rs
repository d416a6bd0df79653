//! Reads predictions as other programs write them.

use std::path::Path;

use cantus_lyrics::{MAX_TEXT_BYTES, decode_text, lines, parse_time};

use crate::Error;
use crate::files::read_with;

pub fn text<T>(path: &Path, parse: impl Fn(&str) -> Result<T, Error>) -> Result<T, Error> {
    read_with(path, MAX_TEXT_BYTES, |bytes| parse(&decode_text(bytes, MAX_TEXT_BYTES)?))
}

fn number(field: &str) -> Option<f64> {
    let field = field.trim_matches([' ', '"']);
    parse_time(field).or_else(|| field.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite()))
}

/// Each row's fields, apart by tabs or semicolons if it has any, else by commas or else by spaces.
fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    lines(text).filter(|(_, row)| row.contains(char::is_alphanumeric) && !row.starts_with('#')).map(
        |(line, row)| {
            let separator =
                ['\t', ';', ','].into_iter().find(|&separator| row.contains(separator)).unwrap_or(' ');
            (line, row.split(separator).filter(|field| separator != ' ' || !field.is_empty()).collect())
        },
    )
}

/// The first `N` numbers of each row. Rows without any may stand on top.
pub fn numbers<const N: usize>(text: &str) -> Result<Vec<[f64; N]>, Error> {
    let mut all = Vec::new();
    for (line, fields) in rows(text) {
        match fields.into_iter().filter_map(number).collect::<Vec<_>>().first_chunk() {
            Some(&row) => all.push(row),
            None if all.is_empty() => {}
            None => {
                return Err(Error::Line {
                    line,
                    problem: format!("expected {N} numbers; check the separators"),
                });
            }
        }
    }
    Ok(all)
}

/// Word onsets from `cantus-align`'s JSON, or from a table with a column whose name ends in `start` or `onset`, or
/// else from each row's first number.
pub fn onsets(text: &str) -> Result<Vec<f64>, Error> {
    #[derive(serde::Deserialize)]
    struct Part {
        #[serde(default, alias = "lines")]
        words: Vec<Part>,
        start: Option<f64>,
    }
    if text.trim_start().starts_with('{') {
        let song: Part = serde_json::from_str(text)
            .map_err(|error| Error::Line { line: error.line(), problem: error.to_string() })?;
        return Ok(song.words.iter().flat_map(|line| &line.words).filter_map(|word| word.start).collect());
    }
    let is_start = |name: &&str| {
        ["start", "onset"].iter().any(|end| name.trim_matches([' ', '"']).to_lowercase().ends_with(end))
    };
    let mut heading = rows(text).take_while(|(_, fields)| fields.iter().all(|field| number(field).is_none()));
    let Some((header, column)) =
        heading.find_map(|(line, fields)| Some((line, fields.iter().position(is_start)?)))
    else {
        return Ok(numbers::<1>(text)?.concat());
    };
    let onset = |(line, fields): (usize, Vec<&str>)| {
        fields
            .get(column)
            .copied()
            .and_then(number)
            .ok_or(Error::Line { line, problem: "expected a start time in seconds".into() })
    };
    rows(text).filter(|(line, _)| *line > header).map(onset).collect()
}
