//! One face for outputs that can seek and outputs that cannot.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};

const BUFFER_BYTES: usize = 1 << 18;

/// What is needed to go back in an output that can.
struct Rewind<W: Write> {
    seek: fn(&mut BufWriter<W>, SeekFrom) -> io::Result<u64>,
    /// Where the file begins in the output.
    origin: u64,
}

/// A buffered output for an encoder that writes a provisional header, then the audio, and at last goes back to
/// correct the header. Where the output cannot seek, the correction is dropped.
pub struct Output<W: Write> {
    writer: BufWriter<W>,
    rewind: Option<Rewind<W>>,
    position: u64,
    correcting: bool,
}

impl<W: Write> Output<W> {
    pub fn stream(writer: W) -> Self {
        let writer = BufWriter::with_capacity(BUFFER_BYTES, writer);
        Self { writer, rewind: None, position: 0, correcting: false }
    }

    /// A `File` that is a pipe or a terminal implements `Seek` too, but fails when it is used.
    pub fn seekable(mut writer: W) -> Self
    where
        W: Seek,
    {
        let rewind = writer.stream_position().ok().map(|origin| Rewind { seek: BufWriter::seek, origin });
        Self { rewind, ..Self::stream(writer) }
    }

    pub fn can_seek(&self) -> bool {
        self.rewind.is_some()
    }
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.correcting {
            self.writer.write_all(bytes)?;
        } else if self.can_seek() {
            // The FLAC encoder drops its output without flushing, which would hide a failure.
            self.writer.write_all(bytes)?;
            self.writer.flush()?;
        }
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl<W: Write> Seek for Output<W> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(position) = target else { return Err(io::ErrorKind::Unsupported.into()) };
        self.writer.flush()?;
        if let Some(rewind) = &self.rewind {
            (rewind.seek)(&mut self.writer, SeekFrom::Start(rewind.origin + position))?;
        }
        self.position = position;
        self.correcting = true;
        Ok(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.position)
    }
}
