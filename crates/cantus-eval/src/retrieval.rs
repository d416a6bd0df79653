//! The measure of retrieval (Mesaros and Virtanen, 2010).

use crate::Error;

/// The share of queries whose right answer is among the first `n`. Each query has the rank of its right answer,
/// counted from 0, or `None` if it was not found.
///
/// ```
/// assert_eq!(cantus_eval::top_n(&[Some(0), Some(4), Some(5), None], 5), Ok(0.5));
/// ```
///
/// # Errors
/// There are no queries.
#[doc(alias = "recall_at_k")]
pub fn top_n(ranks: &[Option<usize>], n: usize) -> Result<f64, Error> {
    if ranks.is_empty() {
        return Err(Error::Empty);
    }
    let hits = ranks.iter().flatten().filter(|&&rank| rank < n).count();
    Ok(hits as f64 / ranks.len() as f64)
}
