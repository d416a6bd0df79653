//! Trains networks on an endless stream of song-like mixtures.

mod backward;
mod descent;
mod detector;
mod optimiser;
mod phones;
mod sequence;
mod voice;

use cantus_nn::{Layer, Shape};

pub use self::descent::Schedule;
pub use self::detector::train_detector;
pub use self::phones::{train_phones, train_sequences};
pub use self::voice::train_voice;
use crate::Dice;

fn random_layer(shape: Shape, dice: &mut Dice) -> Result<Layer, cantus_nn::Error> {
    let fan_in = shape.taps * shape.span;
    let spread = (if shape.residual {
        0.25
    } else if shape.rectify {
        2.0
    } else {
        1.0
    } / fan_in as f32)
        .sqrt();
    Layer::new(
        shape,
        (0..fan_in * shape.outputs).map(|_| spread * dice.normal()).collect(),
        vec![0.0; shape.outputs],
    )
}

fn logistic(logit: f32) -> f32 {
    (1.0 + (-logit.max(-15.0)).exp()).recip()
}

/// An output layer.
fn linear(inputs: usize, outputs: usize) -> Shape {
    Shape { normalise: true, rectify: false, ..Shape::dense(inputs, outputs) }
}
