//! Rasterises a trace: each of its columns becomes one vertical run of pixels.

use std::cell::LazyCell;

use crate::model::bench::{Column, Extent, Level, TRACE_COLUMNS, Trace, breach};
use crate::model::config::Style;

/// A silence of more than this many median intervals is drawn as a gap, even if it is too short to be stale.
const GAP_INTERVALS: usize = 5;

/// A vertical run of pixels, counted down from the top of the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PixelRun {
    pub top: usize,
    pub bottom: usize,
    pub level: Option<Level>,
}

pub(super) type PixelRuns = [Option<PixelRun>; TRACE_COLUMNS];

impl PixelRun {
    fn merged(self, other: Self) -> Self {
        Self {
            top: self.top.min(other.top),
            bottom: self.bottom.max(other.bottom),
            level: self.level.max(other.level),
        }
    }

    /// Extends the run half of the way from `own` to a neighbour that lies wholly above or below it.
    fn reach(&mut self, own: Self, other: Self) {
        self.top = self.top.min((own.top + other.bottom) / 2 + 1);
        self.bottom = self.bottom.max((own.bottom + other.top) / 2);
    }

    /// Interpolates: returns the pixel at `part` of the way from this run's middle to that of `other`.
    fn between(self, other: Self, part: f64) -> Self {
        let [start, end] = [self, other].map(|run| run.top.midpoint(run.bottom) as f64);
        let y = (start + (end - start) * part).round() as usize;
        Self {
            top: y,
            bottom: y,
            level: self.level.min(other.level),
        }
    }
}

/// Downsamples `runs` into their first `width`. Each result covers all the runs that it replaces, so no spike is
/// lost.
pub(super) fn narrowed(runs: &mut PixelRuns, width: usize) -> &[Option<PixelRun>] {
    if width < TRACE_COLUMNS {
        for x in 0..width {
            let own = &runs[x * TRACE_COLUMNS / width..(x + 1) * TRACE_COLUMNS / width];
            runs[x] = own.iter().flatten().copied().reduce(PixelRun::merged);
        }
    }
    &runs[..width]
}

/// Returns the run of each column: from its lowest sample to its highest, and extended to meet its neighbours.
pub(super) fn runs(trace: &Trace, y: impl Fn(f64) -> usize) -> PixelRuns {
    let (settings, columns) = (&trace.gauge.settings, &trace.columns);
    let mut runs = sampled(trace, y);
    let usual = LazyCell::new(|| median_interval(columns));
    let is_gap = |from: usize, to: usize| {
        columns[from..=to].iter().any(|it| it.has_fault())
            || (settings.stale_after.is_none() && to - from > *usual * GAP_INTERVALS)
    };
    // States are drawn as steps, since there are no values between them.
    let is_stepped = settings.states.is_some() || settings.style == Some(Style::Lamp);

    let mut last = None;
    for to in 0..TRACE_COLUMNS {
        let Some(right) = runs[to] else { continue };
        let Some((from, left)) = last.replace((to, right)) else {
            continue;
        };
        let silence = to - from;
        if silence > trace.reach || (silence > 1 && is_gap(from, to)) {
            continue;
        }
        let mut neighbour = left;
        for x in from + 1..to {
            let part = (x - from) as f64 / silence as f64;
            let own = left.between(right, if is_stepped { 0.0 } else { part });
            runs[x] = Some(own);
            meet(&mut runs, x, std::mem::replace(&mut neighbour, own), own);
        }
        meet(&mut runs, to, neighbour, right);
    }
    runs
}

/// Joins the run at `x` to the one before it. They were `right` and `left` before any joining.
#[inline]
fn meet(runs: &mut PixelRuns, x: usize, left: PixelRun, right: PixelRun) {
    if let [Some(before), Some(run)] = &mut runs[x - 1..=x] {
        before.reach(left, right);
        run.reach(right, left);
    }
}

/// Returns the run of each column that has samples, from its lowest to its highest.
fn sampled(trace: &Trace, y: impl Fn(f64) -> usize) -> PixelRuns {
    let limits = trace.gauge.settings.limits;
    let level = |column: Column| {
        let extent = column.extent()?;
        let level = breach(limits, extent.low).max(breach(limits, extent.high));
        level.min(column.blame()).max(column.known_breach())
    };
    let mut runs = [None; TRACE_COLUMNS];
    for (run, column) in runs.iter_mut().zip(&trace.columns) {
        if let Some(extent) = column.extent() {
            *run = Some(PixelRun {
                top: y(extent.high),
                bottom: y(extent.low),
                level: None,
            });
        }
    }
    // Most traces are within their limits from end to end.
    let whole = Column::over(&trace.columns);
    let is_beyond = |it: Extent| breach(limits, it.low).or(breach(limits, it.high)).is_some();
    if whole.extent().is_some_and(is_beyond) || whole.known_breach().is_some() {
        for (run, &column) in runs.iter_mut().zip(&trace.columns) {
            if let Some(run) = run {
                run.level = level(column);
            }
        }
    }
    for (x, band) in trace.band.iter().enumerate() {
        let (Some(run), Some(extent), Some((low, high))) =
            (&mut runs[x], trace.columns[x].extent(), *band)
        else {
            continue;
        };
        // A column at an end of a hold also has samples that the band does not judge.
        let is_within_hold = trace.band[x.saturating_sub(1)..]
            .iter()
            .take(3)
            .all(Option::is_some);
        let is_outside = match is_within_hold {
            true => extent.low < low || extent.high > high,
            false => extent.high < low || extent.low > high,
        };
        if is_outside {
            run.level = Some(Level::Alarm);
        }
    }
    runs
}

/// Returns the median distance, in columns, from one sample to the next.
fn median_interval(columns: &[Column; TRACE_COLUMNS]) -> usize {
    let (mut counts, mut total, mut last) = ([0_u16; TRACE_COLUMNS], 0, None);
    for (to, column) in columns.iter().enumerate() {
        if column.extent().is_some()
            && let Some(from) = last.replace(to)
        {
            counts[to - from] += 1;
            total += 1;
        }
    }
    let mut shorter = 0;
    let is_median = |count: &u16| {
        shorter += count;
        shorter > total / 2
    };
    counts.iter().position(is_median).unwrap_or_default()
}
