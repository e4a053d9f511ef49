//! One channel's path against another, and its rasterisation.

use std::ops::Range;

use blockgauge_gauges::frame::CELL;
use blockgauge_gauges::page::span;
use blockgauge_gauges::widgets::{Icon, Scale};

use crate::model::bench::Gauge;
use crate::model::config;
use crate::model::signal::{SampleWindow, Track, pair_by_time};
use crate::screen::views::plot::PixelLayer;

/// The mark of the present point, as the pixels above and below its middle in each column.
const DOT: [usize; 5] = [1, 2, 2, 2, 1];

/// The points of one channel, oldest first. One with a NaN is a break.
pub(crate) struct Path {
    pub(super) gauge: Gauge,
    points: Vec<[f64; 2]>,
    /// The seconds that the points cover, if there were too many samples to keep for the page's whole span.
    pub(super) cut_to: Option<f64>,
}

/// The scales of a plot, and the pixels that it covers.
pub(super) struct Plane {
    pub scales: [Scale; 2],
    pub width: usize,
    pub rows: Range<usize>,
}

impl Path {
    /// Pairs the samples of `y` with those of `x`. The span ends at the newest of them.
    pub fn new(x: (&Gauge, &SampleWindow), (gauge, window): (Gauge, &SampleWindow)) -> Self {
        let samples = [x.1, window].map(|window| Vec::from_iter(window.with_earlier()));
        let tracks = [(x.0, &samples[0]), (&gauge, &samples[1])];
        let [across, up] =
            tracks.map(|(gauge, samples)| Track::new(samples, gauge.settings.stale_after));
        let mut timed = Vec::with_capacity(samples[1].len());
        pair_by_time(across, up, |time, point| timed.push((time, point)));
        timed.truncate(
            timed
                .iter()
                .rposition(|it| !is_break(&it.1))
                .map_or(0, |last| last + 1),
        );
        let newest = timed.last().map_or(0, |last| last.0);
        timed.retain(|it| newest - it.0 < window.micros());
        let first = timed.iter().find(|it| !is_break(&it.1));
        let first = first.filter(|_| x.1.has_overflowed() || window.has_overflowed());
        Self {
            gauge,
            cut_to: first.map(|first| (newest - first.0) as f64 / 1e6),
            points: timed.into_iter().map(|it| it.1).collect(),
        }
    }

    /// Returns the extremes along `axis`, which is 0 or 1, that the scale of `gauge` can show.
    pub(super) fn extremes(&self, axis: usize, gauge: &Gauge) -> Option<(f64, f64)> {
        let is_log = gauge.settings.scale == Some(config::Scale::Log);
        let values = self
            .points
            .iter()
            .filter(|it| !is_break(it))
            .map(|it| it[axis]);
        span(values.filter(|&value| !is_log || value > 0.0))
    }

    /// Draws the path. Returns an arrow, with its column and row, for each cell at the edge that it lies beyond.
    pub(super) fn draw(
        &self,
        layer: &mut PixelLayer,
        plane: &Plane,
        ink: u8,
    ) -> Vec<(usize, usize, Icon)> {
        let (mut last, mut arrows) = (None, Vec::new());
        for point in &self.points {
            let place = (!is_break(point)).then(|| plane.place(*point));
            let before = std::mem::replace(&mut last, place);
            let Some(place) = place else { continue };
            if let Some([from, to]) = clip(before.unwrap_or(place), place) {
                line(layer, plane.pixel(from), plane.pixel(to), ink);
            }
            if let Some(arrow) = plane.arrow(*point).filter(|arrow| !arrows.contains(arrow)) {
                arrows.push(arrow);
            }
        }
        arrows
    }

    /// Marks the newest point, if that is on the scales.
    pub(super) fn mark_present(&self, layer: &mut PixelLayer, plane: &Plane, ink: u8) {
        let Some(&point) = self.points.last().filter(|it| plane.arrow(**it).is_none()) else {
            return;
        };
        let (x, y) = plane.pixel(plane.place(point));
        let (top, bottom) = (plane.rows.start * CELL, plane.rows.end * CELL - 1);
        for (column, reach) in (x..).zip(DOT) {
            if let Some(x) = column
                .checked_sub(DOT.len() / 2)
                .filter(|&x| x < plane.width)
            {
                layer.set(x, (y - reach).max(top), (y + reach).min(bottom), ink, 1);
            }
        }
    }
}

fn is_break(point: &[f64; 2]) -> bool {
    point.iter().any(|value| value.is_nan())
}

impl Plane {
    /// Returns how far `point` is along each scale. A value on the scale is from 0 to 1.
    fn place(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| match (self.scales[axis], point[axis]) {
            (scale, value) if scale.is_under(value) || scale.is_over(value) => {
                scale.fraction(value).clamp(-1e9, 1e9)
            }
            (scale, value) => scale.fraction(value).clamp(0.0, 1.0),
        })
    }

    fn pixel(&self, [x, y]: [f64; 2]) -> (usize, usize) {
        let along =
            |part: f64, pixels: usize| (part.clamp(0.0, 1.0) * (pixels - 1) as f64 + 0.5) as usize;
        (
            along(x, self.width),
            self.rows.end * CELL - 1 - along(y, self.rows.len() * CELL),
        )
    }

    /// Returns the arrow for a `point` that is off the scales, with its column and row.
    fn arrow(&self, point: [f64; 2]) -> Option<(usize, usize, Icon)> {
        let icon = match self.scales {
            [_, y] if y.is_over(point[1]) => Icon::Up,
            [_, y] if y.is_under(point[1]) => Icon::Down,
            [x, _] if x.is_over(point[0]) => Icon::Right,
            [x, _] if x.is_under(point[0]) => Icon::Left,
            _ => return None,
        };
        let (x, y) = self.pixel(self.place(point));
        Some((x / CELL, y / CELL, icon))
    }
}

/// Returns the part of a line that is in the unit square, by the Liang-Barsky algorithm.
fn clip(from: [f64; 2], to: [f64; 2]) -> Option<[[f64; 2]; 2]> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, end) in from.into_iter().zip(to) {
        if start.max(end) < 0.0 || start.min(end) > 1.0 {
            return None;
        } else if start != end {
            let [one, other] = [0.0, 1.0].map(|edge| (edge - start) / (end - start));
            (enter, leave) = (enter.max(one.min(other)), leave.min(one.max(other)));
        }
    }
    let at = |part: f64| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * part);
    (enter <= leave).then(|| [at(enter), at(leave)])
}

/// Draws a line as one vertical run of pixels in each column.
fn line(layer: &mut PixelLayer, one: (usize, usize), other: (usize, usize), ink: u8) {
    let (left, right) = (one.min(other), one.max(other));
    let (columns, rows) = (right.0 - left.0 + 1, left.1.abs_diff(right.1) + 1);
    for step in 0..columns {
        let first = step * rows / columns;
        let last = ((step + 1) * rows / columns).saturating_sub(1).max(first);
        match left.1 <= right.1 {
            true => layer.set(left.0 + step, left.1 + first, left.1 + last, ink, 0),
            false => layer.set(left.0 + step, left.1 - last, left.1 - first, ink, 0),
        }
    }
}
