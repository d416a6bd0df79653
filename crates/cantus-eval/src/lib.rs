#![doc = include_str!("../README.md")]

mod alignment;
mod confusion;
mod edits;
mod error;
mod melody;
mod retrieval;
mod separation;
mod validation;
mod words;

pub use alignment::{OnsetErrors, TOLERANCE, line_error, onset_errors};
pub use confusion::Confusion;
pub use edits::Edits;
pub use error::Error;
pub use melody::{MelodyScores, melody_scores};
pub use retrieval::top_n;
pub use separation::{SourceScores, gnsdr, sdr, si_sdr, source_scores};
pub use validation::{Fold, cross_database, grouped_folds};
pub use words::lyrics_words;
