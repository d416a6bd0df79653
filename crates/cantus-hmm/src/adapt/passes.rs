use cantus_math::product;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::classes::Classes;
use super::data::AdaptationData;
use super::regression::{Equations, Shape, extended};
use crate::phones::Densities;
use crate::{Error, PhoneModels};

/// One pass of adaptation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Adaptation {
    /// Maximum likelihood linear regression: an affine transform for each class.
    #[doc(alias = "CMLLR", alias = "fMLLR")]
    Mllr {
        /// Whether the covariances follow the means, which makes it a transform of the features.
        constrained: bool,
        /// Which states share a transform. A class with too few frames takes that of a broader one.
        classes: Classes,
        /// The matrix's form. With too few frames in all, a diagonal is used, or else nothing changes.
        shape: Shape,
    },
    /// Maximum a posteriori estimation of each mean.
    Map {
        /// The frames that the old mean counts as.
        relevance: f64,
    },
}

impl PhoneModels {
    /// The models after one pass. Passes can follow each other in any order. A fallback stays as it is.
    ///
    /// ```
    /// use cantus_hmm::{Adaptation, AdaptationData, Classes, PhoneModels, Shape};
    /// use ndarray::Array2;
    ///
    /// let old_voice = Array2::from_shape_fn((500, 1), |(frame, _)| (frame as f32).sin());
    /// let models = PhoneModels::flat_start(1, old_voice.view())?;
    ///
    /// let new_voice = old_voice + 3.0;
    /// let mut data = AdaptationData::default();
    /// data.add_labelled(&models, new_voice.view(), &[Some(0); 500])?;
    /// let pass = Adaptation::Mllr { constrained: true, classes: Classes::global(), shape: Shape::Full };
    /// let adapted = models.adapted(&data, &pass)?;
    /// assert!(data.mean_log_likelihood(&adapted)? > data.mean_log_likelihood(&models)? + 5.0);
    /// # Ok::<(), cantus_hmm::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no data, the data or classes belong to other models, or the frames determine no transform.
    pub fn adapted(&self, data: &AdaptationData, pass: &Adaptation) -> Result<Self, Error> {
        data.check(self)?;
        let mut frames = Vec::new();
        for (column, own) in data.by_column.iter().enumerate() {
            frames.push(self.densities.seen_by(column, own.view())?.into_owned());
        }
        let mut next = self.clone();
        match pass {
            Adaptation::Mllr { constrained, classes, shape } => {
                if let Some(shape) = shape.affordable(data.frames(), self.dimensions()) {
                    regress(&mut next.densities, &frames, classes, shape, *constrained)?;
                }
            }
            Adaptation::Map { relevance } => {
                for (mixture, frames) in next.densities.mixtures.iter_mut().zip(&frames) {
                    *mixture = mixture.adapted(frames.view(), *relevance)?;
                }
            }
        }
        Ok(next)
    }
}

/// Estimates a transform for each class from each state's `frames`, and then applies them all.
fn regress(
    densities: &mut Densities,
    frames: &[Array2<f32>],
    classes: &Classes,
    shape: Shape,
    constrained: bool,
) -> Result<(), Error> {
    let dimensions = densities.mixtures[0].dimensions();
    let counts: Vec<usize> = frames.iter().map(Array2::nrows).collect();
    let mut transforms = Vec::new();
    for class in classes.resolve(&counts, shape.min_frames(dimensions))? {
        let mut equations = Equations::new(dimensions, constrained);
        for &column in &class.sources {
            equations.add_state(&densities.mixtures[column], frames[column].view())?;
        }
        transforms.push((class.targets, equations.solve(shape)?.mapv(|value| value as f32)));
    }
    for (columns, transform) in transforms {
        for column in columns {
            if constrained {
                densities.append_transform(column, transform.view())?;
            } else {
                move_means(densities, column, transform.view())?;
            }
        }
    }
    Ok(())
}

fn move_means(densities: &mut Densities, column: usize, transform: ArrayView2<f32>) -> Result<(), Error> {
    let mixture = &mut densities.mixtures[column];
    let means = product(extended(mixture.means()).view(), transform.t())?;
    *mixture = mixture.with_means(means)?;
    Ok(())
}
