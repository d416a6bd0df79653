//! The networks' layers, and their first weights.

use cantus::acoustic::{NeuralModel, Spectra};
use cantus_nn::{Layer, Shape};

use crate::{Error, Rng};

/// The units of a time-delay layer.
pub const WIDTH: usize = 256;
/// The channels of a convolution over time and frequency.
pub const CHANNELS: usize = 32;
/// Mid and side.
pub const INPUT_CHANNELS: usize = 2;
/// The dilations of the acoustic model's time-delay layers, in frames. With the convolutions they give a receptive
/// field of 46 frames, 0.9 s, to each side.
const DILATIONS: [usize; 9] = [1, 2, 4, 8, 1, 16, 2, 6, 1];

/// A residual layer of a time-delay neural network (TDNN).
pub fn time_delay(dilation: usize) -> Shape {
    Shape { taps: 3, dilation, normalise: true, residual: true, ..Shape::dense(WIDTH, WIDTH) }
}

/// A layer without a rectifier.
pub fn linear(inputs: usize, outputs: usize) -> Shape {
    Shape { normalise: true, rectify: false, ..Shape::dense(inputs, outputs) }
}

/// A convolution over three frames and `kernel` of the input's `bands`, each of `channels` values.
pub fn convolution(bands: usize, channels: usize, kernel: usize, stride: usize) -> Shape {
    let dense = Shape::dense(bands * channels, CHANNELS);
    Shape { span: kernel * channels, step: stride * channels, taps: 3, ..dense }
}

/// The acoustic model, a CNN-TDNN: four convolutions over time and frequency, which make small shifts of pitch and
/// formants look alike, then time-delay layers that widen the receptive field.
pub fn acoustic_shapes() -> Vec<Shape> {
    let last_bands = Spectra::BANDS / 4;
    let residual = |dilation| Shape { residual: true, dilation, ..convolution(last_bands, CHANNELS, 3, 1) };
    let mut shapes = vec![
        convolution(Spectra::BANDS, INPUT_CHANNELS, 6, 2),
        convolution(Spectra::BANDS / 2, CHANNELS, 4, 2),
        residual(1),
        residual(2),
        linear(last_bands * CHANNELS, WIDTH),
    ];
    shapes.extend(DILATIONS.map(time_delay));
    shapes.push(linear(WIDTH, NeuralModel::CLASSES));
    shapes
}

/// A layer with normal weights that keep the signal's variance (He et al., 2015). A residual branch starts smaller,
/// so that a deep stack begins near the identity.
pub fn random_layer(shape: Shape, rng: &mut Rng) -> Result<Layer, Error> {
    let gain = match shape {
        Shape { residual: true, .. } => 0.25,
        Shape { rectify: true, .. } => 2.0,
        _ => 1.0,
    };
    let fan_in = shape.taps * shape.span;
    let deviation = (gain / fan_in as f32).sqrt();
    let weights = (0..fan_in * shape.outputs).map(|_| deviation * rng.normal()).collect();
    Ok(Layer::new(shape, weights, vec![0.0; shape.outputs])?)
}

pub fn random_layers(shapes: &[Shape], rng: &mut Rng) -> Result<Vec<Layer>, Error> {
    shapes.iter().map(|&shape| random_layer(shape, rng)).collect()
}
