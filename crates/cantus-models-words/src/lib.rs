#![doc = include_str!("../README.md")]
#![no_std]

/// The trigram model.
pub static ENGLISH: &[u8] = include_bytes!("../models/en.words");
