//! Writes FLAC.

use std::io::Write;

use flac_codec::encode::{FlacSampleWriter, Options};
use flac_codec::metadata::fields::CHANNEL_MASK;

use super::encoding::quantise;
use super::output::Output;
use crate::error::Error;
use crate::layout::Layout;

const MAX_CHANNELS: usize = 8;

pub struct FlacEncoder<W: Write> {
    encoder: FlacSampleWriter<Output<W>>,
    bits: u16,
    block: Vec<i32>,
}

impl<W: Write> FlacEncoder<W> {
    pub fn new(output: Output<W>, bits: u16, layout: Layout, rate: u32) -> Result<Self, Error> {
        let channels = layout.channels();
        if channels > MAX_CHANNELS {
            return Err(Error::FlacChannels(channels));
        }
        let mut options = Options::default().no_padding().no_seektable();
        if layout != Layout::standard(channels) {
            options = options.tag(CHANNEL_MASK, format!("0x{:04X}", layout.mask()));
        }
        let encoder = FlacSampleWriter::new(output, options, rate, bits.into(), channels as u8, None);
        Ok(Self { encoder: encoder.map_err(failed)?, bits, block: Vec::new() })
    }

    pub fn write(&mut self, samples: &[f32]) -> Result<(), Error> {
        self.block.clear();
        self.block.extend(samples.iter().map(|&sample| quantise(sample, self.bits)));
        self.encoder.write(&self.block).map_err(failed)
    }

    pub fn finish(self) -> Result<(), Error> {
        self.encoder.finalize().map_err(failed)
    }
}

fn failed(error: flac_codec::Error) -> Error {
    match error {
        flac_codec::Error::Io(error) => Error::Io(error),
        other => Error::Encoder(other.into()),
    }
}
