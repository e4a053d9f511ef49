//! The samples of a steady stretch, as observers get them.

use std::sync::Arc;

use crate::base::clock::Moment;

/// One channel's samples in a steady stretch.
#[derive(Default)]
pub(crate) struct SteadyChannel {
    pub name: Arc<str>,
    pub times: Vec<Moment>,
    /// They are calibrated by the time that observers see them.
    pub values: Vec<f64>,
}

/// Samples that are all within their limits. Its memory is used again for the next stretch.
#[derive(Default)]
pub(crate) struct SteadyStretch {
    /// By channel index. Some have no samples.
    pub channels: Vec<SteadyChannel>,
    /// The channel index of each sample, in the order of their arrival.
    pub order: Vec<u32>,
    /// Where each record ends in `order`.
    pub(super) record_ends: Vec<usize>,
}

impl SteadyStretch {
    /// Returns [`Self::order`] a record at a time.
    pub fn records(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [&0].into_iter().chain(&self.record_ends);
        (starts.zip(&self.record_ends)).map(|(&start, &end)| &self.order[start..end])
    }

    pub(super) fn clear(&mut self, channels: usize) {
        self.record_ends.clear();
        self.order.clear();
        self.channels.resize_with(channels, Default::default);
        for channel in &mut self.channels {
            channel.times.clear();
            channel.values.clear();
        }
    }

    /// Drops the samples after the first `count`.
    pub(super) fn truncate(&mut self, count: usize) {
        for id in self.order.drain(count..) {
            let channel = &mut self.channels[id as usize];
            channel.times.pop();
            channel.values.pop();
        }
    }
}
