//! Blockgauge's 40 × 25 character screen, and all that draws on it or carries it.
//!
//! The daemon and the LCD board run this same code, so it needs neither `std` nor an allocator.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "games")]
pub mod arcade;
pub mod bar;
pub mod font;
pub mod frame;
#[cfg(feature = "games")]
pub mod games;
pub mod glyphs;
mod grid;
pub mod host;
pub mod link;
mod moment;
pub mod raster;
pub mod testcard;
pub mod text;
pub mod theme;
pub mod widgets;
pub mod wire;

pub use grid::{Grid, ParseGridError};
pub use moment::Moment;
pub use theme::Theme;
