//! Gradients of a layer. They are written out because a general autodiff library (candle 0.11) reached 6% to
//! 47% of the machine's matrix speed on these layers.

use cantus_math::{add_product, add_scaled, vectorised};
use cantus_nn::{Layer, Trace};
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
}

/// Adds to `gradient`. If `pass_on`, also turns `flow` from the gradient of the output into that of the input.
/// The trace's output is used up.
pub fn backward(
    layer: &Layer,
    trace: &mut Trace,
    flow: &mut Vec<f32>,
    gradient: &mut Gradient,
    pass_on: bool,
) -> Result<(), cantus_nn::Error> {
    let shape = *layer.shape();
    let frames = flow.len() / shape.width();
    let misfit = |_| cantus_nn::Error::Width(shape.inputs);
    let least = if shape.rectify { 0.0 } else { f32::NEG_INFINITY };
    vectorised!(
        trace
            .output
            .iter_mut()
            .zip(&*flow)
            .for_each(|(output, &flow)| *output = if *output > least { flow } else { 0.0 })
    );
    let mut sums = vec![0.0; shape.width()];
    trace.output.chunks_exact(shape.width()).for_each(|frame| add_scaled(&mut sums, 1.0, frame));
    sums.chunks_exact(shape.outputs).for_each(|position| add_scaled(&mut gradient.biases, 1.0, position));
    let deltas = ArrayView2::from_shape((frames * shape.positions(), shape.outputs), &trace.output[..])
        .map_err(misfit)?;
    let mut into_input = vec![0.0; if pass_on { trace.input.len() } else { 0 }];
    for tap in shape.products(frames) {
        let deltas = deltas.slice(s![tap.positions.clone(), ..]);
        let rows = s![tap.weight_rows.clone(), ..];
        add_product(layer.windows(trace, &tap)?.t(), deltas, gradient.weights.slice_mut(rows))?;
        // Windows overlap, so they are written a step's width at a time.
        for offset in (0..shape.span).step_by(shape.step).filter(|_| pass_on) {
            let width = shape.step.min(shape.span - offset);
            let layout = (tap.positions.len(), width).strides((shape.step, 1));
            let target = ArrayViewMut2::from_shape(layout, &mut into_input[tap.input_start + offset..])
                .map_err(misfit)?;
            add_product(
                deltas,
                layer.weights().slice(rows).slice(s![offset..offset + width, ..]).t(),
                target,
            )?;
        }
    }
    if !pass_on {
        return Ok(());
    }
    into_input.truncate(frames * shape.inputs);
    let normalised = into_input.chunks_exact_mut(shape.inputs).zip(trace.input.chunks_exact(shape.inputs));
    for ((flow, input), scale) in normalised.zip(&trace.scales) {
        let along = cantus_math::dot(flow, input) / shape.inputs as f32;
        vectorised!(
            flow.iter_mut().zip(input).for_each(|(flow, input)| *flow = (*flow - input * along) * scale)
        );
    }
    if shape.residual {
        add_scaled(flow, 1.0, &into_input);
    } else {
        *flow = into_input;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use cantus_nn::Shape;

    use super::*;
    use crate::Dice;
    use crate::neural::random_layer;

    #[test]
    fn gradients_match_finite_differences() {
        let dice = &mut Dice::new("test", 0);
        let shapes = [
            Shape { span: 5, step: 2, taps: 3, dilation: 2, residual: true, ..Shape::dense(8, 2) },
            Shape { taps: 3, normalise: true, residual: true, ..Shape::dense(8, 8) },
            Shape { normalise: true, rectify: false, ..Shape::dense(8, 3) },
        ];
        for shape in shapes {
            let layer = random_layer(shape, dice).unwrap();
            let [input, slopes] =
                [8, shape.width()].map(|width| (0..6 * width).map(|_| dice.normal()).collect::<Vec<_>>());
            let loss = |layer: &Layer, mut values: Vec<f32>, trace: &mut Trace| {
                layer.run(&mut values, trace).unwrap();
                cantus_math::dot(&values, &slopes)
            };
            let (mut trace, mut flow, mut gradient) =
                (Trace::default(), slopes.clone(), Gradient::zeros(&layer));
            let before = loss(&layer, input.clone(), &mut trace);
            backward(&layer, &mut trace, &mut flow, &mut gradient, true).unwrap();
            // A nudge may cross a rectifier's corner, but not in both directions.
            let mut check = |expected: f32, nudge: &dyn Fn(&mut Layer, &mut [f32], f32)| {
                let measured = [1e-3, -1e-3].map(|step| {
                    let (mut layer, mut input) = (layer.clone(), input.clone());
                    nudge(&mut layer, &mut input, step);
                    (loss(&layer, input, &mut trace) - before) / step
                });
                assert!(
                    measured.iter().any(|slope| (slope - expected).abs() < 0.02),
                    "{shape:?}: {measured:?} is not {expected}"
                );
            };
            for (at, &slope) in flow.iter().enumerate() {
                check(slope, &|_, input, step| input[at] += step);
            }
            for (at, &slope) in gradient.weights.indexed_iter() {
                check(slope, &|layer, _, step| layer.parameters_mut().0[at] += step);
            }
            for (at, &slope) in gradient.biases.iter().enumerate() {
                check(slope, &|layer, _, step| layer.parameters_mut().1[at] += step);
            }
        }
    }
}
