#![doc = include_str!("../README.md")]
#![no_std]

/// Each language's ISO 639-1 code and its n-gram model of phones.
pub static PHONES: [(&str, &[u8]); 4] = [
    ("en", include_bytes!("../models/en.phones")),
    ("es", include_bytes!("../models/es.phones")),
    ("fr", include_bytes!("../models/fr.phones")),
    ("de", include_bytes!("../models/de.phones")),
];
/// The network that hears the phones of all four.
pub static NETWORK: &[u8] = include_bytes!("../models/language.model");
