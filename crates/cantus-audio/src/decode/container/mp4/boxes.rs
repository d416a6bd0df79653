//! The boxes of an MP4 file (ISO/IEC 14496-12, 4.2).

use crate::decode::fields::Fields;

pub const MAX_HEADER_BYTES: usize = 16;

pub struct BoxHeader {
    pub name: [u8; 4],
    pub header_bytes: u64,
    /// The size with the header. `None` for a box that goes on to the end.
    pub bytes: Option<u64>,
}

impl BoxHeader {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let size = fields.be(4)?;
        let name = fields.array()?;
        let (header_bytes, bytes) = match size {
            0 => (8, None),
            1 => (16, Some(fields.be(8)?)),
            _ => (8, Some(size)),
        };
        bytes.is_none_or(|bytes| bytes >= header_bytes).then_some(Self { name, header_bytes, bytes })
    }
}

/// The body of a box in memory.
#[derive(Clone, Copy, Default)]
pub struct Body<'a>(pub &'a [u8]);

/// The body of a box that begins with a version and flags.
pub struct FullBox<'a> {
    pub version: u8,
    pub flags: u32,
    pub fields: Fields<'a>,
}

impl<'a> Body<'a> {
    /// The boxes inside, with their names. The last may be cut short.
    pub fn boxes(self) -> impl Iterator<Item = ([u8; 4], Self)> {
        let mut rest = Fields(self.0);
        std::iter::from_fn(move || {
            let header = BoxHeader::parse(rest.0)?;
            let whole = rest.take(header.bytes.unwrap_or(u64::MAX).min(rest.0.len() as u64) as usize)?;
            Some((header.name, Self(&whole[header.header_bytes as usize..])))
        })
    }

    pub fn children(self, wanted: &[u8; 4]) -> impl Iterator<Item = Self> {
        self.boxes().filter(move |(name, _)| name == wanted).map(|(_, body)| body)
    }

    pub fn child(self, name: &[u8; 4]) -> Option<Self> {
        self.children(name).next()
    }

    pub fn full_child(self, name: &[u8; 4]) -> Option<FullBox<'a>> {
        self.child(name)?.full()
    }

    pub fn full(self) -> Option<FullBox<'a>> {
        let mut fields = Fields(self.0);
        Some(FullBox { version: fields.u8()?, flags: fields.be(3)? as u32, fields })
    }
}

impl<'a> FullBox<'a> {
    /// Version 1 of a box widens its times to 64 bits.
    pub fn time_bytes(&self) -> usize {
        if self.version == 1 { 8 } else { 4 }
    }

    /// The field after the two dates: a movie's or a medium's time scale, or a track's number.
    pub fn field_after_dates(mut self) -> Option<u32> {
        self.fields.skip(2 * self.time_bytes())?;
        self.fields.be_u32()
    }

    /// The entries of a table that follows its count.
    pub fn entries(mut self, entry_bytes: usize) -> impl Iterator<Item = Fields<'a>> {
        let count = self.fields.be_u32().unwrap_or(0);
        self.fields.0.chunks_exact(entry_bytes).take(count as usize).map(Fields)
    }

    /// A field of `bytes` that is there only if a flag is set. The outer `None` is for a box that is too short.
    pub fn optional(&mut self, flag: u32, bytes: usize) -> Option<Option<u64>> {
        if self.flags & flag == 0 { Some(None) } else { self.fields.be(bytes).map(Some) }
    }
}
