//! The Blockgauge daemon: measurements in, one character screen out.

pub mod bench;
mod check;
pub mod cli;
pub mod clock;
pub mod config;
mod daemon;
mod display;
mod export;
pub mod expr;
pub mod fonts;
pub mod formats;
pub mod http;
pub mod hub;
mod lcd;
pub mod live;
mod logs;
pub mod notify;
mod recording;
mod replay;
mod simulate;
pub mod sources;
mod state;
mod trust;
pub mod views;
