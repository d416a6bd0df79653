//! Ways to test on data that a model has not seen.

use std::collections::BTreeMap;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The items on each side of one split, by their indices.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    /// Those to train on.
    pub train: Vec<usize>,
    /// Those to test on.
    pub test: Vec<usize>,
}

/// Splits items into folds of about equal size that each hold whole groups, such as songs or speakers. As in
/// scikit-learn's `GroupKFold`, the groups are taken from the largest down, and each goes to the emptiest fold.
///
/// ```
/// let folds = cantus_eval::grouped_folds(&["a", "b", "a", "c"], 2)?;
/// assert_eq!(folds[0].test, [0, 2]);
/// assert_eq!(folds[0].train, [1, 3]);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
///
/// # Errors
/// There are fewer than 2 folds, or more folds than groups.
#[doc(alias = "GroupKFold")]
pub fn grouped_folds<G: Ord>(groups: &[G], folds: usize) -> Result<Vec<Fold>, Error> {
    let mut members = BTreeMap::<&G, Vec<usize>>::new();
    for (item, group) in groups.iter().enumerate() {
        members.entry(group).or_default().push(item);
    }
    if !(2..=members.len()).contains(&folds) {
        return Err(Error::Folds { groups: members.len(), folds });
    }
    let mut members: Vec<Vec<usize>> = members.into_values().collect();
    members.sort_by_key(|items| std::cmp::Reverse(items.len()));
    let mut sizes = vec![0; folds];
    let mut fold_of = vec![0; groups.len()];
    for items in members {
        let emptiest = (0..folds).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[emptiest] += items.len();
        for item in items {
            fold_of[item] = emptiest;
        }
    }
    let split = |fold| {
        let (test, train) = (0..groups.len()).partition(|&item| fold_of[item] == fold);
        Fold { train, test }
    };
    Ok((0..folds).map(split).collect())
}

/// Trains on each database (row) and scores on each other one (column).
///
/// ```
/// let table = cantus_eval::cross_database(&[1.0, 3.0], |&mean| Ok::<_, ()>(mean), |mean, test| Ok(test - mean));
/// assert_eq!(table, Ok(ndarray::array![[None, Some(2.0)], [Some(-2.0), None]]));
/// ```
///
/// # Errors
/// The first error of `train` or `score`.
pub fn cross_database<D, M, E>(
    databases: &[D],
    train: impl Fn(&D) -> Result<M, E>,
    score: impl Fn(&M, &D) -> Result<f64, E>,
) -> Result<Array2<Option<f64>>, E> {
    let mut table = Array2::default((databases.len(), databases.len()));
    for (row, training) in databases.iter().enumerate() {
        let model = train(training)?;
        for (column, test) in databases.iter().enumerate() {
            if column != row {
                table[[row, column]] = Some(score(&model, test)?);
            }
        }
    }
    Ok(table)
}
