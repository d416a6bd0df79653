//! Subsampling of training data, which bounds the time of kNN and SVM.

use crate::label::Classes;

/// No class is thinned to less than the wanted rows divided by this.
const SMALLEST_CLASS_DIVISOR: usize = 10;

/// The rows that stay, in order, when every class keeps each n-th row, so that the classes have at most
/// `rows_per_class` on average. They keep their proportions, except that a small class is thinned less.
pub fn thinned_rows(classes: &Classes, rows_per_class: usize) -> Vec<usize> {
    let common_step = classes.of_row.len().div_ceil(rows_per_class.saturating_mul(classes.count()));
    let mut kept = Vec::new();
    for rows in &classes.rows {
        let largest_step = SMALLEST_CLASS_DIVISOR * rows.len() / rows_per_class;
        kept.extend(rows.iter().step_by(common_step.min(largest_step).max(1)));
    }
    kept.sort_unstable();
    kept
}

#[test]
fn classes_keep_their_proportions_and_small_ones_stay_whole() {
    let labels = [vec!['a'; 2000], vec!['b'; 995], vec!['c'; 5]].concat();
    let (classes, _) = Classes::of_labels(&labels).unwrap();
    let kept = thinned_rows(&classes, 100);
    let sizes = ['a', 'b', 'c'].map(|label| kept.iter().filter(|&&row| labels[row] == label).count());
    assert_eq!(sizes, [200, 100, 5]);
}
