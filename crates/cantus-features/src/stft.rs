use std::f64::consts::TAU;
use std::sync::Arc;

use cantus_math::{Real, vectorised};
use ndarray::{Array2, ArrayView2, AsArray};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use serde::{Deserialize, Serialize};

use crate::{Complex, Error, require, require_finite};

const LARGEST_FFT: usize = 1 << 20;

/// The taper of each frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Window {
    /// Periodic Hann, as in librosa.
    Hann,
    /// Symmetric Hamming, as in HTK.
    Hamming,
    /// Symmetric Hann to the power 0.85, as in Kaldi.
    Povey,
    /// None.
    Rectangular,
}

impl Window {
    /// The window's `length` values.
    pub fn values<T: Real>(self, length: usize) -> Vec<T> {
        let span = if self == Self::Hann { length } else { length.max(2) - 1 } as f64;
        let value = |cosine: f64| match self {
            Self::Hann => 0.5 - 0.5 * cosine,
            Self::Hamming => 0.54 - 0.46 * cosine,
            Self::Povey => (0.5 - 0.5 * cosine).powf(0.85),
            Self::Rectangular => 1.0,
        };
        (0..length).map(|n| T::of(value((TAU * n as f64 / span).cos()))).collect()
    }
}

/// How a signal is cut into frames. Lengths are in samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct StftConfig {
    /// The transform's length; the spectrum has `fft_size / 2 + 1` bins.
    pub fft_size: usize,
    /// The samples under the window, at most `fft_size`.
    pub window_length: usize,
    /// The step between frames.
    pub hop: usize,
    /// The taper.
    pub window: Window,
    /// If set, frame `i` is centred on sample `i * hop`, with zeros outside the signal (librosa).
    /// Otherwise it starts there, and only whole frames count (Kaldi, HTK).
    pub centred: bool,
}

impl StftConfig {
    /// Centred Hann frames that fill the transform.
    pub const fn new(fft_size: usize, hop: usize) -> Self {
        Self { fft_size, window_length: fft_size, hop, window: Window::Hann, centred: true }
    }

    /// The number of frequency bins.
    pub fn bins(&self) -> usize {
        self.fft_size / 2 + 1
    }

    /// The number of frames in a signal of `samples` samples.
    pub fn frames(&self, samples: usize) -> usize {
        match self.centred {
            true if samples == 0 => 0,
            true => 1 + (samples - self.fft_size % 2) / self.hop.max(1),
            false => samples.checked_sub(self.window_length).map_or(0, |rest| 1 + rest / self.hop.max(1)),
        }
    }

    /// Where the window sits in the transform's input.
    fn window_offset(&self) -> usize {
        if self.centred { (self.fft_size - self.window_length) / 2 } else { 0 }
    }

    /// How far the first window reaches before the signal.
    pub(crate) fn lead(&self) -> usize {
        if self.centred { self.fft_size / 2 - self.window_offset() } else { 0 }
    }

    /// The samples under frame `index`, copied to `edge` only where they run off the signal.
    pub(crate) fn frame<'a, T: Real>(
        &self,
        signal: &'a [T],
        lead: usize,
        index: usize,
        edge: &'a mut [T],
    ) -> &'a [T] {
        let (start, end) = (index * self.hop, index * self.hop + self.window_length);
        if start >= lead && end - lead <= signal.len() {
            return &signal[start - lead..end - lead];
        }
        for (at, sample) in (start..end).zip(&mut *edge) {
            *sample = at.checked_sub(lead).and_then(|at| signal.get(at)).copied().unwrap_or_default();
        }
        edge
    }
}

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

impl<T: Real> Stft<T> {
    /// Checks the settings and plans the transform.
    pub fn new(config: StftConfig) -> Result<Self, Error> {
        require((2..=LARGEST_FFT).contains(&config.fft_size), "fft_size must be between 2 and 1048576")?;
        require(
            (2..=config.fft_size).contains(&config.window_length),
            "window_length must be between 2 and fft_size",
        )?;
        require((1..=LARGEST_FFT).contains(&config.hop), "hop must be between 1 and 1048576")?;
        let mut planner = RealFftPlanner::new();
        let (forward, inverse) =
            (planner.plan_fft_forward(config.fft_size), planner.plan_fft_inverse(config.fft_size));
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
        vectorised!(
            windowed.iter_mut().zip(frame).zip(&self.window).for_each(|((out, &x), &w)| *out = x * w)
        );
        self.forward
            .process_with_scratch(&mut self.time, &mut self.spectrum, &mut self.scratch)
            .expect("the plan made these buffers");
        &self.spectrum
    }

    /// The circular autocorrelation of one windowed frame, for lags from 0.
    pub(crate) fn autocorrelation(&mut self, frame: &[T]) -> &[T] {
        self.transform(frame);
        let scale = T::of(1.0 / self.config.fft_size as f64);
        vectorised!(
            self.spectrum.iter_mut().for_each(|bin| *bin = Complex::new(bin.norm_sqr() * scale, T::zero()))
        );
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.time, &mut self.scratch)
            .expect("the plan made these buffers");
        &self.time
    }

    /// The complex spectra, frames by bins.
    pub fn forward<'a>(&mut self, signal: impl AsArray<'a, T>) -> Result<Array2<Complex<T>>, Error> {
        let signal = signal.into();
        let signal = signal.as_standard_layout();
        let signal = signal.as_slice().unwrap_or_default();
        require_finite(signal)?;
        let config = self.config;
        let mut edge = vec![T::zero(); config.window_length];
        let mut spectra = Array2::default((config.frames(signal.len()), config.bins()));
        for (index, mut row) in spectra.rows_mut().into_iter().enumerate() {
            row.assign(&ndarray::aview1(self.transform(config.frame(
                signal,
                config.lead(),
                index,
                &mut edge,
            ))));
        }
        if spectra.iter().fold(true, |finite, bin| finite & bin.re.is_finite() & bin.im.is_finite()) {
            Ok(spectra)
        } else {
            Err(Error::NotFinite)
        }
    }

    /// The signal of `length` samples whose transform is closest to `spectra` (Griffin and Lim, 1984). For
    /// unchanged spectra that is the original, wherever some window is above zero; the rest is zero.
    pub fn inverse(&mut self, spectra: ArrayView2<Complex<T>>, length: usize) -> Result<Vec<T>, Error> {
        let config = self.config;
        if spectra.ncols() != config.bins() {
            return Err(Error::Columns { expected: config.bins(), found: spectra.ncols() });
        }
        let covered = spectra.nrows() * config.hop + config.window_length;
        require(length <= covered, "the length is more than the frames cover")?;
        let mut signal = vec![T::zero(); covered + config.lead()];
        let mut weights = signal.clone();
        for (index, row) in spectra.rows().into_iter().enumerate() {
            ndarray::aview_mut1(&mut self.spectrum).assign(&row);
            // A real signal has no imaginary part at these two bins.
            self.spectrum[0].im = T::zero();
            if config.fft_size.is_multiple_of(2) {
                self.spectrum[config.fft_size / 2].im = T::zero();
            }
            self.inverse
                .process_with_scratch(&mut self.spectrum, &mut self.time, &mut self.scratch)
                .expect("the plan made these buffers");
            let frame = self.time[config.window_offset()..].iter().zip(&self.window);
            let targets = signal[index * config.hop..].iter_mut().zip(&mut weights[index * config.hop..]);
            vectorised!(targets.zip(frame).for_each(|((sum, weight), (&x, &w))| {
                *sum += x * w;
                *weight += w * w;
            }));
        }
        let size = T::of(config.fft_size as f64);
        let scaled =
            |(&sum, &weight): (&T, &T)| if weight > T::zero() { sum / (weight * size) } else { T::zero() };
        let signal: Vec<T> =
            signal.iter().zip(&weights).skip(config.lead()).take(length).map(scaled).collect();
        require_finite(&signal).map(|()| signal)
    }
}
