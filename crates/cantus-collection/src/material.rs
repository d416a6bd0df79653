//! Finds labelled recordings on disk.

use std::path::{Path, PathBuf};

use cantus::detect::{Segment, Segments};
use cantus_store::entries;

use crate::labels::{is_vocal, read_labels};
use crate::{AUDIO_EXTENSIONS, Error, Recording, files_in, files_under, read_list};

/// What a detector is trained on.
#[derive(Debug, Clone, Default)]
pub struct Labelled {
    /// The recordings, and where they have singing.
    pub recordings: Vec<(Recording<'static>, Segments)>,
    /// Every file that they come from.
    pub files: Vec<PathBuf>,
}

enum Labels {
    Whole { vocal: bool },
    File(PathBuf),
}

impl Labelled {
    fn add(&mut self, recording: Recording<'static>, labels: Labels) -> Result<(), Error> {
        self.files.extend(recording.path().map(Into::into));
        let segments = match labels {
            Labels::Whole { vocal } => Segments(vec![Segment { start: 0.0, end: f64::MAX, vocal }]),
            Labels::File(path) => read_labels(&path).inspect(|_| self.files.push(path))?,
        };
        self.recordings.push((recording, segments));
        Ok(())
    }
}

/// The training material at a path, which is one of:
/// - a list with the columns `path,label`, where a label is `vocal`, `instrumental` or an Audacity label file;
/// - a folder of recordings, each with a label file of the same name that ends in `.txt` or `.lab`;
/// - a folder that holds folders named `vocal` and `instrumental`.
pub fn labelled_files(path: &Path) -> Result<Labelled, Error> {
    let mut all = Labelled { files: vec![path.into()], ..Labelled::default() };
    if !path.is_dir() {
        for row in read_list(path, None)? {
            let labels = is_vocal(&row.label)
                .map_or(Labels::File(row.beside_list(&row.label)), |vocal| Labels::Whole { vocal });
            all.add(row.recording(), labels).map_err(|error| row.blamed(error))?;
        }
        return Ok(all);
    }
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_ascii_lowercase();
    let texts: std::collections::HashMap<_, _> =
        files_in(path, &["txt", "lab"])?.into_iter().map(|text| (stem(&text), text)).collect();
    for audio in files_in(path, &AUDIO_EXTENSIONS)? {
        let missing =
            || Error::Training("it has no labels; add a .txt file of the same name".into()).in_file(&audio);
        let labels = texts.get(&stem(&audio)).ok_or_else(missing)?.clone();
        all.add(audio.into(), Labels::File(labels))?;
    }
    for folder in entries(path)?.into_iter().filter(|entry| entry.is_dir()) {
        if let Some(vocal) = is_vocal(&stem(&folder).to_string_lossy()) {
            files_under(&folder, &AUDIO_EXTENSIONS)?
                .into_iter()
                .try_for_each(|clip| all.add(clip.into(), Labels::Whole { vocal }))?;
        }
    }
    Ok(all)
}
