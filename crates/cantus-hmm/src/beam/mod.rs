//! Recognition: a beam search over a tree of pronunciations, with a copy of the tree for each state of the
//! language model (Ney and Ortmanns, 2000).
//!
//! Build a [`LexiconTree`] once, decode each recording into a [`Lattice`], and read the lattice's best hypotheses.

mod language_model;
mod lattice;
mod n_best;
mod search;
mod settings;
mod tree;

pub use self::language_model::LanguageModel;
pub use self::lattice::{Lattice, WordArc};
pub use self::n_best::{Hypothesis, RecognisedWord};
pub use self::settings::Beam;
pub use self::tree::{Entry, LexiconTree};
