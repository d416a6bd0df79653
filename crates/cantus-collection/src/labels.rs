//! Audacity's label files.

use std::path::Path;

use cantus::detect::{Segment, Segments};
use cantus_lyrics::{MAX_TEXT_BYTES, decode_text, lines, parse_time};

use crate::Error;
use crate::files::read_with;

const VOCAL: [&str; 10] = ["vocal", "vocals", "voice", "voiced", "sing", "singing", "sung", "v", "1", ""];
const INSTRUMENTAL: [&str; 13] = [
    "instrumental",
    "instrumentals",
    "instrument",
    "instruments",
    "music",
    "nosing",
    "novocal",
    "nonvocal",
    "novoice",
    "nonvoice",
    "silence",
    "i",
    "0",
];

/// Whether a label or a folder's name means singing; `None` if it means neither.
pub(crate) fn is_vocal(label: &str) -> Option<bool> {
    let plain: String =
        label.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    (VOCAL.contains(&&*plain) || INSTRUMENTAL.contains(&&*plain)).then(|| VOCAL.contains(&&*plain))
}

fn seconds(field: &str) -> Option<f64> {
    parse_time(field).or_else(|| field.parse().ok().filter(|seconds| (0.0..f64::MAX).contains(seconds)))
}

/// Reads rows of start, end and label, apart by tabs, semicolons, spaces or commas. A row without a label is
/// vocal. A title and a header are passed over, and so are Audacity's point labels and frequency rows.
pub fn parse_labels(text: &str) -> Result<Segments, Error> {
    let (mut segments, mut heading) = (Vec::new(), None);
    for (line, row) in
        lines(text).filter(|(_, row)| row.contains(char::is_alphanumeric) && !row.starts_with(['\\', '#']))
    {
        let row = row.replace('"', "");
        let split = |separator: char| {
            let mut fields = row.split(separator).map(str::trim).filter(|field| !field.is_empty());
            Some((seconds(fields.next()?)?, seconds(fields.next()?)?, fields.collect::<String>()))
        };
        let problem = |problem: &str| Error::Line { line, problem: problem.into() };
        match ['\t', ';', ' ', ','].into_iter().find_map(split) {
            Some((start, end, _)) if end < start => {
                return Err(problem("it ends before it starts; swap the times"));
            }
            Some((start, end, _)) if end == start => {}
            Some((start, end, label)) => {
                let vocal = is_vocal(&label).ok_or_else(|| {
                    problem("the label is neither vocal nor instrumental; use one of those")
                })?;
                segments.push(Segment { start, end, vocal });
            }
            None if segments.is_empty() && !row.starts_with(char::is_numeric) => heading = Some(line),
            None => return Err(problem("expected a start and an end in seconds, and a label")),
        }
    }
    match heading.filter(|_| segments.is_empty()) {
        Some(line) => {
            Err(Error::Line { line, problem: "expected a start and an end in seconds, and a label".into() })
        }
        None => Ok(Segments(segments)),
    }
}

/// Reads a file, as [`parse_labels`] does.
pub fn read_labels(path: impl AsRef<Path>) -> Result<Segments, Error> {
    read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| parse_labels(&decode_text(bytes, MAX_TEXT_BYTES)?))
}
