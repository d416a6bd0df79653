//! YIN: the first deep trough of the difference function is the period.

use cantus_math::Real;

use super::config::YinConfig;
use super::difference::{DifferenceFunction, deepest};
use crate::error::Error;
use crate::extract::{Blocks, Extract};
use crate::framing::{Frames, StftConfig};

/// The first trough with less aperiodicity than this is taken for the period, as in the paper.
const THRESHOLD: f64 = 0.1;

/// YIN (de Cheveigné and Kawahara, 2002). Through [`Extract`], each frame gives two values: the pitch in hertz
/// and the aperiodicity, from 0 for a steady tone to about 1 for noise. Silence, and a tone outside the range, give a
/// pitch of 0 and an aperiodicity of 1.
///
/// ```
/// use cantus_features::{Extract, Yin, YinConfig};
///
/// let tone: Vec<f32> = (0..8000).map(|n| (n as f32 * 220.0 / 16_000.0).fract()).collect();
/// let frames = Yin::new(&YinConfig::singing(16_000))?.compute(&tone)?;
/// assert!((frames[[25, 0]] - 220.0).abs() < 1.0);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Yin<T: Real> {
    difference: DifferenceFunction<T>,
}

impl<T: Real> Yin<T> {
    /// Checks the settings and plans the computation.
    ///
    /// # Errors
    /// [`Error::Config`] names the setting that is out of range.
    pub fn new(config: &YinConfig) -> Result<Self, Error> {
        Ok(Self { difference: DifferenceFunction::new(config)? })
    }
}

impl<T: Real> Blocks<T> for Yin<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        let (rows, _) = out.as_chunks_mut();
        for (row, out) in rows.iter_mut().enumerate() {
            let troughs = self.difference.troughs(frames, row)?;
            let first_deep = troughs.iter().find(|trough| trough.aperiodicity < THRESHOLD);
            *out = match first_deep.or(deepest(troughs)) {
                Some(trough) => [T::of(trough.hertz), T::of(trough.aperiodicity)],
                None => [T::zero(), T::one()],
            };
        }
        Ok(())
    }
}

impl<T: Real> Extract<T> for Yin<T> {
    fn framing(&self) -> &StftConfig {
        self.difference.framing()
    }

    fn dimensions(&self) -> usize {
        2
    }
}
