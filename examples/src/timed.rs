//! Timed lyrics as the commands write them, and the warning that goes with them.

use std::path::Path;

use anyhow::Result;
use cantus::lyrics::Media;
use cantus::separate::Melody;
use cantus::store::is_standard_stream;
use cantus::{Format, TimedLyrics};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use crate::audio_file::AudioFile;
use crate::common::note;

/// Browsers cannot open much larger pages, so a song or video of more bytes is linked instead.
const LARGEST_EMBEDDED: usize = 100 << 20;
/// A warning names at most this many doubtful stretches.
const MOST_STRETCHES: usize = 5;

/// A format, and what it needs beside the lyrics.
#[derive(Debug)]
pub struct TimedOutput<'a> {
    /// The format.
    pub format: Format,
    /// The song.
    pub audio: &'a AudioFile,
    /// What a page plays instead of the song.
    pub media: Option<&'a Path>,
    /// The pitches of an UltraStar file's notes.
    pub melody: Option<&'a Melody>,
}

impl TimedOutput<'_> {
    /// The text of the file.
    pub fn render(&self, timed: &TimedLyrics) -> Result<String> {
        match self.format {
            Format::Html => self.page(timed),
            Format::UltraStar => {
                let name = self.song_path().file_name().unwrap_or_default().to_string_lossy();
                Ok(timed.to_ultrastar(&name, |seconds| self.melody?.median_midi(seconds)))
            }
            format => Ok(timed.to_format(format)),
        }
    }

    /// Standard input has no name to show.
    fn song_path(&self) -> &Path {
        if is_standard_stream(self.audio.path()) { Path::new("song.mp3") } else { self.audio.path() }
    }

    fn page(&self, timed: &TimedLyrics) -> Result<String> {
        let title = self.song_path().file_stem().unwrap_or_default().to_string_lossy();
        let other = self.media.map(AudioFile::open).transpose()?;
        let media = other.as_ref().unwrap_or(self.audio);
        let path = media.path();
        if let Some(bytes) = media.piped_bytes() {
            if bytes.len() <= LARGEST_EMBEDDED {
                return Ok(timed.to_page(&title, Some(Media::Embedded(bytes))));
            }
            note("warning: the piped audio is too large to go into the page; name its file with --media");
            return Ok(timed.to_page(&title, None));
        }
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_EMBEDDED as u64) {
            note(format_args!(
                "{}: too large to go into the page; keep the two in one folder",
                path.display()
            ));
            let address =
                percent_encode(path.file_name().unwrap_or_default().as_encoded_bytes(), NON_ALPHANUMERIC);
            return Ok(timed.to_page(&title, Some(Media::Linked(&address.to_string()))));
        }
        let bytes = cantus::store::read(path, LARGEST_EMBEDDED)?;
        Ok(timed.to_page(&title, Some(Media::Embedded(&bytes))))
    }
}

/// The one warning for an alignment that is a mismatch or has doubtful stretches.
pub fn alignment_warning(timed: &TimedLyrics, lyrics: &Path, audio: &Path) -> Option<String> {
    if timed.mismatch {
        return Some(format!(
            "warning: mismatch: {} does not seem to be what is sung in {}; check the lyrics and --language",
            lyrics.display(),
            audio.display()
        ));
    }
    if timed.doubtful.is_empty() {
        return None;
    }
    let mut places = Vec::new();
    for stretch in timed.doubtful.iter().take(MOST_STRETCHES) {
        let first = stretch.lines.start + 1;
        let last = stretch.lines.end;
        let lines = if last > first { format!("lines {first}-{last}") } else { format!("line {first}") };
        places.push(format!("{lines} ({}-{})", clock(stretch.start), clock(stretch.end.ceil())));
    }
    if timed.doubtful.len() > MOST_STRETCHES {
        places.push(format!("{} more", timed.doubtful.len() - MOST_STRETCHES));
    }
    Some(format!(
        "warning: {}: doubtful times in {}; check them, and correct with --pin",
        audio.display(),
        places.join(", ")
    ))
}

fn clock(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
