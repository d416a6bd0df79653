use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Seeded random choices.
#[derive(Debug, Clone)]
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    /// The same `purpose` and `index` always give the same choices, whichever thread asks.
    pub fn new(purpose: &str, index: usize) -> Self {
        let seed = purpose.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(257).wrapping_add(byte.into()));
        Self(Xoshiro256PlusPlus::seed_from_u64(seed.rotate_left(32) ^ index as u64))
    }

    /// A uniform value.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.random::<f32>()
    }

    /// A value whose logarithm is uniform.
    pub fn ratio(&mut self, low: f32, high: f32) -> f32 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// An amplitude factor between two levels in decibels.
    pub fn gain(&mut self, low: f32, high: f32) -> f32 {
        10_f32.powf(self.between(low, high) / 20.0)
    }

    /// A roughly normal value with variance 1.
    pub fn normal(&mut self) -> f32 {
        let bits: u64 = self.0.random();
        let sum: u64 = (0..4).map(|part| bits >> (16 * part) & 0xffff).sum();
        (sum as f32 / 65_535.0 - 2.0) * 3_f32.sqrt()
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.0.random::<f32>() < probability
    }

    /// A whole number below `count`, or 0.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One of `items`, with a chance proportional to its weight.
    pub(crate) fn weighted<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f32) -> &'a T {
        let mut left = self.between(0.0, items.iter().map(&weight).sum());
        let drawn = items.iter().find(|item| {
            left -= weight(item);
            left < 0.0
        });
        drawn.unwrap_or(&items[0])
    }

    /// `count` values with variance near 1 that change over about `period` of them.
    pub(crate) fn wander(&mut self, count: usize, period: usize) -> Vec<f32> {
        let knots: Vec<f32> = (0..count / period + 2).map(|_| self.normal()).collect();
        let between = |at: usize| {
            let share = (at % period) as f32 / period as f32;
            let share = share * share * (3.0 - 2.0 * share);
            knots[at / period] * (1.0 - share) + knots[at / period + 1] * share
        };
        (0..count).map(between).collect()
    }
}
