//! Shades an envelope's band behind a trace.
//!
//! A cell has one colour, so the band is dotted edges and a sparse pattern in the colour of the trace. The dots are
//! fixed to the screen, which lets the cells inside a band share one glyph.

use super::stroke::PixelRun;
use crate::model::bench::{TRACE_COLUMNS, Trace};
use crate::screen::views::plot::{PixelLayer, Ruling};

/// The shade keeps this many pixels clear above and below the trace.
const HALO: usize = 1;

/// Returns the ends of a trace's band that a scale should include.
pub(super) fn ends(trace: &Trace) -> impl Iterator<Item = f64> {
    let ends = trace
        .band
        .iter()
        .flatten()
        .flat_map(|&(low, high)| [low, high]);
    ends.filter(|end| end.is_finite())
}

/// Returns the band in column `x` of a screen that is `width` pixels across.
pub(super) fn band_at(trace: &Trace, x: usize, width: usize) -> Option<(f64, f64)> {
    *trace.band.get(x * TRACE_COLUMNS / width)?
}

/// Shades the band of `trace`, whose own pixels are `runs`, one for each column of the screen.
pub(super) fn shade(
    layer: &mut PixelLayer,
    trace: &Trace,
    runs: &[Option<PixelRun>],
    ruling: &Ruling,
    ink: u8,
) {
    let is_on_scale =
        |&(low, high): &(f64, f64)| !ruling.scale.is_over(low) && !ruling.scale.is_under(high);
    let edges = |x: usize| {
        let (low, high) = band_at(trace, x, runs.len()).filter(is_on_scale)?;
        Some((ruling.y(high), ruling.y(low)))
    };
    for x in (0..runs.len()).step_by(2) {
        let Some((top, bottom)) = edges(x) else {
            continue;
        };
        // A steep edge reaches inward to where its neighbours are.
        let beside = [x.saturating_sub(2), x + 2].into_iter().filter_map(edges);
        let inner = beside.fold((top, bottom), |own, it| (own.0.max(it.0), own.1.min(it.1)));
        let near = runs[x.saturating_sub(1)..runs.len().min(x + 2)]
            .iter()
            .flatten();
        let is_clear = |y: usize| {
            near.clone()
                .all(|run| y + HALO < run.top || y > run.bottom + HALO)
        };
        for y in top..=bottom {
            let is_steep_edge = (y < inner.0 || y > inner.1) && y % 2 == 0;
            let is_inside = y % 4 == x % 4 && top + 1 < y && y + 1 < bottom;
            if y == top || y == bottom || (is_steep_edge || is_inside) && is_clear(y) {
                layer.shade(x, y, ink);
            }
        }
    }
}
