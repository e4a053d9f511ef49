//! Trends at a column a pixel: which channels have them, and when a trigger holds them.

mod chart;
mod column;
mod past;
mod rings;

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

pub(crate) use chart::{Chart, Hold, Trace};
pub(crate) use column::{Column, Columns, TRACE_COLUMNS, Window};
pub(crate) use past::{PASTS, Past};
use rings::Purpose;
pub(super) use rings::Rings;

use super::table::Id;
use super::{Bench, Level, Span};
use crate::base::clock::Moment;
use crate::model::config::{Limits, TrendPage};

/// A channel's five spans take 27 KiB, so only this many have them from their first sample on.
const ALWAYS_FINE: usize = 256;
/// Of the others, so many that were drawn last have had them since they were opened.
const LATELY_OPENED: usize = 64;
/// More keep them while they are watched, up to about one for each viewer.
const MOST_OPENED: usize = 2048;
/// A watched trend is drawn several times in this long.
const WATCHED_FOR: Duration = Duration::from_secs(2);

/// A quarter of a held picture is from before its trigger.
pub(crate) const TRIGGER_COLUMN: usize = TRACE_COLUMNS / 4;

#[derive(Clone, Copy, Default)]
struct Trigger {
    is_true: bool,
    last: Option<Moment>,
    before: Option<Moment>,
}

#[derive(Default)]
pub(super) struct Charts {
    pub pages: Vec<(Arc<str>, Arc<TrendPage>)>,
    /// For each page, its rings and its trigger.
    triggers: Vec<(Purpose, Trigger)>,
    /// The pages that each name is on.
    pages_of: HashMap<String, Vec<usize>>,
    /// When each channel that has been opened was last drawn.
    opened: HashMap<Id, Moment>,
}

fn unheld(span: Duration) -> Purpose {
    Purpose {
        span,
        held_by: None,
    }
}

impl Bench {
    /// Joins expressions and trends to the channels, after the bench file or the table has changed.
    pub(super) fn bind(&mut self) {
        let before = std::mem::take(&mut self.charts);
        let triggers = before.triggers.iter().map(|(_, trigger)| *trigger);
        let known: HashMap<_, _> = (before.pages.iter().zip(triggers))
            .map(|(page, trigger)| (&page.0, (&page.1, trigger)))
            .collect();
        let charts = &mut self.charts;
        charts.pages = self
            .rules
            .config()
            .trend_pages()
            .map(|(name, page)| (name.into(), page.clone()))
            .collect();
        for (number, (name, page)) in charts.pages.iter().enumerate() {
            let same = known.get(name).filter(|known| known.0 == page);
            let purpose = Purpose {
                span: page.span,
                held_by: page.trigger.as_ref().map(|_| name.clone()),
            };
            (charts.triggers).push((purpose, same.map(|same| same.1).unwrap_or_default()));
            for name in &page.traces {
                charts
                    .pages_of
                    .entry(name.clone())
                    .or_default()
                    .push(number);
            }
        }
        charts.opened = before.opened;
        self.formulas.bind(self.rules.config(), &self.table);
        for id in self.table.ids() {
            self.fit_rings(id);
        }
    }

    /// The same for one new channel.
    pub(super) fn adopt(&mut self, id: Id) {
        self.formulas.adopt(id, &self.table);
        self.fit_rings(id);
    }

    fn fit_rings(&mut self, id: Id) {
        let (channel, charts) = (&mut self.table[id], &mut self.charts);
        // Ids are used again, so the low ones are never more than their number.
        let is_fine = id < ALWAYS_FINE || charts.opened.contains_key(&id);
        let spans = Span::ALL.into_iter().filter(|_| is_fine);
        let pages = charts.pages_of.get(&*channel.name).into_iter().flatten();
        let wanted: Vec<_> = (spans.map(|span| unheld(span.duration())))
            .chain(pages.map(|&page| charts.triggers[page].0.clone()))
            .collect();
        let last = channel.pace.times.map(|times| times.measured);
        let is_conditional = channel.is_conditional();
        let seed = |span: Duration| {
            let span = Span::ALL.into_iter().find(|own| own.duration() == span)?;
            let (start, coarse) = channel.history.trend(span, last?);
            let columns = Column::widen(&coarse, is_conditional);
            let passed = Window::up_to(span.duration(), last?).first
                - Window::up_to(span.duration(), start).first;
            let to_come = TRACE_COLUMNS / coarse.len() - 1 - passed as usize;
            Some((last?, columns[..TRACE_COLUMNS - to_come].to_vec()))
        };
        channel.rings.fit(&wanted, seed);
    }

    /// Gives a channel fine columns from now on.
    fn open(&mut self, id: Id, now: Moment) {
        if id < ALWAYS_FINE || self.charts.opened.insert(id, now).is_some() {
            return;
        }
        self.fit_rings(id);
        let others = self.charts.opened.iter().filter(|other| *other.0 != id);
        let mut others = Vec::from_iter(others.map(|(&id, &drawn)| (drawn, id)));
        others.sort_unstable();
        for (drawn, closed) in others {
            let is_watched = now - drawn < WATCHED_FOR;
            if self.charts.opened.len()
                <= if is_watched {
                    MOST_OPENED
                } else {
                    LATELY_OPENED
                }
            {
                break;
            }
            self.charts.opened.remove(&closed);
            if self.table.iter().any(|(id, _)| id == closed) {
                self.fit_rings(closed);
            }
        }
    }

    /// Takes the value of a page's trigger at a sample's time.
    pub(super) fn trigger(&mut self, page: usize, is_true: bool, at: Moment) {
        let (purpose, trigger) = &mut self.charts.triggers[page];
        let window = |moment| Window::with(purpose.span, moment, TRIGGER_COLUMN);
        let was_true = std::mem::replace(&mut trigger.is_true, is_true);
        // One that fires within the picture is in it already.
        if !is_true || was_true || trigger.last.is_some_and(|last| at < window(last).end()) {
            return;
        }
        trigger.before = trigger.last.replace(at);
        for name in &self.charts.pages[page].1.traces {
            if let Some(id) = self.table.find(name) {
                self.table[id].rings.hold(purpose, window(at));
            }
        }
    }

    /// Notes a value of a channel whose limits come and go, so that only what broke those of its time is drawn red.
    pub(super) fn note_arming(&mut self, id: Id, value: Option<f64>, disarmed: bool) {
        let channel = &mut self.table[id];
        if channel.sets.is_some() {
            channel.rings.excuse();
        }
        if channel.is_conditional()
            && let Some(level) = value.and_then(|value| breach(channel.limits(), value))
        {
            channel.rings.add_breach(level, disarmed);
        }
    }
}

/// The worst limit that `value` is beyond.
pub(crate) fn breach(limits: Limits, value: f64) -> Option<Level> {
    let is_outside = |low: Option<f64>, high: Option<f64>| {
        low.is_some_and(|low| value < low) || high.is_some_and(|high| value > high)
    };
    if is_outside(limits.alarm_low, limits.alarm_high) {
        Some(Level::Alarm)
    } else {
        is_outside(limits.warn_low, limits.warn_high).then_some(Level::Warning)
    }
}
