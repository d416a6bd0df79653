//! The n-gram models: of English words, and of each language's phones and letters.

mod languages;
mod sources;
mod sphinx;
mod words;
