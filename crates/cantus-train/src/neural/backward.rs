//! Backpropagation through a layer. The gradients are written out because a general autodiff library (candle 0.11) reached 6% to
//! 47% of the machine's matrix speed on these layers.

use cantus_math::{add_product, add_scaled, vectorised};
use cantus_nn::{Layer, Shape, Trace};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder, s};

/// The gradient of a layer's parameters.
#[derive(Debug, Clone)]
pub struct Gradient {
    pub weights: Array2<f32>,
    pub biases: Vec<f32>,
}

impl Gradient {
    pub fn zeros(layer: &Layer) -> Self {
        Self { weights: Array2::zeros(layer.weights().dim()), biases: vec![0.0; layer.biases().len()] }
    }

    pub fn add(&mut self, other: &Self) {
        self.weights += &other.weights;
        add_scaled(&mut self.biases, 1.0, &other.biases);
    }
}

/// Adds the layer's share to `parameters`. If `pass_on`, also turns `gradient` from that of the layer's output into
/// that of its input. The trace's output is used up.
pub fn backward(
    layer: &Layer,
    trace: &mut Trace,
    gradient: &mut Vec<f32>,
    parameters: &mut Gradient,
    pass_on: bool,
) -> Result<(), cantus_nn::Error> {
    let shape = layer.shape();
    through_rectifier(shape, &mut trace.output, gradient);
    add_bias_gradient(shape, &trace.output, &mut parameters.biases);

    let frames = gradient.len() / shape.width();
    let deltas = ArrayView2::from_shape((frames * shape.positions(), shape.outputs), &trace.output[..])
        .map_err(|_| cantus_nn::Error::Width(shape.inputs))?;
    let mut of_input = vec![0.0; if pass_on { trace.input.len() } else { 0 }];
    for tap in shape.products(frames) {
        let deltas = deltas.slice(s![tap.positions.clone(), ..]);
        let weight_rows = s![tap.weight_rows.clone(), ..];
        add_product(layer.windows(trace, &tap)?.t(), deltas, parameters.weights.slice_mut(weight_rows))?;
        if pass_on {
            let weights = layer.weights().slice_move(weight_rows);
            add_input_gradient(shape, deltas, weights, &mut of_input[tap.input_start..])?;
        }
    }
    if !pass_on {
        return Ok(());
    }

    of_input.truncate(frames * shape.inputs);
    through_normalisation(shape, trace, &mut of_input);
    if shape.residual {
        add_scaled(gradient, 1.0, &of_input);
    } else {
        *gradient = of_input;
    }
    Ok(())
}

/// Replaces each output by the gradient before the rectifier.
fn through_rectifier(shape: &Shape, outputs: &mut [f32], gradient: &[f32]) {
    let threshold = if shape.rectify { 0.0 } else { f32::NEG_INFINITY };
    vectorised! {
        for (output, &slope) in outputs.iter_mut().zip(gradient) {
            *output = if *output > threshold { slope } else { 0.0 };
        }
    }
}

fn add_bias_gradient(shape: &Shape, deltas: &[f32], biases: &mut [f32]) {
    // Summing over frames first adds long rows, which is faster.
    let mut over_frames = vec![0.0; shape.width()];
    for frame in deltas.chunks_exact(shape.width()) {
        add_scaled(&mut over_frames, 1.0, frame);
    }
    for position in over_frames.chunks_exact(shape.outputs) {
        add_scaled(biases, 1.0, position);
    }
}

/// Adds one tap's share to the gradient of the input that it read.
fn add_input_gradient(
    shape: &Shape,
    deltas: ArrayView2<f32>,
    weights: ArrayView2<f32>,
    of_input: &mut [f32],
) -> Result<(), cantus_nn::Error> {
    // Windows overlap, so they are written a step's width at a time.
    for offset in (0..shape.span).step_by(shape.step) {
        let width = shape.step.min(shape.span - offset);
        let layout = (deltas.nrows(), width).strides((shape.step, 1));
        let target = ArrayViewMut2::from_shape(layout, &mut of_input[offset..])
            .map_err(|_| cantus_nn::Error::Width(shape.inputs))?;
        add_product(deltas, weights.slice(s![offset..offset + width, ..]).t(), target)?;
    }
    Ok(())
}

/// RMS normalisation ignores a change along the frame itself, so that part of the gradient is removed. A layer that
/// does not normalise has no scales.
fn through_normalisation(shape: &Shape, trace: &Trace, gradient: &mut [f32]) {
    let frames = gradient.chunks_exact_mut(shape.inputs).zip(trace.input.chunks_exact(shape.inputs));
    for ((slopes, inputs), scale) in frames.zip(&trace.scales) {
        let along_input = cantus_math::dot(slopes, inputs) / shape.inputs as f32;
        vectorised! {
            for (slope, input) in slopes.iter_mut().zip(inputs) {
                *slope = (*slope - input * along_input) * scale;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::abs_diff_eq;

    use super::*;
    use crate::Rng;
    use crate::neural::architecture::random_layer;

    const FRAMES: usize = 6;

    fn check_gradients(shape: Shape, rng: &mut Rng) {
        let layer = random_layer(shape, rng).unwrap();
        let input: Vec<f32> = (0..FRAMES * shape.inputs).map(|_| rng.normal()).collect();
        let slopes: Vec<f32> = (0..FRAMES * shape.width()).map(|_| rng.normal()).collect();
        let loss = |layer: &Layer, mut values: Vec<f32>, trace: &mut Trace| {
            layer.run(&mut values, trace).unwrap();
            cantus_math::dot(&values, &slopes)
        };
        let mut trace = Trace::default();
        let before = loss(&layer, input.clone(), &mut trace);
        let mut of_input = slopes.clone();
        let mut parameters = Gradient::zeros(&layer);
        backward(&layer, &mut trace, &mut of_input, &mut parameters, true).unwrap();

        // A nudge may cross a rectifier's corner, but not in both directions.
        let mut check = |expected: f32, nudge: &dyn Fn(&mut Layer, &mut [f32], f32)| {
            let measured = [1e-3, -1e-3].map(|step| {
                let mut layer = layer.clone();
                let mut input = input.clone();
                nudge(&mut layer, &mut input, step);
                (loss(&layer, input, &mut trace) - before) / step
            });
            let agrees = measured.iter().any(|&slope| abs_diff_eq!(slope, expected, epsilon = 0.02));
            assert!(agrees, "{shape:?}: {measured:?} is not {expected}");
        };
        for (index, &slope) in of_input.iter().enumerate() {
            check(slope, &|_, input, step| input[index] += step);
        }
        for (index, &slope) in parameters.weights.indexed_iter() {
            check(slope, &|layer, _, step| layer.parameters_mut().0[index] += step);
        }
        for (index, &slope) in parameters.biases.iter().enumerate() {
            check(slope, &|layer, _, step| layer.parameters_mut().1[index] += step);
        }
    }

    #[test]
    fn gradients_match_finite_differences() {
        let rng = &mut Rng::new("test", 0);
        check_gradients(
            Shape { span: 5, step: 2, taps: 3, dilation: 2, residual: true, ..Shape::dense(8, 2) },
            rng,
        );
        check_gradients(Shape { taps: 3, normalise: true, residual: true, ..Shape::dense(8, 8) }, rng);
        check_gradients(Shape { normalise: true, rectify: false, ..Shape::dense(8, 3) }, rng);
    }
}
