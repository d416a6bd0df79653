//! The container of every stored model: `CANTUS`, a two-letter kind, a 32-bit version, the postcard-encoded
//! content, and a CRC-32 of all that. Numbers are little-endian.

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use crate::files::read_with;
use crate::{Error, write_whole};

pub(crate) const MAGIC: &[u8; 6] = b"CANTUS";
const LARGEST_FILE: usize = 1 << 30;

/// A model with a versioned file format that is checked on load.
pub trait Stored: Serialize + DeserializeOwned {
    /// Tells the kinds of file apart.
    const KIND: [u8; 2];
    /// What the file is called in messages.
    const NAME: &str;
    /// The version that is written, and the newest that is read.
    const VERSION: u32;

    /// The file's bytes.
    fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let header = [&MAGIC[..], &Self::KIND, &Self::VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(self, header).map_err(|error| Error::Model(error.to_string()))?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads a file's bytes.
    fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let name = Self::NAME;
        let damaged = || Error::Model(format!("the {name} is damaged or cut off; copy or train it again"));
        let rest = bytes.strip_prefix(MAGIC).and_then(|rest| rest.strip_prefix(&Self::KIND));
        let rest = rest.ok_or_else(|| {
            Error::Model(format!("it is not a Cantus {name}; check the path and the kind of file"))
        })?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (content, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        match u32::from_le_bytes(*version) {
            version if version == Self::VERSION => postcard::from_bytes(content).map_err(|_| damaged()),
            version => Err(Error::Model(format!(
                "the {name} has format version {version}; upgrade Cantus to read it"
            ))),
        }
    }

    /// Reads a file.
    fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_with(path.as_ref(), LARGEST_FILE, Self::from_bytes)
    }

    /// Writes a file, whole or not at all.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_whole(path, &self.to_bytes()?)
    }
}

impl Stored for cantus_lyrics::Lexicon {
    const KIND: [u8; 2] = *b"LX";
    const NAME: &str = "lexicon";
    const VERSION: u32 = 1;
}

impl Stored for cantus_lm::Model {
    const KIND: [u8; 2] = *b"LM";
    const NAME: &str = "language model";
    const VERSION: u32 = 1;
}

impl Stored for cantus_separate::VoiceModel {
    const KIND: [u8; 2] = *b"VM";
    const NAME: &str = "voice model";
    const VERSION: u32 = 1;
}
