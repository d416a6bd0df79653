//! The English recordings that recognition is measured on.

use std::path::Path;

use anyhow::Result;
use cantus::eval::Edits;
use cantus::{Audio, Heard, Language, Listener, Lyrics, Transcriber};
use cantus_benches::{Row, Song, clips, percent};
use rayon::prelude::*;

/// What is recognised.
#[derive(Clone, Copy)]
pub enum Tokens {
    Words,
    Phones,
}

/// A recording with what is sung in it, a line of text to a sung line.
pub struct Clip {
    pub row: Row,
    pub audio: Audio,
    /// Empty if only its phones are known.
    pub words: String,
    pub phones: String,
}

impl Clip {
    fn new((row, audio): (Row, Audio)) -> Result<Self> {
        if row.text.is_empty() {
            let phones = row.phone_names().join(" ");
            return Ok(Self { row, audio, words: String::new(), phones });
        }
        let lyrics = Lyrics::parse(&row.text)?;
        let phones = lyrics.to_phones(&cantus::pronouncer(Language::English)?)?;
        Ok(Self { row, audio, words: lyrics.to_plain(), phones })
    }

    pub fn truth(&self, tokens: Tokens) -> &str {
        match tokens {
            Tokens::Words => &self.words,
            Tokens::Phones => &self.phones,
        }
    }
}

pub struct Sets {
    /// Solo singing with labelled phones.
    pub labelled: Vec<Clip>,
    /// Solo phrases with their words.
    pub phrases: Vec<Clip>,
    pub songs: Vec<Clip>,
    /// The same songs with their word times.
    pub timed: Vec<Song>,
}

impl Sets {
    pub fn read(data: &Path) -> Result<Self> {
        let is_english = |row: &Row| row.language == "en";
        let mut timed = cantus_benches::songs(data)?;
        timed.retain(|song| song.language == Language::English);
        let mut songs = clips(data, "songs", is_english)?;
        for ((row, _), song) in songs.iter_mut().zip(&timed) {
            row.text = song.lyrics.to_plain();
        }
        let set = |clips: Vec<_>| clips.into_iter().map(Clip::new).collect::<Result<Vec<_>>>();
        Ok(Self {
            labelled: set(clips(data, "sung-floarea", |_| true)?)?,
            phrases: set(clips(data, "sung-gtsinger", is_english)?)?,
            songs: set(songs)?,
            timed,
        })
    }
}

/// A clip, and what a model heard in it.
pub struct Scored<'a> {
    pub clip: &'a Clip,
    pub heard: Heard,
}

pub fn listen<'a>(
    listener: &Listener,
    clips: impl IntoParallelIterator<Item = &'a Clip>,
) -> Result<Vec<Scored<'a>>> {
    clips.into_par_iter().map(|clip| Ok(Scored { clip, heard: listener.listen(&clip.audio)? })).collect()
}

/// A transcriber's errors. Phones are aligned with HTK's weights, as in the papers.
pub fn edits(transcriber: &Transcriber, tokens: Tokens, set: &[Scored]) -> Result<Edits> {
    let compare = |Scored { clip, heard }: &Scored| {
        let text = transcriber.transcribe_heard(heard)?.to_text();
        let found: Vec<&str> = text.split_whitespace().collect();
        let truth: Vec<&str> = clip.truth(tokens).split_whitespace().collect();
        Ok(match tokens {
            Tokens::Words => Edits::new(&truth, &found)?,
            Tokens::Phones => Edits::htk(&truth, &found)?,
        })
    };
    set.par_iter().map(compare).sum()
}

pub fn cells(edits: Edits) -> [String; 2] {
    [edits.correct(), edits.accuracy()].map(percent)
}

/// The paper's grammar scale of 5 and penalty of 10, for scores that count a fifth.
pub fn as_in_paper(mut transcriber: Transcriber) -> Transcriber {
    transcriber.beam.grammar_scale = 1.0;
    transcriber.beam.insertion_penalty = 2.0;
    transcriber
}
