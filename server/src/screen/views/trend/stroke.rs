//! From a trace's columns to an upright run of pixels for each.

use crate::model::bench::{Level, TRACE_COLUMNS, Trace, breach};
use crate::model::config::Style;

/// A silence of more than this many usual ones is a gap, even if it is too short to be stale.
const USUAL_SILENCES: usize = 5;

/// Pixels of one column, counted down from the top of the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Run {
    pub top: usize,
    pub bottom: usize,
    pub level: Option<Level>,
}

impl Run {
    fn merged(self, other: Self) -> Self {
        Self {
            top: self.top.min(other.top),
            bottom: self.bottom.max(other.bottom),
            level: self.level.max(other.level),
        }
    }
}

/// `runs` on a screen of `width` pixels. Each covers all that it stands for, so no spike is lost.
pub(super) fn narrowed(
    runs: &[Option<Run>; TRACE_COLUMNS],
    width: usize,
) -> impl Iterator<Item = Option<Run>> {
    (0..width).map(move |x| {
        let own = &runs[x * TRACE_COLUMNS / width..(x + 1) * TRACE_COLUMNS / width];
        own.iter().flatten().copied().reduce(Run::merged)
    })
}

/// Each column reaches from its lowest sample to its highest, and on to meet its neighbours.
pub(super) fn runs(trace: &Trace, y: impl Fn(f64) -> usize) -> [Option<Run>; TRACE_COLUMNS] {
    let settings = &trace.gauge.settings;
    let sampled = trace.columns.map(|column| {
        let extent = column.extent()?;
        let level = breach(settings.limits, extent.low).max(breach(settings.limits, extent.high));
        Some(Run {
            top: y(extent.high),
            bottom: y(extent.low),
            level: level.min(column.blame()).max(column.known_breach()),
        })
    });
    let filled = sampled.iter().enumerate();
    let filled: Vec<_> = filled.filter_map(|(x, run)| Some((x, (*run)?))).collect();
    let pairs = || filled.iter().copied().zip(filled.iter().copied().skip(1));

    let mut silences: Vec<_> = pairs().map(|((from, _), (to, _))| to - from).collect();
    silences.sort_unstable();
    let usual = silences.get(silences.len() / 2);
    let usual = usual.filter(|_| settings.stale_after.is_none());
    let reach = usual.map_or(trace.reach, |usual| trace.reach.min(usual * USUAL_SILENCES));
    // Between two states lies no third.
    let is_stepped = settings.states.is_some() || settings.style == Some(Style::Lamp);

    let (mut runs, mut joined) = (sampled, Vec::new());
    for ((from, left), (to, right)) in pairs() {
        let has_fault = trace.columns[from..=to].iter().any(|it| it.has_fault());
        if to - from > reach || (has_fault && to - from > 1) {
            continue;
        }
        let [start, end] = [left, right].map(|run| run.top.midpoint(run.bottom) as f64);
        for (x, run) in runs.iter_mut().enumerate().take(to).skip(from + 1) {
            let part = (x - from) as f64 / (to - from) as f64;
            let y = if is_stepped {
                start
            } else {
                start + (end - start) * part
            };
            *run = Some(Run {
                top: y.round() as usize,
                bottom: y.round() as usize,
                level: left.level.min(right.level),
            });
        }
        joined.extend(from..to);
    }
    let apart = runs;
    for x in joined {
        for (one, other) in [(x, x + 1), (x + 1, x)] {
            if let (Some(run), Some(own), Some(other)) = (&mut runs[one], apart[one], apart[other])
            {
                // Each goes half of the way to a neighbour that lies clear below or above it.
                run.bottom = run.bottom.max(own.bottom.midpoint(other.top));
                run.top = run.top.min(own.top.midpoint(other.bottom) + 1);
            }
        }
    }
    runs
}
