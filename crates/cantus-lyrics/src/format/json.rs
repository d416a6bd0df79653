//! The JSON that scripts rely on, which is also the serde form of [`TimedLyrics`].
//!
//! It has its own types so that the library's can change without changing it, and because it spells out the text of
//! each line and syllable, which the document holds only once.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    DoubtfulStretch, Error, Metadata, Note, TimedLine, TimedLyrics, TimedPhone, TimedSyllable, TimedWord,
};

#[derive(Serialize, Deserialize)]
struct Song {
    #[serde(default)]
    mismatch: bool,
    language: Option<String>,
    #[serde(default)]
    duration: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    metadata: Metadata,
    #[serde(default)]
    doubtful: Vec<DoubtfulStretch>,
    lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(default)]
    text: String,
    start: f64,
    end: f64,
    #[serde(default)]
    stanza: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    voice: Option<String>,
    /// Written only when it is `false`.
    #[serde(skip_serializing_if = "Option::is_none")]
    sung: Option<bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    inferred: bool,
    #[serde(default)]
    words: Vec<Word>,
}

#[derive(Serialize, Deserialize)]
struct Word {
    text: String,
    start: f64,
    end: f64,
    confidence: Option<f64>,
    #[serde(default)]
    syllables: Vec<Syllable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    phones: Vec<TimedPhone>,
}

#[derive(Serialize, Deserialize)]
struct Syllable {
    text: String,
    start: f64,
    end: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<Note>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<&TimedLyrics> for Song {
    fn from(lyrics: &TimedLyrics) -> Self {
        Self {
            mismatch: lyrics.mismatch,
            language: lyrics.language.clone(),
            duration: lyrics.duration,
            metadata: lyrics.metadata.clone(),
            doubtful: lyrics.doubtful.clone(),
            lines: lyrics.lines.iter().map(Line::from).collect(),
        }
    }
}

impl From<&TimedLine> for Line {
    fn from(line: &TimedLine) -> Self {
        Self {
            text: line.text(),
            start: line.start,
            end: line.end,
            stanza: line.stanza,
            voice: line.voice.clone(),
            sung: (!line.sung).then_some(false),
            inferred: line.inferred,
            words: line.words.iter().map(Word::from).collect(),
        }
    }
}

impl From<&TimedWord> for Word {
    fn from(word: &TimedWord) -> Self {
        let syllable = |(text, own): (&str, &TimedSyllable)| Syllable {
            text: text.into(),
            start: own.start,
            end: own.end,
            note: own.note,
        };
        Self {
            text: word.text.clone(),
            start: word.start,
            end: word.end,
            confidence: Some(word.confidence),
            syllables: word.spelled_syllables().into_iter().map(syllable).collect(),
            phones: word.phones.clone(),
        }
    }
}

impl From<Song> for TimedLyrics {
    fn from(song: Song) -> Self {
        Self {
            mismatch: song.mismatch,
            lines: song.lines.into_iter().map(TimedLine::from).collect(),
            duration: song.duration,
            language: song.language,
            doubtful: song.doubtful,
            metadata: song.metadata,
        }
    }
}

impl From<Line> for TimedLine {
    fn from(line: Line) -> Self {
        let mut timed = Self {
            words: line.words.into_iter().map(TimedWord::from).collect(),
            stanza: line.stanza,
            voice: line.voice,
            sung: line.sung.unwrap_or(true),
            inferred: line.inferred,
            ..Self::new("", line.start..line.end)
        };
        timed.keep_untimed_parts_of(&line.text);
        timed
    }
}

impl From<Word> for TimedWord {
    fn from(word: Word) -> Self {
        let mut timed =
            Self::new(word.text, word.start..word.end, word.confidence.unwrap_or(1.0), word.phones);
        if !word.syllables.is_empty() {
            let syllable = |own: Syllable| TimedSyllable {
                note: own.note,
                ..TimedSyllable::new(own.text.chars().count(), own.start..own.end)
            };
            timed.syllables = word.syllables.into_iter().map(syllable).collect();
        }
        timed
    }
}

impl Serialize for TimedLyrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Song::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TimedLyrics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Song::deserialize(deserializer).map(Self::from)
    }
}

/// Confidences are rounded to thousandths.
pub fn write(lyrics: &TimedLyrics) -> String {
    let mut song = Song::from(lyrics);
    for word in song.lines.iter_mut().flat_map(|line| &mut line.words) {
        word.confidence = word.confidence.map(|confidence| (confidence * 1e3).round() / 1e3);
    }
    serde_json::to_string_pretty(&song).expect("strings and numbers always serialise") + "\n"
}

/// A ChordPro file begins with a brace too, but not with a quoted key.
pub fn is_json(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub fn read(text: &str) -> Result<TimedLyrics, Error> {
    serde_json::from_str(text).map_err(Error::Json)
}
