//! The command line, and a module for each thing that it can run.

mod check;
pub mod cli;
mod daemon;
mod display;
mod export;
mod firmware;
mod replay;
mod simulate;
