//! Names the language that is sung or spoken.
//!
//! A [`LanguageIdentifier`] scores the phones that an acoustic model hears under each language's n-grams of phones
//! (phonotactics). It also learns other [`Languages`], that way or from cepstra.

mod cepstra;
mod identifier;
mod languages;
mod phonotactic;
mod train;

pub use self::cepstra::Cleaning;
pub use self::identifier::LanguageIdentifier;
pub use self::languages::Languages;
pub use self::train::{Example, LanguagesParams};
