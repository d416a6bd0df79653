//! Seeded random choices.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// A random number generator with the distributions that the recipes draw from.
///
/// ```
/// use cantus_train::Rng;
///
/// let seconds = Rng::new("notes", 7).log_uniform(0.2..2.4);
/// assert_eq!(seconds, Rng::new("notes", 7).log_uniform(0.2..2.4));
/// ```
#[derive(Debug, Clone)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// The same `purpose` and `index` always give the same choices, whichever thread asks.
    pub fn new(purpose: &str, index: usize) -> Self {
        let hash = purpose.bytes().fold(0_u64, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
        Self(Xoshiro256PlusPlus::seed_from_u64(hash.rotate_left(32) ^ index as u64))
    }

    /// A uniform value.
    pub fn uniform(&mut self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.0.random::<f32>()
    }

    /// A value whose logarithm is uniform, as suits durations and frequencies.
    pub fn log_uniform(&mut self, range: Range<f32>) -> f32 {
        self.uniform(range.start.ln()..range.end.ln()).exp()
    }

    /// An amplitude factor whose level is uniform in decibels.
    pub fn gain(&mut self, decibels: Range<f32>) -> f32 {
        10_f32.powf(self.uniform(decibels) / 20.0)
    }

    /// A roughly normal value with variance 1: the sum of four uniform ones, which one draw supplies.
    pub fn normal(&mut self) -> f32 {
        let bits: u64 = self.0.random();
        let sum: u64 = (0..4).map(|part| bits >> (16 * part) & 0xffff).sum();
        (sum as f32 / 65_535.0 - 2.0) * 3_f32.sqrt()
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    /// Like [`Self::chance`], but a probability of 0 draws nothing. An effect that is switched off thus leaves all
    /// later choices as they would be without it.
    pub(crate) fn chance_if_used(&mut self, probability: f32) -> bool {
        probability > 0.0 && self.chance(probability)
    }

    /// A whole number below `count`, or 0.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    /// One of `items`, which must not be empty.
    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One of `items`, which must not be empty, with a chance proportional to its weight.
    pub(crate) fn pick_weighted<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f32) -> &'a T {
        let total = items.iter().map(&weight).sum();
        let mut remaining = self.uniform(0.0..total);
        for item in items {
            remaining -= weight(item);
            if remaining < 0.0 {
                return item;
            }
        }
        // Only rounding leaves anything over.
        &items[0]
    }

    /// `count` values with variance near 1 that change over about `period` of them: normal knots, joined by
    /// smoothstep.
    pub(crate) fn smooth_noise(&mut self, count: usize, period: usize) -> Vec<f32> {
        let knots: Vec<f32> = (0..count / period + 2).map(|_| self.normal()).collect();
        let value = |index: usize| {
            let linear = (index % period) as f32 / period as f32;
            let eased = linear * linear * (3.0 - 2.0 * linear);
            knots[index / period] * (1.0 - eased) + knots[index / period + 1] * eased
        };
        (0..count).map(value).collect()
    }
}
