//! The header of an MPEG audio frame (ISO/IEC 11172-3, 13818-3) or of an AAC frame in ADTS (ISO/IEC 14496-3).

/// The bytes that [`FrameHeader::parse`] needs.
pub const HEADER_BYTES: usize = 7;

// Kilobits a second, by the header's index from 1.
const MPEG1_LAYER1: [usize; 14] = [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448];
const MPEG1_LAYER2: [usize; 14] = [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384];
const MPEG1_LAYER3: [usize; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_LAYER1: [usize; 14] = [32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256];
const MPEG2_OTHERS: [usize; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];

const MPEG1_RATES: [u32; 3] = [44_100, 48_000, 32_000];
const AAC_RATES: [u32; 13] =
    [96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000, 7_350];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    One,
    Two,
    Three,
    Aac { object_type: u8 },
}

/// What stays the same from frame to frame within one recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FrameFormat {
    pub layer: Layer,
    pub rate: u32,
    /// For AAC, the channel configuration: 0 if the frames define it.
    pub channels: usize,
    /// The samples of each channel in a frame.
    pub samples: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct FrameHeader {
    pub format: FrameFormat,
    /// The size of the whole frame.
    pub bytes: usize,
    /// The leading bytes that the decoder does not take.
    pub wrapper_bytes: usize,
}

impl FrameFormat {
    pub fn seconds(self) -> f64 {
        self.samples as f64 / f64::from(self.rate)
    }
}

impl FrameHeader {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let header: [u8; HEADER_BYTES] = *bytes.first_chunk()?;
        match header {
            [0xff, second, ..] if second & 0xf6 == 0xf0 => Self::adts(header),
            [0xff, second, ..] if second & 0xe0 == 0xe0 => Self::mpeg(header),
            _ => None,
        }
    }

    fn mpeg(header: [u8; HEADER_BYTES]) -> Option<Self> {
        // MPEG-2 halves the rates of MPEG-1, and MPEG-2.5 halves them again.
        let rate_divisor = match header[1] >> 3 & 3 {
            3 => 1,
            2 => 2,
            0 => 4,
            _ => return None,
        };
        let is_mpeg1 = rate_divisor == 1;
        let (layer, samples, bit_rates) = match (header[1] >> 1 & 3, is_mpeg1) {
            (3, true) => (Layer::One, 384, MPEG1_LAYER1),
            (3, false) => (Layer::One, 384, MPEG2_LAYER1),
            (2, true) => (Layer::Two, 1152, MPEG1_LAYER2),
            (2, false) => (Layer::Two, 1152, MPEG2_OTHERS),
            (1, true) => (Layer::Three, 1152, MPEG1_LAYER3),
            (1, false) => (Layer::Three, 576, MPEG2_OTHERS),
            _ => return None,
        };
        let kilobits = bit_rates.get(usize::from(header[2] >> 4).checked_sub(1)?)?;
        let rate = MPEG1_RATES.get(usize::from(header[2] >> 2 & 3))? / rate_divisor;
        let channels = if header[3] >> 6 == 3 { 1 } else { 2 };

        let slot_bytes = if layer == Layer::One { 4 } else { 1 };
        let padding_slots = usize::from(header[2] >> 1 & 1);
        let slots = samples / 8 / slot_bytes * kilobits * 1000 / rate as usize + padding_slots;
        let format = FrameFormat { layer, rate, channels, samples };
        Some(Self { format, bytes: slots * slot_bytes, wrapper_bytes: 0 })
    }

    fn adts(header: [u8; HEADER_BYTES]) -> Option<Self> {
        let layer = Layer::Aac { object_type: (header[2] >> 6) + 1 };
        let rate = *AAC_RATES.get(usize::from(header[2] >> 2 & 15))?;
        let channels = usize::from((header[2] & 1) << 2 | header[3] >> 6);
        let bytes =
            usize::from(header[3] & 3) << 11 | usize::from(header[4]) << 3 | usize::from(header[5] >> 5);
        let has_checksum = header[1] & 1 == 0;
        let wrapper_bytes = if has_checksum { 9 } else { 7 };
        let format = FrameFormat { layer, rate, channels, samples: 1024 };
        (bytes > wrapper_bytes).then_some(Self { format, bytes, wrapper_bytes })
    }
}
