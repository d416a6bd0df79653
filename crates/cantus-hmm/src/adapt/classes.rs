use std::collections::BTreeMap;

use cantus_classify::KMeansParams;
use ndarray::{Array2, Axis};

use crate::{Error, PhoneModels, require};

/// Nested groups of states that share a transform. The broadest group, all states, is always there.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Classes {
    /// From broad to narrow: a class number for each score column.
    levels: Vec<Vec<usize>>,
}

/// The states that a transform is estimated from, and those that it is applied to.
pub(super) type Class = (Vec<usize>, Vec<usize>);

impl Classes {
    /// One transform for all states.
    pub fn global() -> Self {
        Self::default()
    }

    /// Divides the classes further, by a number for each unit of `models`.
    pub fn divided(mut self, models: &PhoneModels, class_of_unit: impl Fn(usize) -> usize) -> Self {
        self.levels.push(
            (0..models.mixtures().len()).map(|column| class_of_unit(column / PhoneModels::STATES)).collect(),
        );
        self
    }

    /// A regression tree: the states are halved by the likeness of their means, `depth` times over.
    pub fn tree(models: &PhoneModels, depth: usize) -> Result<Self, Error> {
        models.scorer()?;
        let mut centres = Array2::zeros((models.mixtures().len(), models.mixtures()[0].dimensions()));
        for (mut centre, mixture) in centres.rows_mut().into_iter().zip(models.mixtures()) {
            centre.assign(&mixture.weights().dot(&mixture.means()));
        }
        let (mut classes, mut groups) = (Self::global(), vec![(0..centres.nrows()).collect::<Vec<_>>()]);
        for _ in 0..depth.min(centres.nrows()) {
            let (mut level, mut halves) = (vec![0; centres.nrows()], Vec::new());
            for group in groups {
                let own = centres.select(Axis(0), &group);
                let sides = KMeansParams::new(2).fit(own.view())?.predict(own.view())?;
                group.iter().zip(sides).for_each(|(&column, side)| level[column] = side);
                let (left, right): (Vec<_>, Vec<_>) = group.iter().partition(|&&column| level[column] == 0);
                halves.extend([left, right].into_iter().filter(|half| !half.is_empty()));
            }
            classes.levels.push(level);
            groups = halves;
        }
        Ok(classes)
    }

    /// Gives each state the narrowest of its classes that has `least` frames.
    pub(super) fn resolve(&self, counts: &[usize], least: usize) -> Result<Vec<Class>, Error> {
        require(
            self.levels.iter().all(|level| level.len() == counts.len()),
            "the classes belong to other models",
        )?;
        let mut users = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for column in 0..counts.len() {
            let mut members: Vec<usize> = (0..counts.len()).collect();
            for level in &self.levels {
                let narrower: Vec<usize> =
                    members.iter().copied().filter(|&other| level[other] == level[column]).collect();
                if narrower.iter().map(|&member| counts[member]).sum::<usize>() < least {
                    break;
                }
                members = narrower;
            }
            users.entry(members).or_default().push(column);
        }
        Ok(users.into_iter().collect())
    }
}
