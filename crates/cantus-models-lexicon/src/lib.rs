#![doc = include_str!("../README.md")]
#![no_std]

/// Each language's ISO 639-1 code and its lexicon.
pub static LEXICONS: [(&str, &[u8]); 4] = [
    ("en", include_bytes!("../models/en.lexicon")),
    ("es", include_bytes!("../models/es.lexicon")),
    ("fr", include_bytes!("../models/fr.lexicon")),
    ("de", include_bytes!("../models/de.lexicon")),
];
