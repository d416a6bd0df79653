//! Names the singer (Mesaros, 2012, chapter 3).
//!
//! A [`TimbreExtractor`] turns a song into a [`Timbre`], or you make one of your own features. [`SingersParams`]
//! learns [`Singers`] from timbres, and those rank the singers for any other timbre.
//!
//! ```no_run
//! use cantus::singer::{SingersParams, TimbreExtractor};
//!
//! let extractor = TimbreExtractor::new()?;
//! let params = SingersParams::default();
//! let timbre = |path: &str| extractor.timbre(&cantus::audio::read(path)?, params.preparation);
//! let singers = params.fit(&[(&timbre("ann.mp3")?, "Ann"), (&timbre("bo.mp3")?, "Bo")])?;
//! println!("{}", singers.identify(&timbre("who.mp3")?)?.label());
//! # Ok::<(), cantus::Error>(())
//! ```

mod extractor;
mod model;
mod open_set;
mod singers;
mod timbre;
mod train;

pub use self::extractor::TimbreExtractor;
pub use self::singers::Singers;
pub use self::timbre::{Preparation, Timbre};
pub use self::train::SingersParams;
