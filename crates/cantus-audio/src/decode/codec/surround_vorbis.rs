//! Decodes Vorbis with more than two channels, through lewton.
//!
//! Symphonia 0.6 is faster, but gives wrong samples for the 5.1 and 7.1 streams of libvorbis.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use lewton::samples::InterleavedSamples;

use super::channel_order::ChannelOrder;
use super::engine::Engine;
use super::track::Format;
use crate::checks::check_format;
use crate::error::Error;

pub struct SurroundVorbisEngine {
    identification: IdentHeader,
    setup: SetupHeader,
    overlap: PreviousWindowRight,
    order: ChannelOrder,
}

impl SurroundVorbisEngine {
    /// `None` for mono and stereo. The headers may be laced, as in Matroska, or simply follow each other.
    pub fn new(headers: &[u8]) -> Result<Option<Self>, Error> {
        const BAD_HEADER: Error = Error::Header("Vorbis");
        let find = |signature: &[u8; 7]| headers.array_windows().position(|bytes| bytes == signature);
        let identification = &headers[find(b"\x01vorbis").ok_or(BAD_HEADER)?..];
        let identification = read_header_ident(identification).map_err(|_| BAD_HEADER)?;
        let channels = identification.audio_channels;
        if channels <= 2 {
            return Ok(None);
        }
        check_format(channels.into(), identification.audio_sample_rate)?;
        let setup = &headers[find(b"\x05vorbis").ok_or(BAD_HEADER)?..];
        let block_sizes = (identification.blocksize_0, identification.blocksize_1);
        let setup = read_header_setup(setup, channels, block_sizes).map_err(|_| BAD_HEADER)?;
        let order = ChannelOrder::vorbis(channels.into());
        Ok(Some(Self { identification, setup, overlap: PreviousWindowRight::new(), order }))
    }
}

impl Engine for SurroundVorbisEngine {
    fn format(&self) -> Format {
        Format { rate: self.identification.audio_sample_rate, layout: self.order.layout }
    }

    fn decode(&mut self, packet: &[u8]) -> Option<Vec<f32>> {
        let decoded: InterleavedSamples<f32> =
            read_audio_packet_generic(&self.identification, &self.setup, packet, &mut self.overlap).ok()?;
        Some(self.order.apply(decoded.samples))
    }
}
