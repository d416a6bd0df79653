//! What a container says about how its audio is coded.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

use crate::error::Error;
use crate::layout::{Layout, Speaker};

/// The rate and the speakers of decoded samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub rate: u32,
    pub layout: Layout,
}

/// All that is needed to decode a track's packets. A codec's own header overrides the rate and the channels.
#[derive(Debug, Clone)]
pub struct Track {
    pub coding: Coding,
    pub rate: u32,
    pub channels: usize,
    /// Each channel's speaker in the order of storage, or none for the codec's default.
    pub speakers: Vec<Speaker>,
}

/// A codec, with its header where it has one.
#[derive(Debug, Clone)]
pub enum Coding {
    Pcm(Pcm),
    Adpcm(AudioCodecId, Block),
    /// MP1, MP2, MP3 or AAC in ADTS, where each frame has a header that states its format.
    Framed,
    /// With its `AudioSpecificConfig`, or without for plain AAC-LC.
    Aac(Option<Vec<u8>>),
    Alac(Vec<u8>),
    /// With its `STREAMINFO` block.
    Flac(Vec<u8>),
    /// With its identification and setup headers.
    Vorbis(Vec<u8>),
    Opus(OpusHeader),
}

/// The smallest unit of a codec that has a constant bit rate.
#[derive(Debug, Clone, Copy)]
pub struct Block {
    pub bytes: usize,
    pub frames: usize,
}

/// A way to store samples one by one.
#[derive(Debug, Clone, Copy)]
pub struct Pcm {
    pub codec: AudioCodecId,
    /// The size of one sample's slot.
    pub bytes: usize,
    /// How many of the slot's low bits hold the sample, if its high bits are unused.
    pub low_bits: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

/// The identification header of Opus (RFC 7845, 5.1).
#[derive(Debug, Clone)]
pub struct OpusHeader {
    pub channels: usize,
    /// The seconds that the decoder's output begins too early.
    pub pre_skip: f64,
    pub gain_db: f32,
    pub mapping_family: u8,
    /// The stream count, the coupled stream count and each channel's stream. Family 0 has none.
    pub mapping_table: Vec<u8>,
}

impl Track {
    pub fn new(coding: Coding, rate: u32, channels: usize) -> Self {
        Self { coding, rate, channels, speakers: Vec::new() }
    }

    /// `None` for a codec whose packets vary in size.
    pub fn block(&self) -> Option<Block> {
        let block = match self.coding {
            Coding::Pcm(pcm) => Block { bytes: pcm.bytes.checked_mul(self.channels)?, frames: 1 },
            Coding::Adpcm(_, block) => block,
            _ => return None,
        };
        (block.bytes > 0 && block.frames > 0).then_some(block)
    }

    /// The seconds that the codec's own header says to drop from the start.
    pub fn pre_skip(&self) -> f64 {
        if let Coding::Opus(header) = &self.coding { header.pre_skip } else { 0.0 }
    }

    /// Takes the speakers from a WAV channel mask.
    pub fn set_channel_mask(&mut self, mask: u32) {
        self.speakers = Layout::from_mask(self.channels, mask).speakers().collect();
    }
}

impl Pcm {
    pub const UNSIGNED_8: Self = Self::new(CODEC_ID_PCM_U8, 1);
    pub const A_LAW: Self = Self::new(CODEC_ID_PCM_ALAW, 1);
    pub const MU_LAW: Self = Self::new(CODEC_ID_PCM_MULAW, 1);

    const fn new(codec: AudioCodecId, bytes: usize) -> Self {
        Self { codec, bytes, low_bits: None }
    }

    pub fn signed(bits: usize, order: ByteOrder) -> Result<Self, Error> {
        let bytes = bits.div_ceil(8);
        let codec = match (bytes, order) {
            (1, _) => CODEC_ID_PCM_S8,
            (2, ByteOrder::Little) => CODEC_ID_PCM_S16LE,
            (2, ByteOrder::Big) => CODEC_ID_PCM_S16BE,
            (3, ByteOrder::Little) => CODEC_ID_PCM_S24LE,
            (3, ByteOrder::Big) => CODEC_ID_PCM_S24BE,
            (4, ByteOrder::Little) => CODEC_ID_PCM_S32LE,
            (4, ByteOrder::Big) => CODEC_ID_PCM_S32BE,
            _ => return Err(Error::unsupported_codec(format!("{bits}-bit PCM"))),
        };
        Ok(Self::new(codec, bytes))
    }

    /// As in WAV and Matroska, where samples of one byte are unsigned.
    pub fn integer(bits: usize, order: ByteOrder) -> Result<Self, Error> {
        if bits.div_ceil(8) == 1 { Ok(Self::UNSIGNED_8) } else { Self::signed(bits, order) }
    }

    pub fn float(bits: usize, order: ByteOrder) -> Result<Self, Error> {
        let codec = match (bits, order) {
            (32, ByteOrder::Little) => CODEC_ID_PCM_F32LE,
            (32, ByteOrder::Big) => CODEC_ID_PCM_F32BE,
            (64, ByteOrder::Little) => CODEC_ID_PCM_F64LE,
            (64, ByteOrder::Big) => CODEC_ID_PCM_F64BE,
            _ => return Err(Error::unsupported_codec(format!("{bits}-bit floating-point PCM"))),
        };
        Ok(Self::new(codec, bits / 8))
    }
}

impl OpusHeader {
    /// The rate of all of Opus's counts, in hertz.
    pub const RATE: u32 = 48_000;

    /// Reads a header from its version on. Ogg and Matroska store it little-endian, MP4 big-endian.
    pub fn parse(bytes: &[u8], order: ByteOrder) -> Result<Self, Error> {
        let [_, channels, skip_a, skip_b, _, _, _, _, gain_a, gain_b, family, ref table @ ..] = *bytes else {
            return Err(Error::Header("Opus"));
        };
        let word = if order == ByteOrder::Big { u16::from_be_bytes } else { u16::from_le_bytes };
        Ok(Self {
            channels: channels.into(),
            pre_skip: f64::from(word([skip_a, skip_b])) / f64::from(Self::RATE),
            gain_db: f32::from(word([gain_a, gain_b]).cast_signed()) / 256.0,
            mapping_family: family,
            mapping_table: table.to_vec(),
        })
    }

    /// Reads a header that begins with its signature, `OpusHead`.
    pub fn parse_packet(packet: &[u8]) -> Result<Self, Error> {
        Self::parse(packet.strip_prefix(b"OpusHead").ok_or(Error::Header("Opus"))?, ByteOrder::Little)
    }
}
