#![doc = include_str!("../README.md")]
#![no_std]

/// The neural scorer, the default.
pub static NEURAL: &[u8] = include_bytes!("../models/neural.model");
/// The Gaussian mixtures.
pub static GMM: &[u8] = include_bytes!("../models/gmm.model");
