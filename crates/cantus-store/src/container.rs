//! The container of every stored model: `CANTUS`, a two-letter kind, a 32-bit version, the postcard-encoded
//! content, and a CRC-32 of all that. Numbers are little-endian.

use std::cmp::Ordering;
use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, read};

/// The first bytes of every stored file.
pub const MAGIC: &[u8; 6] = b"CANTUS";
/// The limit on a stored file, in bytes.
const MAX_BYTES: usize = 1 << 30;

/// A model with a versioned file format that is checked on load.
///
/// Postcard writes no field names, so the order of fields and variants is the format. To change it, raise
/// [`Self::VERSION`] and decode the earlier layouts in [`Self::from_older`]:
///
/// ```
/// use cantus_store::Stored;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct OldTuning {
///     hertz: u16,
/// }
///
/// impl Stored for OldTuning {
///     const KIND: [u8; 2] = *b"TU";
///     const NAME: &str = "tuning";
///     const VERSION: u32 = 1;
/// }
///
/// #[derive(Serialize, Deserialize)]
/// struct Tuning {
///     hertz: f32,
/// }
///
/// impl Stored for Tuning {
///     const KIND: [u8; 2] = *b"TU";
///     const NAME: &str = "tuning";
///     const VERSION: u32 = 2;
///
///     fn from_older(_version: u32, content: &[u8]) -> Option<Self> {
///         let old: OldTuning = cantus_store::decode(content)?;
///         Some(Self { hertz: old.hertz.into() })
///     }
/// }
///
/// let old_file = OldTuning { hertz: 440 }.to_bytes()?;
/// assert_eq!(Tuning::from_bytes(&old_file)?.hertz, 440.0);
/// # Ok::<(), cantus_store::Error>(())
/// ```
pub trait Stored: Serialize + DeserializeOwned {
    /// Tells the kinds of file apart.
    const KIND: [u8; 2];
    /// What the file is called in messages.
    const NAME: &str;
    /// The version that is written, and the newest that is read. The first is 1.
    const VERSION: u32;

    /// Decodes the content of a file of an earlier version; `None` if it is damaged.
    fn from_older(_version: u32, _content: &[u8]) -> Option<Self> {
        None
    }

    /// The file's bytes.
    ///
    /// # Errors
    /// The type's `Serialize` fails.
    fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let header = [&MAGIC[..], &Self::KIND, &Self::VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(self, header).map_err(Error::Encoding)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads the bytes of a file of this or any earlier version.
    ///
    /// # Errors
    /// They hold another kind of file, are damaged, or come from a later release.
    fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let name = Self::NAME;
        if !bytes.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(&Self::KIND)) {
            return Err(Error::WrongKind { name });
        }
        let (version, content) = version_and_content(bytes).ok_or(Error::Damaged { name })?;
        let model = match version.cmp(&Self::VERSION) {
            Ordering::Less => Self::from_older(version, content),
            Ordering::Equal => decode(content),
            Ordering::Greater => return Err(Error::NewerVersion { name, version }),
        };
        model.ok_or(Error::Damaged { name })
    }

    /// Reads a file, or standard input for `-`.
    ///
    /// # Errors
    /// As [`Self::from_bytes`], or the file cannot be read or has more than 1 GB. The error names it.
    fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let bytes = read(path.as_ref(), MAX_BYTES)?;
        Self::from_bytes(&bytes).map_err(|error| error.in_file(path))
    }

    /// Writes a file whole or not at all, or to standard output for `-`.
    ///
    /// # Errors
    /// The file cannot be written. An old one is then left as it was.
    #[cfg(feature = "write")]
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        crate::write_whole(path, &self.to_bytes()?)
    }
}

/// `None` if the file is cut off, its checksum is wrong, or its version is one that never existed.
fn version_and_content(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (checked, checksum) = bytes.split_last_chunk()?;
    let (_magic_and_kind, rest) = checked.split_first_chunk::<8>()?;
    let (version, content) = rest.split_first_chunk()?;
    let version = u32::from_le_bytes(*version);
    let is_intact = crc32fast::hash(checked) == u32::from_le_bytes(*checksum) && version > 0;
    is_intact.then_some((version, content))
}

/// Decodes a file's content as `T`, for [`Stored::from_older`]; `None` if it does not fit.
pub fn decode<T: DeserializeOwned>(content: &[u8]) -> Option<T> {
    postcard::from_bytes(content).ok()
}
