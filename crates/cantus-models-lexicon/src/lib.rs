#![doc = include_str!("../README.md")]
#![no_std]

/// Each language's ISO 639-1 code and its lexicon.
pub static LEXICONS: [(&str, &[u8]); 4] = [
    ("en", include_bytes!("../models/en.lexicon")),
    ("es", include_bytes!("../models/es.lexicon")),
    ("fr", include_bytes!("../models/fr.lexicon")),
    ("de", include_bytes!("../models/de.lexicon")),
];

/// Each language's ISO 639-1 code and its n-gram model of letters.
pub static LETTERS: [(&str, &[u8]); 4] = [
    ("en", include_bytes!("../models/en.letters")),
    ("es", include_bytes!("../models/es.letters")),
    ("fr", include_bytes!("../models/fr.letters")),
    ("de", include_bytes!("../models/de.letters")),
];
