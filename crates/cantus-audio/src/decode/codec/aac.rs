//! Names the kinds of AAC that cannot be decoded (ISO/IEC 14496-3, 1.6.2.1).

use symphonia::core::io::{BitReaderLtr, ReadBitsLtr};

use crate::error::Error;

pub const LOW_COMPLEXITY: u8 = 2;
const ESCAPED_OBJECT_TYPE: u32 = 31;
const ESCAPED_RATE: u32 = 15;

/// Passes mono and stereo AAC-LC.
pub fn check_profile(object_type: u8, channel_configuration: usize) -> Result<(), Error> {
    let name = match (object_type, channel_configuration) {
        (LOW_COMPLEXITY, 1 | 2) => return Ok(()),
        (LOW_COMPLEXITY, _) => "surround AAC",
        (1, _) => "AAC Main",
        (4, _) => "AAC-LTP",
        (5, _) => "HE-AAC",
        (29, _) => "HE-AAC v2",
        (23, _) => "AAC-LD",
        (36, _) => "MPEG-4 ALS",
        (39, _) => "AAC-ELD",
        (42, _) => "xHE-AAC",
        _ => return Err(Error::unsupported_codec(format!("MPEG-4 audio of type {object_type}"))),
    };
    Err(Error::unsupported_codec(name))
}

/// Checks the profile that an `AudioSpecificConfig` states.
pub fn check_config(config: &[u8]) -> Result<(), Error> {
    let (object_type, channel_configuration) = read_profile(config).map_err(|_| Error::Header("AAC"))?;
    check_profile(object_type as u8, channel_configuration as usize)
}

fn read_profile(config: &[u8]) -> std::io::Result<(u32, u32)> {
    let mut bits = BitReaderLtr::new(config);
    let mut object_type = bits.read_bits_leq32(5)?;
    if object_type == ESCAPED_OBJECT_TYPE {
        object_type = 32 + bits.read_bits_leq32(6)?;
    }
    if bits.read_bits_leq32(4)? == ESCAPED_RATE {
        bits.ignore_bits(24)?;
    }
    Ok((object_type, bits.read_bits_leq32(4)?))
}
