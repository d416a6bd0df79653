//! Layers against their definition.

use approx::assert_abs_diff_eq;
use cantus_nn::{Error, Layer, Network, Shape};
use ndarray::{Array2, s};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

fn values(count: usize, seed: u64) -> Vec<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-0.5..0.5)).collect()
}

fn layers() -> Vec<Layer> {
    let shapes = [
        Shape { span: 6, step: 2, taps: 3, ..Shape::dense(400, 4) },
        Shape { span: 12, step: 4, taps: 3, dilation: 2, residual: true, ..Shape::dense(800, 4) },
        Shape { normalise: true, rectify: false, taps: 5, dilation: 3, ..Shape::dense(800, 7) },
    ];
    shapes
        .map(|shape| {
            Layer::new(shape, values(shape.taps * shape.span * shape.outputs, 1), values(shape.outputs, 2))
                .unwrap()
        })
        .into()
}

fn input(frames: usize) -> Array2<f32> {
    Array2::from_shape_vec((frames, 400), values(frames * 400, 3)).unwrap()
}

/// The weighted sum at one position of one frame. `input` holds all the frames, row after row.
fn naive_sum(layer: &Layer, input: &[f32], frame: usize, position: usize, output: usize) -> f32 {
    let shape = layer.shape();
    let mut sum = layer.biases()[output];
    for tap in 0..shape.taps {
        let Some(source) = (frame + tap * shape.dilation).checked_sub(shape.taps / 2 * shape.dilation) else {
            continue;
        };
        let window = input.iter().skip(source * shape.inputs + position * shape.step).take(shape.span);
        for (offset, value) in window.enumerate() {
            sum += value * layer.weights()[[tap * shape.span + offset, output]];
        }
    }
    sum
}

fn naive(input: Array2<f32>, layer: &Layer) -> Array2<f32> {
    let shape = layer.shape();
    let mut normalised = input.clone();
    if shape.normalise {
        for mut frame in normalised.rows_mut() {
            frame /= (frame.dot(&frame) / shape.inputs as f32 + 1e-5).sqrt();
        }
    }
    let values = cantus_math::flat(&normalised);
    Array2::from_shape_fn((input.nrows(), shape.width()), |(frame, column)| {
        let sum = naive_sum(layer, &values, frame, column / shape.outputs, column % shape.outputs);
        let activation = if shape.rectify { sum.max(0.0) } else { sum };
        if shape.residual { activation + input[[frame, column]] } else { activation }
    })
}

#[test]
fn a_network_computes_its_definition() {
    let network = Network::new(layers()).unwrap();
    for frames in [0, 1, 4, 300] {
        let expected = layers().iter().fold(input(frames), naive);
        assert_abs_diff_eq!(network.run(input(frames).view()).unwrap(), expected, epsilon = 1e-3);
    }
}

#[test]
fn a_strided_input_gives_the_result_of_its_copy() {
    let network = Network::new(layers()).unwrap();
    let frames = input(20);
    let strided = frames.slice(s![..;-2, ..]);
    assert_eq!(network.run(strided), network.run(strided.as_standard_layout().view()));
}

#[test]
fn pieces_that_overlap_by_the_receptive_field_agree_with_the_whole() {
    let network = Network::new(layers()).unwrap();
    let frames = input(60);
    let margin = network.receptive_field();
    let whole = network.run(frames.view()).unwrap();
    let piece = network.run(frames.slice(s![25 - margin..30 + margin, ..])).unwrap();
    assert_abs_diff_eq!(piece.slice(s![margin..margin + 5, ..]), whole.slice(s![25..30, ..]), epsilon = 1e-4);
}

#[test]
fn a_stored_network_is_close() {
    let network = Network::new(layers()).unwrap();
    let stored: Network = postcard::from_bytes(&postcard::to_stdvec(&network).unwrap()).unwrap();
    let expected = network.run(input(9).view()).unwrap();
    assert_abs_diff_eq!(stored.run(input(9).view()).unwrap(), expected, epsilon = 0.05);
}

#[test]
fn bad_networks_and_inputs_are_refused() {
    let network = Network::new(layers()).unwrap();
    assert!(postcard::from_bytes::<Network>(&[0]).is_err());
    assert!(matches!(Network::new(layers().into_iter().rev().collect()), Err(Error::Invalid(_))));
    assert_eq!(network.run(Array2::zeros((2, 3)).view()), Err(Error::Width(400)));
    assert_eq!(network.run((input(2) * f32::NAN).view()), Err(Error::NotFinite));
}
