//! What channels did before this run. It is only ever drawn: no reading, peak or alarm comes from it.

use std::sync::Arc;
use std::time::Duration;

use super::{ALWAYS_FINE, Column, TRACE_COLUMNS, Window};
use crate::model::bench::{Bench, Extent, Span, TREND_COLUMNS};

/// How many channels are given their past.
pub(crate) const PASTS: usize = ALWAYS_FINE;

pub(crate) struct Past {
    /// A trend in another unit is none of the channel's.
    pub unit: Option<Arc<str>>,
    /// For each span, the columns that end where this run begins.
    pub spans: Vec<(Duration, Vec<Column>)>,
}

impl Bench {
    /// The spans that the channel `name` is drawn at.
    pub(crate) fn spans_of(&self, name: &str) -> Vec<Duration> {
        let pages = self.charts.pages_of.get(name).into_iter().flatten();
        let own = pages.map(|&page| self.charts.pages[page].1.span);
        Span::ALL
            .map(Span::duration)
            .into_iter()
            .chain(own)
            .collect()
    }

    pub(crate) fn recall(&mut self, name: Arc<str>, past: Past) {
        self.pasts.insert(name, past);
    }

    /// The columns of `window` from before this run, from its first on.
    pub(super) fn past_in(&self, name: &str, window: Window) -> &[Column] {
        let unit = self.table.get(name).and_then(|channel| channel.unit());
        let is_alike =
            |past: &&Past| unit.is_none_or(|unit| past.unit.as_deref().unwrap_or_default() == unit);
        let spans = self
            .pasts
            .get(name)
            .filter(is_alike)
            .map(|past| &past.spans);
        let columns = spans.and_then(|spans| spans.iter().find(|(span, _)| *span == window.span));
        let skipped = usize::try_from(window.first + TRACE_COLUMNS as i64).ok();
        columns
            .zip(skipped)
            .and_then(|((_, columns), skipped)| columns.get(skipped..))
            .unwrap_or_default()
    }

    /// Fills in the columns of a coarse trend, whose last is that of `last`, from before this run.
    pub(in crate::model::bench) fn add_past(
        &self,
        name: &str,
        span: Span,
        last: super::Moment,
        coarse: &mut [Option<Extent>],
    ) {
        let width = TRACE_COLUMNS / TREND_COLUMNS;
        let window = Window::with(span.duration(), last, TRACE_COLUMNS - width);
        for (coarse, fine) in coarse
            .iter_mut()
            .zip(self.past_in(name, window).chunks(width))
        {
            *coarse = Column::over(fine).extent();
        }
    }
}
