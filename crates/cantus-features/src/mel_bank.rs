//! The mel scale and its triangular filters.

use std::ops::Range;

use cantus_math::Real;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// The mapping from hertz to mels, and the filter shape that goes with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum MelScale {
    /// Linear to 1 kHz and logarithmic above, with triangles in hertz of equal area (Slaney, librosa).
    Slaney,
    /// `1127 ln(1 + f / 700)`, with triangles in mels of height 1 (HTK, Kaldi).
    Htk,
}

/// The slope of the linear part, as in Slaney's Auditory Toolbox.
const SLANEY_HERTZ_PER_MEL: f64 = 200.0 / 3.0;
/// The mels at 1 kHz, where the logarithmic part begins.
const SLANEY_KNEE_MELS: f64 = 15.0;

/// The natural log of the frequency ratio of one mel: 27 mels lead from 1 kHz to 6.4 kHz.
fn slaney_log_step() -> f64 {
    6.4_f64.ln() / 27.0
}

impl MelScale {
    /// The mels of a frequency in hertz.
    pub fn to_mels(self, hertz: f64) -> f64 {
        match self {
            Self::Htk => 1127.0 * (hertz / 700.0).ln_1p(),
            Self::Slaney if hertz < 1000.0 => hertz / SLANEY_HERTZ_PER_MEL,
            Self::Slaney => SLANEY_KNEE_MELS + (hertz / 1000.0).ln() / slaney_log_step(),
        }
    }

    /// The frequency in hertz of a number of mels.
    pub fn to_hertz(self, mels: f64) -> f64 {
        match self {
            Self::Htk => 700.0 * (mels / 1127.0).exp_m1(),
            Self::Slaney if mels < SLANEY_KNEE_MELS => mels * SLANEY_HERTZ_PER_MEL,
            Self::Slaney => 1000.0 * ((mels - SLANEY_KNEE_MELS) * slaney_log_step()).exp(),
        }
    }
}

/// Triangular filters, evenly spaced in mels.
///
/// ```
/// use cantus_features::{MelBank, MelScale};
///
/// let bank = MelBank::new(16_000, 40, 20.0..7600.0, MelScale::Htk);
/// assert_eq!(bank.weights::<f32>(512)?.dim(), (257, 40));
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MelBank {
    /// The signal's sample rate in hertz.
    pub rate: u32,
    /// The number of filters.
    pub bands: usize,
    /// The lower edge of the first filter in hertz.
    pub low: f64,
    /// The upper edge of the last filter in hertz.
    pub high: f64,
    /// The scale.
    pub scale: MelScale,
}

impl MelBank {
    /// `bands` filters that cover the frequencies `hertz` of a signal at `rate`.
    pub const fn new(rate: u32, bands: usize, hertz: Range<f64>, scale: MelScale) -> Self {
        Self { rate, bands, low: hertz.start, high: hertz.end, scale }
    }

    /// The filters for a transform of `fft_size` samples, bins by bands.
    ///
    /// # Errors
    /// [`Error::Config`] names the setting that is out of range.
    pub fn weights<T: Real>(&self, fft_size: usize) -> Result<Array2<T>, Error> {
        require((1..=1024).contains(&self.bands), "bands must be between 1 and 1024")?;
        require((2..=1 << 16).contains(&fft_size), "fft_size must be between 2 and 65536 for mel bands")?;
        let nyquist = f64::from(self.rate) / 2.0;
        require(
            0.0 <= self.low && self.low < self.high && self.high <= nyquist,
            "0 <= low < high <= rate / 2 must hold",
        )?;

        let is_slaney = self.scale == MelScale::Slaney;
        let corners = self.corners();
        let mut weights = Array2::zeros((fft_size / 2 + 1, self.bands));
        for (bin, row) in cantus_math::rows_mut(&mut weights).enumerate() {
            let hertz = bin as f64 * f64::from(self.rate) / fft_size as f64;
            let position = if is_slaney { hertz } else { self.scale.to_mels(hertz) };
            for (weight, &[left, peak, right]) in row.iter_mut().zip(corners.array_windows()) {
                let rising = (position - left) / (peak - left);
                let falling = (right - position) / (right - peak);
                let height = rising.min(falling).max(0.0);
                *weight = T::of(if is_slaney { height * 2.0 / (right - left) } else { height });
            }
        }
        Ok(weights)
    }

    /// The corners of the triangles, in the unit in which their sides are straight. Each filter peaks where its
    /// neighbours end.
    fn corners(&self) -> Vec<f64> {
        let low = self.scale.to_mels(self.low);
        let high = self.scale.to_mels(self.high);
        let corner = |index: usize| {
            let mels = low + (high - low) * index as f64 / (self.bands + 1) as f64;
            match self.scale {
                MelScale::Slaney => self.scale.to_hertz(mels),
                MelScale::Htk => mels,
            }
        };
        (0..self.bands + 2).map(corner).collect()
    }
}
