use std::path::Path;

use anyhow::Result;
use cantus::eval::Edits;
use cantus::{Audio, Heard, Language, Listener, Lyrics, Transcriber};
use cantus_benches::{Row, Song, clips, header, mean, percent, row};
use rayon::prelude::*;

/// Recordings with their words and phones, a line to a line.
pub struct Set {
    pub rows: Vec<Row>,
    pub audio: Vec<Audio>,
    pub words: Vec<String>,
    pub phones: Vec<String>,
}

/// The English recordings.
pub struct Sets {
    /// Solo singing with labelled phones.
    pub labelled: Set,
    /// Solo phrases with their words.
    pub phrases: Set,
    pub songs: Set,
    pub timed: Vec<Song>,
}

impl Set {
    fn new(clips: Vec<(Row, Audio)>) -> Result<Self> {
        let pronouncer = cantus::pronouncer(Language::English)?;
        let texts = |row: &Row| match Lyrics::parse(&row.text) {
            Ok(lyrics) => Ok((lyrics.to_plain(), lyrics.to_phones(&pronouncer)?)),
            Err(_) => Ok((String::new(), row.phone_names().join(" "))),
        };
        let (rows, audio): (Vec<_>, _) = clips.into_iter().unzip();
        let (words, phones) = rows.iter().map(texts).collect::<Result<_>>()?;
        Ok(Self { rows, audio, words, phones })
    }

    pub fn heard(&self, listener: &Listener) -> Result<Vec<Heard>> {
        self.audio.par_iter().map(|audio| Ok(listener.listen(audio)?)).collect()
    }
}

impl Sets {
    pub fn read(data: &Path) -> Result<Self> {
        let english = |row: &Row| row.language == "en";
        let mut timed = cantus_benches::songs(data)?;
        timed.retain(|song| song.language == Language::English);
        let mut songs = clips(data, "songs", english)?;
        songs.iter_mut().zip(&timed).for_each(|((row, _), song)| row.text = song.lyrics.to_plain());
        Ok(Self {
            labelled: Set::new(clips(data, "sung-floarea", |_| true)?)?,
            phrases: Set::new(clips(data, "sung-gtsinger", english)?)?,
            songs: Set::new(songs)?,
            timed,
        })
    }
}

pub fn edits(transcriber: &Transcriber, heard: &[Heard], truths: &[String]) -> Result<Edits> {
    let compare = |(heard, truth): (&Heard, &String)| {
        let found = transcriber.transcribe_heard(heard)?.to_text();
        let [truth, found] = [truth, &found].map(|text| text.split_whitespace().collect::<Vec<_>>());
        Ok(Edits::new(&truth, &found)?)
    };
    heard.par_iter().zip(truths).map(compare).sum()
}

pub fn cells(edits: Edits) -> [String; 2] {
    [edits.correct(), edits.accuracy()].map(percent)
}

/// A word counts as right if the lyrics have it beside one of its neighbours.
pub fn print_confidence(transcriber: &Transcriber, heard: &[Heard], truths: &[String]) -> Result<()> {
    let judge = |(heard, truth): (&Heard, &String)| {
        let (transcript, truth) =
            (transcriber.transcribe_heard(heard)?, truth.split_whitespace().collect::<Vec<_>>());
        let tokens: Vec<_> = transcript.tokens().collect();
        let is_pair = |a: &str, b: &str| truth.array_windows().any(|pair| *pair == [a, b]);
        let judged = tokens
            .array_windows()
            .map(|[a, b, c]| (b.confidence, is_pair(&a.text, &b.text) || is_pair(&b.text, &c.text)));
        Ok(judged.collect::<Vec<_>>())
    };
    let words = heard.par_iter().zip(truths).map(judge).collect::<Result<Vec<_>>>()?.concat();
    header(["Confidence, songs", "Words", "In a pair that the lyrics have"]);
    for [low, high] in [[0.0, 0.5], [0.5, 0.9], [0.9, 1.0]] {
        let right: Vec<f64> =
            words.iter().filter(|word| word.0 > low && word.0 <= high).map(|word| word.1.into()).collect();
        row(&format!("{low} to {high}"), [right.len().to_string(), percent(mean(right))]);
    }
    Ok(())
}
