//! Which files are recordings, and which files belong together.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use cantus_lyrics::fold;
use cantus_store::has_extension;

/// The extensions of the audio and video files that are looked for in folders. Formats that cannot be decoded are
/// among them, so that such a song is reported instead of passed over. Of two songs with one name, the earlier
/// extension is preferred.
#[rustfmt::skip]
pub const AUDIO_EXTENSIONS: [&str; 58] = [
    // Audio
    "wav", "wave", "rf64", "bwf", "aif", "aiff", "aifc", "caf", "flac", "mp3", "aac", "m4a", "m4b", "m4r", "ogg", "oga",
    "opus", "mka", "weba", "mp1", "mp2",
    // Video
    "mp4", "webm", "mkv", "mov", "m4v", "qt", "f4v", "3gp", "3g2", "ogv",
    // Formats that may have to be converted first
    "m4p", "w64", "wma", "wmv", "asf", "ac3", "eac3", "ec3", "dts", "amr", "ape", "wv", "tta", "mpc", "spx", "au",
    "ra", "rm", "dsf", "dff", "avi", "flv", "mpg", "mpeg", "ts", "mts", "m2ts",
];

/// A name in one letter case and one Unicode normalisation, since macOS and other systems spell `é` differently.
pub fn folded(name: &OsStr) -> OsString {
    match name.to_str() {
        Some(text) => fold(text).into(),
        None => name.to_ascii_lowercase(),
    }
}

pub fn folded_stem(path: &Path) -> OsString {
    folded(path.file_stem().unwrap_or(path.as_os_str()))
}

/// Files by their names without the extension.
#[derive(Debug, Clone)]
pub struct Namesakes(HashMap<OsString, Vec<PathBuf>>);

impl Namesakes {
    /// Files of one name are kept in the order of `extensions`.
    pub fn new(mut files: Vec<PathBuf>, extensions: &[&str]) -> Self {
        files.sort_by_cached_key(|file| {
            extensions.iter().position(|&extension| has_extension(file, &[extension]))
        });
        Self::by_alias(files, Path::to_path_buf)
    }

    /// Each file goes under the name of another path.
    pub fn by_alias(files: Vec<PathBuf>, alias: impl Fn(&Path) -> PathBuf) -> Self {
        let mut by_stem = HashMap::<OsString, Vec<PathBuf>>::new();
        for file in files {
            by_stem.entry(folded_stem(&alias(&file))).or_default().push(file);
        }
        Self(by_stem)
    }

    /// The files that have the same name as this one.
    pub fn of(&self, path: &Path) -> &[PathBuf] {
        self.0.get(&folded_stem(path)).map_or(&[], Vec::as_slice)
    }

    /// The best of those.
    pub fn closest(&self, path: &Path) -> Option<&PathBuf> {
        closest(self.of(path), path)
    }
}

/// The first of some namesakes, or one with the same extension whose name is spelled exactly as that of `path`.
pub fn closest<'a>(namesakes: &'a [PathBuf], path: &Path) -> Option<&'a PathBuf> {
    let first = namesakes.first()?;
    let is_exact =
        |file: &&PathBuf| file.extension() == first.extension() && file.file_stem() == path.file_stem();
    Some(namesakes.iter().find(is_exact).unwrap_or(first))
}
