//! Moves phone models towards new voices (Mesaros, 2012, chapter 4.2; Gales, 1998).

mod classes;
mod regression;

use cantus_classify::Gmm;
use ndarray::{Array2, ArrayView2, Axis, s};

pub use self::classes::Classes;
pub use self::regression::Shape;
use self::regression::{Equations, extended};
use crate::{Error, PhoneModels, require};

/// Frames of the new voices, each with the state that it belongs to.
#[derive(Debug, Clone, Default)]
pub struct AdaptationData {
    /// For each score column.
    frames: Vec<Array2<f32>>,
}

/// One pass of adaptation.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Adaptation {
    /// Maximum likelihood linear regression: an affine transform for each class.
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

impl AdaptationData {
    /// Adds frames with a known score column each; those without one are left out.
    pub fn add_labelled(
        &mut self,
        models: &PhoneModels,
        frames: ArrayView2<f32>,
        columns: &[Option<usize>],
    ) -> Result<(), Error> {
        let (states, width) = (models.mixtures().len(), frames.ncols());
        require(
            columns.len() == frames.nrows() && columns.iter().flatten().all(|&column| column < states),
            "each frame needs one of the models' columns",
        )?;
        self.frames.resize(states, Array2::zeros((0, width)));
        let mut labelled =
            frames.rows().into_iter().zip(columns).filter_map(|(frame, column)| Some((frame, (*column)?)));
        labelled
            .try_for_each(|(frame, column)| self.frames[column].push_row(frame))
            .map_err(|_| Error::Invalid("the frames' widths differ"))
    }

    /// The number of frames.
    pub fn frames(&self) -> usize {
        self.frames.iter().map(Array2::nrows).sum()
    }
}

impl PhoneModels {
    /// The mean log likelihood of the data's frames in their states.
    pub fn fit_to(&self, data: &AdaptationData) -> Result<f64, Error> {
        let mut total = 0.0;
        for (column, frames) in data.frames.iter().enumerate().take(self.mixtures.len()) {
            let scores =
                self.mixtures[column].log_likelihoods(self.seen_by(column, frames.view())?.view())?;
            let jacobian = self.transform(column).map_or(0.0, |transform| transform.log_determinant);
            total += scores.iter().map(|&score| f64::from(score + jacobian)).sum::<f64>();
        }
        Ok(total / data.frames().max(1) as f64)
    }

    /// The models after one pass. Passes can follow each other in any order.
    pub fn adapted(&self, data: &AdaptationData, pass: &Adaptation) -> Result<Self, Error> {
        self.scorer()?;
        require(data.frames.len() == self.mixtures.len(), "the data is empty or belongs to other models")?;
        let seen = data
            .frames
            .iter()
            .enumerate()
            .map(|(column, frames)| Ok(self.seen_by(column, frames.view())?.into_owned()));
        let (frames, mut next) = (seen.collect::<Result<Vec<_>, Error>>()?, self.clone());
        let (constrained, classes, shape) = match pass {
            Adaptation::Mllr { constrained, classes, shape } => (*constrained, classes, *shape),
            Adaptation::Map { relevance } => {
                for (mixture, frames) in next.mixtures.iter_mut().zip(&frames) {
                    *mixture = mixture.adapted(frames.view(), *relevance)?;
                }
                return Ok(next);
            }
        };
        let dimensions = self.mixtures[0].dimensions();
        let fits = [shape, Shape::Diagonal]
            .into_iter()
            .find(|shape| data.frames() >= shape.least_frames(dimensions));
        let Some(shape) = fits else { return Ok(next) };
        let counts: Vec<usize> = frames.iter().map(Array2::nrows).collect();
        for (members, users) in classes.resolve(&counts, shape.least_frames(dimensions))? {
            let mut equations = Equations::new(dimensions);
            for &column in &members {
                equations.add_state(&self.mixtures[column], frames[column].view(), constrained)?;
            }
            let transform = equations.solve(shape, constrained)?.mapv(|value| value as f32);
            for column in users {
                if constrained {
                    next.append_transform(column, transform.view())?;
                } else {
                    let means =
                        cantus_math::product(extended(self.mixtures[column].means()).view(), transform.t())?;
                    next.mixtures[column] = self.mixtures[column].with_means(means)?;
                }
            }
        }
        Ok(next)
    }
}

impl Equations {
    /// Adds what one state's frames say about a transform of the frames, or else of the means.
    fn add_state(
        &mut self,
        mixture: &Gmm<f32>,
        frames: ArrayView2<f32>,
        constrained: bool,
    ) -> Result<(), Error> {
        require(
            mixture.covariances().dim() == mixture.means().dim(),
            "only diagonal mixtures can be transformed",
        )?;
        let wide = |values: ArrayView2<f32>| values.mapv(f64::from);
        let (means, precisions) = (wide(mixture.means()), wide(mixture.covariances()).mapv(f64::recip));
        let (shares, frames) =
            (wide(mixture.responsibilities(frames)?.view()), extended(wide(frames).view()));
        let product = cantus_math::product;
        if constrained {
            let targets = product(shares.view(), (means * &precisions).view())?;
            return self.add(
                frames.view(),
                product(shares.view(), precisions.view())?.view(),
                targets.view(),
            );
        }
        let sums = product(shares.t(), frames.view())?;
        let weights = &precisions * &sums.column(0).insert_axis(Axis(1));
        self.add(extended(means.view()).view(), weights.view(), (precisions * sums.slice(s![.., 1..])).view())
    }
}
