//! Blockgauge's 40 × 25 character screen, and all that draws on it or carries it.
//!
//! The daemon and the LCD board run this same code, so it needs neither `std` nor an allocator.

#![no_std]
#![forbid(unsafe_code)]

pub mod arcade;
pub mod bar;
pub mod font;
pub mod frame;
pub mod games;
pub mod glyphs;
pub mod host;
pub mod link;
pub mod raster;
pub mod testcard;
pub mod text;
pub mod widgets;
pub mod wire;
