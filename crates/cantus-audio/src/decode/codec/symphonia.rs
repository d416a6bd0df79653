//! Decodes every codec but Opus and surround Vorbis, through Symphonia.

use symphonia::core::audio::Channels;
use symphonia::core::checksum::Crc16Ansi;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::io::Monitor;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::channel_order::ChannelOrder;
use super::engine::Engine;
use super::track::{Block, Format, Pcm, Track};
use crate::checks::check_format;
use crate::error::Error;
use crate::layout::Layout;

/// The size of ALAC's `ALACSpecificConfig`.
const ALAC_CONFIG_BYTES: usize = 24;

pub struct SymphoniaEngine {
    decoder: Box<dyn AudioDecoder>,
    rate: u32,
    order: ChannelOrder,
    /// Set for ADPCM, whose decoder must be told how many frames a packet holds.
    block: Option<Block>,
}

impl SymphoniaEngine {
    pub fn pcm(track: &Track, pcm: Pcm) -> Result<Self, Error> {
        let mut parameters = stated_format(pcm.codec, track.rate, track.channels)?;
        parameters.bits_per_coded_sample = pcm.low_bits;
        Ok(Self::new("PCM", &parameters)?.with_speakers_of(track))
    }

    pub fn adpcm(track: &Track, codec: AudioCodecId, block: Block) -> Result<Self, Error> {
        if track.channels > 2 {
            return Err(Error::unsupported_codec("ADPCM with more than two channels"));
        }
        let mut parameters = stated_format(codec, track.rate, track.channels)?;
        parameters.with_frames_per_block(block.frames as u64).with_max_frames_per_packet(block.frames as u64);
        let block = track.block().ok_or(Error::Header("ADPCM"))?;
        Ok(Self { block: Some(block), ..Self::new("ADPCM", &parameters)? })
    }

    /// MP1, MP2, MP3, or AAC-LC without a configuration.
    pub fn mpeg(codec: AudioCodecId, rate: u32, channels: usize) -> Result<Self, Error> {
        Self::new("MPEG audio", &stated_format(codec, rate, channels)?)
    }

    pub fn aac(config: &[u8]) -> Result<Self, Error> {
        Self::new("AAC", &with_header(CODEC_ID_AAC, config))
    }

    pub fn alac(config: &[u8]) -> Result<Self, Error> {
        let config = config.get(..ALAC_CONFIG_BYTES).ok_or(Error::Header("ALAC"))?;
        Self::new("ALAC", &with_header(CODEC_ID_ALAC, config))
    }

    pub fn vorbis(headers: &[u8]) -> Result<Self, Error> {
        Self::new("Vorbis", &with_header(CODEC_ID_VORBIS, headers))
    }

    pub fn flac(track: &Track, stream_info: &[u8]) -> Result<Self, Error> {
        // Encoders get the bounds on block and frame sizes wrong, and players ignore them. These are the widest.
        let mut widened = vec![0, 16, 0xff, 0xff, 0, 0, 0, 0, 0, 0];
        widened.extend(stream_info.get(widened.len()..).ok_or(Error::Header("FLAC"))?);
        Ok(Self::new("FLAC", &with_header(CODEC_ID_FLAC, &widened))?.with_speakers_of(track))
    }

    fn new(name: &'static str, parameters: &AudioCodecParameters) -> Result<Self, Error> {
        let decoder = make_decoder(parameters).ok_or(Error::Header(name))?;
        let buffer = decoder.last_decoded();
        // The MPEG decoder has no buffer before its first frame.
        let (rate, channels) = match (buffer.spec().rate(), &parameters.channels) {
            (0, Some(channels)) => (parameters.sample_rate.unwrap_or(0), channels),
            (rate, _) => (rate, buffer.spec().channels()),
        };
        check_format(channels.count(), rate)?;
        // Symphonia's positions are the bits of WAV's mask, and it delivers the channels in that order.
        let mask = if let Channels::Positioned(positions) = channels { positions.bits() as u32 } else { 0 };
        let speakers: Vec<_> = Layout::from_mask(channels.count(), mask).speakers().collect();
        let order = ChannelOrder::new(channels.count(), &speakers);
        Ok(Self { decoder, rate, order, block: None })
    }

    fn with_speakers_of(mut self, track: &Track) -> Self {
        self.order = ChannelOrder::new(self.order.layout.channels(), &track.speakers);
        self
    }

    fn append_decoded(&mut self, data: &[u8], frames: usize, out: &mut Vec<f32>) -> Option<()> {
        let packet = PacketRef::new(0, Timestamp::ZERO, Duration::new(frames as u64), data);
        let buffer = self.decoder.decode_ref(&packet).ok()?;
        if buffer.num_planes() != self.order.layout.channels() {
            return None;
        }
        let start = out.len();
        out.resize(start + buffer.samples_interleaved(), 0.0);
        buffer.copy_to_slice_interleaved(&mut out[start..]);
        Some(())
    }
}

impl Engine for SymphoniaEngine {
    fn format(&self) -> Format {
        Format { rate: self.rate, layout: self.order.layout }
    }

    fn decode(&mut self, packet: &[u8]) -> Option<Vec<f32>> {
        let codec = self.decoder.codec_params().codec;
        // Symphonia checks FLAC's checksum in its demuxer, not in its decoder.
        if codec == CODEC_ID_FLAC && !has_valid_crc16(packet) {
            return None;
        }
        let mut samples = Vec::new();
        if let Some(block) = self.block {
            for data in packet.chunks_exact(block.bytes) {
                self.append_decoded(data, block.frames, &mut samples)?;
            }
        } else if self.append_decoded(packet, 0, &mut samples).is_none() {
            // The AAC decoder keeps the channel elements that it has seen, a corrupt packet's too.
            if codec == CODEC_ID_AAC {
                self.decoder = make_decoder(self.decoder.codec_params())?;
            }
            return None;
        }
        Some(self.order.apply(samples))
    }
}

fn make_decoder(parameters: &AudioCodecParameters) -> Option<Box<dyn AudioDecoder>> {
    // With `gapless`, the first Vorbis packet gives no samples, as the specification has it.
    let options = AudioDecoderOptions::default().gapless(true);
    symphonia::default::get_codecs().make_audio_decoder(parameters, &options).ok()
}

fn stated_format(codec: AudioCodecId, rate: u32, channels: usize) -> Result<AudioCodecParameters, Error> {
    check_format(channels, rate)?;
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_sample_rate(rate).with_channels(Channels::Discrete(channels as u16));
    Ok(parameters)
}

fn with_header(codec: AudioCodecId, header: &[u8]) -> AudioCodecParameters {
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_extra_data(header.into());
    parameters
}

/// The checksum of bytes that end in their own checksum is 0.
fn has_valid_crc16(frame: &[u8]) -> bool {
    let mut checksum = Crc16Ansi::new(0);
    checksum.process_buf_bytes(frame);
    checksum.crc() == 0
}
