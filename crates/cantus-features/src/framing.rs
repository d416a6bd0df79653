//! How a signal is cut into frames.

use std::f64::consts::TAU;

use cantus_math::{Real, vectorised};
use serde::{Deserialize, Serialize};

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
        // A symmetric window ends on its last sample, and a periodic one a sample later.
        let period = if self == Self::Hann { length } else { length.max(2) - 1 };
        let value = |cosine: f64| match self {
            Self::Hann => 0.5 - 0.5 * cosine,
            Self::Hamming => 0.54 - 0.46 * cosine,
            Self::Povey => (0.5 - 0.5 * cosine).powf(0.85),
            Self::Rectangular => 1.0,
        };
        (0..length).map(|n| T::of(value((TAU * n as f64 / period as f64).cos()))).collect()
    }
}

/// How a signal is cut into frames. Lengths are in samples.
///
/// ```
/// use cantus_features::{StftConfig, Window};
///
/// // 25 ms every 10 ms at 16 kHz.
/// let framing = StftConfig::new(512, 160).with_window(Window::Hamming, 400);
/// assert_eq!((framing.frames(16_000), framing.bins()), (101, 257));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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

    /// The same frames under another window of `length` samples, which is padded with zeros to `fft_size`.
    pub const fn with_window(self, window: Window, length: usize) -> Self {
        Self { window, window_length: length, ..self }
    }

    /// The number of frequency bins.
    pub fn bins(&self) -> usize {
        self.fft_size / 2 + 1
    }

    /// The number of frames in a signal of `samples` samples.
    pub fn frames(&self, samples: usize) -> usize {
        if samples == 0 {
            return 0;
        }
        let first_frame = if self.centred { self.fft_size % 2 } else { self.window_length };
        samples.checked_sub(first_frame).map_or(0, |rest| 1 + rest / self.hop.max(1))
    }

    /// Where the window sits in the transform's input.
    pub(crate) fn window_offset(&self) -> usize {
        if self.centred { (self.fft_size - self.window_length) / 2 } else { 0 }
    }

    /// How far the first window reaches before the signal.
    pub(crate) fn lead(&self) -> usize {
        if self.centred { self.fft_size / 2 - self.window_offset() } else { 0 }
    }
}

/// Consecutive frames of a signal.
#[derive(Debug, Clone, Copy)]
pub struct Frames<'a, T> {
    pub signal: &'a [T],
    /// The samples by which frame 0 starts before `signal`.
    pub lead: usize,
    /// The number of the first frame.
    pub first: usize,
}

impl<'a, T: Real> Frames<'a, T> {
    /// All the frames of a whole signal.
    pub fn of_signal(signal: &'a [T], framing: &StftConfig) -> Self {
        Self { signal, lead: framing.lead(), first: 0 }
    }

    /// The samples under the window of frame `first + row`. Only a frame that runs off the signal is copied, with
    /// its zeros, to `padding`, which is as long as the window.
    pub fn samples<'b>(&self, framing: &StftConfig, row: usize, padding: &'b mut [T]) -> &'b [T]
    where
        'a: 'b,
    {
        let start = (self.first + row) * framing.hop;
        let end = start + framing.window_length;
        if start >= self.lead && end - self.lead <= self.signal.len() {
            return &self.signal[start - self.lead..end - self.lead];
        }
        for (position, padded) in (start..end).zip(&mut *padding) {
            let sample = position.checked_sub(self.lead).and_then(|index| self.signal.get(index));
            *padded = sample.copied().unwrap_or(T::zero());
        }
        padding
    }
}

/// Writes the product of `frame` and `window` to `out`.
pub(crate) fn apply_window<T: Real>(frame: &[T], window: &[T], out: &mut [T]) {
    vectorised! {
        for ((out, &sample), &taper) in out.iter_mut().zip(frame).zip(window) {
            *out = sample * taper;
        }
    }
}

/// Writes `frame` less `offset` to `out`.
pub(crate) fn subtract<T: Real>(frame: &[T], offset: T, out: &mut [T]) {
    vectorised! {
        for (out, &sample) in out.iter_mut().zip(frame) {
            *out = sample - offset;
        }
    }
}
