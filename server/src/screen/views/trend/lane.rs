//! A lane of a trend: the traces that share one vertical scale, with its grid lines, limit lines and labels.

use std::ops::Range;

use blockgauge_gauges::frame::CELL;
use blockgauge_gauges::page::{Canvas, span};
use blockgauge_gauges::theme::{GOOD, MUTED};
use blockgauge_gauges::widgets::{Icon, Scale};

use super::{shading, stroke};
use crate::model::bench::{Column, TRACE_COLUMNS, Trace};
use crate::model::config;
use crate::screen::views::plot::{PixelLayer, Ruling, ends, fit_scale};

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
        let is_log = traces[traces.len() - 1].0.gauge.settings.scale == Some(config::Scale::Log);
        let plotted = traces.iter().map(|&(trace, _)| match is_log {
            true => (&trace.gauge, span(positives(trace))),
            false => (
                &trace.gauge,
                span(extremes(trace).chain(shading::ends(trace))),
            ),
        });
        let scale = fit_scale(&Vec::from_iter(plotted));
        Self { traces, scale }
    }

    /// Returns the labels of the scale's low and high end.
    pub fn ends(&self) -> [String; 2] {
        ends(self.scale)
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
        let ruling = Ruling::new(self.scale, rows);
        ruling.label_ends(canvas, |column, row| layer.is_clear(column, row));
    }

    /// Draws the lane in `rows`, which must not be empty. The caller labels the ends of its scale.
    pub fn draw(&self, canvas: &mut Canvas, layer: &mut PixelLayer, rows: Range<usize>) {
        let (scale, ruling) = (self.scale, Ruling::new(self.scale, rows.clone()));
        let all = || self.traces.iter().map(|&(trace, _)| trace);
        ruling.draw_grid(canvas);
        let fixed = all().filter(|trace| trace.follows.is_none());
        for setpoint in fixed.filter_map(|trace| trace.gauge.settings.setpoint_value()) {
            ruling.draw_line(canvas, setpoint, GOOD);
        }
        ruling.draw_limits(canvas, all().map(|trace| &trace.gauge));
        let width = canvas.grid.width();
        let is_setpoint = |trace: &Trace| {
            let name = &trace.gauge.name;
            all().any(|other| other.follows.as_ref() == Some(name) && other.gauge.name != *name)
        };
        // Setpoints come last, and give way in the cells that other traces have taken.
        let mut in_turn = self.traces.clone();
        in_turn.sort_by_key(|(trace, _)| is_setpoint(trace));
        for (trace, ink) in in_turn {
            let (mut runs, gives_way) =
                (stroke::runs(trace, |it| ruling.y(it)), is_setpoint(trace));
            let runs = stroke::narrowed(&mut runs, width);
            // Where colours need not tell traces apart, a band and the trace within it are green, like its brackets.
            let banded_ink = if self.traces.len() == 1 { GOOD } else { ink };
            if !trace.band.is_empty() {
                shading::shade(layer, trace, runs, &ruling, banded_ink);
            }
            for (x, run) in runs.iter().enumerate() {
                let Some(run) = run else { continue };
                let ink = shading::band_at(trace, x, width).map_or(ink, |_| banded_ink);
                match run.level.filter(|_| trace.gauge.shelved_for.is_none()) {
                    Some(level) => {
                        layer.set(x, run.top, run.bottom, level.color(), 1 + level as u8)
                    }
                    None if gives_way => layer.set_behind(x, run.top, run.bottom, ink),
                    None => layer.set(x, run.top, run.bottom, ink, 0),
                }
            }
        }
        ruling.label_ticks(canvas, |column, row| layer.is_clear(column, row));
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
}
