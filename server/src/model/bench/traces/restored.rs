//! Trends from before this run, restored from the history database. They are only drawn: no
//! reading, peak or alarm comes from them.

use std::sync::Arc;
use std::time::Duration;

use super::charts::ALWAYS_HIGH_RES;
use super::column::{Column, TRACE_COLUMNS, Window};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::bench::channel::Channel;
use crate::model::bench::{Extent, Span, TREND_COLUMNS};

/// The most channels whose trends are restored.
pub(crate) const PASTS: usize = ALWAYS_HIGH_RES;

/// One channel's restored trends.
#[derive(Clone)]
pub(crate) struct Past {
    /// The unit of the values. They are drawn only if it converts to the channel's present unit.
    pub unit: Option<Arc<str>>,
    /// For each span, the columns that end where this run begins.
    pub spans: Vec<(Duration, Vec<Column>)>,
}

/// The restored trends, by channel name.
#[derive(Clone, Default)]
pub(in crate::model::bench) struct RestoredTrends(foldhash::HashMap<Arc<str>, Past>);

impl RestoredTrends {
    pub fn insert(&mut self, name: Arc<str>, past: Past) {
        self.0.insert(name, past);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Returns the leading columns of `window` that lie before this run, in the unit of `channel`.
    pub(super) fn columns(
        &self,
        name: &str,
        channel: Option<&Channel>,
        window: Window,
    ) -> Vec<Column> {
        let columns = || {
            let past = self.0.get(name)?;
            let (_, columns) = past.spans.iter().find(|(span, _)| *span == window.span)?;
            let skipped = usize::try_from(window.first + TRACE_COLUMNS as i64).ok()?;
            let columns = columns.get(skipped..)?.iter();
            let from = past.unit.as_deref().unwrap_or_default();
            let to = channel.and_then(Channel::unit).unwrap_or(from);
            let is_tared = channel.is_some_and(|channel| channel.tare.is_some());
            let conversion = Conversion::between(from, to)?.of_values(is_tared);
            Some(columns.map(|column| column.converted(conversion)).collect())
        };
        columns().unwrap_or_default()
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
            self.columns(&channel.name, Some(channel), window)
                .chunks(width),
        ) {
            *coarse = Column::over(fine).extent();
        }
    }
}
