//! The kinds of prediction.

use crate::Error;

/// What was predicted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Word onsets, as timed lyrics or as a table such as JamendoLyrics's. Songs are averaged.
    Align,
    /// Rows of time and hertz. Songs are averaged.
    Melody,
    /// Audio of the same length, compared in mono. Songs are averaged.
    Separate,
    /// Audacity labels, compared every 10 ms up to the last label's end. Frames are pooled.
    Detect,
    /// Rows of path and label, for singers or languages, matched by the files' names.
    Identify,
    /// Lyrics, compared as Jam-ALT's `alt-eval` compares them. Words are pooled.
    Transcribe,
    /// ARPAbet phones, compared with HTK's weights; other tokens are passed over. Phones are pooled.
    Phones,
    /// Rows of query and right song, against rows of query and found song, best first; matched by the files' names.
    Search,
}

impl std::str::FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.to_lowercase().as_str() {
            "align" | "alignment" => Self::Align,
            "melody" => Self::Melody,
            "separate" | "separation" => Self::Separate,
            "detect" | "detection" => Self::Detect,
            "singer" | "language" => Self::Identify,
            "transcribe" | "transcription" => Self::Transcribe,
            "phones" => Self::Phones,
            "search" | "retrieval" => Self::Search,
            _ => return Err(Error::UnknownTask(name.into())),
        })
    }
}
