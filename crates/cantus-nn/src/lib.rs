#![doc = include_str!("../README.md")]

mod bytes;
mod error;
mod layer;
mod network;
mod shape;

pub use error::Error;
pub use layer::{Layer, Trace};
pub use network::Network;
pub use shape::{Shape, Tap};
