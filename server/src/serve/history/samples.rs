//! Reads the samples themselves, for the routes that analyse or export a range.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::request::{describe, unknown_channel};
use crate::history::{History, Micros, Point, Quantity, Series};
use crate::model::config::ChannelSettings;
use crate::serve::state::AppState;

pub(super) const PAGE_SAMPLES: usize = 16_384;
/// The most samples of one channel that a spectrum or an XY plot takes.
const MAX_SAMPLES: usize = 1 << 20;
/// The most samples that one request reads, which takes about a second.
pub(super) const SAMPLE_BUDGET: usize = 8 << 20;

const THINNED: &str = "only the extremes of some samples are kept here";
const TOO_MANY: &str = "too many samples: choose a shorter time, or fewer channels";

/// The most quantities that are shown for one channel. Noise on a line can make up any number of units.
pub(super) const MAX_QUANTITIES: usize = 8;

/// A channel of the history, in its present unit.
pub(super) struct Chosen {
    pub quantity: Quantity,
    pub label: Option<String>,
    pub settings: Arc<ChannelSettings>,
    /// Its stretches in units that do not convert to the present one.
    pub apart: Vec<Quantity>,
}

impl Chosen {
    /// Fails with status 404 for an unknown channel.
    pub fn find(state: &AppState, history: &History, name: &str) -> Result<Self> {
        let (description, settings) =
            describe(state, history, name)?.ok_or_else(|| unknown_channel(name))?;
        let mut apart = history.quantities(name, description.unit)?;
        Ok(Self {
            quantity: apart.remove(0),
            label: description.label,
            settings,
            apart,
        })
    }
}

/// A position in the samples of one quantity, which it reads a page at a time.
pub(super) struct Cursor<'a> {
    history: &'a History,
    pub quantity: &'a Quantity,
    page_samples: usize,
    page: Series,
    /// For each sample of `page`, whether only the extremes around it were kept.
    thinned: Vec<bool>,
    index: usize,
    unread: Range<Micros>,
}

impl<'a> Cursor<'a> {
    pub fn new(
        history: &'a History,
        quantity: &'a Quantity,
        range: Range<Micros>,
        page_samples: usize,
    ) -> Self {
        Self {
            history,
            quantity,
            page_samples,
            page: Series::default(),
            thinned: Vec::new(),
            index: 0,
            unread: range,
        }
    }

    /// Returns the time of the next sample, and reads the next page if that is needed.
    #[inline]
    pub fn next_time(&mut self) -> Result<Option<Micros>> {
        while self.index == self.page.len() && !self.unread.is_empty() {
            let page = (self.history).page(self.quantity, &self.unread, self.page_samples)?;
            self.thinned = page.series.thinned_flags();
            (self.page, self.index, self.unread.start) = (page.series, 0, page.end);
        }
        Ok(self.page.times.get(self.index).copied())
    }

    /// Passes the sample that [`Self::next_time`] has found. Returns its value, and whether it is thinned.
    #[inline]
    pub fn pop(&mut self) -> (f64, bool) {
        let sample = (self.page.values[self.index], self.thinned[self.index]);
        self.index += 1;
        sample
    }
}

/// Reads whole ranges within one request's budget.
pub(super) struct RangeReader<'a> {
    history: &'a History,
    range: &'a Range<Micros>,
    budget: usize,
}

/// Why a range was not read, for the user.
pub(super) type Unread = &'static str;

impl<'a> RangeReader<'a> {
    pub fn new(history: &'a History, range: &'a Range<Micros>) -> Self {
        Self {
            history,
            range,
            budget: SAMPLE_BUDGET,
        }
    }

    /// Calls `take` with each page of `quantity`, unless it has over `most` samples or some are not kept.
    pub fn each_page(
        &mut self,
        quantity: &Quantity,
        most: usize,
        mut take: impl FnMut(&Series),
    ) -> Result<Result<(), Unread>> {
        let (history, range) = (self.history, self.range);
        let most = most.min(self.budget);
        if history.columns(quantity, range, 1)?.count > most as u64 {
            return Ok(Err(TOO_MANY));
        } else if history.omissions(quantity, range)?.is_partial {
            return Ok(Err(THINNED));
        }
        let (mut unread, mut count) = (range.clone(), 0);
        while !unread.is_empty() {
            let page = history.page(quantity, &unread, PAGE_SAMPLES)?;
            unread.start = page.end;
            let page = page.series;
            // Faults are not in the count above.
            (count, self.budget) = (count + page.len(), self.budget.saturating_sub(page.len()));
            if count > most {
                return Ok(Err(TOO_MANY));
            }
            take(&page);
        }
        Ok(Ok(()))
    }

    /// Returns all the samples of `quantity`.
    pub fn all(&mut self, quantity: &Quantity) -> Result<Result<Vec<Point>, Unread>> {
        let mut all = Vec::new();
        let outcome = self.each_page(quantity, MAX_SAMPLES, |page| all.extend(page.points()))?;
        Ok(outcome.map(|()| all))
    }
}
