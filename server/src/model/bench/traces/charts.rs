//! Decides which channels keep high-resolution columns for which spans, and runs the triggers of
//! trend pages.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::column::{Column, TRACE_COLUMNS, Window};
use super::rings::RingKey;
use crate::base::clock::Moment;
use crate::model::bench::channel::{Channel, ChannelId};
use crate::model::bench::table::ChannelTable;
use crate::model::bench::{Level, Span};
use crate::model::config::{Config, Limits, TrendPage};

/// A channel's five spans take 27 KiB, so only this many channels keep them from their first
/// sample.
pub(super) const ALWAYS_HIGH_RES: usize = 256;
/// Other channels get them when their trend is opened. This many recently drawn ones keep them.
const MAX_RECENTLY_OPENED: usize = 64;
/// The cap on opened channels while they are all being watched, about one for each viewer.
const MAX_OPENED: usize = 2048;
/// A trend counts as watched for this long after it was drawn.
const WATCHED_FOR: Duration = Duration::from_secs(2);

/// The column of the trigger in a frozen chart, so that a quarter of it shows what came before.
pub(crate) const TRIGGER_COLUMN: usize = TRACE_COLUMNS / 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Trigger {
    is_true: bool,
    /// When it last fired, and when it fired before that.
    pub last: Option<Moment>,
    pub before: Option<Moment>,
}

/// The state of one trend page.
#[derive(Clone)]
pub(super) struct PageChart {
    pub name: Arc<str>,
    pub settings: Arc<TrendPage>,
    /// Identifies the ring that each of its channels keeps for it.
    pub key: RingKey,
    pub trigger: Trigger,
}

/// The trend pages, and the channels whose own trend has been opened.
#[derive(Clone, Default)]
pub struct Charts {
    pub(super) pages: Vec<PageChart>,
    /// The indices of the pages that plot each channel name.
    pages_of: HashMap<String, Vec<usize>>,
    /// When each opened channel was last drawn.
    opened: HashMap<ChannelId, Moment>,
}

impl Charts {
    /// Takes the trend pages from `config`, and gives every channel the rings that it needs. A page
    /// that is unchanged keeps the state of its trigger.
    pub(in crate::model::bench) fn bind(&mut self, config: &Config, table: &mut ChannelTable) {
        let before = std::mem::take(&mut self.pages);
        let known: HashMap<_, _> = before.iter().map(|page| (&*page.name, page)).collect();
        self.pages_of.clear();
        for (number, (name, settings)) in config.trend_pages().enumerate() {
            let same = known.get(name).filter(|known| known.settings == *settings);
            self.pages.push(PageChart {
                name: name.into(),
                settings: settings.clone(),
                key: RingKey {
                    span: settings.span,
                    held_by: settings.trigger.as_ref().map(|_| name.into()),
                },
                trigger: same.map(|same| same.trigger).unwrap_or_default(),
            });
            for channel in &settings.traces {
                self.pages_of
                    .entry(channel.clone())
                    .or_default()
                    .push(number);
            }
        }
        for id in table.ids() {
            self.fit_rings(id, table);
        }
    }

    /// Returns the trend pages that plot the channel `name`.
    pub(super) fn pages_with(&self, name: &str) -> impl Iterator<Item = &PageChart> {
        let numbers = self.pages_of.get(name).into_iter().flatten();
        numbers.map(|&number| &self.pages[number])
    }

    /// Gives a channel a ring for each span that it may be drawn at. New rings are seeded from its
    /// coarse trend.
    pub(in crate::model::bench) fn fit_rings(&self, id: ChannelId, table: &mut ChannelTable) {
        let channel = &mut table[id];
        // Indices are reused, so at most `ALWAYS_HIGH_RES` channels pass the first test.
        let is_high_res = id < ALWAYS_HIGH_RES || self.opened.contains_key(&id);
        let spans = Span::ALL.into_iter().filter(|_| is_high_res);
        let pages = self.pages_with(&channel.name);
        let wanted: Vec<_> = (spans.map(|span| RingKey::rolling(span.duration())))
            .chain(pages.map(|page| page.key.clone()))
            .collect();
        let last = channel.pace.times.map(|times| times.measured);
        let is_conditional = channel.is_conditional();
        let seed = |span: Duration| {
            let span = Span::ALL.into_iter().find(|own| own.duration() == span)?;
            let (start, coarse) = channel.statistics.trend(span, last?);
            let columns = Column::widen(&coarse, is_conditional);
            let passed = Window::up_to(span.duration(), last?).first
                - Window::up_to(span.duration(), start).first;
            let to_come = TRACE_COLUMNS / coarse.len() - 1 - passed as usize;
            Some((last?, columns[..TRACE_COLUMNS - to_come].to_vec()))
        };
        channel.rings.fit(&wanted, seed);
    }

    /// Gives a channel high-resolution columns, and takes them from the least recently drawn
    /// channels.
    pub(super) fn open(&mut self, id: ChannelId, table: &mut ChannelTable, now: Moment) {
        if id < ALWAYS_HIGH_RES || self.opened.insert(id, now).is_some() {
            return;
        }
        self.fit_rings(id, table);
        let others = self.opened.iter().filter(|other| *other.0 != id);
        let mut others = Vec::from_iter(others.map(|(&id, &drawn)| (drawn, id)));
        others.sort_unstable();
        for (drawn, closed) in others {
            let is_watched = now - drawn < WATCHED_FOR;
            let limit = if is_watched {
                MAX_OPENED
            } else {
                MAX_RECENTLY_OPENED
            };
            if self.opened.len() <= limit {
                break;
            }
            self.opened.remove(&closed);
            if table.iter().any(|(id, _)| id == closed) {
                self.fit_rings(closed, table);
            }
        }
    }

    /// Updates a page's trigger condition at a sample's time. A rising edge freezes the chart.
    pub(in crate::model::bench) fn trigger(
        &mut self,
        page: usize,
        is_true: bool,
        at: Moment,
        table: &mut ChannelTable,
    ) {
        let PageChart {
            settings,
            key,
            trigger,
            ..
        } = &mut self.pages[page];
        let window = |moment| Window::with(key.span, moment, TRIGGER_COLUMN);
        let was_true = std::mem::replace(&mut trigger.is_true, is_true);
        // An edge inside the frozen window is already shown, so it does not fire again.
        if !is_true || was_true || trigger.last.is_some_and(|last| at < window(last).end()) {
            return;
        }
        trigger.before = trigger.last.replace(at);
        for name in &settings.traces {
            if let Some(id) = table.find(name) {
                table[id].rings.hold(key, window(at));
            }
        }
    }
}

/// Returns the level of the worst limit that `value` is beyond.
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

/// Marks the present column of a channel with conditional limits, so that a value is only drawn red
/// if it broke the limits that applied at its time.
pub(in crate::model::bench) fn note_arming(
    channel: &mut Channel,
    value: Option<f64>,
    disarmed: bool,
) {
    if channel.has_sets {
        channel.rings.excuse();
    }
    if channel.is_conditional()
        && let Some(level) = value.and_then(|value| breach(channel.limits(), value))
    {
        channel.rings.add_breach(level, disarmed);
    }
}
