//! The recordings that accuracy is measured on.

mod edits;
mod karaoke;
mod lyrics;
mod report;
mod sets;
mod songs;
mod table;
mod voice_activity;

pub use self::edits::*;
pub use self::karaoke::{Clip, LABEL_SECONDS, mir_1k, vocal_gnsdr};
pub use self::lyrics::{other_lyrics, texts};
pub use self::report::{header, mean, percent, row, share};
pub use self::sets::{Row, clips, decode};
pub use self::songs::*;
pub use self::table::table;
