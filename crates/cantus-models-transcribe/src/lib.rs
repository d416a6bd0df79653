#![doc = include_str!("../README.md")]
#![no_std]

/// The network.
pub static RECOGNISER: &[u8] = include_bytes!("../models/recogniser.model");
