//! The training loop: minibatch gradient descent, with each batch cut into shards that run in parallel.

use cantus_nn::{Layer, Network, Trace};
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::backward::{Gradient, backward};
use super::optimiser::Optimiser;
use crate::{Error, Report, Rng};

/// A step's clips come in this many fixed shards, so that it does not depend on the thread count.
const SHARDS: usize = 2;
const STEPS_PER_CHECKPOINT: usize = 250;
const WARM_UP_STEPS: f32 = 100.0;

/// Is handed the model every 250 steps and at the end, usually to save it.
pub type Checkpoint<'a, Model> = &'a mut dyn FnMut(Model) -> Result<(), Error>;

/// The length and pace of a run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schedule {
    /// The number of updates.
    pub steps: usize,
    /// The highest learning rate. It rises over 100 steps and then falls in a line to 0.
    pub rate: f32,
}

impl Schedule {
    /// So many updates, at a learning rate of at most `rate`.
    pub const fn new(steps: usize, rate: f32) -> Self {
        Self { steps, rate }
    }

    fn rate_at(self, step: usize) -> f32 {
        let rising = step as f32 / WARM_UP_STEPS;
        let falling = 1.0 - step as f32 / (self.steps + 1) as f32;
        self.rate * rising.min(falling)
    }
}

/// Figures about some clips, which are summed between checkpoints.
pub trait Tally: Default + Send {
    fn add(&mut self, other: Self);

    /// For the progress report.
    fn summary(&self) -> String;
}

/// One network at work on one shard of a step.
pub struct Pass<'a> {
    layers: &'a [Layer],
    traces: Vec<Trace>,
    gradients: Vec<Gradient>,
}

impl<'a> Pass<'a> {
    fn new(layers: &'a [Layer]) -> Self {
        let traces = vec![Trace::default(); layers.len()];
        Self { layers, traces, gradients: layers.iter().map(Gradient::zeros).collect() }
    }

    /// The network's output, row after row.
    pub fn forward(&mut self, mut features: Array2<f32>) -> Result<Vec<f32>, Error> {
        let mut values = cantus_math::flat_mut(&mut features).to_vec();
        for (layer, trace) in self.layers.iter().zip(&mut self.traces) {
            layer.run(&mut values, trace)?;
        }
        Ok(values)
    }

    /// Backpropagates the gradient of the loss by the last output.
    pub fn backward(&mut self, mut gradient: Vec<f32>) -> Result<(), Error> {
        for (index, layer) in self.layers.iter().enumerate().rev() {
            let is_first = index == 0;
            backward(layer, &mut self.traces[index], &mut gradient, &mut self.gradients[index], !is_first)?;
        }
        Ok(())
    }
}

fn optimisers(layers: &[Layer]) -> impl Iterator<Item = Optimiser> {
    let is_hidden = |index: usize| index > 0 && index + 1 < layers.len();
    layers.iter().enumerate().map(move |(index, layer)| Optimiser::new(layer, is_hidden(index)))
}

/// Trains networks together. `shard` runs some clips through them, and `checkpoint` gets its figures summed since the
/// last call. `seed` decides the clips.
pub fn descend<const N: usize, T: Tally>(
    mut networks: [Vec<Layer>; N],
    seed: &str,
    schedule: Schedule,
    report: Report,
    shard: impl Fn(&mut [Pass; N], &mut Rng) -> Result<T, Error> + Sync,
    mut checkpoint: impl FnMut([Network; N], T) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut optimisers: Vec<Optimiser> = networks.iter().flat_map(|layers| optimisers(layers)).collect();
    let mut tally = T::default();
    for step in 1..=schedule.steps {
        // Accumulate.
        let run_shard = |index: usize| {
            let mut passes = networks.each_ref().map(|layers| Pass::new(layers));
            let figures = shard(&mut passes, &mut Rng::new(seed, step * SHARDS + index))?;
            let gradients: Vec<Gradient> = passes.into_iter().flat_map(|pass| pass.gradients).collect();
            Ok((gradients, figures))
        };
        let shards: Vec<_> = (0..SHARDS).into_par_iter().map(run_shard).collect::<Result<_, Error>>()?;

        // Merge.
        let mut layers: Vec<&mut Layer> = networks.iter_mut().flatten().collect();
        let mut totals: Vec<Gradient> = layers.iter().map(|layer| Gradient::zeros(layer)).collect();
        for (gradients, figures) in shards {
            for (total, gradient) in totals.iter_mut().zip(&gradients) {
                total.add(gradient);
            }
            tally.add(figures);
        }

        // Update.
        let rate = schedule.rate_at(step);
        (&mut layers, &mut optimisers, &totals)
            .into_par_iter()
            .try_for_each(|(layer, optimiser, gradient)| optimiser.step(layer, gradient, rate))?;

        if step % STEPS_PER_CHECKPOINT == 0 || step == schedule.steps {
            report(&format!("step {step} of {}: {}", schedule.steps, tally.summary()));
            let built: Vec<Network> = networks.iter().cloned().map(Network::new).collect::<Result<_, _>>()?;
            checkpoint(std::array::from_fn(|index| built[index].clone()), std::mem::take(&mut tally))?;
        }
    }
    Ok(())
}
