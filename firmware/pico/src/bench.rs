//! The bench file that `firmware/build --config` was given, or none.

#![allow(unused_imports, clippy::all, reason = "what is included varies")]

use core::time::Duration;

use blockgauge_gauges::{Channel, Page, Style, Theme};
use blockgauge_panel::Bench;

/// What the board's own gauges follow.
pub static BENCH: Bench = include!(concat!(env!("OUT_DIR"), "/bench.rs"));
