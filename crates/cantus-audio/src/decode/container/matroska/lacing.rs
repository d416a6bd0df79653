//! Splits a Matroska block into its packets (RFC 9559, 10.3).

use super::ebml::variable_integer;
use crate::decode::fields::Fields;

/// The packets of a block's data, laced as its flags say. `None` if the sizes do not fit.
pub fn packets(flags: u8, data: &[u8]) -> Option<Vec<&[u8]>> {
    let mut fields = Fields(data);
    let lacing = flags >> 1 & 3;
    // The last packet's size is not stated: it takes what is left.
    let stated = if lacing == 0 { 0 } else { usize::from(fields.u8()?) };
    let sizes = match lacing {
        1 => (0..stated).map(|_| xiph_size(&mut fields)).collect::<Option<_>>()?,
        3 => ebml_sizes(&mut fields, stated)?,
        _ => vec![fields.0.len() / (stated + 1); stated],
    };
    let mut packets = sizes.into_iter().map(|size| fields.take(size)).collect::<Option<Vec<_>>>()?;
    packets.push(fields.0);
    Some(packets)
}

/// The sum of the bytes up to the first that is not 255.
fn xiph_size(fields: &mut Fields) -> Option<usize> {
    let mut size = 0;
    loop {
        let byte = fields.u8()?;
        size += usize::from(byte);
        if byte != 255 {
            return Some(size);
        }
    }
}

/// The first size, and then each as a signed difference from the one before.
fn ebml_sizes(fields: &mut Fields, count: usize) -> Option<Vec<usize>> {
    let mut sizes = Vec::new();
    let mut size = 0_u64;
    for index in 0..count {
        let (value, bits) = variable_integer(fields)?;
        let bias = if index == 0 { 0 } else { (1 << (bits - 1)) - 1 };
        size = size.checked_add(value)?.checked_sub(bias)?;
        sizes.push(usize::try_from(size).ok()?);
    }
    Some(sizes)
}
