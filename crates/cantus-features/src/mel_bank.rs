use cantus_math::Real;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{Error, require};

/// The mapping from hertz to mels, and the filter shape that goes with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum MelScale {
    /// Linear to 1 kHz and logarithmic above, with triangles in hertz of equal area (Slaney, librosa).
    Slaney,
    /// `1127 ln(1 + f / 700)`, with triangles in mels of height 1 (HTK, Kaldi).
    Htk,
}

const SLANEY_HERTZ_PER_MEL: f64 = 200.0 / 3.0;
const SLANEY_KNEE_MELS: f64 = 15.0;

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
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
    /// The filters for a transform of `fft_size` samples, bins by bands.
    pub fn weights<T: Real>(&self, fft_size: usize) -> Result<Array2<T>, Error> {
        require((1..=1024).contains(&self.bands), "bands must be between 1 and 1024")?;
        require((2..=1 << 16).contains(&fft_size), "fft_size must be between 2 and 65536 for mel bands")?;
        let nyquist = f64::from(self.rate) / 2.0;
        require(
            0.0 <= self.low && self.low < self.high && self.high <= nyquist,
            "0 <= low < high <= rate / 2 must hold",
        )?;
        let (low, high) = (self.scale.to_mels(self.low), self.scale.to_mels(self.high));
        let mels = (0..self.bands + 2).map(|edge| low + (high - low) * edge as f64 / (self.bands + 1) as f64);
        let slaney = self.scale == MelScale::Slaney;
        let edges: Vec<f64> =
            mels.map(|mels| if slaney { self.scale.to_hertz(mels) } else { mels }).collect();
        let mut weights = Array2::zeros((fft_size / 2 + 1, self.bands));
        for (bin, mut row) in weights.rows_mut().into_iter().enumerate() {
            let hertz = bin as f64 * f64::from(self.rate) / fft_size as f64;
            let at = if slaney { hertz } else { self.scale.to_mels(hertz) };
            for (weight, &[left, peak, right]) in row.iter_mut().zip(edges.array_windows()) {
                let height = ((at - left) / (peak - left)).min((right - at) / (right - peak)).max(0.0);
                *weight = T::of(if slaney { height * 2.0 / (right - left) } else { height });
            }
        }
        Ok(weights)
    }
}
