//! Labels, and the numbered classes that the algorithms work on.

use std::borrow::Cow;

use cantus_math::Real;
use ndarray::ArrayView2;

use crate::error::{Error, check_class_count};
use crate::frames::check_training_frames;

/// The most different labels.
pub const MAX_CLASSES: usize = 10_000;

/// What names a class: a string, an integer, a `bool`, a `char`, or a reference to anything that can be sorted.
///
/// A type of your own needs one line:
///
/// ```
/// use cantus_classify::{Discriminant, Fit, Label, Predict};
/// use ndarray::array;
///
/// #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
/// enum Voice { Bass, Soprano }
/// impl Label for Voice {}
///
/// let hertz = array![[90.0], [110.0], [500.0], [600.0]];
/// let voices = [Voice::Bass, Voice::Bass, Voice::Soprano, Voice::Soprano];
/// let classifier = Discriminant::Linear.fit(hertz.view(), &voices)?;
/// assert_eq!(classifier.predict(array![[440.0]].view())?, [Voice::Soprano]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[diagnostic::on_unimplemented(note = "write `impl Label for {Self} {{}}`, or pass references to the labels")]
pub trait Label: Ord + Clone {
    /// The label that a class has in a model that only numbers its classes. Only `usize` has one.
    fn from_class(_class: usize) -> Option<Self> {
        None
    }
}

impl Label for usize {
    fn from_class(class: usize) -> Option<Self> {
        Some(class)
    }
}

macro_rules! impl_label {
    ($($label:ty),*) => { $(impl Label for $label {})* };
}

impl_label!(bool, char, u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, isize);
impl_label!(String, Box<str>, Cow<'_, str>, std::rc::Rc<str>, std::sync::Arc<str>, std::path::PathBuf);
impl<L: Ord + ?Sized> Label for &L {}
impl<L: Label> Label for Option<L> {}
impl<A: Label, B: Label> Label for (A, B) {}

/// The classes of training data, numbered from 0 in the order of their labels. There are at least two.
pub(crate) struct Classes {
    /// The class of each row.
    pub of_row: Vec<usize>,
    /// The rows of each class, in order.
    pub rows: Vec<Vec<usize>>,
}

impl Classes {
    /// Checks training data, and gives its classes with the label of each.
    pub fn of_data<T: Real, L: Label>(frames: ArrayView2<T>, labels: &[L]) -> Result<(Self, Vec<L>), Error> {
        if labels.len() != frames.nrows() {
            return Err(Error::Labels { rows: frames.nrows(), labels: labels.len() });
        }
        check_training_frames(frames)?;
        Self::of_labels(labels)
    }

    /// The classes, with the label of each.
    pub fn of_labels<L: Label>(labels: &[L]) -> Result<(Self, Vec<L>), Error> {
        let mut distinct = Vec::<L>::new();
        let mut rows = Vec::<Vec<usize>>::new();
        for (row, label) in labels.iter().enumerate() {
            match distinct.binary_search(label) {
                Ok(class) => rows[class].push(row),
                Err(class) => {
                    distinct.insert(class, label.clone());
                    rows.insert(class, vec![row]);
                    check_class_count(distinct.len(), MAX_CLASSES)?;
                }
            }
        }
        match distinct.len() {
            0 => return Err(Error::NoData),
            1 => return Err(Error::OneClass),
            _ => {}
        }
        let mut of_row = vec![0; labels.len()];
        for (class, members) in rows.iter().enumerate() {
            for &row in members {
                of_row[row] = class;
            }
        }
        Ok((Self { of_row, rows }, distinct))
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// A class's share of all rows.
    pub fn share(&self, class: usize) -> f64 {
        self.rows[class].len() as f64 / self.of_row.len() as f64
    }
}
