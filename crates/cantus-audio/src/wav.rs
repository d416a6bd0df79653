use std::io::{BufWriter, Seek, Write};

use crate::{Error, check_layout};

/// Leaves room for the header within the format's 4 GB.
const MOST_SAMPLES: usize = (u32::MAX as usize - 100) / size_of::<f32>();

/// Writes a WAV file of 32-bit floats, which keeps every sample exactly, block by block.
pub struct WavWriter<W: Write + Seek>(hound::WavWriter<BufWriter<W>>);

fn failed(error: hound::Error) -> Error {
    match error {
        hound::Error::IoError(error) => error.into(),
        other => std::io::Error::other(other).into(),
    }
}

impl<W: Write + Seek> WavWriter<W> {
    /// Starts a file of `channels` channels at `rate` hertz.
    pub fn new(writer: W, channels: usize, rate: u32) -> Result<Self, Error> {
        check_layout(channels, rate)?;
        let spec = hound::WavSpec {
            channels: channels as u16,
            sample_rate: rate,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        hound::WavWriter::new(BufWriter::with_capacity(1 << 18, writer), spec).map(Self).map_err(failed)
    }

    /// Appends interleaved samples.
    pub fn write(&mut self, samples: &[f32]) -> Result<(), Error> {
        if self.0.len() as usize + samples.len() > MOST_SAMPLES {
            return Err(std::io::Error::other("a WAV file holds at most 4 GB; write it in parts").into());
        }
        samples.iter().try_for_each(|&sample| self.0.write_sample(sample)).map_err(failed)
    }

    /// Completes the header.
    pub fn finish(self) -> Result<(), Error> {
        self.0.finalize().map_err(failed)
    }
}
