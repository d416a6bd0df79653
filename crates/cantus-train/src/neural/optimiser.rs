//! Muon (Jordan et al., 2024) for the inner weight matrices, and Adam (Kingma and Ba, 2015) for the rest.

use cantus_math::product;
use cantus_nn::Layer;
use ndarray::{Array2, ArrayView2};

use super::backward::Gradient;

const MOMENTUM: f32 = 0.93;
const WEIGHT_DECAY: f32 = 0.1;

struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    fn new(count: usize) -> Self {
        Self { means: vec![0.0; count], squares: vec![0.0; count], steps: 0 }
    }

    fn step<'a>(
        &mut self,
        values: impl IntoIterator<Item = &'a mut f32>,
        gradient: impl IntoIterator<Item = &'a f32>,
        rate: f32,
    ) {
        self.steps += 1;
        let rate = rate * (1.0 - 0.99_f32.powi(self.steps)).sqrt() / (1.0 - 0.9_f32.powi(self.steps));
        for ((value, slope), (mean, square)) in
            values.into_iter().zip(gradient).zip(self.means.iter_mut().zip(&mut self.squares))
        {
            // The offsets keep the sums of a dead unit from becoming slow subnormal numbers.
            *mean += 0.1 * (slope - *mean) + 1e-20;
            *square += 0.01 * (slope * slope - *square) + 1e-20;
            *value -= rate * *mean / (square.sqrt() + 1e-8);
        }
    }
}

/// The state of one layer's updates.
pub struct Optimiser {
    weights: Option<Adam>,
    momentum: Array2<f32>,
    biases: Adam,
}

impl Optimiser {
    pub fn new(layer: &Layer, is_inner: bool) -> Self {
        let weights = (!is_inner).then(|| Adam::new(layer.weights().len()));
        Self {
            weights,
            momentum: Array2::zeros(layer.weights().dim()),
            biases: Adam::new(layer.biases().len()),
        }
    }

    pub fn step(
        &mut self,
        layer: &mut Layer,
        gradient: &Gradient,
        rate: f32,
    ) -> Result<(), cantus_nn::Error> {
        let (mut weights, biases) = layer.parameters_mut();
        self.biases.step(biases, &gradient.biases, rate * 0.5);
        weights *= 1.0 - rate * WEIGHT_DECAY;
        if let Some(adam) = &mut self.weights {
            adam.step(weights.iter_mut(), &gradient.weights, rate * 0.5);
            return Ok(());
        }
        self.momentum.zip_mut_with(&gradient.weights, |momentum, slope| {
            *momentum = MOMENTUM * *momentum + slope + 1e-12
        });
        let direction = orthogonalised((&self.momentum * MOMENTUM + &gradient.weights).view())?;
        // Scaled to steps of about Adam's size.
        weights
            .scaled_add(-rate * 0.2 * (direction.nrows().max(direction.ncols()) as f32).sqrt(), &direction);
        Ok(())
    }
}

/// Brings all singular values near 1 by a Newton-Schulz iteration.
fn orthogonalised(matrix: ArrayView2<f32>) -> Result<Array2<f32>, cantus_nn::Error> {
    let mut x = &matrix / (matrix.iter().map(|value| value * value).sum::<f32>().sqrt() + 1e-12);
    for _ in 0..5 {
        let gram = product(x.t(), x.view())?;
        let mut polynomial = product(gram.view(), gram.view())? * 2.0315;
        polynomial.scaled_add(-4.7750, &gram);
        polynomial.diag_mut().iter_mut().for_each(|value| *value += 3.4445);
        x = product(x.view(), polynomial.view())?;
    }
    Ok(x)
}
