//! The ARPA text format.
//!
//! After `\data\`, a header counts the n-grams of each order. A section for each order follows, and then `\end\`. A
//! section's lines hold a log probability, the words, and perhaps a back-off weight.

mod read;
mod write;
