//! The interface of a codec's decoder.

use super::track::Format;

/// Decodes packets to interleaved samples, with delay and padding left in.
pub trait Engine: Send + Sync {
    /// The format of the last packet's samples; before any, the format that the track promises.
    fn format(&self) -> Format;

    /// The packet's samples in the order of the layout's speakers, or `None` if it is corrupt.
    fn decode(&mut self, packet: &[u8]) -> Option<Vec<f32>>;
}
