//! Writes RIFF WAVE. The usual library for it can neither write to a pipe nor take a channel mask.

use std::io::{Seek, Write};

use super::encoding::{Encoding, quantise};
use super::output::Output;
use crate::error::Error;
use crate::layout::Layout;

/// What ffmpeg writes for a size that is not known yet. Readers then go on to the end of the stream.
const UNKNOWN_SIZE: u32 = u32::MAX;
/// Leaves room for the header within the format's 4 GB.
const MAX_DATA_BYTES: u64 = u32::MAX as u64 - 100;
const FORMAT_INTEGER: u16 = 1;
const FORMAT_FLOAT: u16 = 3;
const FORMAT_EXTENSIBLE: u16 = 0xfffe;
/// Follows the format's number in the GUID of an extensible header.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];

pub struct WavEncoder<W: Write> {
    output: Output<W>,
    encoding: Encoding,
    format: Vec<u8>,
    data_bytes: u64,
    block: Vec<u8>,
}

impl<W: Write> WavEncoder<W> {
    pub fn new(output: Output<W>, encoding: Encoding, layout: Layout, rate: u32) -> Result<Self, Error> {
        let format = format_chunk(encoding, layout, rate);
        let mut encoder = Self { output, encoding, format, data_bytes: 0, block: Vec::new() };
        encoder.write_header(UNKNOWN_SIZE, UNKNOWN_SIZE)?;
        Ok(encoder)
    }

    pub fn write(&mut self, samples: &[f32]) -> Result<(), Error> {
        self.block.clear();
        match self.encoding.bits() {
            16 => self.block.extend(samples.iter().flat_map(|&x| (quantise(x, 16) as i16).to_le_bytes())),
            24 => self.block.extend(samples.iter().flat_map(|&x| low_three_bytes(quantise(x, 24)))),
            _ => self.block.extend(samples.iter().flat_map(|x| x.to_le_bytes())),
        }
        let data_bytes = self.data_bytes + self.block.len() as u64;
        if self.output.can_seek() && data_bytes > MAX_DATA_BYTES {
            return Err(Error::WavTooLarge);
        }
        self.data_bytes = data_bytes;
        Ok(self.output.write_all(&self.block)?)
    }

    pub fn finish(mut self) -> Result<(), Error> {
        if self.output.can_seek() {
            // Chunks have an even length.
            if self.data_bytes % 2 == 1 {
                self.output.write_all(&[0])?;
            }
            let riff_size = self.output.stream_position()? - 8;
            self.output.rewind()?;
            self.write_header(riff_size as u32, self.data_bytes as u32)?;
        }
        Ok(self.output.flush()?)
    }

    fn write_header(&mut self, riff_size: u32, data_size: u32) -> Result<(), Error> {
        let mut header = b"RIFF".to_vec();
        header.extend(riff_size.to_le_bytes());
        header.extend(b"WAVEfmt ");
        header.extend((self.format.len() as u32).to_le_bytes());
        header.extend(&self.format);
        header.extend(b"data");
        header.extend(data_size.to_le_bytes());
        Ok(self.output.write_all(&header)?)
    }
}

fn low_three_bytes(value: i32) -> [u8; 3] {
    let [low, middle, high, _] = value.to_le_bytes();
    [low, middle, high]
}

/// Mono and stereo get the plain header, which every program reads. More channels need the channel mask of
/// `WAVEFORMATEXTENSIBLE`.
fn format_chunk(encoding: Encoding, layout: Layout, rate: u32) -> Vec<u8> {
    let sample_format = if encoding == Encoding::WavFloat { FORMAT_FLOAT } else { FORMAT_INTEGER };
    let is_extensible = layout.channels() > 2;
    let channels = layout.channels() as u16;
    let frame_bytes = channels * encoding.bits() / 8;

    let mut chunk = Vec::new();
    chunk.extend(if is_extensible { FORMAT_EXTENSIBLE } else { sample_format }.to_le_bytes());
    chunk.extend(channels.to_le_bytes());
    chunk.extend(rate.to_le_bytes());
    chunk.extend((rate * u32::from(frame_bytes)).to_le_bytes());
    chunk.extend(frame_bytes.to_le_bytes());
    chunk.extend(encoding.bits().to_le_bytes());

    let mut extension = Vec::new();
    if is_extensible {
        extension.extend(encoding.bits().to_le_bytes());
        extension.extend(layout.mask().to_le_bytes());
        extension.extend(sample_format.to_le_bytes());
        extension.extend(GUID_TAIL);
    }
    if is_extensible || sample_format != FORMAT_INTEGER {
        chunk.extend((extension.len() as u16).to_le_bytes());
        chunk.extend(extension);
    }
    chunk
}
