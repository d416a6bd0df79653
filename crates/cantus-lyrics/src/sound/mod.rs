//! From spelling to phones: grapheme-to-phoneme conversion (G2P).
//!
//! A token is first normalised to plain words ([`spelling`], [`numbers`]). Each word is looked up in the user's
//! dictionary and then in the lexicon's. An out-of-vocabulary (OOV) word goes to decision trees, or in German to rules.

mod dictionary;
mod german;
mod letter_to_sound;
mod numbers;
mod pronouncer;
mod spelling;

pub use dictionary::Dictionary;
pub use letter_to_sound::{LetterToSound, Node, Sound};
pub use pronouncer::{Lexicon, Pronouncer};
