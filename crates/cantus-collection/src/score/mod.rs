//! Scores anyone's predictions, from files.

mod figures;
mod lists;
mod onsets;
mod pairing;
mod signals;
mod task;
mod words;

use cantus_math::parallel::map_stream;

pub use self::figures::Figures;
pub use self::pairing::{Pair, pairs};
pub use self::task::Task;
use crate::Error;

/// A task, and the settings for scoring it.
///
/// ```
/// use cantus_collection::score::{Scorer, Task, pairs};
///
/// let folder = tempfile::tempdir()?;
/// let reference = folder.path().join("right.txt");
/// let estimate = folder.path().join("heard.txt");
/// std::fs::write(&reference, "Row, row, row your boat")?;
/// std::fs::write(&estimate, "row row row your coat")?;
/// let figures = Scorer::new(Task::Transcribe).score(&pairs(Task::Transcribe, &reference, &estimate)?)?;
/// assert_eq!(figures.get("error_rate"), Some(0.2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scorer {
    /// What was predicted.
    pub task: Task,
    /// The ISO 639-1 code by which transcripts are split into words. By default each reference's spelling decides.
    pub language: Option<String>,
}

/// Works on the pairs in parallel. An error that names no file is put down to the estimate.
fn each<T: Send>(pairs: &[Pair], work: impl Fn(&Pair) -> Result<T, Error> + Sync) -> Result<Vec<T>, Error> {
    map_stream(pairs.iter().map(Ok), |pair| work(pair).map_err(|error| error.in_file(&pair.estimate)))
}

impl Scorer {
    /// With the default settings.
    pub fn new(task: Task) -> Self {
        Self { task, language: None }
    }

    /// The metrics over all pairs.
    ///
    /// # Errors
    /// A file cannot be read as the task needs, an estimate does not fit its reference, or there is nothing to compare.
    pub fn score(&self, pairs: &[Pair]) -> Result<Figures, Error> {
        if pairs.is_empty() {
            return Err(cantus_eval::Error::Empty.into());
        }
        let language = self.language.as_deref();
        match self.task {
            Task::Align => each(pairs, onsets::figures).map(Figures::mean),
            Task::Melody => each(pairs, signals::melody_figures).map(Figures::mean),
            Task::Separate => each(pairs, signals::separation_figures).map(Figures::mean),
            Task::Detect => signals::detection_figures(each(pairs, signals::vocal_frames)?),
            Task::Identify => lists::class_figures(&each(pairs, lists::answers)?.concat()),
            Task::Search => lists::retrieval_figures(&each(pairs, lists::answers)?.concat()),
            Task::Transcribe => words::figures(each(pairs, |pair| words::word_edits(pair, language))?),
            Task::Phones => words::figures(each(pairs, words::phone_edits)?),
        }
    }
}
