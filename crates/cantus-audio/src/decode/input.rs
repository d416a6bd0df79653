//! Buffered random access to the bytes of a file.

use std::io::{self, Read, Seek, SeekFrom};

/// The least that is read at a time.
const WINDOW_BYTES: usize = 1 << 16;
/// How much [`Input::find`] looks at in one step.
const SEARCH_BYTES: usize = 1 << 12;

trait Seekable: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Seekable for T {}

/// Seekable bytes of known length.
pub struct Input {
    reader: Box<dyn Seekable>,
    length: u64,
    window: Vec<u8>,
    window_start: u64,
}

impl Input {
    pub fn new(mut reader: impl Read + Seek + Send + Sync + 'static) -> io::Result<Self> {
        let length = reader.seek(SeekFrom::End(0))?;
        Ok(Self { reader: Box::new(reader), length, window: Vec::new(), window_start: 0 })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// `count` bytes from `offset`, or fewer where the file ends.
    pub fn bytes(&mut self, offset: u64, count: usize) -> io::Result<&[u8]> {
        let count = self.length.saturating_sub(offset).min(count as u64) as usize;
        if count == 0 {
            return Ok(&[]);
        }
        let window_end = self.window_start + self.window.len() as u64;
        if offset < self.window_start || offset + count as u64 > window_end {
            self.fill_window(offset, count + WINDOW_BYTES)?;
        }
        let rest = &self.window[(offset - self.window_start) as usize..];
        Ok(&rest[..count.min(rest.len())])
    }

    pub fn has_at(&mut self, offset: u64, pattern: &[u8]) -> io::Result<bool> {
        Ok(self.bytes(offset, pattern.len())? == pattern)
    }

    /// The first offset in `from..to` at which `pattern`, which is not empty, begins.
    pub fn find(&mut self, pattern: &[u8], from: u64, to: u64) -> io::Result<Option<u64>> {
        for start in (from..to.min(self.length)).step_by(SEARCH_BYTES) {
            let bytes = self.bytes(start, SEARCH_BYTES + pattern.len() - 1)?;
            // Comparing the first byte apart spares a call for nearly every offset.
            let matches = |window: &[u8]| window[0] == pattern[0] && window == pattern;
            if let Some(index) = bytes.windows(pattern.len()).position(matches) {
                return Ok(Some(start + index as u64).filter(|&found| found < to));
            }
        }
        Ok(None)
    }

    fn fill_window(&mut self, offset: u64, count: usize) -> io::Result<()> {
        self.window.clear();
        self.window.reserve(count);
        self.window_start = offset;
        self.reader.seek(SeekFrom::Start(offset))?;
        self.reader.by_ref().take(count as u64).read_to_end(&mut self.window)?;
        Ok(())
    }
}
