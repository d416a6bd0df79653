//! Finds labelled recordings on disk.

use std::path::{Path, PathBuf};

use cantus::Recording;
use cantus::detect::{Segment, Segments};
use cantus_store::{entries, files_in, files_under};

use crate::labels::is_vocal;
use crate::names::Namesakes;
use crate::{AUDIO_EXTENSIONS, Error, read_labels, read_list};

const LABEL_EXTENSIONS: [&str; 2] = ["txt", "lab"];

/// What a detector is trained on.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Labelled {
    /// The recordings, and where they have singing.
    pub recordings: Vec<(Recording<'static>, Segments)>,
    /// Every file that they come from.
    pub files: Vec<PathBuf>,
}

impl Labelled {
    fn add(&mut self, recording: Recording<'static>, segments: Segments) {
        self.files.extend(recording.path().map(Into::into));
        self.recordings.push((recording, segments));
    }

    fn add_clip(&mut self, recording: Recording<'static>, vocal: bool) {
        self.add(recording, Segments(vec![Segment { start: 0.0, end: f64::MAX, vocal }]));
    }

    fn add_with_labels(&mut self, recording: Recording<'static>, labels: &Path) -> Result<(), Error> {
        self.add(recording, read_labels(labels)?);
        self.files.push(labels.into());
        Ok(())
    }

    fn add_list(&mut self, list: &Path) -> Result<(), Error> {
        for row in read_list(list, None)? {
            match is_vocal(&row.label) {
                Some(vocal) => self.add_clip(row.recording(), vocal),
                None => {
                    let labels = row.beside_list(&row.label);
                    self.add_with_labels(row.recording(), &labels).map_err(|error| row.blamed(error))?;
                }
            }
        }
        Ok(())
    }

    fn add_label_files(&mut self, folder: &Path) -> Result<(), Error> {
        let label_files = Namesakes::new(files_in(folder, &LABEL_EXTENSIONS)?, &LABEL_EXTENSIONS);
        for audio in files_in(folder, &AUDIO_EXTENSIONS)? {
            let labels = label_files.closest(&audio).ok_or_else(|| Error::NoLabels.in_file(&audio))?;
            self.add_with_labels(audio.into(), labels)?;
        }
        Ok(())
    }

    fn add_class_folders(&mut self, parent: &Path) -> Result<(), Error> {
        for folder in entries(parent)?.into_iter().filter(|entry| entry.is_dir()) {
            let Some(vocal) = folder.file_name().and_then(|name| is_vocal(&name.to_string_lossy())) else {
                continue;
            };
            for clip in files_under(&folder, &AUDIO_EXTENSIONS)? {
                self.add_clip(clip.into(), vocal);
            }
        }
        Ok(())
    }
}

/// The training material at a path, which is one of:
/// - a list with the columns `path,label`, where a label is `vocal`, `instrumental` or an Audacity label file;
/// - a folder of recordings, each with a label file of the same name that ends in `.txt` or `.lab`;
/// - a folder that holds folders named `vocal` and `instrumental`.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("take.wav"), "")?;
/// std::fs::write(folder.path().join("take.txt"), "1.5\t4\tvocal")?;
/// let labelled = cantus_collection::labelled_files(folder.path())?;
/// assert_eq!(labelled.recordings.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The list, the folder or a label file cannot be read, or a recording has no labels. The audio is not opened yet.
pub fn labelled_files(path: &Path) -> Result<Labelled, Error> {
    let mut labelled = Labelled { files: vec![path.into()], ..Labelled::default() };
    if path.is_dir() {
        labelled.add_label_files(path)?;
        labelled.add_class_folders(path)?;
    } else {
        labelled.add_list(path)?;
    }
    Ok(labelled)
}
