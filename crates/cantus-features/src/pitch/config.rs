use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// The settings of [`Yin`](crate::Yin) and [`Pyin`](crate::Pyin).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct YinConfig {
    /// The signal's sample rate in hertz.
    pub rate: u32,
    /// The samples in a frame; at least two of the longest periods.
    pub frame_length: usize,
    /// The step between frames. Frame `i` is centred on sample `i * hop`.
    pub hop: usize,
    /// The lowest pitch in hertz.
    pub low: f64,
    /// The highest pitch in hertz. A higher tone has no pitch: it is not taken for a subharmonic in the range.
    pub high: f64,
}

impl YinConfig {
    /// 65 to 1100 Hz (C2 to C6), in frames of 40 ms every 10 ms.
    pub fn singing(rate: u32) -> Self {
        Self { rate, frame_length: rate as usize / 25, hop: rate as usize / 100, low: 65.0, high: 1100.0 }
    }

    /// As [`YinConfig::singing`], but up to 2200 Hz (C7), for the highest voices, flutes and violins.
    pub fn any_soloist(rate: u32) -> Self {
        Self { high: 2200.0, ..Self::singing(rate) }
    }

    /// The period of the lowest pitch, rounded up to whole samples.
    pub(super) fn longest_period(&self) -> usize {
        (f64::from(self.rate) / self.low).ceil() as usize
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let nyquist = f64::from(self.rate) / 2.0;
        require(
            0.0 < self.low && self.low < self.high && self.high <= nyquist,
            "0 < low < high <= rate / 2 must hold",
        )?;
        require(
            self.longest_period() <= self.frame_length / 2 + 1 && self.frame_length <= 1 << 16,
            "a frame must hold two of the longest periods, and at most 65536 samples",
        )
    }
}
