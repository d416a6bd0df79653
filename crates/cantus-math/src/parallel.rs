//! The uses of threads, and their plain twins for builds without the feature.

#[cfg(feature = "threads")]
pub use rayon::{current_num_threads as threads, join};

/// The number of threads that work is spread over.
#[cfg(not(feature = "threads"))]
pub fn threads() -> usize {
    1
}

/// Runs both closures, and returns their results.
#[cfg(not(feature = "threads"))]
pub fn join<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    (a(), b())
}

/// Maps items in order. Whichever thread is free fetches the next, so fetching overlaps the mapping.
pub fn map_stream<T: Send, U: Send, E: Send>(
    mut items: impl Iterator<Item = Result<T, E>> + Send,
    map: impl Fn(T) -> Result<U, E> + Sync,
) -> Result<Vec<U>, E> {
    // Nothing is fetched after an error, since a second one could overtake it.
    let mut failed = false;
    let numbered =
        std::iter::from_fn(
            || if failed { None } else { items.next().inspect(|item| failed = item.is_err()) },
        )
        .enumerate();
    #[cfg(feature = "threads")]
    use rayon::iter::{ParallelBridge, ParallelIterator};
    #[cfg(feature = "threads")]
    let numbered = numbered.par_bridge();
    let mut results =
        numbered.map(|(index, item)| Ok((index, map(item?)?))).collect::<Result<Vec<_>, E>>()?;
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
