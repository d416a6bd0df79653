//! The other lyrics among which a sung query must find its song.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use cantus::search::Index;
use tempfile::TempDir;

/// The data's texts, unpacked.
pub fn texts(data: &Path) -> Result<TempDir> {
    let folder = TempDir::new()?;
    for name in ["text/public-domain-lyrics.tar.xz", "text/jamendo-lyrics.tar.xz"] {
        let archive = data.join(name);
        let status = Command::new("tar").arg("-xf").arg(&archive).arg("-C").arg(folder.path()).status()?;
        ensure!(status.success(), "{}: tar could not unpack it", archive.display());
    }
    Ok(folder)
}

/// An index of the hymns and the English Jamendo lyrics among those texts.
pub fn other_lyrics(texts: &Path) -> Result<Index> {
    let mut index = Index::default();
    for name in ["hymns", "en"] {
        index.add_folder(&texts.join(name))?;
    }
    Ok(index)
}

pub fn share(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    cantus_benches::mean(outcomes.into_iter().map(f64::from))
}
