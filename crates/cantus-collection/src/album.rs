//! Pairs the songs of a folder with their lyrics.

use std::path::{Path, PathBuf};

use cantus_lyrics::LYRICS_EXTENSIONS;
use cantus_store::{files_in, has_extension};

use crate::names::{Namesakes, closest};
use crate::{AUDIO_EXTENSIONS, Error};

/// The songs of a folder, and the lyrics files that have their names.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let folder = folder.path();
/// for name in ["Café.mov", "cafe\u{301}.srt"] {
///     std::fs::write(folder.join(name), "")?;
/// }
/// let album = cantus_collection::Album::open(folder, folder)?;
/// let song = album.song(&album.recordings()[0], folder, "lrc")?;
/// assert!(song.lyrics.ends_with("cafe\u{301}.srt") && song.result.ends_with("Café.lrc"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Album {
    recordings: Vec<PathBuf>,
    recordings_by_name: Namesakes,
    lyrics_by_name: Namesakes,
}

/// The files that go with one recording.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Song {
    /// Its lyrics.
    pub lyrics: PathBuf,
    /// Where its result goes.
    pub result: PathBuf,
    /// Whether the lyrics might be an earlier result, so that the user should be told of the choice. That is so for
    /// subtitles, and for an LRC file that has subtitles beside it.
    pub is_guess: bool,
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

impl Album {
    /// Lists a folder of songs and a folder of lyrics, which may be the same one.
    ///
    /// # Errors
    /// A folder cannot be read, or the first has no audio or video file.
    pub fn open(songs: &Path, lyrics: &Path) -> Result<Self, Error> {
        let recordings = files_in(songs, &AUDIO_EXTENSIONS)?;
        if recordings.is_empty() {
            return Err(Error::NoSongs.in_file(songs));
        }
        Ok(Self {
            recordings_by_name: Namesakes::new(recordings.clone(), &AUDIO_EXTENSIONS),
            lyrics_by_name: Namesakes::new(files_in(lyrics, &LYRICS_EXTENSIONS)?, &LYRICS_EXTENSIONS),
            recordings,
        })
    }

    /// The audio and video files, in order.
    pub fn recordings(&self) -> &[PathBuf] {
        &self.recordings
    }

    /// Finds a recording's lyrics: `NAME.txt`, else `NAME.lrc`, else subtitles. Its result is `NAME.extension` in the
    /// folder `results`, and is never taken for its lyrics.
    ///
    /// # Errors
    /// It has no lyrics, its result would replace them, or another recording has the same name. The error names it.
    pub fn song(&self, recording: &Path, results: &Path, extension: &str) -> Result<Song, Error> {
        if let Some(first) = self.recordings_by_name.of(recording).first()
            && first != recording
        {
            return Err(Error::SameName(first.clone()).in_file(recording));
        }
        let result =
            results.join(recording.file_name().unwrap_or(recording.as_os_str())).with_extension(extension);
        let all = self.lyrics_by_name.of(recording);
        let usable: Vec<PathBuf> =
            all.iter().filter(|lyrics| !is_same_file(lyrics, &result)).cloned().collect();
        let would_replace_text = usable.len() < all.len() && has_extension(&result, &["txt"]);
        match closest(&usable, recording) {
            Some(lyrics) if !would_replace_text => {
                let is_only_lrc = usable.len() == 1 && has_extension(lyrics, &["lrc"]);
                let is_guess = !has_extension(lyrics, &["txt"]) && !is_only_lrc;
                Ok(Song { lyrics: lyrics.clone(), result, is_guess })
            }
            _ if all.is_empty() => Err(Error::NoLyrics.in_file(recording)),
            _ => Err(Error::ResultIsLyrics(result).in_file(recording)),
        }
    }
}
