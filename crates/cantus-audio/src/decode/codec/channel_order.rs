//! Brings channels from the order in which they are stored into the order of a [`Layout`].

use crate::layout::Layout;
use crate::layout::Speaker::{self, *};

pub struct ChannelOrder {
    pub layout: Layout,
    /// For each of the layout's channels, the stored one. Empty if nothing moves.
    sources: Vec<usize>,
}

impl ChannelOrder {
    /// Unless `stored` names a different speaker for each channel, they are taken to be in the standard layout.
    pub fn new(channels: usize, stored: &[Speaker]) -> Self {
        let mask = stored.iter().fold(0, |mask, speaker| mask | speaker.bit());
        let layout = Layout::from_mask(channels, mask);
        let mut sources = Vec::new();
        if stored.len() == channels && layout.mask() == mask && !stored.is_sorted() {
            sources.extend(0..channels);
            sources.sort_by_key(|&channel| stored[channel]);
        }
        Self { layout, sources }
    }

    /// The order of Vorbis and Opus (RFC 7845, 5.1.1.2).
    pub fn vorbis(channels: usize) -> Self {
        Self::new(channels, vorbis_speakers(channels))
    }

    pub fn apply(&self, samples: Vec<f32>) -> Vec<f32> {
        if self.sources.is_empty() {
            return samples;
        }
        let mut ordered = Vec::with_capacity(samples.len());
        for frame in samples.chunks_exact(self.sources.len()) {
            ordered.extend(self.sources.iter().map(|&source| frame[source]));
        }
        ordered
    }
}

fn vorbis_speakers(channels: usize) -> &'static [Speaker] {
    match channels {
        3 => &[FrontLeft, FrontCentre, FrontRight],
        5 => &[FrontLeft, FrontCentre, FrontRight, BackLeft, BackRight],
        6 => &[FrontLeft, FrontCentre, FrontRight, BackLeft, BackRight, LowFrequency],
        7 => &[FrontLeft, FrontCentre, FrontRight, SideLeft, SideRight, BackCentre, LowFrequency],
        8 => &[FrontLeft, FrontCentre, FrontRight, SideLeft, SideRight, BackLeft, BackRight, LowFrequency],
        _ => &[],
    }
}
