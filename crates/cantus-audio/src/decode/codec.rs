use opus_pure::{MAX_PACKET_SAMPLES, OpusMSDecoder};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::packet::Packet;

use crate::{Error, checks::check_format as check_layout};

pub const OPUS_RATE: u32 = 48_000;

/// Decodes packets to interleaved samples, with delay and padding left in.
pub struct Codec {
    engine: Engine,
    pub rate: u32,
    pub channels: usize,
    /// Frames at 48 kHz that an Opus header says to drop.
    pub pre_skip: Option<u64>,
}

enum Engine {
    Symphonia(Box<dyn AudioDecoder>),
    Opus { decoder: OpusMSDecoder, gain: f32, scratch: Vec<f32> },
}

fn unsupported(cause: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("its audio codec is not supported ({cause})"))
}

impl Codec {
    /// Opus can decode straight to some lower rates, which spares the resampler; others ignore the wish.
    pub fn new(parameters: &AudioCodecParameters, preferred_rate: u32) -> Result<Self, Error> {
        if parameters.codec == CODEC_ID_OPUS {
            return Self::opus(parameters.extra_data.as_deref().unwrap_or_default(), preferred_rate);
        }
        let options = AudioDecoderOptions::default().gapless(false);
        let decoder =
            symphonia::default::get_codecs().make_audio_decoder(parameters, &options).map_err(unsupported)?;
        let buffer = decoder.last_decoded();
        let (rate, channels) = match buffer.spec().rate() {
            0 => (
                parameters.sample_rate.unwrap_or(0),
                parameters.channels.as_ref().map_or(0, |set| set.count()),
            ),
            rate => (rate, buffer.spec().channels().count()),
        };
        check_layout(channels, rate)?;
        Ok(Self { engine: Engine::Symphonia(decoder), rate, channels, pre_skip: None })
    }

    /// The header is laid out in RFC 7845, 5.1. MP4 keeps it in big-endian order, under version 0.
    fn opus(header: &[u8], preferred_rate: u32) -> Result<Self, Error> {
        let Some(&[version, channels, skip_a, skip_b, _, _, _, _, gain_a, gain_b, family]) =
            header.get(8..19)
        else {
            return Err(unsupported("Opus without a header"));
        };
        let word = if version == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        let gain = 10_f32.powf(f32::from(word([gain_a, gain_b]) as i16) / (20.0 * 256.0));
        let rate = if [8_000, 12_000, 16_000, 24_000].contains(&preferred_rate) {
            preferred_rate
        } else {
            OPUS_RATE
        };
        let channels = usize::from(channels);
        check_layout(channels, rate)?;
        let decoder = OpusMSDecoder::new(rate as i32, channels, family).map_err(unsupported)?;
        let engine = Engine::Opus { decoder, gain, scratch: vec![0.0; MAX_PACKET_SAMPLES * channels] };
        Ok(Self { engine, rate, channels, pre_skip: Some(word([skip_a, skip_b]).into()) })
    }

    /// Replaces `out` by the packet's samples, or says what is wrong with it.
    pub fn decode(&mut self, packet: &Packet, out: &mut Vec<f32>) -> Result<(), String> {
        match &mut self.engine {
            Engine::Symphonia(decoder) => {
                let buffer = decoder.decode(packet).map_err(|error| error.to_string())?;
                if (buffer.spec().rate(), buffer.spec().channels().count()) != (self.rate, self.channels) {
                    return Err("the rate or the channels change".into());
                }
                buffer.copy_to_vec_interleaved(out);
            }
            Engine::Opus { decoder, gain, scratch } => {
                let longest = MAX_PACKET_SAMPLES / (OPUS_RATE / self.rate) as usize;
                let frames =
                    decoder.decode(&packet.data, longest, scratch).map_err(|error| error.to_string())?;
                out.clear();
                out.extend(scratch[..frames * self.channels].iter().map(|sample| sample * *gain));
            }
        }
        Ok(())
    }
}
