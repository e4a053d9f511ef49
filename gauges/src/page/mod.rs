//! Layouts: from snapshots of channels to a finished frame, at any size.
//!
//! A [`Dashboard`](crate::Dashboard) draws with these, and so does the Blockgauge daemon. Use them
//! yourself if you keep your channels' state in some other way.
//!
//! ```
//! use blockgauge_gauges::page::{Canvas, Snapshot};
//! use blockgauge_gauges::{Grid, Quality, Theme, frame::Frame, widgets::LargeFont};
//!
//! let fuel = Snapshot {
//!     label: "Fuel",
//!     unit: "%",
//!     quality: Quality::Good,
//!     value: Some(62.0),
//!     bar: Some(62.0),
//!     ..Snapshot::default()
//! };
//!
//! let mut frame = Frame::EMPTY;
//! let mut canvas = Canvas::new(&mut frame, Grid::SMALLEST, Theme::Amber);
//! canvas.title("Tank", "");
//! assert!(canvas.page(&[fuel], &LargeFont::new, &mut |_, _| {}));
//! ```

mod alarms;
mod badges;
mod canvas;
mod column_table;
mod columns;
mod gauges;
mod heads;
mod labels;
mod large;
mod layout;
mod paginator;
mod single;
mod snapshot;
mod view;

pub use alarms::{AlarmEntry, fit_name};
pub use canvas::{Canvas, SPARE_CODES, enlarged_width};
pub use labels::shorten;
pub use paginator::Paginator;
pub use snapshot::{Snapshot, Style, span};

use crate::frame::ROWS;
use crate::widgets::{DigitSize, LargeFont};

/// The most gauges on a page: two in each row between the title row and the bottom row.
const MOST_GAUGES: usize = 2 * (ROWS - 2);

/// A function that returns the large digits of a size. [`LargeFont::new`] works, but one that caches its results is
/// faster.
pub type Fonts<'a> = &'a dyn Fn(DigitSize) -> LargeFont;
