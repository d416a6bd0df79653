//! Stores word indices as one string of bytes, in LEB128: seven bits to a byte, the lowest first, with the top bit set
//! on all but the last. Loading an index is mostly this, and a loop of its own is faster than serde's call for each word.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};
use serde_bytes::ByteBuf;

const MORE: u8 = 0x80;
const BITS_PER_BYTE: u32 = 7;

pub fn serialize<S: Serializer>(ids: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::with_capacity(2 * ids.len());
    for &id in ids {
        let mut rest = id;
        while rest >= u32::from(MORE) {
            bytes.push(rest as u8 | MORE);
            rest >>= BITS_PER_BYTE;
        }
        bytes.push(rest as u8);
    }
    serializer.serialize_bytes(&bytes)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    unpack(&ByteBuf::deserialize(deserializer)?).ok_or_else(|| D::Error::custom("a word's index is cut off"))
}

fn unpack(bytes: &[u8]) -> Option<Vec<u32>> {
    let count = bytes.iter().filter(|&&byte| byte < MORE).count();
    let mut ids = vec![0; count];
    let mut bytes = bytes.iter();
    for id in &mut ids {
        let mut byte = *bytes.next()?;
        let mut shift = 0;
        *id = u32::from(byte & !MORE);
        while byte >= MORE {
            byte = *bytes.next()?;
            shift += BITS_PER_BYTE;
            *id |= u32::from(byte & !MORE).checked_shl(shift)?;
        }
    }
    bytes.next().is_none().then_some(ids)
}

#[cfg(test)]
mod tests {
    use cantus_store::Stored;

    #[derive(serde::Serialize, serde::Deserialize)]
    struct Ids(#[serde(with = "super")] Vec<u32>);

    impl Stored for Ids {
        const KIND: [u8; 2] = *b"ID";
        const NAME: &str = "indices";
        const VERSION: u32 = 1;
    }

    #[test]
    fn indices_of_every_length_survive_and_broken_ones_are_refused() {
        let ids = vec![0, 127, 128, 16_383, 16_384, 1 << 21, 1 << 28, u32::MAX];
        let bytes = Ids(ids.clone()).to_bytes().unwrap();
        assert_eq!(Ids::from_bytes(&bytes).unwrap().0, ids);
        assert_eq!(super::unpack(&[0xe5, 0x8e, 0x26]), Some(vec![624_485]));
        assert_eq!(super::unpack(&[1, 0x80]), None);
        assert_eq!(super::unpack(&[0x80, 0x80, 0x80, 0x80, 0x80, 1]), None);
    }
}
