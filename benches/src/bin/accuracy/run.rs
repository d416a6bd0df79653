//! A song after alignment, and what the tables share.

use std::path::Path;

use anyhow::Result;
use cantus::acoustic::RATE;
use cantus::audio::Decoder;
use cantus::eval::OnsetErrors;
use cantus::{Aligner, Heard, Listener, Options, Stored, TimedLyrics};
use cantus_benches::{Edited, Judged, Song, mean, percent};

/// A song that has been heard, and aligned to its correct lyrics.
pub struct Run {
    /// Its place in the index, from 1.
    pub number: usize,
    pub song: Song,
    pub aligner: Aligner,
    heard: Heard,
    pub timed: TimedLyrics,
    pub words: Vec<Judged>,
}

fn hear(song: &Song, listener: &Listener, cache: Option<&Path>) -> Result<Heard> {
    let Some(folder) = cache else { return Ok(listener.listen(Decoder::open(&song.path)?)?) };
    let path = folder.join(format!("{}.heard", song.name));
    if path.exists() {
        return Ok(Heard::load(&path)?);
    }
    let heard = hear(song, listener, None)?;
    std::fs::create_dir_all(folder)?;
    heard.save(&path)?;
    Ok(heard)
}

impl Run {
    pub fn new(number: usize, song: Song, listener: &Listener, cache: Option<&Path>) -> Result<Self> {
        let aligner = Aligner::with_model(listener.clone(), song.language)?;
        let heard = hear(&song, listener, cache)?;
        let timed = aligner.place(&heard, &song.lyrics, Options::default())?;
        let words = Edited::unchanged(&song).judge(&timed);
        Ok(Self { number, song, aligner, heard, timed, words })
    }

    /// Aligns other lyrics to the song.
    pub fn place(&self, lyrics: &Edited) -> Result<TimedLyrics> {
        Ok(self.aligner.place(&self.heard, &lyrics.lyrics()?, Options::default())?)
    }
}

/// The songs that settings are chosen on, the others, or both.
#[derive(Clone, Copy)]
pub enum Half {
    Odd,
    Even,
    All,
}

impl Half {
    pub const EACH: [Self; 3] = [Self::Odd, Self::Even, Self::All];

    pub fn name(self) -> &'static str {
        match self {
            Self::Odd => "odd",
            Self::Even => "even",
            Self::All => "all",
        }
    }

    /// Its part of `items`, which has one for each of `runs`.
    pub fn of<'a, T>(self, runs: &[Run], items: &'a [T]) -> Vec<&'a T> {
        let belongs = |run: &Run| match self {
            Self::Odd => run.number % 2 == 1,
            Self::Even => run.number.is_multiple_of(2),
            Self::All => true,
        };
        items.iter().zip(runs).filter(|(_, run)| belongs(run)).map(|(item, _)| item).collect()
    }
}

/// The headings of [`error_cells`].
pub const ERROR_COLUMNS: [&str; 3] = ["Within 0.3 s", "Mean (s)", "Median (s)"];

/// The share within the tolerance, the mean and the median, each averaged over songs.
pub fn error_cells(songs: &[OnsetErrors]) -> Vec<String> {
    vec![
        percent(mean(songs.iter().map(|errors| errors.within_tolerance))),
        format!("{:.3}", mean(songs.iter().map(|errors| errors.mean))),
        format!("{:.3}", mean(songs.iter().map(|errors| errors.median))),
    ]
}

/// A file's samples in stereo at the models' rate.
pub fn stereo(path: &Path) -> Result<Vec<f32>> {
    Ok(Decoder::open(path)?.resampled(RATE)?.read_to_end()?.to_stereo())
}
