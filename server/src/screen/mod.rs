//! From a bench to frames, and from frames to those who watch.

pub mod hub;
pub mod lcd;
pub(crate) mod terminal;
pub mod views;
