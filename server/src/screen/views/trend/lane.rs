//! A lane of a trend: the traces that share one vertical scale, with its grid lines, limit lines and labels.

use std::ops::Range;

use blockgauge_gauges::frame::{CELL, COLUMNS};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::page::{Canvas, span};
use blockgauge_gauges::theme::{FAINT, GOOD, MUTED};
use blockgauge_gauges::widgets::{Icon, Scale, ScaleRequest, readout};

use super::{PixelLayer, stroke};
use crate::model::bench::{Column, TRACE_COLUMNS, Trace};
use crate::screen::views::snapshots::with_snapshot;

const DOTS: u8 = 0x88;
const DASHES: u8 = 0xf0;

pub(in crate::screen::views) struct Lane<'a> {
    /// The traces, each with its colour. The last is drawn in front.
    pub traces: Vec<(&'a Trace, u8)>,
    scale: Scale,
}

/// Returns the lowest and highest value of `trace`.
fn extremes(trace: &Trace) -> impl Iterator<Item = f64> {
    let whole = Column::over(&trace.columns).extent();
    whole.into_iter().flat_map(|it| [it.low, it.high])
}

/// Returns the extremes of a trace's columns that are positive, which a logarithmic scale can show.
fn positives(trace: &Trace) -> impl Iterator<Item = f64> {
    let extents = trace.columns.iter().filter_map(|column| column.extent());
    let values = extents.flat_map(|it| [it.low, it.high]);
    values.filter(|value| *value > 0.0)
}

impl<'a> Lane<'a> {
    /// Chooses a scale for `traces`, which must not be empty.
    pub fn new(traces: Vec<(&'a Trace, u8)>) -> Self {
        let all = || traces.iter().map(|&(trace, _)| trace);
        let wanted = with_snapshot(&traces[traces.len() - 1].0.gauge, |gauge| gauge.wanted());
        // A configured end of the scale is kept, unless a trace without one goes beyond it.
        let end = |fixed: fn(&Trace) -> Option<f64>, outer: fn(f64, f64) -> f64| {
            let end = all().filter_map(fixed).reduce(outer)?;
            let mut free = all()
                .filter(|trace| fixed(trace).is_none())
                .flat_map(extremes);
            free.all(|value| outer(value, end) == end).then_some(end)
        };
        let wanted = ScaleRequest {
            min: end(|trace| trace.gauge.settings.min, f64::min),
            max: end(|trace| trace.gauge.settings.max, f64::max),
            ..wanted
        };
        let shown = match wanted.min.and(wanted.max) {
            _ if wanted.log => span(all().flat_map(positives)),
            Some(_) => None,
            None => span(all().flat_map(extremes)),
        };
        // An automatic range closes in on the trend, so that a small drift shows.
        let scale = match shown {
            Some((low, high)) if wanted.min.or(wanted.max).is_none() && !wanted.log => {
                Scale::around(low, high)
            }
            hold => Scale::choose(ScaleRequest {
                hold: hold.or(wanted.hold),
                ..wanted
            }),
        };
        Self { traces, scale }
    }

    /// Returns the labels of the scale's low and high end.
    pub fn ends(&self) -> [String; 2] {
        [self.scale.min(), self.scale.max()].map(|end| readout::tick(end, self.scale).to_string())
    }

    /// Draws the lane, keeping the first and last of `rows` for the labels of its scale's ends.
    pub fn draw_framed(&self, canvas: &mut Canvas, layer: &mut PixelLayer, rows: Range<usize>) {
        let [low, high] = self.ends();
        canvas.write(0, rows.start, &high, MUTED);
        canvas.write(0, rows.end - 1, &low, MUTED);
        self.draw(canvas, layer, rows.start + 1..rows.end - 1);
    }

    /// Writes the ends of its scale into the first and last of `rows`, at the first place that no trace covers.
    pub fn draw_ends(&self, canvas: &mut Canvas, layer: &PixelLayer, rows: Range<usize>) {
        for (label, row) in self.ends().iter().zip([rows.end - 1, rows.start]) {
            let is_clear =
                |first: &usize| (0..label.len()).all(|it| layer.is_clear(first + it, row));
            let mut places = 0..(canvas.columns() + 1).saturating_sub(label.len());
            if let Some(column) = places.find(is_clear).filter(|_| rows.len() > 1) {
                canvas.write(column, row, label, MUTED);
            }
        }
    }

    /// Draws the lane in `rows`, which must not be empty. The caller labels the ends of its scale.
    pub fn draw(&self, canvas: &mut Canvas, layer: &mut PixelLayer, rows: Range<usize>) {
        let (scale, last_pixel) = (self.scale, rows.len() * CELL - 1);
        let bottom = rows.start * CELL + last_pixel;
        let y = move |value: f64| bottom - scale.pixel(value, last_pixel);
        let ticks = scale.ticks();
        let every = (ticks.len() + 1).div_ceil(rows.len() / 3 + 1);
        let ticks = ticks.iter().copied().skip(every - 1).step_by(every);
        let inner = rows.start + 1..rows.end - 1;
        let ticks = ticks.filter(|&tick| inner.contains(&(y(tick) / CELL)));
        for value in ticks.clone().chain([scale.min(), scale.max()]) {
            rule(
                canvas,
                y(value) / CELL,
                DOTS,
                0x80 >> (y(value) % CELL),
                FAINT,
            );
        }
        self.draw_marks(canvas, y);
        let width = canvas.grid.width();
        for &(trace, ink) in &self.traces {
            let mut runs = stroke::runs(trace, y);
            for (x, run) in stroke::narrowed(&mut runs, width).iter().enumerate() {
                let Some(run) = run else { continue };
                let ink = run.level.map_or(ink, |level| level.color());
                let rank = run.level.map_or(0, |level| 1 + level as u8);
                layer.set(x, run.top, run.bottom, ink, rank);
            }
        }
        for tick in ticks {
            let (label, row) = (readout::tick(tick, scale), y(tick) / CELL);
            if (0..label.len()).all(|column| layer.is_clear(column, row)) {
                canvas.write(0, row, &label, MUTED);
            }
        }
        let is_off = |value| scale.is_under(value) || scale.is_over(value);
        for (trace, _) in self.traces.iter().filter(|it| extremes(it.0).any(is_off)) {
            for (x, column) in trace.columns.iter().enumerate() {
                let Some(extent) = column.extent() else {
                    continue;
                };
                let cell = ((x + 1) * width - 1) / TRACE_COLUMNS / CELL;
                for (is_off, row, icon) in [
                    (scale.is_over(extent.high), rows.start, Icon::Up),
                    (scale.is_under(extent.low), rows.end - 1, Icon::Down),
                ] {
                    if is_off {
                        canvas.icon(cell, row, icon, layer.clear(cell, row));
                    }
                }
            }
        }
    }

    /// Draws the lines for limits and for fixed setpoints.
    fn draw_marks(&self, canvas: &mut Canvas, y: impl Fn(f64) -> usize) {
        let place = |value: Option<f64>| {
            let is_on_scale =
                |&value: &f64| !self.scale.is_under(value) && !self.scale.is_over(value);
            value.filter(is_on_scale).map(&y)
        };
        let mut limits = Vec::new();
        for (trace, _) in &self.traces {
            let (marks, inks) = with_snapshot(&trace.gauge, |gauge| (gauge.marks, gauge.inks()));
            if let Some(y) = place(marks.setpoint).filter(|_| trace.follows.is_none()) {
                rule(canvas, y / CELL, DOTS, 0x80 >> (y % CELL), GOOD);
            }
            let own = [
                (marks.warn_low, inks.warning),
                (marks.warn_high, inks.warning),
                (marks.alarm_low, inks.alarm),
                (marks.alarm_high, inks.alarm),
            ];
            limits.extend(
                own.into_iter()
                    .filter_map(|(limit, ink)| Some((place(limit)?, ink))),
            );
        }
        for &(y, ink) in &limits {
            // Limits in one row of cells share its glyph, and the last one's colour.
            let in_row = limits.iter().filter(|other| other.0 / CELL == y / CELL);
            let lines = in_row.fold(0, |lines, other| lines | 0x80 >> (other.0 % CELL));
            rule(canvas, y / CELL, DASHES, lines, ink);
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
