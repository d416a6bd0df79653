//! Layers against their definition.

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

fn naive(input: Array2<f32>, layer: &Layer) -> Array2<f32> {
    let (shape, mut seen) = (layer.shape(), input.clone());
    for mut frame in seen.rows_mut().into_iter().filter(|_| shape.normalise) {
        frame /= (frame.dot(&frame) / shape.inputs as f32 + 1e-5).sqrt();
    }
    Array2::from_shape_fn((input.nrows(), shape.width()), |(frame, column)| {
        let (position, output) = (column / shape.outputs, column % shape.outputs);
        let term = |row: usize| {
            let source =
                (frame + row / shape.span * shape.dilation).checked_sub(shape.taps / 2 * shape.dilation)?;
            let value =
                seen.as_slice()?.get(source * shape.inputs + position * shape.step + row % shape.span)?;
            Some(value * layer.weights()[[row, output]])
        };
        let sum = layer.biases()[output] + (0..shape.taps * shape.span).filter_map(term).sum::<f32>();
        (if shape.rectify { sum.max(0.0) } else { sum })
            + if shape.residual { input[[frame, column]] } else { 0.0 }
    })
}

fn largest(difference: Array2<f32>) -> f32 {
    difference.fold(0.0, |largest, value| value.abs().max(largest))
}

#[test]
fn a_network_computes_its_definition() {
    let network = Network::new(layers()).unwrap();
    for frames in [0, 1, 4, 300] {
        assert!(
            largest(network.run(input(frames).view()).unwrap() - layers().iter().fold(input(frames), naive))
                < 1e-3
        );
    }
}

#[test]
fn pieces_that_overlap_by_the_reach_agree_with_the_whole() {
    let (network, frames) = (Network::new(layers()).unwrap(), input(60));
    let reach = network.receptive_field();
    let piece = network.run(frames.slice(s![25 - reach..30 + reach, ..])).unwrap();
    assert!(
        largest(
            &piece.slice(s![reach..reach + 5, ..])
                - &network.run(frames.view()).unwrap().slice(s![25..30, ..])
        ) < 1e-4
    );
}

#[test]
fn a_stored_network_is_close_and_bad_ones_are_refused() {
    let network = Network::new(layers()).unwrap();
    let bytes = postcard::to_stdvec(&network).unwrap();
    let stored: Network = postcard::from_bytes(&bytes).unwrap();
    assert!(largest(stored.run(input(9).view()).unwrap() - network.run(input(9).view()).unwrap()) < 0.05);
    assert!(postcard::from_bytes::<Network>(&[0]).is_err());
    assert!(matches!(Network::new(layers().into_iter().rev().collect()), Err(Error::Invalid(_))));
    assert_eq!(network.run(Array2::zeros((2, 3)).view()), Err(Error::Width(400)));
    assert_eq!(network.run((input(2) * f32::NAN).view()), Err(Error::NotFinite));
}
