//! Audio for a pipeline, cut into overlapping pieces of a fixed length, so that neither memory nor the result
//! depends on its length or on the threads.

use std::ops::Range;

use cantus_audio::{Resampler, check_seconds};
use cantus_features::song::{MidSide, RATE};

use crate::{Audio, Error};

const PIECE_SECONDS: usize = 24;

/// Audio in memory, or a decoder that is read block by block. Pipelines take either through `Into`.
#[non_exhaustive]
pub enum Input<'a> {
    /// Samples in memory.
    Audio(&'a Audio),
    /// A file or stream.
    #[cfg(feature = "decode")]
    Decoder(Box<cantus_audio::Decoder>),
}

impl<'a> From<&'a Audio> for Input<'a> {
    fn from(audio: &'a Audio) -> Self {
        Self::Audio(audio)
    }
}

#[cfg(feature = "decode")]
impl From<cantus_audio::Decoder> for Input<'_> {
    fn from(decoder: cantus_audio::Decoder) -> Self {
        Self::Decoder(Box::new(decoder))
    }
}

/// Appends interleaved samples, and says whether there may be more.
type Source<'a> = Box<dyn FnMut(&mut Vec<f32>) -> Result<bool, Error> + Send + 'a>;

pub(crate) struct Piece {
    /// With the margins.
    pub audio: Audio,
    /// The frames that belong to this piece and no other.
    pub own: Range<usize>,
}

pub(crate) struct Pieces<'a> {
    source: Source<'a>,
    channels: usize,
    rate: u32,
    expected_seconds: Option<f64>,
    margin: usize,
    held: Vec<f32>,
    /// The held frames that belong to earlier pieces.
    behind: usize,
    done: usize,
    ended: bool,
}

impl<'a> Input<'a> {
    /// The sample rate in hertz.
    pub fn rate(&self) -> u32 {
        match self {
            Self::Audio(audio) => audio.rate(),
            #[cfg(feature = "decode")]
            Self::Decoder(decoder) => decoder.rate(),
        }
    }

    /// Pieces at `rate` that overlap their neighbours by `margin` frames.
    pub(crate) fn pieces(self, rate: u32, margin: usize) -> Result<Pieces<'a>, Error> {
        let (channels, expected_seconds, source): (_, _, Source) = match self {
            Self::Audio(audio) => {
                check_seconds(audio.seconds())?;
                let mut resampler = Some(Resampler::new(audio.channels(), audio.rate(), rate)?);
                let mut blocks = audio.samples().chunks(audio.channels() << 14);
                let source = move |out: &mut Vec<f32>| match (blocks.next(), resampler.as_mut()) {
                    (Some(block), Some(resampler)) => Ok(resampler.push(block, out).map(|()| true)?),
                    _ => Ok(resampler.take().map(|resampler| resampler.finish(out)).transpose()?.is_some()),
                };
                (audio.channels(), Some(audio.seconds()), Box::new(source))
            }
            #[cfg(feature = "decode")]
            Self::Decoder(decoder) => {
                decoder.check_length()?;
                let mut decoder = decoder.resampled(rate)?;
                let (channels, seconds) = (decoder.channels(), decoder.expected_seconds());
                (
                    channels,
                    seconds,
                    Box::new(move |out| {
                        Ok(decoder.next_block()?.map(|block| out.extend_from_slice(block)).is_some())
                    }),
                )
            }
        };
        Ok(Pieces {
            source,
            channels,
            rate,
            expected_seconds,
            margin,
            held: Vec::new(),
            behind: 0,
            done: 0,
            ended: false,
        })
    }
}

impl Pieces<'_> {
    /// The duration of the pieces given out so far.
    pub fn seconds(&self) -> f64 {
        self.done as f64 / f64::from(self.rate)
    }

    /// Their share of the whole, as far as that is known.
    pub fn progress(&self) -> f32 {
        self.expected_seconds.map_or(0.0, |whole| (self.seconds() / whole.max(1e-3)).min(1.0) as f32)
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece>, Error> {
        let wanted = self.behind + PIECE_SECONDS * self.rate as usize + self.margin;
        while !self.ended && self.held.len() < wanted * self.channels {
            self.ended = !(self.source)(&mut self.held)?;
        }
        let length = wanted.min(self.held.len() / self.channels);
        // The last piece takes its margin too, so that none is tiny.
        let own = self.behind..if length < wanted { length } else { length - self.margin };
        self.done += own.len();
        if self.done == 0 {
            return Err(cantus_audio::Error::Empty.into());
        }
        check_seconds(self.seconds())?;
        let audio = Audio::new(self.held[..length * self.channels].to_vec(), self.channels, self.rate)?;
        self.behind = own.end.min(self.margin);
        self.held.drain(..(own.end - self.behind) * self.channels);
        Ok((!own.is_empty()).then_some(Piece { audio, own }))
    }
}

impl Input<'_> {
    /// Maps the pieces at the models' rate, on all threads. Returns the results in order, and the duration.
    pub(crate) fn map_pieces<T: Send>(
        self,
        margin: usize,
        map: impl Fn(Piece) -> Result<T, Error> + Sync,
    ) -> Result<(Vec<T>, f64), Error> {
        let mut pieces = self.pieces(RATE, margin)?;
        let results =
            crate::parallel::map_stream(std::iter::from_fn(|| pieces.next_piece().transpose()), map)?;
        Ok((results, pieces.seconds()))
    }
}

impl Piece {
    pub fn mid_side(&self) -> MidSide {
        MidSide::from_interleaved(self.audio.samples(), self.audio.channels())
    }

    /// Its own part in frames that are `hop` samples apart.
    pub fn own_frames(&self, hop: usize) -> Range<usize> {
        self.own.start / hop..self.own.end.div_ceil(hop)
    }
}
