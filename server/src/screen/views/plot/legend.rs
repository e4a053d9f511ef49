//! The row that names a plotted channel on a trend or XY page, and gives its present value.

use blockgauge_gauges::page::{Canvas, Snapshot, shorten};
use blockgauge_gauges::text::{clip, width};
use blockgauge_gauges::theme::{BAR, FAULT, GOOD, MUTED, STRONG};

use crate::model::bench::Gauge;

/// The colours of a page's traces.
pub(in crate::screen::views) const TRACE_INKS: [u8; 4] = [BAR, GOOD, FAULT, STRONG];
/// Follows the readout beside a held picture, whose own values are older.
const NOW: &str = " now";

/// Returns whether two channels can share a scale: they have the same unit, or no unit and the same fixed range.
pub(in crate::screen::views) fn have_like_scales(one: &Gauge, other: &Gauge) -> bool {
    let kind = |gauge: &Gauge| {
        let settings = &gauge.settings;
        let unit = gauge.unit.clone().filter(|unit| !unit.is_empty());
        let range = settings.min.zip(settings.max).filter(|_| unit.is_none());
        (unit.is_some() || range.is_some())
            .then(|| (unit, range, settings.scale.unwrap_or_default()))
    };
    kind(one).is_some() && kind(one) == kind(other)
}

/// The legend of one of several gauges, whose labels it is told apart from.
pub(in crate::screen::views) struct Legend<'a> {
    gauges: &'a [Snapshot<'a>],
    place: usize,
    pub is_held: bool,
}

impl<'a> Legend<'a> {
    pub fn new(gauges: &'a [Snapshot<'a>], place: usize) -> Self {
        Self {
            gauges,
            place,
            is_held: false,
        }
    }

    /// Draws the name in `ink`, then `range` if it fits, and the readout. Returns whether `range` fitted. It is never
    /// clipped, since that would show wrong numbers.
    pub fn draw(&self, canvas: &mut Canvas, range: &str, ink: u8, row: usize) -> bool {
        let gauge = &self.gauges[self.place];
        let suffix = if self.is_held { NOW } else { "" };
        let cells = canvas.write_right(canvas.columns(), row, suffix, MUTED);
        let room = canvas.label_room_in(gauge, cells);
        let has_room = width(gauge.label).min(4) + width(range) <= room;
        let range = if has_room { range } else { "" };
        let names = Vec::from_iter(self.gauges.iter().map(|it| it.label));
        let label = shorten(&names, self.place, room - width(range));
        let whole = format!("{label}{range}");
        let end = canvas.line_in(gauge, &whole, row, cells);
        canvas.write(0, row, &clip(&whole, end), MUTED);
        canvas.write(0, row, &clip(&label, end), ink);
        has_room
    }
}
