//! The bench's part in a test: it passes events and samples to the [`Measurer`], and feeds `test.step`.

use std::sync::Arc;
use std::time::Duration;

use blockgauge_gauges::measure::Cadence;

use super::channel::Channel;
use super::{Bench, BenchView, Feed, Origin, Times};
use crate::base::clock::Moment;
use crate::base::keys::LONGEST;
use crate::base::names::NamePattern;
use crate::decode::Reading;
use crate::model::config::STEP_CHANNEL;
use crate::model::coverage::GapRule;
use crate::model::envelope::{Band, BandedHold};
use crate::model::expr::Operand;
use crate::model::measuring::{ChannelFacts, Channels, Measurer, Probed, TestEvent, TestRecord};

impl Bench {
    /// Applies an event of a test, live or from a recording. Returns the moment at which it took effect.
    pub(crate) fn test_event(&mut self, now: Moment, event: &TestEvent) -> Moment {
        let now = self.advance_to_action(now);
        let probes_before = self.measurer().map(|it| it.probes().len());
        let begins = match event {
            TestEvent::Resumed { .. } if self.measurer.is_some() => None,
            TestEvent::Began { test, fields } | TestEvent::Resumed { test, fields } => {
                Some((test, fields))
            }
            _ => None,
        };
        if let Some((name, fields)) = begins {
            self.cut_test_short(now);
            let test = self.config().tests.iter().find(|test| test.name == *name);
            let measurer = Measurer::new(name, fields, test.cloned(), now, &self.view());
            self.measurer = Some(Box::new(measurer));
        }
        let Some(mut measurer) = self.measurer.take() else {
            return now;
        };
        measurer.apply(now, event, &self.view());
        let probes = match event {
            TestEvent::Ended { .. } => {
                self.last_test = Some(Arc::new(measurer.into_record()));
                None
            }
            _ => Some(self.measurer.insert(measurer).probes().len()),
        };
        if begins.is_some() || probes != probes_before {
            self.bind();
        }
        self.observers.notify_events(&self.alarms.pending_events);
        self.notify_with_view(now, |it, view| it.test_event(now, event, view));
        if let Some(record) = self.last_test.as_ref().filter(|_| probes.is_none()) {
            self.observers.notify(|it| it.test_ended(record));
        }
        if let TestEvent::StepBegan { .. } | TestEvent::Ended { .. } = event {
            self.feed_step_channel();
        }
        now
    }

    /// Ends a test whose own end is not in the recording.
    pub(crate) fn cut_test_short(&mut self, now: Moment) {
        if self.measurer.is_some() {
            let aborted = Some("its recording stops before its end".to_owned());
            self.test_event(now, &TestEvent::Ended { aborted });
        }
    }

    /// Returns the measurer of the running test.
    pub(crate) fn measurer(&self) -> Option<&Measurer> {
        self.measurer.as_deref()
    }

    /// Returns the results of the running test, or else of the last one.
    pub(crate) fn test_record(&self) -> Option<&TestRecord> {
        self.measurer()
            .map(Measurer::record)
            .or(self.last_test.as_deref())
    }

    /// Fails with the reason if a channel is known to be in another unit than one of its `bands`.
    pub(crate) fn check_units(&self, bands: &[Arc<Band>]) -> Result<(), String> {
        let mut units = foldhash::HashMap::default();
        bands.iter().try_for_each(|band| {
            let unit = units.entry(&band.channel);
            let unit = unit.or_insert_with(|| self.view().facts(&band.channel).unit);
            band.check_unit(unit.as_deref())
        })
    }

    /// Returns the holds that an envelope judged in the running test and the one before, newest first.
    pub(super) fn banded_holds(&self) -> impl Iterator<Item = &BandedHold> {
        let records = [
            self.measurer().map(Measurer::record),
            self.last_test.as_deref(),
        ];
        records
            .into_iter()
            .flatten()
            .flat_map(|record| record.banded.iter().rev())
    }

    /// Returns the latest moment at which the present hold can be judged, or `None` if it can be now. A sample may
    /// bring that forward.
    pub(crate) fn hold_wait(&self, now: Moment) -> Option<Moment> {
        let ((from, until), awaited) = self.measurer()?.awaited()?;
        // A channel without a sample is awaited for the longest gap that it may have, but never for ever.
        let give_up = |name: &str, fresh_for: Duration| {
            let allowed = self.view().facts(name).gaps.allowed().map(|(gap, _)| gap);
            until.max(from + allowed.filter(|&gap| gap < LONGEST).unwrap_or(fresh_for))
        };
        let mut latest = until;
        for probe in awaited {
            let channels = self.channels_of(probe.probed);
            let due = channels.iter().map(|channel| match probe.has_sample {
                true if channel.pace.measured >= until => until,
                true => channel.known_by(until),
                false => channel.known_by(give_up(&channel.name, channel.pace.fresh_for())),
            });
            let unknown = || give_up(probe.probed.text(), Cadence::default().fresh_for());
            latest = latest.max(due.max().unwrap_or_else(unknown));
        }
        (latest > now.max(self.now)).then_some(latest)
    }

    fn channels_of(&self, probed: &Probed) -> Vec<&Channel> {
        let matching = |glob: &NamePattern| {
            let channels = self.table.iter().map(|(_, channel)| channel);
            Vec::from_iter(channels.filter(|channel| glob.matches(&channel.name)))
        };
        match probed {
            Probed::Channel(name) => Vec::from_iter(self.table.get(name)),
            Probed::Expr(expr) => Vec::from_iter(expr.operands().iter().flat_map(|it| match it {
                Operand::Channel(name) => Vec::from_iter(self.table.get(name)),
                Operand::Aggregate(_, glob) => matching(glob),
            })),
        }
    }

    /// Gives `test.step` the number of the present step, as a record of its own.
    pub(super) fn feed_step_channel(&mut self) {
        let Some(id) = self
            .table
            .find(STEP_CHANNEL)
            .filter(|&id| self.table[id].is_built_in)
        else {
            return;
        };
        let step = self.measurer().and_then(Measurer::step_name);
        let numbered = self
            .config()
            .step_numbers()
            .find(|&(_, name)| Some(name) == step);
        let number = numbered.map_or(0.0, |(number, _)| number as f64);
        self.record.times = Times::all(self.now);
        let raw = self.table[id].resolve(Reading::Value(number));
        self.take::<false>(id, raw, None);
        let origin = Origin {
            source: STEP_CHANNEL.into(),
            peer: None,
        };
        let now = self.now;
        Feed::new(self, origin, now).close_record(false);
    }
}

impl Channels for BenchView<'_> {
    fn facts(&self, name: &str) -> ChannelFacts {
        let (settings, config) = (self.settings_of(name), self.config());
        let channel = self.table.get(name).or_else(|| {
            let glob = Some(NamePattern::new(name)).filter(|it| it.exact().is_none())?;
            let mut channels = self.table.iter().map(|(_, channel)| channel);
            channels.find(|channel| glob.matches(&channel.name))
        });
        let unit = channel.map_or(settings.unit.as_deref(), Channel::unit);
        ChannelFacts {
            unit: unit.filter(|unit| !unit.is_empty()).map(str::to_owned),
            gaps: GapRule {
                max_gap: settings.max_gap.or(config.max_gap),
                stale_after: self.stale_after(name),
            },
            max_faults: settings.max_faults.unwrap_or(config.max_faults),
        }
    }

    fn limited_in(&self, step: &str) -> Vec<Arc<str>> {
        let is_limited = |channel: &&Channel| {
            let settings = &channel.settings;
            let mut steps = settings.limit_sets().iter().map(|set| set.when.step());
            steps.any(|name| name == Some(step))
                && settings.optional != Some(true)
                && settings.armed_when.is_none()
                && !channel.never_goes_stale()
        };
        let channels = self.table.iter().map(|(_, channel)| channel);
        let mut names = Vec::from_iter(channels.filter(is_limited).map(|it| it.name.clone()));
        names.sort();
        names
    }
}
