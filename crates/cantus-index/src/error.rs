use std::path::PathBuf;

/// Why lyrics could not be indexed or searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] cantus_store::Error),
    /// A file holds no lyrics.
    #[error("{}: {source}", path.display())]
    Lyrics {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        source: cantus_lyrics::Error,
    },
    /// The index is at its limit.
    #[error("the index holds 250 million words; start a second one")]
    Full,
    /// A query has this many trigram weights instead of [`TRIGRAMS`](crate::TRIGRAMS).
    #[error("the query has {0} trigram weights; give one for every trigram of phones")]
    Trigrams(usize),
    /// A query's scores could not be searched.
    #[error(transparent)]
    Search(#[from] cantus_hmm::Error),
}
