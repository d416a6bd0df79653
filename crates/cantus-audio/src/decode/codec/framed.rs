//! Decodes MP1, MP2, MP3 and ADTS, whose format may change at any frame.

use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3};

use super::aac;
use super::engine::Engine;
use super::frame_header::{FrameFormat, FrameHeader, Layer};
use super::symphonia::SymphoniaEngine;
use super::track::{Format, Track};
use crate::checks::check_format;
use crate::error::Error;
use crate::layout::Layout;

pub struct FramedEngine {
    promised: Format,
    current: Option<(FrameFormat, SymphoniaEngine)>,
}

impl FramedEngine {
    pub fn new(track: &Track) -> Result<Self, Error> {
        check_format(track.channels, track.rate)?;
        Ok(Self {
            promised: Format { rate: track.rate, layout: Layout::standard(track.channels) },
            current: None,
        })
    }

    fn engine_for(&mut self, format: FrameFormat) -> Option<&mut SymphoniaEngine> {
        if self.current.as_ref().is_none_or(|(current, _)| *current != format) {
            check_frame_format(format).ok()?;
            let codec = match format.layer {
                Layer::One => CODEC_ID_MP1,
                Layer::Two => CODEC_ID_MP2,
                Layer::Three => CODEC_ID_MP3,
                Layer::Aac { .. } => CODEC_ID_AAC,
            };
            self.current = Some((format, SymphoniaEngine::mpeg(codec, format.rate, format.channels).ok()?));
        }
        self.current.as_mut().map(|(_, engine)| engine)
    }
}

impl Engine for FramedEngine {
    fn format(&self) -> Format {
        self.current.as_ref().map_or(self.promised, |(_, engine)| engine.format())
    }

    fn decode(&mut self, packet: &[u8]) -> Option<Vec<f32>> {
        let header = FrameHeader::parse(packet)?;
        let payload = packet.get(header.wrapper_bytes..header.bytes)?;
        self.engine_for(header.format)?.decode(payload)
    }
}

/// Fails for frames that cannot be decoded.
pub fn check_frame_format(format: FrameFormat) -> Result<(), Error> {
    match format.layer {
        Layer::Aac { object_type } => aac::check_profile(object_type, format.channels),
        _ => Ok(()),
    }
}
