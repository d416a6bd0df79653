//! The silent first frame in which an MP3 encoder describes its file: Xing or Info with LAME's extension, or VBRI.

use crate::decode::fields::Fields;

/// The frame's bytes that can hold the description.
pub const INFO_BYTES: usize = 192;
/// The size of the header and the side information, which depends on the version and the channels.
const OFFSETS: [usize; 3] = [13, 21, 36];
/// The samples by which a layer III decoder delays its output.
const DECODER_DELAY: u32 = 529;
/// The sizes of the optional fields after the frame count, for bits 1 to 3 of the flags.
const OPTIONAL_FIELDS: [usize; 3] = [4, 100, 4];

#[derive(Debug, Clone, Copy, Default)]
pub struct Info {
    /// The number of frames after this one.
    pub frames: Option<u64>,
    /// The decoded samples before the audio.
    pub delay: u32,
    /// The decoded samples after it.
    pub padding: u32,
}

impl Info {
    pub fn parse(frame: &[u8]) -> Option<Self> {
        OFFSETS.iter().find_map(|&offset| {
            let mut fields = Fields(frame.get(offset..)?);
            match &fields.array()? {
                b"Xing" | b"Info" => Some(Self::xing(fields).unwrap_or_default()),
                b"VBRI" => {
                    Some(Self { frames: fields.skip(10).and_then(|()| fields.be(4)), ..Self::default() })
                }
                _ => None,
            }
        })
    }

    fn xing(mut fields: Fields) -> Option<Self> {
        let flags = fields.be_u32()?;
        let frames = if flags & 1 != 0 { fields.be(4).filter(|&frames| frames > 0) } else { None };
        for (index, bytes) in OPTIONAL_FIELDS.into_iter().enumerate() {
            if flags & (2 << index) != 0 {
                fields.skip(bytes)?;
            }
        }
        let Some(trim) = lame_trim(fields) else { return Some(Self { frames, ..Self::default() }) };
        let delay = (trim >> 12) + DECODER_DELAY;
        let padding = (trim & 0xfff).saturating_sub(DECODER_DELAY);
        Some(Self { frames, delay, padding })
    }
}

/// The encoder's delay and its padding, in twelve bits each.
fn lame_trim(mut fields: Fields) -> Option<u32> {
    let encoder = fields.array()?;
    fields.skip(17)?;
    let trim = fields.be(3)? as u32;
    matches!(&encoder, b"LAME" | b"Lavf" | b"Lavc").then_some(trim)
}
