//! IEEE 754 16-bit floats, in which models store their weights.

use rten_simd::{SimdOp, f16};
use rten_vecmath::F16ToF32;

/// The values rounded to 16-bit floats, as little-endian bytes. Those beyond ±65,504 become infinite.
///
/// ```
/// let bytes = cantus_math::to_half_bytes(&[1.0, -0.3]);
/// assert_eq!(bytes, [0x00, 0x3c, 0xcd, 0xb4]);
/// assert_eq!(cantus_math::from_half_bytes(&bytes), [1.0, -0.30004883]);
/// ```
pub fn to_half_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|&value| f16::from_f32(value).to_bits().to_le_bytes()).collect()
}

/// The values of little-endian 16-bit floats. An odd last byte is ignored.
pub fn from_half_bytes(bytes: &[u8]) -> Vec<f32> {
    /// The values converted at once, which fit the first-level cache.
    const BLOCK: usize = 2048;
    let (pairs, _) = bytes.as_chunks();
    let mut values = Vec::with_capacity(pairs.len());
    let mut halves = Vec::with_capacity(BLOCK);
    let mut singles = [std::mem::MaybeUninit::uninit(); BLOCK];
    for block in pairs.chunks(BLOCK) {
        halves.clear();
        halves.extend(block.iter().map(|&pair| f16::from_bits(u16::from_le_bytes(pair))));
        values.extend_from_slice(F16ToF32::new(&halves, &mut singles[..block.len()]).dispatch());
    }
    values
}
