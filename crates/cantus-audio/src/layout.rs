//! Which speaker each channel feeds, and the downmix that follows from it.

use std::f32::consts::FRAC_1_SQRT_2;

use serde::{Deserialize, Serialize};

/// The gain of the centre and the surrounds in a downmix (ITU-R BS.775-3, annex 4).
const MINUS_3_DB: f32 = FRAC_1_SQRT_2;

/// The position of a speaker, in the order of WAV's channel mask.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Speaker {
    FrontLeft,
    FrontRight,
    FrontCentre,
    #[doc(alias = "LFE")]
    LowFrequency,
    BackLeft,
    BackRight,
    FrontLeftOfCentre,
    FrontRightOfCentre,
    BackCentre,
    SideLeft,
    SideRight,
    TopCentre,
    TopFrontLeft,
    TopFrontCentre,
    TopFrontRight,
    TopBackLeft,
    TopBackCentre,
    TopBackRight,
}

use Speaker::*;

impl Speaker {
    pub(crate) const ALL: [Self; 18] = [
        FrontLeft,
        FrontRight,
        FrontCentre,
        LowFrequency,
        BackLeft,
        BackRight,
        FrontLeftOfCentre,
        FrontRightOfCentre,
        BackCentre,
        SideLeft,
        SideRight,
        TopCentre,
        TopFrontLeft,
        TopFrontCentre,
        TopFrontRight,
        TopBackLeft,
        TopBackCentre,
        TopBackRight,
    ];

    /// Its bit in WAV's channel mask.
    pub const fn bit(self) -> u32 {
        1 << self as u32
    }

    /// Its gains into the left and the right channel of a downmix.
    fn stereo_gains(self) -> [f32; 2] {
        match self {
            FrontLeft | FrontLeftOfCentre => [1.0, 0.0],
            FrontRight | FrontRightOfCentre => [0.0, 1.0],
            FrontCentre => [MINUS_3_DB; 2],
            LowFrequency => [0.0; 2],
            BackLeft | SideLeft | TopFrontLeft | TopBackLeft => [MINUS_3_DB, 0.0],
            BackRight | SideRight | TopFrontRight | TopBackRight => [0.0, MINUS_3_DB],
            BackCentre | TopCentre | TopFrontCentre | TopBackCentre => [0.5; 2],
        }
    }
}

/// The number of channels and their speakers. Channels are always interleaved in the order of [`Speaker`].
///
/// ```
/// use cantus_audio::{Layout, Speaker};
///
/// let surround = Layout::standard(6);
/// assert_eq!(surround.speakers().nth(2), Some(Speaker::FrontCentre));
///
/// // One frame with a voice in the centre and a rumble in the low-frequency channel.
/// let mut stereo = Vec::new();
/// surround.append_stereo(&[0.0, 0.0, 1.0, 0.9, 0.0, 0.0], &mut stereo);
/// assert_eq!(stereo, [0.5_f32.sqrt(); 2]);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "ChannelLayout")]
pub struct Layout {
    channels: usize,
    /// Either one bit for each channel, or none.
    mask: u32,
}

impl Layout {
    /// One channel.
    pub const MONO: Self = Self::standard(1);
    /// Left and right.
    pub const STEREO: Self = Self::standard(2);

    /// What WAV and FLAC files mean by a bare channel count (RFC 9639, 9.1.3): mono, stereo, 3.0, quadraphonic,
    /// 5.0, 5.1, 6.1 and 7.1. More than eight channels have no speakers.
    pub const fn standard(channels: usize) -> Self {
        let front = FrontLeft.bit() | FrontRight.bit();
        let back = BackLeft.bit() | BackRight.bit();
        let sides = SideLeft.bit() | SideRight.bit();
        let centre = FrontCentre.bit();
        let low = LowFrequency.bit();
        let mask = match channels {
            1 => centre,
            2 => front,
            3 => front | centre,
            4 => front | back,
            5 => front | centre | back,
            6 => front | centre | low | back,
            7 => front | centre | low | BackCentre.bit() | sides,
            8 => front | centre | low | back | sides,
            _ => 0,
        };
        Self { channels, mask }
    }

    /// Channels that feed no particular speakers, such as the tracks of a recorder.
    pub const fn discrete(channels: usize) -> Self {
        Self { channels, mask: 0 }
    }

    /// The speakers of a WAV channel mask, a sum of [`Speaker::bit`]s.
    ///
    /// One or two channels are mono and stereo whatever the mask says, as in a player. A mask that does not name
    /// one speaker for each channel gives the [standard](Self::standard) layout.
    pub fn from_mask(channels: usize, mask: u32) -> Self {
        let is_known = mask >> Speaker::ALL.len() == 0;
        if channels > 2 && is_known && mask.count_ones() as usize == channels {
            Self { channels, mask }
        } else {
            Self::standard(channels)
        }
    }

    /// The number of channels.
    pub fn channels(self) -> usize {
        self.channels
    }

    /// The WAV channel mask, which is 0 for [discrete](Self::discrete) channels.
    pub fn mask(self) -> u32 {
        self.mask
    }

    /// Each channel's speaker; none for [discrete](Self::discrete) channels.
    pub fn speakers(self) -> impl Iterator<Item = Speaker> {
        Speaker::ALL.into_iter().filter(move |speaker| self.mask & speaker.bit() != 0)
    }

    /// Each channel's gains into the left and the right channel of the [downmix](Self::append_stereo).
    pub fn stereo_gains(self) -> Vec<[f32; 2]> {
        match self.channels {
            2 => vec![[1.0, 0.0], [0.0, 1.0]],
            channels if channels == 1 || self.mask == 0 => vec![[1.0 / channels as f32; 2]; channels],
            _ => self.speakers().map(Speaker::stereo_gains).collect(),
        }
    }

    /// Mixes whole interleaved frames down to stereo, and appends them to `out`.
    ///
    /// As in ITU-R BS.775, the centre goes to both sides and the surrounds to their own, each 3 dB lower, and the
    /// low-frequency channel is dropped. The front pair keeps its level, so the sum can pass 1. Stereo is copied.
    /// Mono, or the mean of discrete channels, goes to both sides.
    #[doc(alias = "downmix")]
    pub fn append_stereo(self, samples: &[f32], out: &mut Vec<f32>) {
        match self.channels {
            0 => {}
            2 => out.extend_from_slice(samples),
            _ => out.extend(self.stereo_frames(samples).flatten()),
        }
    }

    /// Appends the mean of the left and the right channel of the [downmix](Self::append_stereo) to `out`.
    pub fn append_mono(self, samples: &[f32], out: &mut Vec<f32>) {
        let mean = |[left, right]: [f32; 2]| 0.5 * left + 0.5 * right;
        match self.channels {
            0 => {}
            1 => out.extend_from_slice(samples),
            // A fixed size lets the usual case vectorise.
            2 => out.extend(samples.as_chunks().0.iter().copied().map(mean)),
            _ => out.extend(self.stereo_frames(samples).map(mean)),
        }
    }

    fn stereo_frames(self, samples: &[f32]) -> impl Iterator<Item = [f32; 2]> {
        let gains = self.stereo_gains();
        samples.chunks_exact(self.channels).map(move |frame| {
            let mut mixed = [0.0; 2];
            for (sample, [left, right]) in frame.iter().zip(&gains) {
                mixed[0] += sample * left;
                mixed[1] += sample * right;
            }
            mixed
        })
    }

    /// Appends whole frames to `out` in another layout. Between different layouts the sound goes by way of the
    /// downmix, into the first two channels.
    pub fn append_as(self, target: Self, samples: &[f32], out: &mut Vec<f32>) {
        if self == target {
            out.extend_from_slice(samples);
        } else if target.channels == 1 {
            self.append_mono(samples, out);
        } else if self.channels > 0 && target.channels > 1 {
            for frame in self.stereo_frames(samples) {
                out.extend(frame);
                out.resize(out.len() + target.channels - 2, 0.0);
            }
        }
    }
}
