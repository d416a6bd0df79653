//! Files play as in a player. `../files/make` makes them, nearly all from one sweep of 1.2 seconds.
#![cfg(feature = "decode")]

mod damage;
mod formats;
mod headers;
mod mutation;
mod refusals;
mod sweep;
mod timestamps;
