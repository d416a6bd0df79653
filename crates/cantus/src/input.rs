//! Where a pipeline's audio comes from.

use std::path::PathBuf;

use cantus_audio::{Audio, Damage, Decode, Layout};

use crate::progress::{Progress, ProgressCallback};

/// Borrowed samples are handed on in blocks of this many frames, which fit the processor's cache.
const BLOCK_FRAMES: usize = 1 << 14;

/// The audio for a pipeline, and optionally a callback for its progress.
///
/// Every pipeline takes `impl Into<Input>`, so `&Audio`, a `Decoder` or `&mut Decoder` can be passed as they are.
/// The audio is read once, block by block, and borrowed samples are never copied as a whole.
///
/// ```
/// # #[cfg(feature = "models")] {
/// use cantus::{Detector, Input};
///
/// let samples = vec![0_i16; 2 * 44_100];
/// let keep_going = |done: f32| done <= 1.0;
/// let input = Input::from_i16(&samples, 2, 44_100).with_progress(&keep_going);
/// assert_eq!(Detector::new()?.detect(input)?.to_labels(), "0.000\t1.000\tinstrumental\n");
/// # }
/// # Ok::<(), cantus::Error>(())
/// ```
///
/// A pipeline fails with [`Error::Audio`](crate::Error::Audio) if the audio is empty, lasts over four hours, holds
/// samples that are not finite or has an impossible format, and with [`Error::Cancelled`](crate::Error::Cancelled)
/// if the callback returns `false`.
#[doc(alias = "Source")]
pub struct Input<'a> {
    pub(crate) decoder: Box<dyn Decode + Send + 'a>,
    pub(crate) progress: Progress<'a>,
    /// The file to name in errors of decoding.
    pub(crate) path: Option<PathBuf>,
    /// Whether the length is known to be past the limit, so that nothing need be decoded to refuse it.
    pub(crate) is_too_long: bool,
}

impl<'a> Input<'a> {
    /// Reads from your own decoder.
    pub fn from_decoder(decoder: impl Decode + Send + 'a) -> Self {
        Self { decoder: Box::new(decoder), progress: Progress::new(None), path: None, is_too_long: false }
    }

    /// Borrows interleaved samples whose full scale is 1.
    pub fn from_f32(samples: &'a [f32], channels: usize, rate: u32) -> Self {
        Self::borrowed(Samples::F32(samples), Layout::standard(channels), rate, &[])
    }

    /// Borrows interleaved 16-bit samples.
    pub fn from_i16(samples: &'a [i16], channels: usize, rate: u32) -> Self {
        Self::borrowed(Samples::I16(samples), Layout::standard(channels), rate, &[])
    }

    /// Opens an audio or video file. Errors in decoding it will name the file.
    ///
    /// # Errors
    ///
    /// [`Error::File`](crate::Error::File) if it cannot be read or holds no audio that can be decoded.
    #[cfg(feature = "decode")]
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, crate::Error> {
        let path = path.as_ref();
        let decoder =
            cantus_audio::Decoder::open(path).map_err(|error| crate::Error::from(error).in_file(path))?;
        Ok(Self { path: Some(path.into()), ..decoder.into() })
    }

    /// Decodes the bytes of an audio or video file from any reader.
    ///
    /// # Errors
    ///
    /// [`Error::Audio`](crate::Error::Audio) if they hold no audio that can be decoded.
    #[cfg(feature = "decode")]
    pub fn from_reader(reader: impl std::io::Read) -> Result<Self, crate::Error> {
        Ok(cantus_audio::Decoder::from_reader(reader)?.into())
    }

    /// Lets `callback` follow the pipeline's progress, and cancel it.
    pub fn with_progress(self, callback: ProgressCallback<'a>) -> Self {
        Self { progress: Progress::new(Some(callback)), ..self }
    }

    /// The sample rate in hertz.
    pub fn rate(&self) -> u32 {
        self.decoder.rate()
    }

    /// The channels and their speakers.
    pub fn layout(&self) -> Layout {
        self.decoder.layout()
    }

    fn borrowed(samples: Samples<'a>, layout: Layout, rate: u32, damage: &'a [Damage]) -> Self {
        let count = match samples {
            Samples::F32(samples) => samples.len(),
            Samples::I16(samples) => samples.len(),
        };
        let seconds = (count / layout.channels().max(1)) as f64 / f64::from(rate.max(1));
        let decoder = Borrowed { samples, layout, rate, seconds, damage, converted: Vec::new() };
        Self { is_too_long: cantus_audio::check_seconds(seconds).is_err(), ..Self::from_decoder(decoder) }
    }
}

impl<'a> From<&'a Audio> for Input<'a> {
    fn from(audio: &'a Audio) -> Self {
        Self::borrowed(Samples::F32(audio.samples()), audio.layout(), audio.rate(), audio.damage())
    }
}

#[cfg(feature = "decode")]
impl From<cantus_audio::Decoder> for Input<'_> {
    fn from(decoder: cantus_audio::Decoder) -> Self {
        Self { is_too_long: decoder.check_length().is_err(), ..Self::from_decoder(decoder) }
    }
}

/// Lending the decoder lets you ask it for its damage afterwards.
#[cfg(feature = "decode")]
impl<'a> From<&'a mut cantus_audio::Decoder> for Input<'a> {
    fn from(decoder: &'a mut cantus_audio::Decoder) -> Self {
        Self { is_too_long: decoder.check_length().is_err(), ..Self::from_decoder(decoder) }
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Input")
            .field("rate", &self.rate())
            .field("layout", &self.layout())
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// The borrowed samples that have not been read yet.
enum Samples<'a> {
    F32(&'a [f32]),
    I16(&'a [i16]),
}

/// Samples in memory, read as a decoder's are.
struct Borrowed<'a> {
    samples: Samples<'a>,
    layout: Layout,
    rate: u32,
    seconds: f64,
    damage: &'a [Damage],
    converted: Vec<f32>,
}

/// Takes up to `count` samples off the front.
fn take<'a, T>(samples: &mut &'a [T], count: usize) -> &'a [T] {
    let (block, rest) = samples.split_at(count.min(samples.len()));
    *samples = rest;
    block
}

impl Decode for Borrowed<'_> {
    fn rate(&self) -> u32 {
        self.rate
    }

    fn channels(&self) -> usize {
        self.layout.channels()
    }

    fn next_block(&mut self) -> Result<Option<&[f32]>, cantus_audio::Error> {
        let count = BLOCK_FRAMES * self.channels();
        let block = match &mut self.samples {
            Samples::F32(samples) => take(samples, count),
            Samples::I16(samples) => {
                self.converted.clear();
                self.converted
                    .extend(take(samples, count).iter().map(|&sample| f32::from(sample) / 32_768.0));
                &self.converted
            }
        };
        Ok((!block.is_empty()).then_some(block))
    }

    fn layout(&self) -> Layout {
        self.layout
    }

    fn expected_seconds(&self) -> Option<f64> {
        Some(self.seconds)
    }

    fn damage(&self) -> &[Damage] {
        self.damage
    }
}
