//! High-resolution trends, with one column for each pixel across the screen.
//!
//! `rings` holds one channel's columns, `charts` decides which channels keep which spans and runs
//! the triggers, `restored` holds the columns from before this run, `bands` an envelope's limits, and
//! `chart` copies them out
//! for drawing. `taps` keeps the samples themselves for spectrum and XY pages.

mod bands;
mod chart;
mod charts;
mod column;
mod restored;
mod rings;
mod taps;

pub(crate) use chart::{Chart, Hold, Trace};
pub(super) use charts::{Charts, note_arming};
pub(crate) use charts::{TRIGGER_COLUMN, breach};
pub(crate) use column::{Column, TRACE_COLUMNS};
pub(super) use restored::RestoredTrends;
pub(crate) use restored::{PASTS, Past};
pub(super) use rings::Rings;
pub(super) use taps::Taps;
