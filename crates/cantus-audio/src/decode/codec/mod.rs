//! Turns packets into samples.

mod aac;
mod channel_order;
mod engine;
mod frame_header;
mod framed;
mod opus;
mod surround_vorbis;
mod symphonia;
mod track;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ::symphonia::core::codecs::audio::well_known::CODEC_ID_AAC;

use self::engine::Engine;
pub use self::frame_header::{FrameFormat, FrameHeader, HEADER_BYTES};
use self::framed::FramedEngine;
pub use self::framed::check_frame_format;
use self::opus::OpusEngine;
use self::surround_vorbis::SurroundVorbisEngine;
use self::symphonia::SymphoniaEngine;
pub use self::track::{Block, ByteOrder, Coding, Format, OpusHeader, Pcm, Track};
use crate::error::Error;

/// 24 dB over full scale. Lossy audio overshoots by a few decibels, and a corrupt packet by far more.
const MAX_PLAUSIBLE_SAMPLE: f32 = 16.0;
/// A packet of digital silence can be a few zero bytes. A longer run of them is a hole in the file.
const MAX_ZERO_PACKET_BYTES: usize = 8;

/// A track's decoder.
pub struct Codec {
    engine: Box<dyn Engine>,
    is_compressed: bool,
}

impl Codec {
    /// Opus can decode straight to some lower rates, which spares the resampler. The others ignore the wish.
    pub fn new(track: &Track, preferred_rate: Option<u32>) -> Result<Self, Error> {
        let engine = contain_panic(|| engine_for(track, preferred_rate)).ok_or(Error::Header("codec"))??;
        Ok(Self { engine, is_compressed: track.block().is_none() })
    }

    /// The format of the last packet's samples; before any, the format that the track promises.
    pub fn format(&self) -> Format {
        self.engine.format()
    }

    /// The packet's interleaved samples, or `None` if it is corrupt. Floating-point PCM may hold NaN.
    pub fn decode(&mut self, packet: &[u8]) -> Option<Vec<f32>> {
        if !self.is_compressed {
            return self.engine.decode(packet);
        }
        if packet.len() > MAX_ZERO_PACKET_BYTES && packet.iter().all(|&byte| byte == 0) {
            return None;
        }
        let samples = contain_panic(|| self.engine.decode(packet))??;
        // A fold vectorises; `all`, which stops early, does not.
        let is_plausible =
            samples.iter().fold(true, |all, sample| all & (sample.abs() <= MAX_PLAUSIBLE_SAMPLE));
        is_plausible.then_some(samples)
    }
}

fn engine_for(track: &Track, preferred_rate: Option<u32>) -> Result<Box<dyn Engine>, Error> {
    let engine: Box<dyn Engine> = match &track.coding {
        Coding::Pcm(pcm) => Box::new(SymphoniaEngine::pcm(track, *pcm)?),
        Coding::Adpcm(codec, block) => Box::new(SymphoniaEngine::adpcm(track, *codec, *block)?),
        Coding::Framed => Box::new(FramedEngine::new(track)?),
        Coding::Aac(Some(config)) => {
            aac::check_config(config)?;
            Box::new(SymphoniaEngine::aac(config)?)
        }
        Coding::Aac(None) => {
            aac::check_profile(aac::LOW_COMPLEXITY, track.channels)?;
            Box::new(SymphoniaEngine::mpeg(CODEC_ID_AAC, track.rate, track.channels)?)
        }
        Coding::Alac(config) => Box::new(SymphoniaEngine::alac(config)?),
        Coding::Flac(stream_info) => Box::new(SymphoniaEngine::flac(track, stream_info)?),
        Coding::Vorbis(headers) => match SurroundVorbisEngine::new(headers)? {
            Some(engine) => Box::new(engine),
            None => Box::new(SymphoniaEngine::vorbis(headers)?),
        },
        Coding::Opus(header) => Box::new(OpusEngine::new(header, preferred_rate)?),
    };
    Ok(engine)
}

/// The codec libraries index out of bounds on a few corrupt inputs, such as a Vorbis codeword of more than 32 bits.
/// That is damage like any other, and must not end the caller's program.
fn contain_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}
