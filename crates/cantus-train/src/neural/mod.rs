//! Trains networks on an endless stream of song-like mixtures.

mod backward;
mod descent;
mod optimiser;
mod phones;
mod voice;

use cantus_nn::{Layer, Shape};

pub use self::descent::Schedule;
pub use self::phones::train_phones;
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

/// An output layer.
fn linear(inputs: usize, outputs: usize) -> Shape {
    Shape { normalise: true, rectify: false, ..Shape::dense(inputs, outputs) }
}
