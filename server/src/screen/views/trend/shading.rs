//! Shades an envelope's band behind a trace.
//!
//! A cell has one colour, so the shade is a sparse pattern in the trace's own. The pattern is fixed to the screen,
//! which lets the cells inside a band share one glyph.

use super::PixelLayer;
use super::ruling::Ruling;
use super::stroke::PixelRun;
use crate::model::bench::{TRACE_COLUMNS, Trace};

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

/// Shades the band of `trace`, whose own pixels are `runs`, one for each column of the screen.
pub(super) fn shade(
    layer: &mut PixelLayer,
    trace: &Trace,
    runs: &[Option<PixelRun>],
    ruling: &Ruling,
    ink: u8,
) {
    for x in (0..runs.len()).step_by(2) {
        let Some(&Some((low, high))) = trace.band.get(x * TRACE_COLUMNS / runs.len()) else {
            continue;
        };
        if ruling.scale.is_over(low) || ruling.scale.is_under(high) {
            continue;
        }
        let near = runs[x.saturating_sub(1)..runs.len().min(x + 2)]
            .iter()
            .flatten();
        let is_clear = |y: usize| {
            near.clone()
                .all(|run| y + HALO < run.top || y > run.bottom + HALO)
        };
        let (top, bottom) = (ruling.y(high), ruling.y(low));
        for y in (top..=bottom).filter(|&y| y % 4 == x % 4 && is_clear(y)) {
            layer.shade(x, y, ink);
        }
    }
}
