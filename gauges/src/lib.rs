#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "games")]
pub mod arcade;
pub mod bar;
mod dashboard;
pub mod font;
pub mod frame;
#[cfg(feature = "games")]
pub mod games;
pub mod glyphs;
mod grid;
pub mod host;
pub mod link;
pub mod measure;
mod moment;
pub mod page;
pub mod raster;
mod screen;
pub mod testcard;
pub mod text;
pub mod theme;
pub mod widgets;
pub mod wire;

pub use dashboard::{Channel, Dashboard, Gauge, Key, Page};
pub use grid::{Grid, ParseGridError};
pub use measure::{Cause, Level, Quality};
pub use moment::Moment;
pub use page::Style;
pub use screen::Screen;
pub use theme::Theme;
