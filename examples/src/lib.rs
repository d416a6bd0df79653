//! What the commands share: options, inputs, outputs and the reporting of failure.
//!
//! The path `-` is standard input or output wherever a file is named. A command first checks its paths with
//! [`protect_inputs`] and [`check_extension`], so that a mistake costs no work.

mod audio_file;
mod cells;
mod common;
mod extension;
mod identify;
mod input;
mod melody;
mod output;
mod stems;
mod timed;

pub use self::audio_file::{AudioFile, warn_of_damage};
pub use self::cells::{cell, path_cell, path_cell_bytes};
pub use self::common::{Common, Preset, Report, note};
pub use self::extension::{Content, check_extension, report_format, timed_format};
pub use self::identify::*;
pub use self::input::{load, read_lyrics, read_text_with};
pub use self::melody::melody_rows;
pub use self::output::{deliver, deliver_with, protect_inputs};
pub use self::stems::{StemFiles, StemOptions};
pub use self::timed::{TimedOutput, alignment_warning};
