//! Timed lyrics: the document, and its readers and writers.

mod reading;
mod round_trips;
mod syllables;
mod writing;
