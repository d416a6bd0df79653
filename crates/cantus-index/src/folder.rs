//! Indexes a folder of lyrics, with the shipped lexicons.

use std::path::Path;

use cantus_lyrics::{LYRICS_EXTENSIONS, Lyrics, MAX_TEXT_BYTES, language_of, pronouncer};
use cantus_store::files_under;

use crate::{Error, Index, parallel};

fn read_lyrics(path: &std::path::PathBuf) -> Result<Lyrics, Error> {
    let bytes = cantus_store::read(path, MAX_TEXT_BYTES)?;
    Lyrics::from_bytes(&bytes).map_err(|source| Error::Lyrics { path: path.clone(), source })
}

/// The files that are held at once; their lyrics stay in the cache until they are added.
const BATCH: usize = 128;

impl Index {
    /// Adds every `.txt` and `.lrc` file in and below a folder, named by its path and pronounced in its own language.
    /// Returns how many were added, and the errors of those that were left out.
    pub fn add_folder(&mut self, folder: &Path) -> Result<(usize, Vec<Error>), Error> {
        let files = files_under(folder, &LYRICS_EXTENSIONS)?;
        let read =
            |path| Ok::<_, Error>(read_lyrics(path).and_then(|lyrics| Ok((language_of(&lyrics)?, lyrics))));
        let mut left_out = Vec::new();
        for batch in files.chunks(BATCH) {
            for (path, song) in batch.iter().zip(parallel::map_stream(batch.iter().map(Ok), read)?) {
                match song {
                    Ok((language, lyrics)) => {
                        self.add(&path.to_string_lossy(), &lyrics, &pronouncer(language)?)?
                    }
                    Err(error) => left_out.push(error),
                }
            }
        }
        Ok((files.len() - left_out.len(), left_out))
    }
}
