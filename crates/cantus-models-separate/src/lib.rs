#![doc = include_str!("../README.md")]
#![no_std]

/// The networks that estimate a voice's pitch and its share of the spectrum.
pub static VOICE: &[u8] = include_bytes!("../models/voice.model");
