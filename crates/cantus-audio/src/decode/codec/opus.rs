//! Decodes Opus.

use opus_pure::{ChannelLayout, OpusMSDecoder};

use super::channel_order::ChannelOrder;
use super::engine::Engine;
use super::track::{Format, OpusHeader};
use crate::error::Error;

/// The rates in hertz, beside its own, that Opus decodes to directly.
const LOWER_RATES: [u32; 4] = [8_000, 12_000, 16_000, 24_000];
/// The longest packet (RFC 6716, 3.2.5).
const MAX_PACKET_MILLISECONDS: usize = 120;

pub struct OpusEngine {
    decoder: OpusMSDecoder,
    rate: u32,
    order: ChannelOrder,
    gain: f32,
    scratch: Vec<f32>,
}

impl OpusEngine {
    pub fn new(header: &OpusHeader, preferred_rate: Option<u32>) -> Result<Self, Error> {
        let rate = preferred_rate.filter(|rate| LOWER_RATES.contains(rate)).unwrap_or(OpusHeader::RATE);
        let decoder = OpusMSDecoder::new(rate.cast_signed(), header.channels, header.mapping_family)
            .ok()
            .filter(|decoder| has_mapping(header, decoder.layout()))
            .ok_or_else(|| Error::unsupported_codec("Opus with a custom channel mapping"))?;
        let longest_packet = rate as usize * MAX_PACKET_MILLISECONDS / 1000;
        Ok(Self {
            decoder,
            rate,
            order: ChannelOrder::vorbis(header.channels),
            gain: 10_f32.powf(header.gain_db / 20.0),
            scratch: vec![0.0; longest_packet * header.channels],
        })
    }
}

impl Engine for OpusEngine {
    fn format(&self) -> Format {
        Format { rate: self.rate, layout: self.order.layout }
    }

    fn decode(&mut self, packet: &[u8]) -> Option<Vec<f32>> {
        // The decoder would take an empty packet for a lost one, and invent the longest possible.
        if packet.is_empty() {
            return None;
        }
        let channels = self.order.layout.channels();
        let frames = self.decoder.decode(packet, self.scratch.len() / channels, &mut self.scratch).ok()?;
        let samples = self.scratch[..frames * channels].iter().map(|sample| sample * self.gain);
        Some(self.order.apply(samples.collect()))
    }
}

/// The decoder knows only the usual assignment of streams to channels.
fn has_mapping(header: &OpusHeader, usual: &ChannelLayout) -> bool {
    let mut table = vec![usual.nb_streams as u8, usual.nb_coupled_streams as u8];
    table.extend(&usual.mapping);
    header.mapping_family == 0 || header.mapping_table.starts_with(&table)
}
