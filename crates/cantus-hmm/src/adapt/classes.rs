//! Regression classes: which states share a transform.

use std::collections::BTreeMap;

use cantus_classify::KMeansParams;
use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::check_size;
use crate::{Error, PhoneModels};

/// Nested groups of states that share a transform. The broadest group, all states, is always there.
#[doc(alias = "regression classes", alias = "regression tree")]
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Classes {
    /// From broad to narrow: a class number for each score column.
    levels: Vec<Vec<usize>>,
}

/// The states of one transform.
pub(super) struct Class {
    /// Those that it is estimated from.
    pub sources: Vec<usize>,
    /// Those that it is applied to: the sources that have no narrower class with enough frames.
    pub targets: Vec<usize>,
}

impl Classes {
    /// One transform for all states.
    pub fn global() -> Self {
        Self::default()
    }

    /// Divides the classes further, by a number for each unit of `models`.
    #[must_use]
    pub fn divided(mut self, models: &PhoneModels, class_of_unit: impl Fn(usize) -> usize) -> Self {
        let level = (0..models.columns()).map(|column| class_of_unit(column / PhoneModels::STATES));
        self.levels.push(level.collect());
        self
    }

    /// A regression tree: the states are split in two by k-means on their means, `depth` times over.
    ///
    /// # Errors
    /// If the means are too large to cluster.
    pub fn tree(models: &PhoneModels, depth: usize) -> Result<Self, Error> {
        let columns = models.columns();
        let mut centres = Array2::zeros((columns, models.dimensions()));
        for (mut centre, mixture) in centres.rows_mut().into_iter().zip(models.mixtures()) {
            centre.assign(&mixture.weights().dot(&mixture.means()));
        }
        let mut classes = Self::global();
        let mut groups: Vec<Vec<usize>> = vec![(0..columns).collect()];
        for _ in 0..depth.min(columns) {
            let mut level = vec![0; columns];
            let mut halves = Vec::new();
            for group in groups {
                let own = centres.select(Axis(0), &group);
                let sides = KMeansParams::new(2).fit(own.view())?.predict(own.view())?;
                for (&column, side) in group.iter().zip(sides) {
                    level[column] = side;
                }
                let (left, right): (Vec<_>, Vec<_>) = group.iter().partition(|&&column| level[column] == 0);
                halves.extend([left, right].into_iter().filter(|half| !half.is_empty()));
            }
            classes.levels.push(level);
            groups = halves;
        }
        Ok(classes)
    }

    /// Gives each state the narrowest of its classes that has `min_frames`, from each state's number of frames.
    pub(super) fn resolve(&self, counts: &[usize], min_frames: usize) -> Result<Vec<Class>, Error> {
        for level in &self.levels {
            check_size("states in the regression classes", counts.len(), level.len())?;
        }
        let mut targets = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for column in 0..counts.len() {
            let mut sources: Vec<usize> = (0..counts.len()).collect();
            for level in &self.levels {
                let mut narrower = sources.clone();
                narrower.retain(|&other| level[other] == level[column]);
                let frames: usize = narrower.iter().map(|&source| counts[source]).sum();
                if frames < min_frames {
                    break;
                }
                sources = narrower;
            }
            targets.entry(sources).or_default().push(column);
        }
        Ok(targets.into_iter().map(|(sources, targets)| Class { sources, targets }).collect())
    }
}
