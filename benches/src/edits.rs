//! Lyrics as people write them, made from a song's correct ones, and the measures of how they are aligned.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::Write;

use anyhow::Result;
use cantus::eval::{OnsetErrors, TOLERANCE, onset_errors};
use cantus::lyrics::{Line, TimedLine, plain_word};
use cantus::{Lyrics, TimedLyrics};

use crate::Song;

/// A line, with the reference onset of each word if it is really sung.
#[derive(Debug, Clone)]
struct Row {
    line: Line,
    onsets: Option<Vec<f64>>,
}

/// Lyrics that may differ from what their song holds.
#[derive(Debug, Clone)]
pub struct Edited {
    rows: Vec<Row>,
}

/// A word of the result beside the reference.
#[derive(Debug, Clone, Copy)]
pub struct Judged {
    /// Its reference onset; `None` if nobody sings it.
    pub onset: Option<f64>,
    /// Its onset in the result.
    pub start: f64,
    /// Its confidence in the result, or 0 in a line that was called unsung.
    pub confidence: f64,
}

impl Judged {
    /// The seconds by which it is off, if it is sung.
    pub fn error(&self) -> Option<f64> {
        Some((self.start - self.onset?).abs())
    }
}

fn unsung(line: &Line) -> Row {
    Row { line: line.clone(), onsets: None }
}

fn plain_text(line: &Line) -> Vec<String> {
    line.words.iter().map(|word| word.plain()).collect()
}

/// From 0 to 1 and evenly spread, but in no order: the fractions of multiples of the golden ratio.
fn scattered(index: usize) -> f64 {
    (index as f64 * 0.618_034).fract()
}

impl Edited {
    /// The song's correct lyrics.
    pub fn unchanged(song: &Song) -> Self {
        let mut onsets = song.words.iter().map(|word| word.start);
        let row = |line: &Line| Row {
            line: line.clone(),
            onsets: Some(onsets.by_ref().take(line.words.len()).collect()),
        };
        Self { rows: song.lyrics.lines().iter().map(row).collect() }
    }

    /// The lyrics of several songs, each with the seconds at which it begins, or `None` if it is not in the audio.
    pub fn joined<'a>(songs: impl IntoIterator<Item = (&'a Song, Option<f64>)>) -> Self {
        let mut rows = Vec::new();
        for (song, offset) in songs {
            for Row { line, onsets } in Self::unchanged(song).rows {
                let shifted =
                    |(onsets, offset): (Vec<f64>, f64)| onsets.iter().map(|onset| onset + offset).collect();
                rows.push(Row { line, onsets: onsets.zip(offset).map(shifted) });
            }
        }
        Self { rows }
    }

    /// Without a sixth of the lines.
    pub fn without_a_verse(mut self) -> Self {
        let first = self.rows.len() * 2 / 5;
        self.rows.drain(first..first + self.rows.len().div_ceil(6));
        self
    }

    /// With `count` lines of another song in the middle.
    pub fn with_lines_of(mut self, other: &Song, count: usize) -> Self {
        let middle = self.rows.len() / 2;
        self.rows.splice(middle..middle, other.lyrics.lines().iter().skip(2).take(count).map(unsung));
        self
    }

    /// With another song's lines in place of the second half.
    pub fn with_second_half_of(mut self, other: &Song) -> Self {
        let half = self.rows.len() / 2;
        self.rows.splice(half.., other.lyrics.lines().iter().take(half).map(unsung));
        self
    }

    /// Without any line that has come before.
    pub fn with_repeats_once(mut self) -> Self {
        let mut seen = HashSet::new();
        self.rows.retain(|row| seen.insert(plain_text(&row.line)));
        self
    }

    /// With the first sixth of the lines and as many from the middle in each other's place.
    pub fn with_verses_swapped(mut self) -> Self {
        let count = self.rows.len();
        for line in 0..(count / 6).max(2).min(count / 2) {
            self.rows.swap(line, count / 2 + line);
        }
        self
    }

    /// With a stamp on each line that is early by up to `most_early` seconds, and then passed through `change`.
    pub fn with_stamps(mut self, most_early: f64, change: impl Fn(f64) -> f64) -> Self {
        for (index, row) in self.rows.iter_mut().enumerate() {
            let onset = row.onsets.as_ref().and_then(|onsets| onsets.first());
            row.line.stamp = onset.map(|onset| change(onset - most_early * scattered(index)).max(0.0));
        }
        self
    }

    /// Reads `text` as a user's file, in which the lines of these lyrics are sung and no others.
    fn reread(self, text: &str) -> Result<Self> {
        let mut sung = self.rows.into_iter().peekable();
        let row = |line: &Line| {
            let own = sung.next_if(|row| plain_text(&row.line) == plain_text(line));
            Row { line: line.clone(), onsets: own.and_then(|row| row.onsets) }
        };
        Ok(Self { rows: Lyrics::parse(text)?.lines().iter().map(row).collect() })
    }

    fn texts(&self) -> Vec<&str> {
        self.rows.iter().map(|row| row.line.text.as_str()).collect()
    }

    /// With the first line capitalised and set apart like a title, though it is sung.
    pub fn with_first_line_as_title(self) -> Result<Self> {
        let texts = self.texts();
        let capitalised = |word: &str| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
        };
        let title: Vec<String> = texts[0].trim_end_matches([',', '.']).split(' ').map(capitalised).collect();
        let text = format!("{}\n\n{}", title.join(" "), texts[1..].join("\n"));
        self.reread(&text)
    }

    /// As pasted from a lyrics site, with its header, an advert and its footer.
    pub fn on_a_page(self) -> Result<Self> {
        let texts = self.texts();
        let (first, second) = texts.split_at(texts.len() / 2);
        let text = format!(
            "7 Contributors\nTranslations\nΕλληνικά\nPaper Lanterns Lyrics\n\
             The second single from the band's debut, written on tour. Read More\n\n\
             {}\nSee Paper Lanterns Live\nGet tickets as low as $41\nYou might also like\n{}\n\nEmbed\nReport a problem",
            first.join("\n"),
            second.join("\n")
        );
        self.reread(&text)
    }

    /// As an LRC file with a line of `other` under each stamp, as a translation would be.
    pub fn translated(self, other: &Song) -> Result<Self> {
        let mut text = String::new();
        for (row, translation) in self.rows.iter().zip(other.lyrics.lines().iter().cycle()) {
            let onset = row.onsets.iter().flatten().next().copied().unwrap_or(0.0);
            for line in [&row.line, translation] {
                writeln!(text, "[{:02}:{:05.2}]{}", (onset / 60.0) as u32, onset % 60.0, line.text)?;
            }
        }
        self.reread(&text)
    }

    /// The lyrics.
    pub fn lyrics(&self) -> Result<Lyrics> {
        Ok(self.rows.iter().map(|row| row.line.clone()).collect::<Vec<Line>>().try_into()?)
    }

    /// The line of the result for each written one. Lines with one text are paired in order, those that kept their
    /// written place first.
    fn paired<'a>(&self, timed: &'a TimedLyrics) -> Vec<(&Row, &'a TimedLine)> {
        let mut by_text = HashMap::<String, VecDeque<&TimedLine>>::new();
        for inferred in [false, true] {
            for line in timed.lines.iter().filter(|line| line.inferred == inferred) {
                by_text.entry(line.text()).or_default().push_back(line);
            }
        }
        self.rows
            .iter()
            .filter_map(|row| Some((row, by_text.get_mut(&row.line.text)?.pop_front()?)))
            .collect()
    }

    /// Each written word. Where the result repeats a line, the rendition that is nearest to the reference counts,
    /// since nothing says which of them is the written one.
    pub fn judge(&self, timed: &TimedLyrics) -> Vec<Judged> {
        let mut judged = Vec::new();
        let repeats: Vec<&TimedLine> = timed.lines.iter().filter(|line| line.inferred).collect();
        for (row, mut line) in self.paired(timed) {
            if let Some(onset) = row.onsets.iter().flatten().next() {
                for repeat in repeats.iter().filter(|repeat| repeat.text() == row.line.text) {
                    if (repeat.start - onset).abs() < (line.start - onset).abs() {
                        line = repeat;
                    }
                }
            }
            for index in 0..row.line.words.len() {
                let word = line.words.get(index);
                judged.push(Judged {
                    onset: row.onsets.as_ref().and_then(|onsets| onsets.get(index)).copied(),
                    start: word.map_or(line.start, |word| word.start),
                    confidence: word.map_or(0.0, |word| word.confidence),
                });
            }
        }
        judged
    }

    /// The number of sung lines that the result calls unsung.
    pub fn lines_lost(&self, timed: &TimedLyrics) -> usize {
        self.paired(timed).iter().filter(|(row, line)| row.onsets.is_some() && !line.sung).count()
    }

    /// The number of lines that nobody sings but the result calls sung.
    pub fn lines_invented(&self, timed: &TimedLyrics) -> usize {
        self.paired(timed).iter().filter(|(row, line)| row.onsets.is_none() && line.sung).count()
    }

    /// Each sung word in plain letters, with its reference onset.
    pub fn sung_words(&self) -> Vec<(String, f64)> {
        let rows = self.rows.iter().filter_map(|row| Some((plain_text(&row.line), row.onsets.clone()?)));
        rows.flat_map(|(words, onsets)| words.into_iter().zip(onsets)).collect()
    }
}

/// The errors of the words that are really sung.
pub fn sung_errors(words: &[Judged]) -> Result<OnsetErrors> {
    let pairs = words.iter().filter_map(|word| Some((word.onset?, word.start)));
    let (reference, estimate): (Vec<f64>, Vec<f64>) = pairs.unzip();
    Ok(onset_errors(&reference, &estimate)?)
}

/// Each word of a result in plain letters, with its onset.
pub fn timed_words(timed: &TimedLyrics) -> Vec<(String, f64)> {
    timed.words().map(|word| (plain_word(&word.text), word.start)).collect()
}

/// The share of `words` that `others` have too, within the tolerance. It needs no common order.
pub fn share_among(words: &[(String, f64)], others: &[(String, f64)]) -> f64 {
    let is_among = |(text, onset): &&(String, f64)| {
        others.iter().any(|(other, other_onset)| (onset - other_onset).abs() <= TOLERANCE && other == text)
    };
    words.iter().filter(is_among).count() as f64 / words.len() as f64
}
