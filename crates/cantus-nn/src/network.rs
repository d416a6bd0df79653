//! A stack of layers.

use std::cell::Cell;

use cantus_math::all_finite;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};
use crate::layer::{Layer, Trace};

/// A workspace is kept while each of its three buffers has at most this many values: 16 MB.
const MOST_KEPT_VALUES: usize = 4 << 20;

/// The buffers that a run works in.
#[derive(Default)]
struct Workspace {
    values: Vec<f32>,
    trace: Trace,
}

thread_local! {
    /// Kept from run to run. With fresh buffers, page faults took a tenth of the time of a network.
    static WORKSPACE: Cell<Workspace> = Cell::default();
}

/// Layers, each fed by the one before. With taps over time it is a time-delay neural network (TDNN).
///
/// ```
/// use cantus_nn::{Layer, Network, Shape};
///
/// let mean_of_three = |dilation| {
///     let shape = Shape { taps: 3, dilation, ..Shape::dense(1, 1) };
///     Layer::new(shape, vec![1.0 / 3.0; 3], vec![0.0])
/// };
/// let network = Network::new(vec![mean_of_three(1)?, mean_of_three(3)?])?;
/// assert_eq!(network.receptive_field(), 4);
/// assert_eq!(network.run(ndarray::Array2::ones((20, 1)).view())?.dim(), (20, 1));
/// # Ok::<(), cantus_nn::Error>(())
/// ```
#[doc(alias = "tdnn", alias = "cnn")]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Layer>", into = "Vec<Layer>")]
pub struct Network {
    layers: Vec<Layer>,
}

impl TryFrom<Vec<Layer>> for Network {
    type Error = Error;

    fn try_from(layers: Vec<Layer>) -> Result<Self, Error> {
        Self::new(layers)
    }
}

impl From<Network> for Vec<Layer> {
    fn from(network: Network) -> Self {
        network.layers
    }
}

impl Network {
    /// Checks that the layers fit together.
    ///
    /// # Errors
    /// [`Error::Invalid`] if there are none, or one does not take the width that the one before gives.
    pub fn new(layers: Vec<Layer>) -> Result<Self, Error> {
        require(!layers.is_empty(), "there are no layers")?;
        require(
            layers.array_windows().all(|[a, b]| a.shape().width() == b.shape().inputs),
            "the layers' widths differ",
        )?;
        Ok(Self { layers })
    }

    /// The layers.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The values in an input frame.
    pub fn inputs(&self) -> usize {
        self.layers[0].shape().inputs
    }

    /// The values in an output frame.
    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].shape().width()
    }

    /// The receptive field, as the frames to each side that an output frame depends on. Pieces of a long input
    /// that overlap by this much give the same result as the whole.
    pub fn receptive_field(&self) -> usize {
        self.layers.iter().map(|layer| layer.shape().receptive_field()).sum()
    }

    /// An output frame for each input frame. Each layer sees zeros beyond the ends.
    ///
    /// # Errors
    /// [`Error::Width`] for frames of another width, and [`Error::NotFinite`] for NaN or infinity.
    pub fn run(&self, frames: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        if frames.ncols() != self.inputs() {
            return Err(Error::Width(self.inputs()));
        }
        let Workspace { mut values, mut trace } = WORKSPACE.take();
        values.clear();
        values.extend_from_slice(&cantus_math::flat(frames));
        if !all_finite(&values) {
            return Err(Error::NotFinite);
        }
        for layer in &self.layers {
            layer.infer(&mut values, &mut trace)?;
        }
        if !all_finite(&values) {
            return Err(Error::NotFinite);
        }
        let outputs = values.clone();
        if [&values, &trace.input, &trace.output].iter().all(|buffer| buffer.capacity() <= MOST_KEPT_VALUES) {
            WORKSPACE.set(Workspace { values, trace });
        }
        let shape = (frames.nrows(), self.outputs());
        Ok(Array2::from_shape_vec(shape, outputs).expect("every layer keeps the number of frames"))
    }
}
