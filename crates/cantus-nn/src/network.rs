use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::{Error, Layer, Trace, require};

/// Layers, each fed by the one before.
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

    /// The former name of [`Network::receptive_field`].
    #[deprecated(note = "use `receptive_field`")]
    pub fn reach(&self) -> usize {
        self.receptive_field()
    }

    /// An output frame for each input frame. Each layer sees zeros beyond the ends.
    pub fn run(&self, frames: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        if frames.ncols() != self.inputs() {
            return Err(Error::Width(self.inputs()));
        }
        let mut values = frames.as_standard_layout().as_slice().unwrap_or_default().to_vec();
        let mut trace = Trace::default();
        let finite_input = cantus_math::all_finite(&values);
        self.layers.iter().try_for_each(|layer| layer.run(&mut values, &mut trace))?;
        if !(finite_input && cantus_math::all_finite(&values)) {
            return Err(Error::NotFinite);
        }
        Array2::from_shape_vec((frames.nrows(), self.outputs()), values)
            .map_err(|_| Error::Width(self.inputs()))
    }
}
