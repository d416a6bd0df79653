//! Audacity's label files.

use std::path::Path;

use cantus::detect::{Segment, Segments};

use crate::Error;
use crate::numbers::{ColumnNames, NumberTable, START, named_column};
use crate::table::Row;
use crate::text::read_text;

const END: ColumnNames = &["end", "stop", "offset"];
const LABEL: ColumnNames = &["label", "class"];

/// Whether a label or a folder's name means singing; `None` if it means neither.
pub(crate) fn is_vocal(label: &str) -> Option<bool> {
    let letters: String = label.chars().filter(|letter| letter.is_alphanumeric()).collect();
    match letters.to_lowercase().as_str() {
        "vocal" | "vocals" | "voice" | "voiced" | "sing" | "singing" | "sung" | "v" | "1" => Some(true),
        "instrumental" | "instrumentals" | "instrument" | "instruments" | "music" | "silence" | "i" | "0" => {
            Some(false)
        }
        "nosing" | "novocal" | "nonvocal" | "novoice" | "nonvoice" => Some(false),
        _ => None,
    }
}

/// The field in the label's column. Without such a column it is all but the times, since a label may have spaces.
fn label_of(row: &Row, table: &NumberTable<2>) -> String {
    if let Some(column) = table.header.as_ref().and_then(|header| named_column(header, LABEL))
        && !row.is_unseparated
    {
        return row.field(column).into();
    }
    let others = (0..row.fields.len()).filter(|column| !table.columns.contains(column));
    others.map(|column| row.field(column)).collect::<Vec<_>>().join(" ").trim().into()
}

/// Reads rows of start, end and label, apart by tabs, semicolons, spaces or commas. A row without a label is vocal.
/// A title and a header are passed over, and so are Audacity's point labels and frequency rows.
///
/// ```
/// let segments = cantus_collection::parse_labels("0\t4.5\tinstrumental\n4.5\t9\tvocal\n")?;
/// assert!(segments.0[1].vocal);
/// # Ok::<(), cantus_collection::Error>(())
/// ```
///
/// # Errors
/// A row lacks its times, ends before it starts, or has an unknown label. The error names the line.
pub fn parse_labels(text: &str) -> Result<Segments, Error> {
    const EXPECTED: &str = "a start and an end in seconds, and a label";
    let table = NumberTable::new(text, [START, END], EXPECTED);
    let segments = table.read(|[start, end], row| {
        if start < 0.0 {
            return Err(Error::NotNumbers(EXPECTED));
        }
        if end < start {
            return Err(Error::ReversedTimes);
        }
        if end == start {
            return Ok(None);
        }
        let label = label_of(row, &table);
        let is_unlabelled = !label.contains(char::is_alphanumeric);
        let vocal = is_unlabelled || is_vocal(&label).ok_or(Error::UnknownLabel(label))?;
        Ok(Some(Segment { start, end, vocal }))
    })?;
    Ok(Segments(segments.into_iter().flatten().collect()))
}

/// Reads a file, as [`parse_labels`] does.
///
/// # Errors
/// As [`parse_labels`], or the file cannot be read as text. The error names it.
pub fn read_labels(path: impl AsRef<Path>) -> Result<Segments, Error> {
    read_text(path.as_ref(), parse_labels)
}
