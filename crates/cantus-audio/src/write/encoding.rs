//! The formats that can be written.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A file format and the precision of its samples. The integer formats round, and clip at -1 and 1.
///
/// ```
/// use cantus_audio::Encoding;
///
/// let encoding = Encoding::from_path("voice.WAV")?;
/// assert_eq!(encoding, Encoding::WavFloat);
/// assert_eq!(encoding.with_bits(16), Some(Encoding::Wav16));
/// assert!(Encoding::from_path("voice.mp3").is_err());
/// # Ok::<(), cantus_audio::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Encoding {
    /// WAV of 16-bit integers.
    Wav16,
    /// WAV of 24-bit integers.
    Wav24,
    /// WAV of 32-bit floats, which keeps every sample exactly.
    #[default]
    WavFloat,
    /// FLAC of 16-bit integers.
    #[cfg(feature = "flac")]
    Flac16,
    /// FLAC of 24-bit integers.
    #[cfg(feature = "flac")]
    Flac24,
}

impl Encoding {
    /// The most precise encoding for the extension of a file's name, in any case.
    ///
    /// # Errors
    ///
    /// [`Error::Extension`] unless it is `wav` or, with the feature `flac`, `flac`.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let extension = path.as_ref().extension().unwrap_or_default().to_string_lossy();
        match extension.to_ascii_lowercase().as_str() {
            "wav" | "wave" => Ok(Self::WavFloat),
            #[cfg(feature = "flac")]
            "flac" => Ok(Self::Flac24),
            _ => Err(Error::Extension(extension.into_owned())),
        }
    }

    /// The same file format with another number of bits a sample, if it has that: 16, 24, or for WAV 32.
    pub fn with_bits(self, bits: u16) -> Option<Self> {
        match (self, bits) {
            (Self::Wav16 | Self::Wav24 | Self::WavFloat, 16) => Some(Self::Wav16),
            (Self::Wav16 | Self::Wav24 | Self::WavFloat, 24) => Some(Self::Wav24),
            (Self::Wav16 | Self::Wav24 | Self::WavFloat, 32) => Some(Self::WavFloat),
            #[cfg(feature = "flac")]
            (Self::Flac16 | Self::Flac24, 16) => Some(Self::Flac16),
            #[cfg(feature = "flac")]
            (Self::Flac16 | Self::Flac24, 24) => Some(Self::Flac24),
            _ => None,
        }
    }

    /// The bits of a sample.
    pub fn bits(self) -> u16 {
        match self {
            Self::Wav16 => 16,
            Self::Wav24 => 24,
            Self::WavFloat => 32,
            #[cfg(feature = "flac")]
            Self::Flac16 => 16,
            #[cfg(feature = "flac")]
            Self::Flac24 => 24,
        }
    }

    /// The file format's usual extension, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav16 | Self::Wav24 | Self::WavFloat => "wav",
            #[cfg(feature = "flac")]
            Self::Flac16 | Self::Flac24 => "flac",
        }
    }
}

/// The nearest signed integer of `bits` bits, where 1.0 is full scale.
pub fn quantise(sample: f32, bits: u16) -> i32 {
    let full_scale = (1_u32 << (bits - 1)) as f32;
    (sample * full_scale).round_ties_even().clamp(-full_scale, full_scale - 1.0) as i32
}
