//! Stretches of singing, and Audacity's label files.

use std::ops::Range;
use std::path::Path;

use cantus_lyrics::{MAX_TEXT_BYTES, decode_text, lines, parse_time};
use serde::{Deserialize, Serialize};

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

/// A stretch of a recording, in seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// When it begins.
    pub start: f64,
    /// When it ends.
    pub end: f64,
    /// Whether somebody sings.
    pub vocal: bool,
}

/// Where a recording has singing.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Segments(pub Vec<Segment>);

/// Whether a label or a folder's name means singing; `None` if it means neither.
pub(crate) fn is_vocal(label: &str) -> Option<bool> {
    let plain: String =
        label.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    (VOCAL.contains(&&*plain) || INSTRUMENTAL.contains(&&*plain)).then(|| VOCAL.contains(&&*plain))
}

fn seconds(field: &str) -> Option<f64> {
    parse_time(field).or_else(|| field.parse().ok().filter(|seconds| (0.0..f64::MAX).contains(seconds)))
}

impl Segments {
    /// Covers a recording from end to end, given its sung stretches in order.
    pub(crate) fn covering(sung: impl Iterator<Item = Range<f64>>, duration: f64) -> Self {
        let edges: Vec<f64> =
            [0.0].into_iter().chain(sung.flat_map(|run| [run.start, run.end])).chain([duration]).collect();
        let segment = |(index, edges): (usize, &[f64; 2])| {
            let [start, end] = edges.map(|edge| edge.clamp(0.0, duration));
            (end > start).then_some(Segment { start, end, vocal: index % 2 == 1 })
        };
        Self(edges.array_windows().enumerate().filter_map(segment).collect())
    }

    /// Reads rows of start, end and label, apart by tabs, semicolons, spaces or commas. A row without a label is
    /// vocal. A title and a header are passed over, and so are Audacity's point labels and frequency rows.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (mut segments, mut heading) = (Vec::new(), None);
        for (line, row) in lines(text)
            .filter(|(_, row)| row.contains(char::is_alphanumeric) && !row.starts_with(['\\', '#']))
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
            Some(line) => Err(Error::Line {
                line,
                problem: "expected a start and an end in seconds, and a label".into(),
            }),
            None => Ok(Self(segments)),
        }
    }

    /// Reads a file, as [`Self::parse`] does.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_with(path.as_ref(), MAX_TEXT_BYTES, |bytes| Self::parse(&decode_text(bytes, MAX_TEXT_BYTES)?))
    }

    /// Audacity's labels.
    pub fn to_labels(&self) -> String {
        let row = |s: &Segment| {
            format!("{:.3}\t{:.3}\t{}\n", s.start, s.end, if s.vocal { "vocal" } else { "instrumental" })
        };
        self.0.iter().map(row).collect()
    }

    /// Whether somebody sings at each of `count` times, from `first` in steps of `step` seconds. Time that no segment
    /// covers is instrumental.
    pub fn sampled(&self, first: f64, step: f64, count: usize) -> Vec<bool> {
        let frame = |seconds: f64| (((seconds - first) / step).ceil() as usize).min(count);
        let mut marks = vec![0_isize; count + 1];
        for segment in self.0.iter().filter(|segment| segment.vocal) {
            marks[frame(segment.start)] += 1;
            marks[frame(segment.end)] -= 1;
        }
        let mut depth = 0;
        marks[..count]
            .iter()
            .map(|mark| {
                depth += mark;
                depth > 0
            })
            .collect()
    }
}
