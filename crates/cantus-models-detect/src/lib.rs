#![doc = include_str!("../README.md")]
#![no_std]

/// The network.
pub static DETECTOR: &[u8] = include_bytes!("../models/detector.model");
