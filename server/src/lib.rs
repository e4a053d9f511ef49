//! The Blockgauge daemon: measurements in, one character screen out.

pub mod bench;
pub mod clock;
pub mod config;
pub mod expr;
pub mod fonts;
pub mod formats;
pub mod live;
pub mod notify;
pub mod sources;
mod trust;
pub mod views;
