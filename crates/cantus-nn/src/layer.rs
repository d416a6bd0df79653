//! One layer: normalisation, a convolution, a rectifier and a residual connection, each but the convolution optional.

use cantus_math::{all_finite, vectorised};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder, s};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};
use crate::shape::{Shape, Tap};

/// Keeps the scale of an all-zero frame finite.
const RMS_NORM_EPSILON: f32 = 1e-5;

/// A layer and its weights.
///
/// ```
/// use cantus_nn::{Layer, Shape, Trace};
///
/// // The rectified difference of a frame's two values.
/// let layer = Layer::new(Shape::dense(2, 1), vec![1.0, -1.0], vec![0.0])?;
/// let mut frames = vec![5.0, 2.0, 2.0, 5.0];
/// layer.run(&mut frames, &mut Trace::default())?;
/// assert_eq!(frames, [3.0, 0.0]);
/// # Ok::<(), cantus_nn::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredLayer", into = "StoredLayer")]
pub struct Layer {
    shape: Shape,
    weights: Array2<f32>,
    biases: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct StoredLayer {
    shape: Shape,
    /// Little-endian 16-bit floats.
    #[serde(with = "crate::bytes")]
    weights: Vec<u8>,
    biases: Vec<f32>,
}

impl From<Layer> for StoredLayer {
    fn from(layer: Layer) -> Self {
        let weights = cantus_math::to_half_bytes(&cantus_math::flat(&layer.weights));
        Self { shape: layer.shape, weights, biases: layer.biases }
    }
}

impl TryFrom<StoredLayer> for Layer {
    type Error = Error;

    fn try_from(stored: StoredLayer) -> Result<Self, Error> {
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
    ///
    /// # Errors
    /// [`Error::Invalid`] if the shape is impossible, or the values are not finite or do not fit it.
    pub fn new(shape: Shape, weights: Vec<f32>, biases: Vec<f32>) -> Result<Self, Error> {
        shape.check()?;
        require(all_finite(&weights) && all_finite(&biases), "a weight is NaN or infinite")?;
        require(biases.len() == shape.outputs, "the biases do not fit the shape")?;
        let weights = Array2::from_shape_vec((shape.taps * shape.span, shape.outputs), weights)
            .map_err(|_| Error::Invalid("the weights do not fit the shape"))?;
        Ok(Self { shape, weights, biases })
    }

    /// The layer's shape.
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
    ///
    /// # Errors
    /// [`Error::Width`] if the tap reaches past the input.
    pub fn windows<'a>(&self, trace: &'a Trace, tap: &Tap) -> Result<ArrayView2<'a, f32>, Error> {
        let layout = (tap.positions.len(), self.shape.span).strides((self.shape.step, 1));
        let input = trace.input.get(tap.input_start..).ok_or(Error::Width(self.shape.inputs))?;
        ArrayView2::from_shape(layout, input).map_err(|_| Error::Width(self.shape.inputs))
    }

    /// Replaces `frames`, laid out row after row, by the layer's output.
    ///
    /// # Errors
    /// [`Error::Width`] if `frames` does not hold whole frames.
    pub fn run(&self, frames: &mut Vec<f32>, trace: &mut Trace) -> Result<(), Error> {
        let shape = &self.shape;
        if !frames.len().is_multiple_of(shape.inputs) {
            return Err(Error::Width(shape.inputs));
        }
        self.prepare_input(frames, trace);
        self.activate(frames.len() / shape.inputs, trace)?;
        if shape.residual {
            cantus_math::add_scaled(frames, 1.0, &trace.output);
        } else {
            frames.clone_from(&trace.output);
        }
        Ok(())
    }

    /// As [`Self::run`] on whole frames, but leaves nothing for a trainer, so buffers are swapped instead of copied.
    pub(crate) fn infer(&self, frames: &mut Vec<f32>, trace: &mut Trace) -> Result<(), Error> {
        let shape = &self.shape;
        if shape.residual {
            return self.run(frames, trace);
        }
        let length = frames.len();
        if shape.normalise {
            self.prepare_input(frames, trace);
        } else {
            std::mem::swap(frames, &mut trace.input);
            trace.input.resize(length + shape.span, 0.0);
        }
        self.activate(length / shape.inputs, trace)?;
        std::mem::swap(frames, &mut trace.output);
        Ok(())
    }

    /// Makes the trace's output of its input.
    fn activate(&self, frames: usize, trace: &mut Trace) -> Result<(), Error> {
        let mut output = std::mem::take(&mut trace.output);
        self.convolve(trace, frames, &mut output)?;
        if self.shape.rectify {
            vectorised! {
                for sum in &mut output {
                    *sum = if *sum < 0.0 { 0.0 } else { *sum };
                }
            }
        }
        trace.output = output;
        Ok(())
    }

    /// Fills the trace's input and scales.
    fn prepare_input(&self, frames: &[f32], trace: &mut Trace) {
        trace.input.clear();
        trace.scales.clear();
        if self.shape.normalise {
            for frame in frames.chunks_exact(self.shape.inputs) {
                let mean_square = cantus_math::dot(frame, frame) / frame.len() as f32;
                let scale = (mean_square + RMS_NORM_EPSILON).sqrt().recip();
                trace.input.extend(frame.iter().map(|value| value * scale));
                trace.scales.push(scale);
            }
        } else {
            trace.input.extend_from_slice(frames);
        }
        trace.input.resize(frames.len() + self.shape.span, 0.0);
    }

    /// Sets `output` to the biases plus every tap's product. The windows are strided views of the input, so nothing is
    /// unfolded into a copy (no im2col).
    fn convolve(&self, trace: &Trace, frames: usize, output: &mut Vec<f32>) -> Result<(), Error> {
        let shape = &self.shape;
        let frame_biases = self.biases.repeat(shape.positions());
        output.clear();
        // The next layer may take this buffer as its input, and pad it.
        output.reserve_exact((frames + 1) * frame_biases.len());
        for _ in 0..frames {
            output.extend_from_slice(&frame_biases);
        }
        let mut rows =
            ArrayViewMut2::from_shape((frames * shape.positions(), shape.outputs), &mut output[..])
                .expect("a row of biases was appended for each position");
        for tap in shape.products(frames) {
            let windows = self.windows(trace, &tap)?;
            let weights = self.weights.slice(s![tap.weight_rows, ..]);
            cantus_math::add_product(windows, weights, rows.slice_mut(s![tap.positions, ..]))?;
        }
        Ok(())
    }
}
