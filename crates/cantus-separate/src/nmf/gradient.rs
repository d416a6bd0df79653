use cantus_math::{Real, set_product, vectorised};
use ndarray::{Array2, ArrayView2, s};

use super::{Cost, LEAST};
use crate::{Error, values_mut};

/// The two parts of the cost's gradient for a block of frames. An update multiplies by their ratio.
pub struct Gradient<T> {
    cost: Cost,
    /// Whether the cost is Kullback-Leibler without weights.
    pub is_plain: bool,
    pull: Array2<T>,
    push: Array2<T>,
}

impl<T: Real> Gradient<T> {
    /// For blocks of this shape.
    pub fn new(cost: Cost, is_plain: bool, shape: (usize, usize)) -> Self {
        Self { cost, is_plain, pull: Array2::zeros(shape), push: Array2::zeros(shape) }
    }

    /// The second part is `None` where it is all ones.
    pub fn parts(
        &mut self,
        data: &[T],
        weights: Option<&[T]>,
        activations: ArrayView2<T>,
        bases: &Array2<T>,
    ) -> Result<(ArrayView2<'_, T>, Option<ArrayView2<'_, T>>), Error> {
        let rows = s![..activations.nrows(), ..];
        set_product(activations, bases.view(), self.pull.slice_mut(rows))?;
        let (pull, push, least) = (
            &mut values_mut(&mut self.pull)[..data.len()],
            &mut values_mut(&mut self.push)[..data.len()],
            T::of(LEAST),
        );
        vectorised! {
            let all = pull.iter_mut().zip(&mut *push).zip(data);
            match self.cost {
                _ if self.is_plain => all.for_each(|((m, _), &v)| *m = v / (*m + least)),
                Cost::KullbackLeibler => all.for_each(|((m, push), &v)| (*m, *push) = (v / (*m + least), T::one())),
                Cost::Euclidean => all.for_each(|((m, push), &v)| (*m, *push) = (v, *m)),
                Cost::ItakuraSaito => all.for_each(|((m, push), &v)| {
                    *push = (*m + least).recip();
                    *m = (v + least) * *push * *push;
                }),
            }
            for ((pull, push), &weight) in pull.iter_mut().zip(push).zip(weights.unwrap_or_default()) {
                (*pull, *push) = (*pull * weight, *push * weight);
            }
        }
        Ok((self.pull.slice(rows), (!self.is_plain).then(|| self.push.slice(rows))))
    }
}
