//! Merges the runs of one channel and hold, and widens them into a band.

use super::survey::{Bin, Course, PlannedHold};
use crate::base::number::rounded;
use crate::model::envelope::BandPoint;

/// The deviation between runs is its median over this share of the hold on either side. At a steep edge it is
/// large only because the runs are a little apart in time, which the slack already allows for.
const MEDIAN_REACH: f64 = 0.1;
/// The median is taken of at most this many bins, evenly spread.
const MEDIAN_OF: usize = 41;

/// All the runs in one bin.
#[derive(Clone, Copy, Default)]
struct Merged {
    /// Its `mean` is that of the runs' means.
    runs: Bin,
    /// The sum of the squared deviations of the runs' means, by Welford's method.
    squares: f64,
}

/// One channel through one hold, over the runs so far.
#[derive(Clone, Default)]
pub(super) struct Overlay {
    bins: Vec<Merged>,
    /// How many runs had a sample in it.
    pub runs: usize,
}

/// Returns `bins` with each empty one filled from a straight line between its neighbours.
fn filled(mut bins: Vec<Bin>) -> Vec<Bin> {
    let known = Vec::from_iter((0..bins.len()).filter(|&it| bins[it].count > 0));
    for index in 0..bins.len() {
        let next = known.partition_point(|&it| it < index);
        let (before, after) = (
            known[next.saturating_sub(1)],
            known[next.min(known.len() - 1)],
        );
        if after != index {
            let part = index.saturating_sub(before) as f64 / (after - before).max(1) as f64;
            let (from, to) = (bins[before].mean, bins[after].mean);
            bins[index].add(from + (to - from) * part);
        }
    }
    bins
}

impl Overlay {
    /// Adds a run, unless it had no sample.
    pub fn add(&mut self, Course { bins, lead_in }: Course) {
        if bins.is_empty() {
            return;
        }
        self.runs += 1;
        self.bins.resize(bins.len(), Merged::default());
        for (Merged { runs, squares }, bin) in self.bins.iter_mut().zip(filled(bins)) {
            let deviation = bin.mean - runs.mean;
            runs.add(bin.mean);
            *squares += deviation * (bin.mean - runs.mean);
            (runs.low, runs.high) = (runs.low.min(bin.low), runs.high.max(bin.high));
        }
        if lead_in.count > 0 {
            let first = &mut self.bins[0].runs;
            (first.low, first.high) = (first.low.min(lead_in.low), first.high.max(lead_in.high));
        }
    }

    /// Returns the standard deviation between the runs around a bin.
    fn deviation_near(&self, bin: usize) -> f64 {
        let reach = (self.bins.len() as f64 * MEDIAN_REACH) as usize;
        let first = bin
            .saturating_sub(reach)
            .min(self.bins.len() - 1 - 2 * reach);
        let near = self.bins[first..=first + 2 * reach].iter();
        let mut squares =
            Vec::from_iter(near.step_by(2 * reach / MEDIAN_OF + 1).map(|it| it.squares));
        squares.sort_by(f64::total_cmp);
        (squares[squares.len() / 2] / (self.runs.max(2) - 1) as f64).sqrt()
    }

    /// Returns at most `max_points` points, and the runs' mean at each. `margin` is given the standard deviation
    /// between the runs, and `slack` is in seconds.
    pub fn band(
        &self,
        hold: &PlannedHold,
        slack: f64,
        max_points: usize,
        mut margin: impl FnMut(f64) -> f64,
    ) -> (Vec<BandPoint>, Vec<(f64, f64)>) {
        let count = self.bins.len();
        let slack_bins = ((slack / hold.bin - 1e-6).ceil() as usize).min(count);
        let stride = (slack_bins / 4).max(count.div_ceil(max_points - 1));
        // Each point also covers the bins as far as the next, so the line between two never cuts a sample off. One
        // more bin covers a sample on a bin's edge.
        let reach = slack_bins + stride + usize::from(slack_bins == 0);
        let (mut points, mut means) = (Vec::<BandPoint>::new(), Vec::new());
        for edge in (0..count).step_by(stride).chain([count]) {
            let near = &self.bins[edge.saturating_sub(reach)..(edge + reach).min(count)];
            let low = near.iter().map(|it| it.runs.low).fold(f64::MAX, f64::min);
            let high = near.iter().map(|it| it.runs.high).fold(f64::MIN, f64::max);
            let margin = margin(self.deviation_near(edge));
            let seconds = ((edge as f64 * hold.bin * 1e6).round() / 1e6).min(hold.seconds);
            let width = high - low + 2.0 * margin;
            let point = BandPoint(
                seconds,
                outward(low - margin, -width),
                outward(high + margin, width),
            );
            let is_level = |it: &BandPoint| (it.1, it.2) == (point.1, point.2);
            if points.len() >= 2 && points[points.len() - 2..].iter().all(is_level) {
                points.pop();
            }
            points.push(point);
            means.push((seconds, self.bins[edge.min(count - 1)].runs.mean));
        }
        points.dedup();
        (points, means)
    }
}

/// Rounds a limit to about a thousandth of the band's `width`, in the direction of that width's sign.
fn outward(limit: f64, width: f64) -> Option<f64> {
    let quantum = 10_f64
        .powf(width.abs().log10().floor() - 3.0)
        .copysign(width);
    let short = [0.0, 1.0].into_iter().filter_map(|more| {
        let steps = (limit / quantum).round() + more;
        rounded(steps * quantum, 14).parse::<f64>().ok()
    });
    let mut outside = short.filter(|short| (short - limit) * width.signum() >= 0.0);
    Some(outside.next().unwrap_or(limit)).filter(|limit| limit.is_finite())
}
