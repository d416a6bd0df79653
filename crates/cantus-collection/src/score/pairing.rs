//! Finds the estimate that belongs to each reference.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use cantus_lyrics::fold;

use super::{Task, read};
use crate::{AUDIO_EXTENSIONS, Error, files_in, parse_list};

/// No metric looks further down a ranking.
const MOST_ANSWERS: usize = 10;

fn stem(path: &Path) -> String {
    fold(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// The rows of a list: the file, and its label.
fn listed(list: &Path) -> Result<Vec<(PathBuf, String)>, Error> {
    Ok(read::text(list, |text| parse_list(text, list, None))?
        .into_iter()
        .map(|row| (row.path, row.label))
        .collect())
}

/// A path's name without its extension, and then its folders from the inside out.
fn from_the_end(path: &Path) -> impl Iterator<Item = String> {
    let folders = path.components().rev().skip(1).take_while(|part| matches!(part, Component::Normal(_)));
    [stem(path)].into_iter().chain(folders.map(|folder| fold(&folder.as_os_str().to_string_lossy())))
}

/// Whether two paths agree as far as both name folders.
pub fn same_song(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|path| PathBuf::from(path.replace('\\', "/")));
    from_the_end(&a).zip(from_the_end(&b)).all(|(a, b)| a == b)
}

/// For each row of the reference, its label and the estimate's first labels for the same file. Paths may start from
/// different folders, so two match if no other has a longer end in common with either.
pub fn matched([reference, estimate]: &[PathBuf; 2]) -> Result<Vec<(String, Vec<String>)>, Error> {
    // A tree of the paths' ends, in which each node knows the rows below it.
    let (rows, mut children, mut below) = (listed(estimate)?, HashMap::new(), vec![Vec::new()]);
    for (row, (path, _)) in rows.iter().enumerate() {
        let mut node = 0;
        for part in from_the_end(path) {
            node = *children.entry((node, part)).or_insert(below.len());
            below.resize(below.len().max(node + 1), Vec::new());
            if below[node].len() < MOST_ANSWERS {
                below[node].push(row);
            }
        }
    }
    let (mut wanted, mut claims) = (Vec::new(), vec![0; rows.len()]);
    for (path, label) in listed(reference)? {
        let descend = |node: usize, part| children.get(&(node, part)).copied().ok_or(node);
        let (Ok(node) | Err(node)) = from_the_end(&path).try_fold(0, descend);
        // Along a path, the deeper node has the higher number.
        below[node].iter().for_each(|&row| claims[row] = node.max(claims[row]));
        wanted.push((label, node));
    }
    let answers = |(label, node): (String, usize)| {
        let own = below[node].iter().filter(|&&row| claims[row] == node);
        (label, own.map(|&row| rows[row].1.clone()).collect())
    };
    Ok(wanted.into_iter().map(answers).collect())
}

impl Task {
    /// The reference and the estimate of each recording. In folders, every reference needs an estimate of its name.
    pub fn pairs(self, reference: &Path, estimate: &Path) -> Result<Vec<[PathBuf; 2]>, Error> {
        if !reference.is_dir() {
            return Ok(vec![[reference.into(), estimate.into()]]);
        }
        // The first kind that a folder has is used, so that times may lie beside their lyrics.
        let kinds: &[&[&str]] = match self {
            Self::Separate => &[&AUDIO_EXTENSIONS],
            Self::Transcribe | Self::Phones => &[&["txt"], &["lrc"]],
            _ => &[&["json"], &["csv", "tsv"], &["txt", "lab"]],
        };
        let files = |folder: &Path| -> Result<Vec<PathBuf>, Error> {
            let all = kinds.iter().map(|kind| files_in(folder, kind)).collect::<Result<Vec<_>, _>>()?;
            let found = all
                .into_iter()
                .map(|files| files.into_iter().filter(|file| stem(file) != "index").collect::<Vec<_>>())
                .find(|files| !files.is_empty());
            found.ok_or_else(|| {
                Error::Labels("there are no files for this task in it; check the folder".into())
                    .in_file(folder)
            })
        };
        let name = |path: &Path| stem(path).trim_end_matches(".words").trim_end_matches("_align").to_owned();
        let estimates: HashMap<String, PathBuf> =
            files(estimate)?.into_iter().map(|path| (name(&path), path)).collect();
        let pair = |path: PathBuf| match estimates.get(&name(&path)) {
            Some(other) => Ok([path, other.clone()]),
            None => Err(Error::Labels(format!(
                "it has no estimate; add one of its name to {}",
                estimate.display()
            ))
            .in_file(path)),
        };
        files(reference)?.into_iter().map(pair).collect()
    }
}
