//! Indexes a folder of lyrics, with the shipped lexicons.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cantus_lyrics::{LYRICS_EXTENSIONS, Language, Lyrics, MAX_TEXT_BYTES, language_of, pronouncer};
use cantus_math::parallel::map_stream;
use cantus_store::{files_under, has_extension};

use crate::{Error, Index};

/// The files that are read at once. Few enough that their lyrics are still in the processor's cache when they are added.
const BATCH: usize = 128;

/// Every `.txt` and `.lrc` file in and below a folder, and subtitles that have neither beside them.
fn lyrics_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_subtitles = |path: &PathBuf| !has_extension(path, &["txt", "lrc"]);
    let (subtitles, mut files): (Vec<_>, Vec<_>) =
        files_under(folder, &LYRICS_EXTENSIONS)?.into_iter().partition(is_subtitles);
    if !subtitles.is_empty() {
        let mut stems: HashSet<PathBuf> = files.iter().map(|path| path.with_extension("")).collect();
        files.extend(subtitles.into_iter().filter(|path| stems.insert(path.with_extension(""))));
    }
    Ok(files)
}

struct LyricsFile {
    /// As the caller spelled it.
    path: PathBuf,
    canonical: PathBuf,
}

fn canonical(path: &Path) -> Result<PathBuf, Error> {
    Ok(path.canonicalize().map_err(|error| cantus_store::Error::from(error).in_file(path))?)
}

/// Each file once, under its own name in preference to a link's. Broken links go to `left_out`.
fn distinct_files(folder: &Path, left_out: &mut Vec<Error>) -> Result<Vec<LyricsFile>, Error> {
    let (links, paths): (Vec<_>, Vec<_>) =
        lyrics_files(folder)?.into_iter().partition(|path| path.is_symlink());
    // No link to a folder was followed, so resolving the top folder once resolves every path below it.
    let root = canonical(folder)?;
    let mut files = Vec::new();
    for path in paths {
        let canonical = root.join(path.strip_prefix(folder).unwrap_or(&path));
        files.push(LyricsFile { path, canonical });
    }
    if links.is_empty() {
        return Ok(files);
    }
    let mut seen: HashSet<PathBuf> = files.iter().map(|file| file.canonical.clone()).collect();
    for path in links {
        match canonical(&path) {
            Ok(canonical) if seen.insert(canonical.clone()) => files.push(LyricsFile { path, canonical }),
            Ok(_) => {}
            Err(error) => left_out.push(error),
        }
    }
    Ok(files)
}

fn read_lyrics(path: &Path) -> Result<(Lyrics, Language), Error> {
    let bytes = cantus_store::read(path, MAX_TEXT_BYTES)?;
    let lyrics = Lyrics::from_bytes(&bytes).map_err(|source| Error::Lyrics { path: path.into(), source })?;
    let language = language_of(&lyrics)?;
    Ok((lyrics, language))
}

impl Index {
    /// Adds every `.txt` and `.lrc` file in and below a folder, and subtitles that have neither beside them. Each is
    /// named by its path and pronounced in its own language. A file that is in the index already is replaced, as in
    /// [`Self::merge`]. Returns how many were added, and the errors of those that were left out.
    ///
    /// ```
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("boat.txt"), "Row, row, row your boat")?;
    /// let (added, left_out) = cantus_index::Index::default().add_folder(folder.path())?;
    /// assert!(added == 1 && left_out.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// A folder cannot be read, or the index would be too large. It is then unchanged.
    pub fn add_folder(&mut self, folder: &Path) -> Result<(usize, Vec<Error>), Error> {
        let mut left_out = Vec::new();
        let mut added = Self::default();
        let mut writer = added.writer();
        for batch in distinct_files(folder, &mut left_out)?.chunks(BATCH) {
            let outcomes = map_stream(batch.iter().map(Ok::<_, Error>), |file| Ok(read_lyrics(&file.path)))?;
            for (file, outcome) in batch.iter().zip(outcomes) {
                match outcome {
                    Ok((lyrics, language)) => {
                        let song =
                            writer.song(&file.path.to_string_lossy(), &lyrics, &pronouncer(language)?)?;
                        writer.push_file(song, &file.canonical);
                    }
                    Err(error) => left_out.push(error),
                }
            }
        }
        let count = added.names().len();
        self.merge(added)?;
        Ok((count, left_out))
    }
}
