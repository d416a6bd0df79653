//! Brings blocks of any rate and layout into the one format that the decoder delivers.

use super::codec::Format;
use super::timeline::Block;
use crate::error::Error;
use crate::resample::Resampler;

pub struct Converter {
    pub target: Format,
    /// With the rate that it takes.
    resampler: Option<(u32, Resampler)>,
    mixed: Vec<f32>,
}

impl Converter {
    pub fn new(target: Format) -> Self {
        Self { target, resampler: None, mixed: Vec::new() }
    }

    pub fn push(&mut self, block: &Block, out: &mut Vec<f32>) -> Result<(), Error> {
        let Format { rate, layout } = block.format;
        if self.resampler.as_ref().is_some_and(|(from, _)| *from != rate) {
            self.flush(out)?;
        }
        let (_, resampler) = match &mut self.resampler {
            Some(current) => current,
            empty => {
                empty.insert((rate, Resampler::new(self.target.layout.channels(), rate, self.target.rate)?))
            }
        };
        if layout == self.target.layout {
            return resampler.push(&block.samples, out);
        }
        self.mixed.clear();
        layout.append_as(self.target.layout, &block.samples, &mut self.mixed);
        resampler.push(&self.mixed, out)
    }

    /// Appends what the resampler still holds.
    pub fn flush(&mut self, out: &mut Vec<f32>) -> Result<(), Error> {
        match self.resampler.take() {
            Some((_, resampler)) => resampler.finish(out),
            None => Ok(()),
        }
    }
}
