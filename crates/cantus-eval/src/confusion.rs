//! The measures of classification.

use std::borrow::Borrow;
use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_lengths};

/// Keeps the matrix under 1 GB.
const MAX_CLASSES: usize = 10_000;

/// A confusion matrix: how often each class was taken for each. Labels may have any type. A ratio with nothing to
/// divide by is 0, as in scikit-learn.
///
/// ```
/// let confusion = cantus_eval::Confusion::new(&["sung", "sung", "rest"], &["sung", "rest", "rest"])?;
/// assert_eq!(confusion.precision(&"sung"), 1.0);
/// assert_eq!(confusion.recall(&"sung"), 0.5);
/// assert_eq!(confusion.counts(), ndarray::array![[1, 0], [1, 1]]);
/// # Ok::<(), cantus_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion<L> {
    classes: Vec<L>,
    counts: Array2<usize>,
}

/// One class against all the others.
#[derive(Default)]
struct Tally {
    true_positives: usize,
    in_reference: usize,
    in_estimate: usize,
}

fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl<L> Confusion<L> {
    /// Compares the labels of the same items, in order. The classes are the labels that occur, sorted.
    ///
    /// # Errors
    /// The lists are empty or differ in length, or there are more than 10,000 classes.
    pub fn new(reference: &[L], estimate: &[L]) -> Result<Self, Error>
    where
        L: Ord + Clone,
    {
        let classes: BTreeSet<&L> = reference.iter().chain(estimate).collect();
        let classes = classes.into_iter().cloned().collect();
        Self::count(classes, reference, estimate, |classes, label| classes.binary_search(label).ok())
    }

    /// As [`Self::new`], with the classes in an order of your own. The labels need no order.
    ///
    /// ```
    /// let confusion = cantus_eval::Confusion::with_classes(vec![1.0, -1.0], &[1.0, 1.0], &[1.0, -1.0])?;
    /// assert_eq!(confusion.counts(), ndarray::array![[1, 1], [0, 0]]);
    /// # Ok::<(), cantus_eval::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::new`], or a label is not among the classes.
    pub fn with_classes(classes: Vec<L>, reference: &[L], estimate: &[L]) -> Result<Self, Error>
    where
        L: PartialEq,
    {
        Self::count(classes, reference, estimate, |classes, label| {
            classes.iter().position(|class| class == label)
        })
    }

    fn count(
        classes: Vec<L>,
        reference: &[L],
        estimate: &[L],
        index_of: impl Fn(&[L], &L) -> Option<usize>,
    ) -> Result<Self, Error> {
        check_lengths(reference, estimate)?;
        if classes.len() > MAX_CLASSES {
            return Err(Error::TooManyClasses(MAX_CLASSES));
        }
        let mut counts = Array2::zeros((classes.len(), classes.len()));
        for (item, (truth, guess)) in reference.iter().zip(estimate).enumerate() {
            let row = index_of(&classes, truth).ok_or(Error::UnknownClass(item))?;
            let column = index_of(&classes, guess).ok_or(Error::UnknownClass(item))?;
            counts[[row, column]] += 1;
        }
        Ok(Self { classes, counts })
    }

    /// The classes, in the order of the rows and columns.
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

    /// The share of the items taken for a class that are in it.
    pub fn precision<Q: PartialEq + ?Sized>(&self, class: &Q) -> f64
    where
        L: Borrow<Q>,
    {
        let tally = self.tally(class);
        ratio(tally.true_positives, tally.in_estimate)
    }

    /// The share of a class's items that were found.
    pub fn recall<Q: PartialEq + ?Sized>(&self, class: &Q) -> f64
    where
        L: Borrow<Q>,
    {
        let tally = self.tally(class);
        ratio(tally.true_positives, tally.in_reference)
    }

    /// The harmonic mean of precision and recall.
    #[doc(alias = "f1")]
    pub fn f_score<Q: PartialEq + ?Sized>(&self, class: &Q) -> f64
    where
        L: Borrow<Q>,
    {
        let tally = self.tally(class);
        ratio(2 * tally.true_positives, tally.in_reference + tally.in_estimate)
    }

    fn tally<Q: PartialEq + ?Sized>(&self, class: &Q) -> Tally
    where
        L: Borrow<Q>,
    {
        match self.classes.iter().position(|own| own.borrow() == class) {
            // A deserialised matrix may be smaller than its list of classes.
            Some(index) if index < self.counts.diag().len() => Tally {
                true_positives: self.counts[[index, index]],
                in_reference: self.counts.row(index).sum(),
                in_estimate: self.counts.column(index).sum(),
            },
            _ => Tally::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn owned_strings_are_looked_up_by_borrowed_ones() {
        let reference = ["Bo", "Ann", "Ann", "Ann"].map(String::from);
        let estimate = ["Ann", "Ann", "Ann", "Cy"].map(String::from);
        let confusion = Confusion::new(&reference, &estimate).unwrap();
        assert_eq!(confusion.classes(), ["Ann", "Bo", "Cy"]);
        assert_abs_diff_eq!(confusion.f_score("Ann"), 2.0 / 3.0);
        assert_abs_diff_eq!(confusion.precision("Bo"), 0.0);
        assert_abs_diff_eq!(confusion.recall("nobody"), 0.0);
    }

    #[test]
    fn a_label_outside_the_given_classes_is_refused() {
        assert_eq!(Confusion::with_classes(vec![1, 2], &[1, 2], &[1, 3]), Err(Error::UnknownClass(1)));
    }
}
