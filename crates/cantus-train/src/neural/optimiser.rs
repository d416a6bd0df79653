//! Muon (Jordan et al., 2024) for the hidden weight matrices, and Adam (Kingma and Ba, 2015) for the rest.
//!
//! Muon takes the Nesterov momentum of a matrix's gradient and sets all its singular values near 1, so that rare
//! directions are learned as fast as common ones.

use cantus_math::product;
use cantus_nn::Layer;
use ndarray::{Array2, ArrayView2};

use super::backward::Gradient;

/// Decoupled, as in AdamW: each step shrinks the weights by this times the learning rate.
const WEIGHT_DECAY: f32 = 0.1;
/// Adam's learning rate, as a share of the schedule's.
const ADAM_RATE: f32 = 0.5;
/// The weight of a new gradient in Adam's running mean (1 - beta 1), and in its mean square (1 - beta 2).
const MEAN_UPDATE: f32 = 0.1;
const SQUARE_UPDATE: f32 = 0.01;
const ADAM_EPSILON: f32 = 1e-8;

const MUON_MOMENTUM: f32 = 0.93;
/// The root mean square of Muon's update at a learning rate of 1, which is about Adam's.
const MUON_UPDATE_SIZE: f32 = 0.2;
/// Jordan's five iterations of x -> ax + bx^3 + cx^5, and his coefficients.
const NEWTON_SCHULZ_STEPS: usize = 5;
const LINEAR: f32 = 3.4445;
const CUBIC: f32 = -4.7750;
const QUINTIC: f32 = 2.0315;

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
        // The running means start at 0, and have reached these shares of their true values.
        let mean_bias = 1.0 - (1.0 - MEAN_UPDATE).powi(self.steps);
        let square_bias = 1.0 - (1.0 - SQUARE_UPDATE).powi(self.steps);
        let rate = rate * square_bias.sqrt() / mean_bias;
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((value, slope), (mean, square)) in values.into_iter().zip(gradient).zip(moments) {
            // The offsets keep the sums of a dead unit from becoming slow subnormal numbers.
            *mean += MEAN_UPDATE * (slope - *mean) + 1e-20;
            *square += SQUARE_UPDATE * (slope * slope - *square) + 1e-20;
            *value -= rate * *mean / (square.sqrt() + ADAM_EPSILON);
        }
    }
}

enum WeightRule {
    Adam(Adam),
    Muon { momentum: Array2<f32> },
}

/// The state of one layer's updates.
pub struct Optimiser {
    weights: WeightRule,
    biases: Adam,
}

impl Optimiser {
    pub fn new(layer: &Layer, is_hidden: bool) -> Self {
        let weights = if is_hidden {
            WeightRule::Muon { momentum: Array2::zeros(layer.weights().dim()) }
        } else {
            WeightRule::Adam(Adam::new(layer.weights().len()))
        };
        Self { weights, biases: Adam::new(layer.biases().len()) }
    }

    pub fn step(
        &mut self,
        layer: &mut Layer,
        gradient: &Gradient,
        rate: f32,
    ) -> Result<(), cantus_nn::Error> {
        let (mut weights, biases) = layer.parameters_mut();
        self.biases.step(biases, &gradient.biases, rate * ADAM_RATE);
        weights *= 1.0 - rate * WEIGHT_DECAY;
        match &mut self.weights {
            WeightRule::Adam(adam) => adam.step(weights.iter_mut(), &gradient.weights, rate * ADAM_RATE),
            WeightRule::Muon { momentum } => {
                momentum.zip_mut_with(&gradient.weights, |momentum, slope| {
                    *momentum = MUON_MOMENTUM * *momentum + slope + 1e-12;
                });
                let nesterov = &*momentum * MUON_MOMENTUM + &gradient.weights;
                let direction = orthogonalised(nesterov.view())?;
                let longer_side = direction.nrows().max(direction.ncols()) as f32;
                weights.scaled_add(-rate * MUON_UPDATE_SIZE * longer_side.sqrt(), &direction);
            }
        }
        Ok(())
    }
}

/// Brings all singular values near 1 by a Newton-Schulz iteration.
fn orthogonalised(matrix: ArrayView2<f32>) -> Result<Array2<f32>, cantus_nn::Error> {
    let frobenius_norm = matrix.iter().map(|value| value * value).sum::<f32>().sqrt();
    let mut estimate = &matrix / (frobenius_norm + 1e-12);
    for _ in 0..NEWTON_SCHULZ_STEPS {
        let gram = product(estimate.t(), estimate.view())?;
        let mut polynomial = product(gram.view(), gram.view())? * QUINTIC;
        polynomial.scaled_add(CUBIC, &gram);
        polynomial.diag_mut().mapv_inplace(|value| value + LINEAR);
        estimate = product(estimate.view(), polynomial.view())?;
    }
    Ok(estimate)
}
