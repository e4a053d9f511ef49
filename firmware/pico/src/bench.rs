//! The configuration that `firmware/build --config` generated from a bench file, or the default.

#![allow(unused_imports, clippy::all, reason = "what is included varies")]

use core::time::Duration;

use blockgauge_gauges::{Channel, Page, Style, Theme};
use blockgauge_panel::Bench;

/// The configuration of the board's own gauges.
pub static BENCH: Bench = include!(concat!(env!("OUT_DIR"), "/bench.rs"));
