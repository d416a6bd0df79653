//! The container of every stored model: `CANTUS`, a two-letter kind, a 32-bit version, the postcard-encoded
//! content, and a CRC-32 of all that. Numbers are little-endian.

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, read, write_whole};

/// The first bytes of every stored file.
pub const MAGIC: &[u8; 6] = b"CANTUS";
const LARGEST_FILE: usize = 1 << 30;

/// A model with a versioned file format that is checked on load.
pub trait Stored: Serialize + DeserializeOwned {
    /// Tells the kinds of file apart.
    const KIND: [u8; 2];
    /// What the file is called in messages.
    const NAME: &str;
    /// The version that is written, and the newest that is read.
    const VERSION: u32;

    /// Decodes the content of a file of an earlier version; `None` if it is damaged.
    fn from_older(_version: u32, _content: &[u8]) -> Option<Self> {
        None
    }

    /// The file's bytes.
    fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let header = [&MAGIC[..], &Self::KIND, &Self::VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(self, header).map_err(Error::Encoding)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads a file's bytes.
    fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let name = Self::NAME;
        let damaged = || Error::Damaged { name };
        let rest = bytes.strip_prefix(MAGIC).and_then(|rest| rest.strip_prefix(&Self::KIND));
        let rest = rest.ok_or(Error::WrongKind { name })?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (content, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        match u32::from_le_bytes(*version) {
            version if version == Self::VERSION => postcard::from_bytes(content).map_err(|_| damaged()),
            version if version < Self::VERSION => Self::from_older(version, content).ok_or_else(damaged),
            version => Err(Error::NewerVersion { name, version }),
        }
    }

    /// Reads a file.
    fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let bytes = read(path.as_ref(), LARGEST_FILE)?;
        Self::from_bytes(&bytes).map_err(|error| error.in_file(path))
    }

    /// Writes a file, whole or not at all.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_whole(path, &self.to_bytes()?)
    }
}
