//! Apple's codec names and channel layouts, which AIFF, CAF and QuickTime share.

use symphonia::core::codecs::audio::well_known::CODEC_ID_ADPCM_IMA_QT;

use crate::decode::codec::{Block, ByteOrder, Coding, Pcm};
use crate::decode::fields::Fields;
use crate::error::Error;
use crate::layout::Layout;
use crate::layout::Speaker::{self, *};

const USE_DESCRIPTIONS: u32 = 0;
const USE_BITMAP: u32 = 1;
const DESCRIPTION_BYTES: usize = 20;
/// IMA 4:1 packs 64 samples of one channel into 34 bytes.
const IMA4: Block = Block { bytes: 34, frames: 64 };

/// The codecs that need no header of their own. `order` is that of the names which do not state one.
pub fn coding(name: [u8; 4], bits: usize, channels: usize, order: ByteOrder) -> Result<Coding, Error> {
    let pcm = match &name {
        b"NONE" | b"twos" => Pcm::signed(bits, ByteOrder::Big)?,
        b"sowt" => Pcm::signed(bits, ByteOrder::Little)?,
        b"raw " => Pcm::UNSIGNED_8,
        b"ipcm" => Pcm::signed(bits, order)?,
        b"fpcm" => Pcm::float(bits, order)?,
        b"in24" => Pcm::signed(24, order)?,
        b"in32" => Pcm::signed(32, order)?,
        b"fl32" | b"FL32" => Pcm::float(32, order)?,
        b"fl64" | b"FL64" => Pcm::float(64, order)?,
        b"alaw" | b"ALAW" => Pcm::A_LAW,
        b"ulaw" | b"ULAW" => Pcm::MU_LAW,
        b"ima4" => {
            let block = Block { bytes: IMA4.bytes.saturating_mul(channels), ..IMA4 };
            return Ok(Coding::Adpcm(CODEC_ID_ADPCM_IMA_QT, block));
        }
        b".mp1" | b".mp2" | b".mp3" | b"ms\0U" => return Ok(Coding::Framed),
        _ => return Err(unsupported(name)),
    };
    Ok(Coding::Pcm(pcm))
}

fn unsupported(name: [u8; 4]) -> Error {
    let codec = match &name {
        b"enca" | b"drms" | b"aavd" => return Error::Encrypted,
        b"ac-3" | b"sac3" => "AC-3",
        b"ec-3" => "E-AC-3",
        b"ac-4" => "AC-4",
        b"mlpa" => "TrueHD",
        b"dtsc" | b"dtsh" | b"dtsl" | b"dtse" | b"DTS " => "DTS",
        b"samr" | b"sawb" => "AMR",
        b"aach" | b"aacp" => "HE-AAC",
        b"opus" => "Opus in CAF",
        b"wma " | b"WMA2" | [b'm', b's', 1, 0x60..=0x63] => "WMA",
        _ => return Error::unsupported_codec(format!("\"{}\"", name.escape_ascii())),
    };
    Error::unsupported_codec(codec)
}

/// The speakers of an `AudioChannelLayout` in the order of storage; none if they are not known.
pub fn speakers(layout: &[u8]) -> Vec<Speaker> {
    read_speakers(Fields(layout)).unwrap_or_default()
}

fn read_speakers(mut fields: Fields) -> Option<Vec<Speaker>> {
    let tag = fields.be_u32()? >> 16;
    let bitmap = fields.be_u32()?;
    fields.skip(4)?;
    match tag {
        USE_BITMAP => Some(Layout::from_mask(bitmap.count_ones() as usize, bitmap).speakers().collect()),
        USE_DESCRIPTIONS => fields.0.chunks_exact(DESCRIPTION_BYTES).map(labelled_speaker).collect(),
        _ => Some(tagged_speakers(tag).to_vec()),
    }
}

/// The labels from 1 are the speakers of WAV's mask.
fn labelled_speaker(description: &[u8]) -> Option<Speaker> {
    let label = Fields(description).be_u32()?;
    Speaker::ALL.get(label.checked_sub(1)? as usize).copied()
}

/// The common values of `kAudioChannelLayoutTag` that differ from the standard layout of their channel count.
fn tagged_speakers(tag: u32) -> &'static [Speaker] {
    match tag {
        114 => &[FrontCentre, FrontLeft, FrontRight],
        115 => &[FrontLeft, FrontRight, FrontCentre, BackCentre],
        116 => &[FrontCentre, FrontLeft, FrontRight, BackCentre],
        118 => &[FrontLeft, FrontRight, BackLeft, BackRight, FrontCentre],
        119 => &[FrontLeft, FrontCentre, FrontRight, BackLeft, BackRight],
        120 => &[FrontCentre, FrontLeft, FrontRight, BackLeft, BackRight],
        122 => &[FrontLeft, FrontRight, BackLeft, BackRight, FrontCentre, LowFrequency],
        123 => &[FrontLeft, FrontCentre, FrontRight, BackLeft, BackRight, LowFrequency],
        124 => &[FrontCentre, FrontLeft, FrontRight, BackLeft, BackRight, LowFrequency],
        125 => &[FrontLeft, FrontRight, FrontCentre, LowFrequency, SideLeft, SideRight, BackCentre],
        131 => &[FrontLeft, FrontRight, BackCentre],
        133 => &[FrontLeft, FrontRight, LowFrequency],
        136 => &[FrontLeft, FrontRight, FrontCentre, LowFrequency],
        _ => &[],
    }
}
