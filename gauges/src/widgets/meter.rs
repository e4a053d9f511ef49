//! The meter: a horizontal or vertical bar on its track, with its peak marks, limits and setpoint. `strip.rs` draws the
//! track and the bar.

use super::{Area, Scale, readout};
use crate::frame::{AMBER, CELL, COLUMNS, Frame, RED, TEXT};
use crate::text;

/// The palette indexes of a meter's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inks {
    /// The bar.
    pub bar: u8,
    /// The track's dots.
    pub track: u8,
    /// Ticks and their labels.
    pub scale: u8,
    /// The peak marks.
    pub peak: u8,
    /// The setpoint's mark.
    pub setpoint: u8,
    /// Warning limits, and the track beyond them.
    pub warning: u8,
    /// Alarm limits, and the track beyond them.
    pub alarm: u8,
}

impl Inks {
    /// The colours that every scene has.
    pub const PLAIN: Self = Self {
        bar: TEXT,
        track: TEXT,
        scale: TEXT,
        peak: TEXT,
        setpoint: TEXT,
        warning: AMBER,
        alarm: RED,
    };
}

/// The values that are marked along a track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marks {
    /// Alarms below this.
    pub alarm_low: Option<f64>,
    /// Warns below this.
    pub warn_low: Option<f64>,
    /// Warns above this.
    pub warn_high: Option<f64>,
    /// Alarms above this.
    pub alarm_high: Option<f64>,
    /// The wanted value.
    pub setpoint: Option<f64>,
}

impl Marks {
    /// Returns each limit with its colour and whether it is a high limit, warnings first.
    pub(super) fn limits(self, inks: Inks) -> impl Iterator<Item = (f64, u8, bool)> {
        [
            (self.warn_low, inks.warning, false),
            (self.warn_high, inks.warning, true),
            (self.alarm_low, inks.alarm, false),
            (self.alarm_high, inks.alarm, true),
        ]
        .into_iter()
        .filter_map(|(limit, ink, high)| Some((limit?, ink, high)))
    }
}

/// A range that a value should stay in, and that may move from frame to frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Band {
    /// Its low end, if it has one.
    pub low: Option<f64>,
    /// Its high end, if it has one.
    pub high: Option<f64>,
    /// The palette index of its brackets.
    pub ink: u8,
}

/// One value on its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meter {
    /// The range, before it is widened to put zero on a cell's edge.
    pub scale: Scale,
    /// Where the bar ends; `None` leaves the track empty.
    pub value: Option<f64>,
    /// Where the low and the high peak mark stand.
    pub peak: Option<(f64, f64)>,
    /// Limits and the setpoint.
    pub marks: Marks,
    /// A moving range, whose ends are drawn as brackets.
    pub band: Option<Band>,
    /// Whether the bar is hatched, which shows a stale value.
    pub hatched: bool,
    /// Whether the track has the scale's ticks.
    pub ticks: bool,
    /// Its colours.
    pub inks: Inks,
}

impl Meter {
    /// Creates a meter with an empty track in plain colours.
    pub fn new(scale: Scale) -> Self {
        Self {
            scale,
            value: None,
            peak: None,
            marks: Marks::default(),
            band: None,
            hatched: false,
            ticks: false,
            inks: Inks::PLAIN,
        }
    }

    /// Labels the ends, zero, and the other ticks that have room, in the first row of `area`.
    pub fn draw_scale(&self, frame: &mut Frame, area: Area) {
        let cells = area.width.min(COLUMNS);
        let scale = self.scale.with_zero_on_edge(cells);
        let ticks = scale.ticks();
        let zero = ticks.iter().filter(|tick| **tick == 0.0);
        // A long logarithmic scale labels only every few decades, so that its labels stay evenly spread.
        let every = if scale.is_log() {
            (ticks.len() + 1).div_ceil(7)
        } else {
            1
        };
        let others = ticks.iter().skip(every - 1).step_by(every);
        let mut taken = 0_u64;
        for &value in [scale.min(), scale.max()].iter().chain(zero).chain(others) {
            let label = readout::tick(value, scale);
            let Some(last_start) = cells.checked_sub(label.len()) else {
                continue;
            };
            let middle = scale.pixel(value, cells * CELL) + CELL / 2;
            let start = (middle.saturating_sub(label.len() * CELL / 2) / CELL).min(last_start);
            let wanted = ((1 << label.len()) - 1) << start;
            if taken & wanted == 0 {
                taken |= wanted << 1 | wanted | wanted >> 1;
                text::write(
                    frame,
                    area.column + start,
                    area.row,
                    &label,
                    self.inks.scale,
                );
            }
        }
    }
}
