//! Copies of traces, to draw without holding the bench's lock.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::bands::{BandColumns, band_columns};
use super::column::{Column, Columns, TRACE_COLUMNS, Window};
use super::rings::RingKey;
use super::{Past, TRIGGER_COLUMN};
use crate::base::clock::Moment;
use crate::model::bench::{Bench, Gauge, Quality, Span};
use crate::model::config::{PageKind, Setpoint};
use crate::model::signal::SampleWindow;

/// A chart shorter than this fills too fast to watch, and could scroll past before a batch arrives.
/// It therefore ends at its newest sample, and shows a triggered window only when complete.
const SHORT_SPAN: Duration = Duration::from_secs(2);
/// How far such a chart may lag behind the present while it waits for samples.
const BATCH_WAIT: Duration = Duration::from_millis(500);

/// One channel's line in a chart.
#[derive(Clone, Debug)]
pub(crate) struct Trace {
    pub gauge: Gauge,
    /// The channel that its `setpoint` names.
    pub follows: Option<Arc<str>>,
    pub columns: Columns,
    /// An envelope's band for each column. It is empty if there is none.
    pub band: BandColumns,
    /// The widest gap between samples, in columns, across which the channel stays fresh.
    pub reach: usize,
}

/// Channels over one stretch of time.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    pub window: Window,
    pub traces: Vec<Trace>,
    pub hold: Hold,
}

/// Whether a trigger has frozen a chart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hold {
    /// There is no trigger.
    Never,
    /// The trigger has not fired yet.
    Waiting,
    /// It fired at this time, which is in [`TRIGGER_COLUMN`].
    Held(Timestamp),
}

impl Bench {
    /// Returns the spans that the channel `name` can be drawn at.
    pub(crate) fn spans_of(&self, name: &str) -> Vec<Duration> {
        let of_pages = self.charts.pages_with(name).map(|page| page.settings.span);
        Span::ALL
            .map(Span::duration)
            .into_iter()
            .chain(of_pages)
            .collect()
    }

    /// Gives the channel `name` its trends from before this run.
    pub(crate) fn recall(&mut self, name: Arc<str>, past: Past) {
        self.restored.insert(name, past);
    }

    /// Returns a gauge ready for drawing, with the limits that apply at `now`. A `setpoint` that
    /// names a channel is replaced by that channel's value, if the value is good.
    pub(crate) fn shown_gauge(&self, name: &str, now: Moment) -> Option<Gauge> {
        let id = self.table.find(name)?;
        let mut gauge = self.gauge_of(id, now);
        let wanted = self.table[id].settings.setpoint_channel();
        let wanted = wanted.and_then(|name| self.table.get(name));
        if let Some(wanted) = wanted.filter(|wanted| wanted.quality(now) == Quality::Good) {
            Arc::make_mut(&mut gauge.settings).setpoint = wanted.needle.value.map(Setpoint::Value);
        }
        if let Some(set) = self.limit_set(name, now) {
            Arc::make_mut(&mut gauge.settings).limits = set.limits;
        }
        gauge.band = self.measurer().and_then(|it| it.shown_band(name, now));
        Some(gauge)
    }

    /// Returns the chart of one channel. If its `setpoint` names a channel, that trace comes first.
    pub(crate) fn channel_chart(&mut self, name: &str, span: Span, now: Moment) -> Option<Chart> {
        let id = self.table.find(name)?;
        let wanted = self.table[id].settings.setpoint_channel();
        let wanted = wanted.and_then(|name| self.table.find(name));
        let (now, key) = (now.max(self.now), RingKey::rolling(span.duration()));
        let window = Window::up_to(key.span, now);
        let mut traces = Vec::with_capacity(1);
        for id in wanted
            .filter(|&wanted| wanted != id)
            .into_iter()
            .chain([id])
        {
            self.charts.open(id, &mut self.table, now);
            traces.push(self.trace(&self.table[id].name, &key, window, now));
        }
        Some(Chart {
            window,
            traces,
            hold: Hold::Never,
        })
    }

    /// Returns the name of each trend, spectrum and XY page, with its number of traces.
    pub(crate) fn trace_counts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.config().pages.iter().filter_map(|page| {
            let count = match &page.kind {
                PageKind::Gauges(_) => return None,
                PageKind::Trend(trend) => trend.traces.len(),
                PageKind::Spectrum(_) => 1,
                PageKind::Xy(xy) => xy.y.len(),
            };
            Some((&*page.name, count))
        })
    }

    /// Returns the chart of the page `name`, if that is a trend page.
    pub(crate) fn page_chart(&self, name: &str, now: Moment) -> Option<Chart> {
        let chart = self.charts.pages.iter().find(|page| *page.name == *name)?;
        let (page, key, trigger) = (&chart.settings, &chart.key, chart.trigger);
        let now = now.max(self.now);
        let mut present = now;
        if page.span < SHORT_SPAN {
            let channels = page.traces.iter().filter_map(|name| self.table.get(name));
            let newest = channels.filter_map(|channel| Some(channel.pace.times?.measured));
            let waited = Moment::START + (now - Moment::START).saturating_sub(BATCH_WAIT);
            present = newest.fold(waited, Moment::max);
        }
        let held = |moment| Window::with(page.span, moment, TRIGGER_COLUMN);
        let fired = match trigger.last {
            Some(last) if page.span < SHORT_SPAN && present < held(last).end() => {
                trigger.before.or(trigger.last)
            }
            last => last,
        };
        let (window, hold) = match fired {
            Some(moment) => (held(moment), Hold::Held(self.time(moment))),
            None if page.trigger.is_some() => (Window::up_to(page.span, present), Hold::Waiting),
            None => (Window::up_to(page.span, present), Hold::Never),
        };
        let trace = |name: &String| self.trace(name, key, window, now);
        Some(Chart {
            window,
            traces: page.traces.iter().map(trace).collect(),
            hold,
        })
    }

    /// Like [`Self::shown_gauge`], with an empty gauge for a channel that does not exist.
    pub(crate) fn plotted_gauge(&self, name: &str, now: Moment) -> Gauge {
        self.shown_gauge(name, now).unwrap_or_else(|| Gauge {
            name: name.into(),
            ..Gauge::default()
        })
    }

    /// Copies the samples that a spectrum or XY page keeps of the channel `name`.
    pub(crate) fn plotted_samples(&self, name: &str, span: Duration) -> SampleWindow {
        let tap = self.formulas.taps.get(name, span);
        tap.map_or_else(|| SampleWindow::new(span), |tap| tap.window.clone())
    }

    /// Copies out one channel's trace. It is empty if the channel does not exist.
    fn trace(&self, name: &str, key: &RingKey, window: Window, now: Moment) -> Trace {
        let channel = self.table.get(name);
        let fresh_for = channel.map(|channel| {
            let own = channel.settings.stale_after;
            own.unwrap_or_else(|| channel.pace.fresh_for())
        });
        let reach = fresh_for.unwrap_or_default().div_duration_f64(window.span);
        let mut columns = [Column::EMPTY; TRACE_COLUMNS];
        if let Some(channel) = channel {
            channel.rings.columns(key, window, &mut columns);
        }
        let past = self.restored.columns(name, channel, window);
        columns[..past.len()].copy_from_slice(&past);
        Trace {
            gauge: self.plotted_gauge(name, now),
            follows: channel.and_then(|channel| channel.settings.setpoint_channel().cloned()),
            columns,
            band: band_columns(self.banded_holds(), name, window, now),
            reach: (reach * TRACE_COLUMNS as f64).ceil() as usize,
        }
    }
}
