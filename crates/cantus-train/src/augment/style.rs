//! What a studio's songs are like.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// What a studio's songs are like. Shares are probabilities, and levels are in decibels over the voice.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Style {
    /// The share of mixes in which the band is all but silent.
    pub solo_share: f32,
    /// The share of the others in which the band buries the voice, at 3 to 10 dB.
    pub buried_share: f32,
    /// The band's level in the rest.
    pub band_level: Range<f32>,
    /// The share of mixes with a second, unrelated band on top.
    pub second_band_share: f32,
    /// The share of backings that are one instrument playing a tune.
    pub lone_lead_share: f32,
    /// The share of voices that are multiplied into a choir.
    pub choir_share: f32,
    /// The share of voices without reverberation of their own.
    pub dry_share: f32,
    /// The share of mixes that are played in a hall, band and all.
    pub hall_share: f32,
    /// The share of mixes in mono.
    pub mono_share: f32,
    /// The share of takes that are sung up to twice as slowly.
    pub slow_share: f32,
    /// The length of a note that is held at the end of a phrase, in seconds, before any slowing.
    pub last_note: Range<f32>,
}

impl Default for Style {
    /// A produced pop record.
    fn default() -> Self {
        Self {
            solo_share: 0.06,
            buried_share: 0.0,
            band_level: -9.0..7.0,
            second_band_share: 0.0,
            lone_lead_share: 0.0,
            choir_share: 0.0,
            dry_share: 0.12,
            hall_share: 0.0,
            mono_share: 0.15,
            slow_share: 0.0,
            last_note: 0.2..2.4,
        }
    }
}
