//! The training loop.

use cantus_nn::{Layer, Network, Trace};
use ndarray::Array2;
use rayon::prelude::*;

use super::backward::{Gradient, backward};
use super::optimiser::Optimiser;
use crate::{Dice, Error};

/// A step's clips come in this many fixed shares, so that it does not depend on the thread count.
const SHARES: usize = 2;
const STEPS_PER_CHECKPOINT: usize = 250;

/// The length and pace of a run.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// The number of updates.
    pub steps: usize,
    /// The highest learning rate. It rises over 100 steps and then falls in a line to 0.
    pub rate: f32,
}

/// One network at work on one share of a step.
pub struct Pass<'a> {
    layers: &'a [Layer],
    traces: &'a mut Vec<Trace>,
    gradients: Vec<Gradient>,
}

impl Pass<'_> {
    /// The network's output, row after row.
    pub fn forward(&mut self, features: Array2<f32>) -> Result<Vec<f32>, Error> {
        let mut values = features.into_raw_vec_and_offset().0;
        self.traces.resize(self.layers.len(), Trace::default());
        self.layers
            .iter()
            .zip(&mut *self.traces)
            .try_for_each(|(layer, trace)| layer.run(&mut values, trace))?;
        Ok(values)
    }

    /// Learns from the gradient of the loss for the last output.
    pub fn backward(&mut self, mut flow: Vec<f32>) -> Result<(), Error> {
        for (index, layer) in self.layers.iter().enumerate().rev() {
            backward(layer, &mut self.traces[index], &mut flow, &mut self.gradients[index], index > 0)?;
        }
        Ok(())
    }
}

/// Trains networks together. `share` runs some clips through them and returns figures, which `checkpoint` gets
/// summed since it was last called.
pub fn descend<const N: usize>(
    mut networks: [Vec<Layer>; N],
    purpose: &str,
    schedule: Schedule,
    share: impl Fn(&mut [Pass; N], &mut Dice) -> Result<Vec<f64>, Error> + Sync,
    mut checkpoint: impl FnMut(usize, [Network; N], &[f64]) -> Result<(), Error>,
) -> Result<(), Error> {
    let optimisers = |layers: &Vec<Layer>| {
        layers
            .iter()
            .enumerate()
            .map(|(index, layer)| Optimiser::new(layer, index > 0 && index + 1 < layers.len()))
            .collect::<Vec<_>>()
    };
    let mut optimisers: Vec<Optimiser> = networks.iter().flat_map(optimisers).collect();
    let (mut traces, mut figures) = (vec![[(); N].map(|()| Vec::new()); SHARES], Vec::new());
    for step in 1..=schedule.steps {
        let run = |(index, traces): (usize, &mut [Vec<Trace>; N])| {
            let mut all_layers = networks.iter();
            let mut passes = traces.each_mut().map(|traces| {
                let layers = all_layers.next().map_or(&[][..], Vec::as_slice);
                Pass { layers, traces, gradients: layers.iter().map(Gradient::zeros).collect() }
            });
            let figures = share(&mut passes, &mut Dice::new(purpose, step * SHARES + index))?;
            Ok((passes.into_iter().flat_map(|pass| pass.gradients).collect::<Vec<_>>(), figures))
        };
        let shares: Vec<(Vec<Gradient>, Vec<f64>)> =
            traces.par_iter_mut().enumerate().map(run).collect::<Result<_, Error>>()?;
        for (_, own) in &shares {
            figures.resize(own.len(), 0.0);
            cantus_math::add_scaled(&mut figures, 1.0, own);
        }
        let rate = schedule.rate * (step as f32 / 100.0).min(1.0 - step as f32 / (schedule.steps + 1) as f32);
        let layers: Vec<&mut Layer> = networks.iter_mut().flatten().collect();
        layers.into_par_iter().zip(&mut optimisers).enumerate().try_for_each(
            |(index, (layer, optimiser))| {
                let mut gradient = Gradient::zeros(layer);
                for (gradients, _) in &shares {
                    gradient.weights += &gradients[index].weights;
                    cantus_math::add_scaled(&mut gradient.biases, 1.0, &gradients[index].biases);
                }
                optimiser.step(layer, &gradient, rate)
            },
        )?;
        if step % STEPS_PER_CHECKPOINT == 0 || step == schedule.steps {
            let built: Vec<Network> =
                networks.iter().map(|layers| Network::new(layers.clone())).collect::<Result<_, _>>()?;
            checkpoint(
                step,
                std::array::from_fn(|index| built[index].clone()),
                &std::mem::take(&mut figures),
            )?;
        }
    }
    Ok(())
}
