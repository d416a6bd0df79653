//! Reads the fields of a header one after another.

/// The bytes that are left of a header. Reading past their end gives `None`.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    pub fn skip(&mut self, count: usize) -> Option<()> {
        self.take(count).map(drop)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// A big-endian number of up to eight bytes.
    pub fn be(&mut self, width: usize) -> Option<u64> {
        self.take(width).map(big_endian)
    }

    pub fn be_u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn be_u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn be_f64(&mut self) -> Option<f64> {
        self.array().map(f64::from_be_bytes)
    }

    pub fn le_u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn le_u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn le_u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// A big-endian number with seven bits in each byte, whose top bit says that another follows.
    pub fn base_128(&mut self) -> Option<u64> {
        let mut value = 0_u64;
        loop {
            let byte = self.u8()?;
            value = value.checked_mul(128)? | u64::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(value);
            }
        }
    }
}

pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// What follows the first occurrence of `pattern`.
pub fn after<'a>(bytes: &'a [u8], pattern: &[u8]) -> Option<&'a [u8]> {
    let start = bytes.windows(pattern.len()).position(|window| window == pattern)?;
    Some(&bytes[start + pattern.len()..])
}
