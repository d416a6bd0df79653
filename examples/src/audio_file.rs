//! The one way in which commands open audio.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use anyhow::Result;
use cantus::audio::{Damage, Decoder};
use cantus::store::is_standard_stream;

use crate::common::note;
use crate::input::{Kind, diagnosed};

/// The most bytes of a pipe that are held in memory: 4 GB, as in [`Decoder::from_reader`].
const MAX_PIPED_BYTES: usize = u32::MAX as usize;

/// Bytes that several decoders read without copying them.
#[derive(Debug, Clone)]
struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// An audio or video file, a pipe, or standard input for `-`. It can be decoded any number of times, and warns once
/// if it is damaged.
#[derive(Debug)]
pub struct AudioFile {
    path: PathBuf,
    /// A pipe can be read only once, so its bytes are kept.
    piped: Option<SharedBytes>,
    warning: Once,
}

impl AudioFile {
    /// Finds the file, or reads the pipe to its end.
    pub fn open(path: &Path) -> Result<Self> {
        let mut piped = None;
        if is_standard_stream(path) || !path.is_file() {
            piped = Some(SharedBytes(Arc::new(cantus::store::read(path, MAX_PIPED_BYTES)?)));
        }
        Ok(Self { path: path.into(), piped, warning: Once::new() })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The encoded bytes, if they came through a pipe and so cannot be read from the path again.
    pub fn piped_bytes(&self) -> Option<&[u8]> {
        self.piped.as_ref().map(AsRef::as_ref)
    }

    /// Hands the audio to a pipeline, and then warns of any damage. An error that names no file gets this one's name.
    pub fn read<T>(&self, work: impl FnOnce(cantus::Input) -> Result<T, cantus::Error>) -> Result<T> {
        let mut decoder = self.decoder()?;
        let result = work((&mut decoder).into()).map_err(|error| error.in_file(&self.path))?;
        self.warn(decoder.damage());
        Ok(result)
    }

    /// A decoder at the start of the audio. Whoever uses it passes its damage to [`Self::warn`] at the end.
    pub fn decoder(&self) -> Result<Decoder> {
        let decoder = match &self.piped {
            Some(bytes) => Decoder::from_seekable(Cursor::new(bytes.clone())),
            None => Decoder::open(&self.path),
        };
        decoder.map_err(|error| {
            diagnosed(cantus::Error::from(error).in_file(&self.path), &self.path, Kind::Audio)
        })
    }

    /// Prints the warning for damage, unless there is none or it has been printed.
    pub fn warn(&self, damage: &[Damage]) {
        if !damage.is_empty() {
            self.warning.call_once(|| warn_of_damage(&self.path, damage));
        }
    }
}

/// Prints one warning for all the damage in a file, if it has any.
pub fn warn_of_damage(path: &Path, damage: &[Damage]) {
    if let Some(summary) = Damage::summary(damage) {
        note(format_args!("warning: {}: {summary}", path.display()));
    }
}
