//! From spelling to phones.

mod dictionary;
mod german;
mod letter_to_sound;
mod numbers;
mod phone;
mod pronouncer;
mod spelling;

pub use dictionary::Dictionary;
pub use letter_to_sound::{LetterToSound, Node, Sound};
pub use phone::{Phone, Pronunciation};
pub use pronouncer::{Lexicon, Pronouncer};
pub use spelling::fold;
