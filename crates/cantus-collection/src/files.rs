use std::path::Path;

use crate::Error;

/// The extensions of the audio files that are looked for in folders.
pub const AUDIO_EXTENSIONS: [&str; 16] = [
    "wav", "aif", "aiff", "aifc", "caf", "flac", "mp3", "aac", "m4a", "mp4", "ogg", "oga", "opus", "webm",
    "mka", "mkv",
];

/// Hands `parse` a file's bytes, and names the file in any error.
pub(crate) fn read_with<T>(
    path: &Path,
    limit: usize,
    parse: impl Fn(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let bytes = cantus_store::read(path, limit)?;
    parse(&bytes).map_err(|error| error.in_file(path))
}
