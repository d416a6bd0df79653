use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::Error;

/// How often each class was taken for each. A ratio with nothing to divide by is 0, as in scikit-learn.
///
/// ```
/// let confusion = cantus_eval::Confusion::new(&["sung", "sung", "rest"], &["sung", "rest", "rest"])?;
/// assert_eq!((confusion.precision(&"sung"), confusion.recall(&"sung")), (1.0, 0.5));
/// assert_eq!(confusion.counts(), ndarray::array![[1, 0], [1, 1]]);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion<L> {
    classes: Vec<L>,
    counts: Array2<usize>,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl<L: Ord + Clone> Confusion<L> {
    /// Compares the labels of the same items, in order.
    pub fn new(reference: &[L], estimate: &[L]) -> Result<Self, Error> {
        if reference.len() != estimate.len() {
            return Err(Error::Lengths(reference.len(), estimate.len()));
        }
        let classes: std::collections::BTreeSet<&L> = reference.iter().chain(estimate).collect();
        let mut counts = match classes.len() {
            0 => return Err(Error::Empty),
            10_001.. => return Err(Error::TooMany("10000 classes")),
            count => Array2::zeros((count, count)),
        };
        let classes: Vec<L> = classes.into_iter().cloned().collect();
        let place = |label: &L| classes.partition_point(|class| class < label);
        reference.iter().zip(estimate).for_each(|(truth, guess)| counts[[place(truth), place(guess)]] += 1);
        Ok(Self { classes, counts })
    }

    /// The labels that occur, in order.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// A row for each true class and a column for each estimated one.
    pub fn counts(&self) -> ArrayView2<'_, usize> {
        self.counts.view()
    }

    /// The share of right labels.
    pub fn accuracy(&self) -> f64 {
        ratio(self.counts.diag().sum(), self.counts.sum())
    }

    /// A class's hits, its items, and the items taken for it.
    fn tally(&self, class: &L) -> [usize; 3] {
        let place = self.classes.binary_search(class).ok().filter(|&place| place < self.counts.diag().len());
        place.map_or([0; 3], |at| {
            [self.counts[[at, at]], self.counts.row(at).sum(), self.counts.column(at).sum()]
        })
    }

    /// The share of the items taken for a class that are in it.
    pub fn precision(&self, class: &L) -> f64 {
        let [hits, _, taken] = self.tally(class);
        ratio(hits, taken)
    }

    /// The share of a class's items that were found.
    pub fn recall(&self, class: &L) -> f64 {
        let [hits, items, _] = self.tally(class);
        ratio(hits, items)
    }

    /// The harmonic mean of the two.
    pub fn f_score(&self, class: &L) -> f64 {
        let [hits, items, taken] = self.tally(class);
        ratio(2 * hits, items + taken)
    }
}
