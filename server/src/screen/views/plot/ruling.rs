//! A scale that fits the plotted values, with its grid lines, limit lines and labels.

use std::ops::Range;

use blockgauge_gauges::frame::{CELL, COLUMNS};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::page::{Canvas, span};
use blockgauge_gauges::theme::{FAINT, MUTED};
use blockgauge_gauges::widgets::{Scale, ScaleRequest, readout};

use crate::model::bench::Gauge;
use crate::screen::views::snapshots::with_snapshot;

const DOTS: u8 = 0x88;
const DASHES: u8 = 0xf0;

/// Chooses one scale for `plotted`, which must not be empty: channels, each with the extremes of its values. On a
/// logarithmic scale those must be the extremes of the positive values.
pub(in crate::screen::views) fn fit_scale(plotted: &[(&Gauge, Option<(f64, f64)>)]) -> Scale {
    let wanted = with_snapshot(plotted[plotted.len() - 1].0, |gauge| gauge.wanted());
    let extremes = |it: &(&Gauge, Option<(f64, f64)>)| it.1.into_iter().flat_map(<[f64; 2]>::from);
    // A configured end of the scale is kept, unless a channel without one goes beyond it.
    let end = |fixed: fn(&Gauge) -> Option<f64>, outer: fn(f64, f64) -> f64| {
        let end = plotted.iter().filter_map(|it| fixed(it.0)).reduce(outer)?;
        let mut free = plotted
            .iter()
            .filter(|it| fixed(it.0).is_none())
            .flat_map(extremes);
        free.all(|value| outer(value, end) == end).then_some(end)
    };
    let (min, max) = (
        end(|it| it.settings.min, f64::min),
        end(|it| it.settings.max, f64::max),
    );
    match span(plotted.iter().flat_map(extremes)) {
        // An automatic range closes in on the values, so that a small drift shows.
        Some((low, high)) if min.or(max).is_none() && !wanted.log => Scale::around(low, high),
        hold => Scale::choose(ScaleRequest {
            min,
            max,
            hold: hold.or(wanted.hold),
            ..wanted
        }),
    }
}

/// Returns the labels of the low and the high end of `scale`.
pub(in crate::screen::views) fn ends(scale: Scale) -> [String; 2] {
    [scale.min(), scale.max()].map(|end| readout::tick(end, scale).to_string())
}

/// A vertical scale in its place on the screen.
pub(in crate::screen::views) struct Ruling {
    pub scale: Scale,
    pub rows: Range<usize>,
}

impl Ruling {
    /// `rows` must not be empty.
    pub fn new(scale: Scale, rows: Range<usize>) -> Self {
        Self { scale, rows }
    }

    /// Returns the pixel row of `value`, counted down from the top of the screen and clamped to the scale.
    #[inline]
    pub fn y(&self, value: f64) -> usize {
        self.rows.end * CELL - 1 - self.scale.pixel(value, self.rows.len() * CELL - 1)
    }

    /// Returns the values between the ends that get a grid line.
    pub fn ticks(&self) -> Vec<f64> {
        let ticks = self.scale.ticks();
        let every = (ticks.len() + 1).div_ceil(self.rows.len() / 3 + 1);
        let ticks = ticks.iter().copied().skip(every - 1).step_by(every);
        let inner = self.rows.start + 1..self.rows.end - 1;
        ticks
            .filter(|&tick| inner.contains(&(self.y(tick) / CELL)))
            .collect()
    }

    pub fn draw_grid(&self, canvas: &mut Canvas) {
        for value in self
            .ticks()
            .into_iter()
            .chain([self.scale.min(), self.scale.max()])
        {
            self.draw_line(canvas, value, FAINT);
        }
    }

    /// Draws a dotted line at `value`, if that is on the scale.
    pub fn draw_line(&self, canvas: &mut Canvas, value: f64, ink: u8) {
        if let Some(y) = self.place(value) {
            rule(canvas, y / CELL, DOTS, 0x80 >> (y % CELL), ink);
        }
    }

    fn place(&self, value: f64) -> Option<usize> {
        (!self.scale.is_under(value) && !self.scale.is_over(value)).then(|| self.y(value))
    }

    /// Draws a dashed line for each limit of `gauges`.
    pub fn draw_limits<'a>(&self, canvas: &mut Canvas, gauges: impl Iterator<Item = &'a Gauge>) {
        let mut limits = Vec::new();
        for gauge in gauges {
            let (marks, inks) = with_snapshot(gauge, |gauge| (gauge.marks, gauge.inks()));
            let own = [
                (marks.warn_low, inks.warning),
                (marks.warn_high, inks.warning),
                (marks.alarm_low, inks.alarm),
                (marks.alarm_high, inks.alarm),
            ];
            limits.extend(
                own.into_iter()
                    .filter_map(|(limit, ink)| Some((self.place(limit?)?, ink))),
            );
        }
        for &(y, ink) in &limits {
            // Limits in one row of cells share its glyph, and the last one's colour.
            let in_row = limits.iter().filter(|other| other.0 / CELL == y / CELL);
            let lines = in_row.fold(0, |lines, other| lines | 0x80 >> (other.0 % CELL));
            rule(canvas, y / CELL, DASHES, lines, ink);
        }
    }

    /// Labels the grid lines at the left, where the cells are free. `is_free` takes a column and a row.
    pub fn label_ticks(&self, canvas: &mut Canvas, is_free: impl Fn(usize, usize) -> bool) {
        for tick in self.ticks() {
            let (label, row) = (readout::tick(tick, self.scale), self.y(tick) / CELL);
            if (0..label.len()).all(|column| is_free(column, row)) {
                canvas.write(0, row, &label, MUTED);
            }
        }
    }

    /// Writes the ends of the scale into the first and the last row, at the first place that is free.
    pub fn label_ends(&self, canvas: &mut Canvas, is_free: impl Fn(usize, usize) -> bool) {
        for (label, row) in ends(self.scale)
            .iter()
            .zip([self.rows.end - 1, self.rows.start])
        {
            let fits = |first: &usize| (0..label.len()).all(|it| is_free(first + it, row));
            let mut places = 0..(canvas.columns() + 1).saturating_sub(label.len());
            if let Some(column) = places.find(fits).filter(|_| self.rows.len() > 1) {
                canvas.write(column, row, label, MUTED);
            }
        }
    }
}

/// Fills `row` with a pattern along the pixel `lines` of each cell.
fn rule(canvas: &mut Canvas, row: usize, pattern: u8, lines: u8, ink: u8) {
    if let Some(code) = canvas.kit.define(canvas.frame, grid(pattern, lines)) {
        let cells = row * COLUMNS..row * COLUMNS + canvas.columns();
        canvas.frame.codes[cells.clone()].fill(code);
        canvas.frame.colors[cells].fill(ink);
    }
}

/// Labels a scale across the screen in `row`: its ends, and the ticks that have room. `unit` follows the high end.
pub(in crate::screen::views) fn horizontal_axis(
    canvas: &mut Canvas,
    scale: Scale,
    row: usize,
    unit: &str,
) {
    let ([low, high], columns) = (ends(scale), canvas.columns());
    let high = Some(high.clone() + unit)
        .filter(|it| low.len() + it.len() < columns)
        .unwrap_or(high);
    let mut free = canvas.write(0, row, &low, MUTED) + 1;
    let end = canvas.write_right(columns, row, &high, MUTED);
    for tick in scale.ticks() {
        let label = readout::tick(tick, scale);
        let middle = scale.pixel(tick, canvas.grid.width()) + CELL / 2;
        let start = middle.saturating_sub(label.len() * CELL / 2) / CELL;
        if start >= free && start + label.len() < end {
            free = canvas.write(start, row, &label, MUTED) + 1;
        }
    }
}
