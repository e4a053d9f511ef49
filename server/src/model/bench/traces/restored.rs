//! Trends from before this run, restored from the history database. They are only drawn: no
//! reading, peak or alarm comes from them.

use std::sync::Arc;
use std::time::Duration;

use super::charts::ALWAYS_HIGH_RES;
use super::column::{Column, TRACE_COLUMNS, Window};
use crate::base::clock::Moment;
use crate::model::bench::channel::Channel;
use crate::model::bench::{Extent, Span, TREND_COLUMNS};

/// The most channels whose trends are restored.
pub(crate) const PASTS: usize = ALWAYS_HIGH_RES;

/// One channel's restored trends.
pub(crate) struct Past {
    /// The unit of the values. They are not drawn if the channel's present unit differs.
    pub unit: Option<Arc<str>>,
    /// For each span, the columns that end where this run begins.
    pub spans: Vec<(Duration, Vec<Column>)>,
}

/// The restored trends, by channel name.
#[derive(Default)]
pub(in crate::model::bench) struct RestoredTrends(foldhash::HashMap<Arc<str>, Past>);

impl RestoredTrends {
    pub fn insert(&mut self, name: Arc<str>, past: Past) {
        self.0.insert(name, past);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Returns the leading columns of `window` that lie before this run, for a channel in `unit`.
    pub(super) fn columns(&self, name: &str, unit: Option<&str>, window: Window) -> &[Column] {
        let is_alike =
            |past: &&Past| unit.is_none_or(|unit| past.unit.as_deref().unwrap_or_default() == unit);
        let spans = self.0.get(name).filter(is_alike).map(|past| &past.spans);
        let columns = spans.and_then(|spans| spans.iter().find(|(span, _)| *span == window.span));
        let skipped = usize::try_from(window.first + TRACE_COLUMNS as i64).ok();
        columns
            .zip(skipped)
            .and_then(|((_, columns), skipped)| columns.get(skipped..))
            .unwrap_or_default()
    }

    /// Fills in the columns of a coarse trend that lie before this run. `last` is in its last
    /// column.
    pub fn fill_coarse(
        &self,
        channel: &Channel,
        span: Span,
        last: Moment,
        coarse: &mut [Option<Extent>],
    ) {
        let width = TRACE_COLUMNS / TREND_COLUMNS;
        let window = Window::with(span.duration(), last, TRACE_COLUMNS - width);
        for (coarse, fine) in coarse.iter_mut().zip(
            self.columns(&channel.name, channel.unit(), window)
                .chunks(width),
        ) {
            *coarse = Column::over(fine).extent();
        }
    }
}
