//! Decodes CAN frames, written as lines of text, into the signals of a DBC file.
//!
//! [`Signals`] reads a live source, and a [`LogReader`] around it reads a logger's file.

mod database;
mod dbc;
mod j1939;
mod line;
mod log;
mod signals;

pub use database::Database;
pub use log::{CandumpTimes, LogFormat, LogReader, LogTime};
pub use signals::{Framer, Signals};
