use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::io::MediaSource;

trait Bytes: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Bytes for T {}

/// Seekable bytes of known length.
pub struct Source {
    bytes: Box<dyn Bytes>,
    pub length: u64,
}

impl Source {
    pub fn new(mut reader: impl Read + Seek + Send + Sync + 'static) -> io::Result<Self> {
        let length = reader.seek(SeekFrom::End(0))?;
        Ok(Self { bytes: Box::new(reader), length })
    }

    /// Up to `length` bytes from `offset`.
    pub fn read_at(&mut self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(self.length.saturating_sub(offset)) as usize);
        self.seek(SeekFrom::Start(offset.min(self.length)))?;
        self.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

impl Seek for Source {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(position)
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
