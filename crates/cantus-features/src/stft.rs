//! The short-time Fourier transform and its inverse.

use std::fmt;
use std::sync::Arc;

use cantus_math::{Real, flat, vectorised};
use ndarray::{Array2, ArrayView2, AsArray};
use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::error::{Error, require, require_finite};
use crate::framing::{Frames, StftConfig, apply_window};

/// In samples. It bounds the memory that a setting can ask for.
const MAX_FFT_SIZE: usize = 1 << 20;

/// A planned short-time Fourier transform: `X[i, k] = Σ w[n] x[i·hop + n] exp(-2πi kn / fft_size)`, unscaled.
///
/// ```
/// use cantus_features::{Stft, StftConfig};
///
/// let signal: Vec<f64> = (0..1000).map(|n| f64::from(n).sin()).collect();
/// let mut stft = Stft::new(StftConfig::new(256, 64))?;
/// let spectrum = stft.forward(&signal)?;
/// let again = stft.inverse(spectrum.view(), signal.len())?;
/// assert!((again[999] - signal[999]).abs() < 1e-12);
/// # Ok::<(), cantus_features::Error>(())
/// ```
#[derive(Clone)]
pub struct Stft<T: Real> {
    config: StftConfig,
    window: Vec<T>,
    forward: Arc<dyn RealToComplex<T>>,
    inverse: Arc<dyn ComplexToReal<T>>,
    time: Vec<T>,
    spectrum: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

impl<T: Real> fmt::Debug for Stft<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Stft").field("config", &self.config).finish_non_exhaustive()
    }
}

impl<T: Real> Stft<T> {
    /// Checks the settings and plans the transform.
    ///
    /// # Errors
    /// [`Error::Config`] if a length is out of range.
    pub fn new(config: StftConfig) -> Result<Self, Error> {
        require((2..=MAX_FFT_SIZE).contains(&config.fft_size), "fft_size must be between 2 and 1048576")?;
        require(
            (2..=config.fft_size).contains(&config.window_length),
            "window_length must be between 2 and fft_size",
        )?;
        require((1..=MAX_FFT_SIZE).contains(&config.hop), "hop must be between 1 and 1048576")?;
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(config.fft_size);
        let inverse = planner.plan_fft_inverse(config.fft_size);
        Ok(Self {
            config,
            window: config.window.values(config.window_length),
            time: forward.make_input_vec(),
            spectrum: forward.make_output_vec(),
            scratch: vec![Complex::default(); forward.get_scratch_len().max(inverse.get_scratch_len())],
            forward,
            inverse,
        })
    }

    /// The settings.
    pub fn config(&self) -> &StftConfig {
        &self.config
    }

    /// The spectrum of one frame of `window_length` samples.
    pub(crate) fn transform(&mut self, frame: &[T]) -> &[Complex<T>] {
        let (before, rest) = self.time.split_at_mut(self.config.window_offset());
        let (windowed, after) = rest.split_at_mut(self.config.window_length);
        before.fill(T::zero());
        after.fill(T::zero());
        apply_window(frame, &self.window, windowed);
        self.forward
            .process_with_scratch(&mut self.time, &mut self.spectrum, &mut self.scratch)
            .expect("the plan made these buffers");
        &self.spectrum
    }

    /// Turns `spectrum` into `time`, times `fft_size`.
    fn transform_back(&mut self) {
        // A real signal has no imaginary part at 0 Hz or at the Nyquist frequency.
        self.spectrum[0].im = T::zero();
        if self.config.fft_size.is_multiple_of(2) {
            self.spectrum[self.config.fft_size / 2].im = T::zero();
        }
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.time, &mut self.scratch)
            .expect("the plan made these buffers");
    }

    /// The circular autocorrelation of one windowed frame, for lags from 0: the inverse transform of its power
    /// spectrum.
    pub(crate) fn autocorrelation(&mut self, frame: &[T]) -> &[T] {
        self.transform(frame);
        let scale = T::of(1.0 / self.config.fft_size as f64);
        vectorised! {
            for bin in &mut self.spectrum {
                *bin = Complex::new(bin.norm_sqr() * scale, T::zero());
            }
        }
        self.transform_back();
        &self.time
    }

    /// The complex spectra, frames by bins.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if a sample or a result is NaN or infinite.
    pub fn forward<'a>(&mut self, signal: impl AsArray<'a, T>) -> Result<Array2<Complex<T>>, Error> {
        let signal = flat(signal);
        require_finite(&signal)?;
        let config = self.config;
        let frames = Frames::of_signal(&signal, &config);
        let mut padding = vec![T::zero(); config.window_length];
        let mut spectra = Array2::default((config.frames(signal.len()), config.bins()));
        for (row, spectrum) in cantus_math::rows_mut(&mut spectra).enumerate() {
            spectrum.copy_from_slice(self.transform(frames.samples(&config, row, &mut padding)));
        }
        // Unlike `all`, a fold has no early exit, so it vectorises.
        let is_finite = spectra.fold(true, |finite, bin| finite & bin.re.is_finite() & bin.im.is_finite());
        if is_finite { Ok(spectra) } else { Err(Error::NotFinite) }
    }

    /// The signal of `length` samples whose transform is closest to `spectra`, by weighted overlap-add (Griffin and
    /// Lim, 1984). For unchanged spectra that is the original, wherever some window is above zero; the rest is zero.
    ///
    /// # Errors
    /// [`Error::Columns`] if the spectra have another number of bins, [`Error::Config`] if the frames cover less
    /// than `length`, and [`Error::NotFinite`] if a result is NaN or infinite.
    #[doc(alias = "istft")]
    pub fn inverse(&mut self, spectra: ArrayView2<Complex<T>>, length: usize) -> Result<Vec<T>, Error> {
        let config = self.config;
        if spectra.ncols() != config.bins() {
            return Err(Error::Columns { expected: config.bins(), found: spectra.ncols() });
        }
        let covered = spectra.nrows() * config.hop + config.window_length;
        require(length <= covered, "the length is more than the frames cover")?;

        let mut sums = vec![T::zero(); covered + config.lead()];
        let mut weights = sums.clone();
        for (index, spectrum) in cantus_math::rows(spectra).enumerate() {
            self.spectrum.copy_from_slice(&spectrum);
            self.transform_back();
            let start = index * config.hop;
            let frame = self.time[config.window_offset()..].iter().zip(&self.window);
            let targets = sums[start..].iter_mut().zip(&mut weights[start..]);
            vectorised! {
                for ((sum, weight), (&sample, &taper)) in targets.zip(frame) {
                    *sum += sample * taper;
                    *weight += taper * taper;
                }
            }
        }

        let size = T::of(config.fft_size as f64);
        let normalised =
            |(&sum, &weight): (&T, &T)| if weight > T::zero() { sum / (weight * size) } else { T::zero() };
        let signal: Vec<T> =
            sums.iter().zip(&weights).skip(config.lead()).take(length).map(normalised).collect();
        require_finite(&signal)?;
        Ok(signal)
    }
}
