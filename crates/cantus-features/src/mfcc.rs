//! Mel-frequency cepstral coefficients.

use std::f64::consts::{PI, SQRT_2};

use cantus_math::Real;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_finite};
use crate::extract::{Blocks, Extract, in_blocks};
use crate::framing::{Frames, StftConfig};
use crate::mel::{Mel, MelConfig};
use crate::projection::Projection;

/// What becomes of coefficient 0, the overall level.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FirstCoefficient {
    /// It is that of the orthonormal cosine transform (librosa).
    Orthonormal,
    /// The frame's log energy replaces it (Kaldi).
    LogEnergy,
    /// It is scaled like the others and comes last (HTK's `MFCC_0`).
    Last,
}

/// The settings of mel-frequency cepstral coefficients.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MfccConfig {
    /// The log-mel spectrum that is transformed.
    pub mel: MelConfig,
    /// How many coefficients are kept, coefficient 0 included.
    pub coefficients: usize,
    /// The `L` of the weights `1 + L/2 sin(πi / L)`; 0 for none.
    pub lifter: f64,
    /// The treatment of coefficient 0.
    pub first: FirstCoefficient,
}

impl MfccConfig {
    /// `librosa.feature.mfcc(y, sr=rate)`.
    pub fn librosa(rate: u32) -> Self {
        Self {
            mel: MelConfig::librosa(rate),
            coefficients: 20,
            lifter: 0.0,
            first: FirstCoefficient::Orthonormal,
        }
    }

    /// Kaldi's `mfcc` defaults without dither.
    pub fn kaldi(rate: u32) -> Self {
        Self {
            mel: MelConfig::kaldi(rate),
            coefficients: 13,
            lifter: 22.0,
            first: FirstCoefficient::LogEnergy,
        }
    }

    /// HTK's `MFCC_0` defaults: coefficients 1 to 12, then 0.
    pub fn htk(rate: u32) -> Self {
        Self { mel: MelConfig::htk(rate), coefficients: 13, lifter: 22.0, first: FirstCoefficient::Last }
    }

    /// The cosine transform with the lifter and the treatment of coefficient 0 applied, bands by coefficients.
    fn liftered_basis<T: Real>(&self) -> Array2<T> {
        let basis = cosine_basis::<f64>(self.mel.bank.bands, self.coefficients);
        let zeroth_is_last = self.first == FirstCoefficient::Last;
        Array2::from_shape_fn(basis.dim(), |(band, column)| {
            let order = if zeroth_is_last { (column + 1) % self.coefficients } else { column };
            let norm = if zeroth_is_last && order == 0 { SQRT_2 } else { 1.0 };
            T::of(norm * self.lifter_weight(order) * basis[[band, order]])
        })
    }

    fn lifter_weight(&self, order: usize) -> f64 {
        if self.lifter > 0.0 {
            1.0 + self.lifter / 2.0 * (PI * order as f64 / self.lifter).sin()
        } else {
            1.0
        }
    }
}

/// The orthonormal cosine transform (DCT-II), bands by coefficients, for cepstra of your own bands.
#[doc(alias = "dct")]
pub fn cosine_basis<T: Real>(bands: usize, coefficients: usize) -> Array2<T> {
    Array2::from_shape_fn((bands, coefficients), |(band, order)| {
        let norm = (if order == 0 { 1.0 } else { 2.0 } / bands as f64).sqrt();
        T::of(norm * (PI * order as f64 * (band as f64 + 0.5) / bands as f64).cos())
    })
}

/// Planned MFCCs, frames by coefficients: `c[i] = sqrt(2/N) Σ m[j] cos(πi (j + ½) / N)` over the `N` log-mel
/// bands (Davis and Mermelstein, 1980). Its methods are those of [`Extract`].
///
/// ```
/// use cantus_features::{Extract, Mfcc, MfccConfig};
///
/// let signal: Vec<f32> = (0..22_050).map(|n| (n as f32 * 0.1).sin()).collect();
/// let frames = Mfcc::new(&MfccConfig::librosa(22_050))?.compute(&signal)?;
/// assert_eq!(frames.dim(), (44, 20));
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Mfcc<T: Real> {
    mel: Mel<T>,
    first: FirstCoefficient,
    coefficients: usize,
    cosines: Projection<T>,
    bands: Vec<T>,
}

impl<T: Real> Mfcc<T> {
    /// Checks the settings and plans the computation.
    ///
    /// # Errors
    /// [`Error::Config`] names the setting that is out of range.
    pub fn new(config: &MfccConfig) -> Result<Self, Error> {
        let mel = Mel::new(&config.mel)?;
        let bands = mel.dimensions();
        require((1..=bands).contains(&config.coefficients), "coefficients must be between 1 and bands")?;
        require(config.lifter >= 0.0 && config.lifter.is_finite(), "lifter must not be negative")?;
        Ok(Self {
            mel,
            first: config.first,
            coefficients: config.coefficients,
            cosines: Projection::new(config.liftered_basis().view()),
            bands: Vec::new(),
        })
    }

    /// Runs `fill` to get the log-mel rows, and transforms them.
    fn transform(
        &mut self,
        frames: Frames<T>,
        out: &mut [T],
        fill: impl Fn(&mut Mel<T>, Frames<T>, &mut [T]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let rows = out.len() / self.coefficients;
        self.bands.resize(rows * self.mel.dimensions(), T::zero());
        fill(&mut self.mel, frames, &mut self.bands)?;
        self.cosines.apply(&self.bands, out);
        if self.first == FirstCoefficient::LogEnergy {
            for (row, coefficients) in out.chunks_exact_mut(self.coefficients).enumerate() {
                coefficients[0] = self.mel.log_energy(frames, row);
            }
        }
        require_finite(out)
    }
}

impl<T: Real> Blocks<T> for Mfcc<T> {
    fn block(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        self.transform(frames, out, Mel::block)
    }

    fn needs_whole_signal(&self) -> bool {
        self.mel.needs_whole_signal()
    }

    fn whole(&mut self, frames: Frames<T>, out: &mut [T]) -> Result<(), Error> {
        if self.needs_whole_signal() {
            self.transform(frames, out, Mel::whole)
        } else {
            in_blocks(self, frames, out)
        }
    }
}

impl<T: Real> Extract<T> for Mfcc<T> {
    fn framing(&self) -> &StftConfig {
        self.mel.framing()
    }

    fn dimensions(&self) -> usize {
        self.coefficients
    }
}
