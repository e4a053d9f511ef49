//! The bands of a run on its own time axis, for its plots.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::band::{BandPoint, BandedHold};
use crate::base::clock::Moment;

/// Later holds are left out once this many points are plotted.
const MAX_POINTS: usize = 100_000;

/// A channel's band through one hold. The times of its points are seconds from the start of the run.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct PlottedBand {
    pub channel: Arc<str>,
    pub points: Vec<BandPoint>,
}

pub(crate) fn plot_bands<'a>(holds: impl IntoIterator<Item = &'a BandedHold>) -> Vec<PlottedBand> {
    let (mut plotted, mut count) = (Vec::new(), 0);
    for hold in holds {
        let (first, last) = (
            hold.skipped,
            hold.skipped + (hold.until - hold.from).as_secs_f64(),
        );
        let shift = (hold.from - Moment::START).as_secs_f64() - first;
        for (channel, band) in &hold.bands {
            let end = |seconds| {
                let (low, high) = band.limits_at(seconds);
                BandPoint(seconds, low, high)
            };
            let inner = band
                .points
                .iter()
                .filter(|it| first < it.0 && it.0 < last)
                .copied();
            let all = [end(first)].into_iter().chain(inner).chain([end(last)]);
            let points = Vec::from_iter(all.map(|it| BandPoint(it.0 + shift, it.1, it.2)));
            count += points.len();
            plotted.push(PlottedBand {
                channel: channel.clone(),
                points,
            });
        }
        if count > MAX_POINTS {
            break;
        }
    }
    plotted
}
