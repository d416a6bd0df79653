use cantus_math::vectorised;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder, s};
use serde::{Deserialize, Serialize};

use crate::{Error, Shape, Tap, require};

/// Keeps the scale of an all-zero frame finite.
const LEAST_MEAN_SQUARE: f32 = 1e-5;

/// A layer and its weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Layer {
    shape: Shape,
    weights: Array2<f32>,
    biases: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    shape: Shape,
    /// Little-endian 16-bit floats.
    #[serde(with = "serde_bytes")]
    weights: Vec<u8>,
    biases: Vec<f32>,
}

impl From<Layer> for Stored {
    fn from(layer: Layer) -> Self {
        let weights = cantus_math::to_half_bytes(&cantus_math::flat(&layer.weights));
        Self { shape: layer.shape, weights, biases: layer.biases }
    }
}

impl TryFrom<Stored> for Layer {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::new(stored.shape, cantus_math::from_half_bytes(&stored.weights), stored.biases)
    }
}

/// A layer's working values, kept between calls to save allocations, and for a trainer to read.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// The input after normalisation, followed by zeros for the last windows.
    pub input: Vec<f32>,
    /// The factor by which each frame was normalised.
    pub scales: Vec<f32>,
    /// The output before the input is added to it.
    pub output: Vec<f32>,
}

impl Layer {
    /// `weights` holds `taps * span` rows of `outputs` values; there is a bias for each output.
    pub fn new(shape: Shape, weights: Vec<f32>, biases: Vec<f32>) -> Result<Self, Error> {
        shape.check()?;
        require(
            cantus_math::all_finite(&weights) && cantus_math::all_finite(&biases),
            "a weight is NaN or infinite",
        )?;
        require(biases.len() == shape.outputs, "the biases do not fit the shape")?;
        let weights = Array2::from_shape_vec((shape.taps * shape.span, shape.outputs), weights);
        Ok(Self {
            shape,
            weights: weights.map_err(|_| Error::Invalid("the weights do not fit the shape"))?,
            biases,
        })
    }

    /// The layer's form.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The weights, `taps * span` by `outputs`.
    pub fn weights(&self) -> ArrayView2<'_, f32> {
        self.weights.view()
    }

    /// The biases.
    pub fn biases(&self) -> &[f32] {
        &self.biases
    }

    /// The weights and the biases, for a trainer to change.
    pub fn parameters_mut(&mut self) -> (ArrayViewMut2<'_, f32>, &mut [f32]) {
        (self.weights.view_mut(), &mut self.biases)
    }

    /// The overlapping windows that a tap reads from a traced input, positions by span.
    pub fn windows<'a>(&self, trace: &'a Trace, tap: &Tap) -> Result<ArrayView2<'a, f32>, Error> {
        let layout = (tap.positions.len(), self.shape.span).strides((self.shape.step, 1));
        let input = trace.input.get(tap.input_start..).unwrap_or_default();
        ArrayView2::from_shape(layout, input).map_err(|_| Error::Width(self.shape.inputs))
    }

    /// Replaces `frames`, laid out row after row, by the layer's output.
    pub fn run(&self, frames: &mut Vec<f32>, trace: &mut Trace) -> Result<(), Error> {
        let shape = &self.shape;
        if !frames.len().is_multiple_of(shape.inputs) {
            return Err(Error::Width(shape.inputs));
        }
        let count = frames.len() / shape.inputs;
        self.prepare_input(frames, trace);

        let mut output = std::mem::take(&mut trace.output);
        let biases = self.biases.repeat(shape.positions());
        output.clear();
        (0..count).for_each(|_| output.extend_from_slice(&biases));
        let mut rows = ArrayViewMut2::from_shape((count * shape.positions(), shape.outputs), &mut output[..])
            .map_err(|_| Error::Width(shape.inputs))?;
        for tap in shape.products(count) {
            let weights = self.weights.slice(s![tap.weight_rows.clone(), ..]);
            cantus_math::add_product(
                self.windows(trace, &tap)?,
                weights,
                rows.slice_mut(s![tap.positions, ..]),
            )?;
        }

        if shape.rectify {
            vectorised!(output.iter_mut().for_each(|sum| *sum = if *sum < 0.0 { 0.0 } else { *sum }));
        }
        if shape.residual {
            cantus_math::add_scaled(frames, 1.0, &output);
        } else {
            frames.clone_from(&output);
        }
        trace.output = output;
        Ok(())
    }

    fn prepare_input(&self, frames: &[f32], trace: &mut Trace) {
        trace.input.clear();
        trace.scales.clear();
        if self.shape.normalise {
            for frame in frames.chunks_exact(self.shape.inputs) {
                let scale =
                    (cantus_math::dot(frame, frame) / frame.len() as f32 + LEAST_MEAN_SQUARE).sqrt().recip();
                trace.input.extend(frame.iter().map(|value| value * scale));
                trace.scales.push(scale);
            }
        } else {
            trace.input.extend_from_slice(frames);
        }
        trace.input.resize(frames.len() + self.shape.span, 0.0);
    }
}
