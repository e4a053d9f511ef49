//! The path of a sample from a decoder into its channel.
//!
//! It takes no lock, and for a known channel it allocates nothing. The common case is inlined into
//! the decoders' loops, and each rare case is a separate function that is not.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use super::channel::ChannelId;
use super::limit_sets::side_of;
use super::posted::POSTED;
use super::traces::note_arming;
use super::{Bench, Cause, Level, Origin, Quality, Times};
use crate::base::clock::Moment;
use crate::decode::{Hints, MAX_NAME_BYTES, Overload, Reading, Refusal, Sample, Sink, Stamp};
use crate::model::source_event::SourceEvent;
use crate::model::timing::Clocks;

/// How far ahead of the clock the bench's time may be pushed to give records distinct times.
const MAX_LEAD: Duration = Duration::from_millis(10);

/// A record that arrived at most this long before the bench's time is given the bench's time. That
/// keeps the records of all sources in order, unless a source has a backlog.
const MAX_MOVE: Duration = Duration::from_millis(50);

/// The unit that a sample came with, compared with its channel's.
#[derive(Clone, Copy)]
enum SentUnit<'a> {
    Absent,
    Same,
    /// One that cannot be converted to the channel's.
    Other(&'a str),
}

/// The bench as a [`Sink`], for one read from one source.
pub struct Feed<'a> {
    pub(super) bench: &'a mut Bench,
    /// When the batch reached the computer.
    pub(super) reached: Moment,
    /// The latest time that a record may be moved forward to; see [`MAX_MOVE`].
    pub(super) moves_until: Moment,
    /// The latest time that the bench's may be pushed to; see [`MAX_LEAD`].
    lead_until: Moment,
    pub(super) origin: Origin,
    origin_key: u64,
    pub(super) clocks: Option<&'a mut Clocks>,
    /// Whether samples are buffered in `clocks` until the end of their batch.
    pub(super) is_holding: bool,
    /// Pairs of old and new channel names, which are applied when the feed is dropped.
    pub(super) renames: Vec<(String, String)>,
}

impl Bench {
    /// Returns a sink for samples that arrived at `now`.
    pub fn feed(&mut self, now: Moment, origin: Origin) -> Feed<'_> {
        let arrived = now.max(self.now);
        let mut feed = Feed::new(self, origin, now);
        feed.arrived_at(arrived);
        feed
    }

    /// Whether any work is needed at the end of a record.
    #[inline(always)]
    pub(super) fn needs_record_ends(&self) -> bool {
        !self.formulas.is_empty()
            || self.observers.need_distinct_times
            || self.observers.follow_records
    }

    /// Counts a received sample, shows it to the observers, and applies it to its channel.
    ///
    /// `IS_PLAIN` promises a [plain](super::channel::Channel::plain_value) value that no expression reads.
    /// The compiler then removes the steps that cannot apply.
    #[inline(always)]
    fn receive<const IS_PLAIN: bool>(
        &mut self,
        id: ChannelId,
        reading: Reading,
        unit: SentUnit<'_>,
    ) {
        if let Reading::Overload(overload) = reading {
            return self.receive_overload(id, overload, unit);
        }
        let channel = &mut self.table[id];
        let raw = channel.resolve(reading);
        if self.observers.follow_records {
            let times = channel.pace.in_order(self.record.times);
            let unit = match unit {
                SentUnit::Absent => None,
                SentUnit::Same => channel.raw_unit.as_deref(),
                SentUnit::Other(unit) => Some(unit),
            };
            self.observers
                .notify(|it| it.sample(times, self.record.number, &channel.name, raw, unit));
        }
        self.counters.count_sample(self.now);
        let other_unit = match unit {
            SentUnit::Other(unit) => Some(unit),
            _ => None,
        };
        self.take::<IS_PLAIN>(id, raw, other_unit);
    }

    /// Like [`Self::receive`], for an overload. It shows as a fault, and its limits judge it as an
    /// infinite value.
    #[cold]
    fn receive_overload(&mut self, id: ChannelId, overload: Overload, unit: SentUnit<'_>) {
        let (channel, record) = (&self.table[id], self.record.number);
        let times = channel.pace.in_order(self.record.times);
        let (sent_unit, other_unit) = match unit {
            SentUnit::Absent => (None, None),
            SentUnit::Same => (channel.raw_unit.as_deref(), None),
            SentUnit::Other(unit) => (Some(unit), Some(unit)),
        };
        if self.observers.follow_records {
            self.observers.notify(|it| {
                it.sample(
                    times,
                    record,
                    &channel.name,
                    Some(overload.code()),
                    sent_unit,
                );
                it.overload(&channel.name);
            });
        }
        // An overload of another quantity says nothing about this one's limits.
        let side = other_unit
            .is_none()
            .then(|| side_of(overload, &channel.settings, channel.limits()));
        self.counters.count_sample(self.now);
        self.take::<false>(id, side, other_unit);
    }

    /// Applies a received or computed raw value to a channel, and checks the channel's limits.
    #[inline(always)]
    pub(super) fn take<const IS_PLAIN: bool>(
        &mut self,
        id: ChannelId,
        raw: Option<f64>,
        unit: Option<&str>,
    ) {
        let mut channel = &mut self.table[id];
        if channel.pace.times != Some(self.record.times) {
            if channel.pace.is_in_step(self.record.times) && channel.judge.due().is_none() {
                channel.arrive_in_step(self.record.times, &mut self.next_due);
            } else {
                self.arrive(id);
                channel = &mut self.table[id];
            }
        }
        let measured = self.record.times.measured;
        channel.record = self.record.number;
        let value = channel.take::<IS_PLAIN>(raw, unit, measured);
        self.observers
            .notify(|it| it.value(measured, &channel.name, value));
        if IS_PLAIN {
            return;
        }
        if self.formulas.reads(id) {
            self.formulas.feed(id, channel, self.record.number);
        }
        // A sample within limits must not overtake a spike of the same record that is still queued.
        let must_queue = channel.has_sets
            || !self.record.unjudged.is_empty() && channel.settings.armed_when.is_some();
        if must_queue
            || channel.missing.is_some()
            || !value.is_some_and(|value| channel.judge.stays_in_limits(value))
        {
            self.judge_or_queue(id, value);
        }
    }

    #[inline(never)]
    fn judge_or_queue(&mut self, id: ChannelId, value: Option<f64>) {
        let value = value.or(self.table[id].overload);
        if self.table[id].is_conditional() {
            // The condition's input may come later in the same record.
            self.record.unjudged.push((id, value));
        } else {
            self.judge(id, value);
        }
    }

    /// Advances a channel to the times of the current record, ending any delays that expired.
    #[inline(never)]
    fn arrive(&mut self, id: ChannelId) {
        self.record.times = self.table[id].pace.in_order(self.record.times);
        let measured = self.record.times.measured;
        // A delay that was kept open for this batch may have expired between two of its samples.
        while let Some(end) = self.table[id].judge.due().filter(|&end| end <= measured) {
            self.end_delay(id, end, self.record.times.arrived);
        }
        let channel = &mut self.table[id];
        channel.arrive(self.record.times, &mut self.next_due);
    }

    /// Judges a value, or a fault, at the current record's times, and updates the alarm list. An
    /// infinite value is an overload.
    pub(super) fn judge(&mut self, id: ChannelId, value: Option<f64>) {
        let Times {
            measured, arrived, ..
        } = self.record.times;
        let disarmed = self
            .formulas
            .disarms(id, &self.table, arrived, &mut self.operands);
        let channel = &mut self.table[id];
        let good_value = value.filter(|value| value.is_finite());
        note_arming(channel, good_value, disarmed);
        match value {
            _ if disarmed => channel.judge.disarm(),
            Some(value) => channel.judge.judge(value, measured),
            None => channel.judge.cancel_pending(),
        }
        // The limit that an overload has broken says more than "fault".
        let level = value.and(channel.judge.tripped()).map(|it| it.level);
        let is_fault = good_value.is_none() && level != Some(Level::Alarm);
        channel.missing = (is_fault && channel.is_required()).then_some(Cause::Fault);
        self.report_at(id, measured);
    }

    /// Judges the queued samples of conditional channels. Returns whether there were any.
    fn judge_armed(&mut self) -> bool {
        let mut unjudged = std::mem::take(&mut self.record.unjudged);
        let any = !unjudged.is_empty();
        for (id, value) in unjudged.drain(..) {
            self.choose_limits(id, self.record.times);
            self.judge(id, value);
        }
        self.record.unjudged = unjudged;
        any
    }
}

impl<'a> Feed<'a> {
    pub(super) fn new(bench: &'a mut Bench, origin: Origin, now: Moment) -> Self {
        Self {
            bench,
            reached: now,
            moves_until: Moment::START,
            lead_until: now + MAX_LEAD,
            origin_key: origin.key(),
            origin,
            clocks: None,
            is_holding: false,
            renames: Vec::new(),
        }
    }

    /// Sets the time at which the next batch reached the computer.
    #[inline]
    pub(crate) fn arrived_at(&mut self, reached: Moment) {
        self.reached = reached;
        self.moves_until = self.moves_until.max(reached + MAX_MOVE);
        self.bench.advance(reached.max(self.bench.now));
        self.settle();
    }

    /// Goes on as a new feed from the same origin would, for samples that arrived at `now`.
    #[inline]
    pub(crate) fn begin_again(&mut self, now: Moment) {
        if !self.bench.record.unjudged.is_empty() {
            self.bench.judge_armed();
        }
        (self.moves_until, self.lead_until) = (Moment::START, now + MAX_LEAD);
        self.arrived_at(now.max(self.bench.now));
    }

    /// Sets the times of the following samples to exactly those that were recorded.
    pub(crate) fn restore_times(&mut self, times: Times) {
        self.lead_until = Moment::START;
        self.bench.record.times = times;
    }

    /// Gives the next record the time of its arrival.
    #[inline]
    pub(super) fn settle(&mut self) {
        let taken = self.bench.now;
        self.bench.record.times = Times {
            taken,
            ..Times::all(taken.min(self.moves_until))
        };
    }

    /// Whether an expression has yet to see this record's sample of `name`.
    pub(crate) fn awaits_computing(&self, name: &str) -> bool {
        let Bench {
            formulas,
            table,
            record,
            ..
        } = &*self.bench;
        !formulas.is_empty()
            && table
                .get(name)
                .is_some_and(|channel| channel.record == record.number)
    }

    /// Sets the sender's address for the following samples.
    pub fn set_peer(&mut self, peer: IpAddr) {
        if self.origin.peer != Some(peer) {
            self.origin.peer = Some(peer);
            self.origin_key = self.origin.key();
        }
    }

    #[inline(always)]
    pub(super) fn accept(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        let bench = &mut *self.bench;
        let id = match bench.table.find_next(sample.name) {
            Some(id) => id,
            None => bench.admit(sample.name)?,
        };
        if bench.table[id].is_computed {
            return Err(Refusal::Computed);
        }
        self.accept_for(id, sample.reading, sample.unit);
        Ok(())
    }

    #[inline(always)]
    fn accept_for(&mut self, id: ChannelId, reading: Reading, unit: Option<&str>) {
        match unit {
            Some(other) if !self.bench.table[id].is_in(unit) => {
                self.accept_in_other_unit(id, reading, other);
            }
            _ => self.accept_in_same_unit(id, reading, unit.is_some()),
        }
    }

    /// Accepts a sample that came in its channel's unit, or without a unit.
    #[inline(always)]
    pub(super) fn accept_in_same_unit(&mut self, id: ChannelId, reading: Reading, has_unit: bool) {
        let unit = match has_unit {
            true => SentUnit::Same,
            false => SentUnit::Absent,
        };
        let channel = &self.bench.table[id];
        match channel.plain_value(reading) {
            Some(value)
                if channel.senders.key == self.origin_key && !self.bench.formulas.reads(id) =>
            {
                self.bench.receive::<true>(id, Reading::Value(value), unit)
            }
            _ => self.accept_in_full(id, reading, unit),
        }
    }

    #[inline(never)]
    fn accept_in_full(&mut self, id: ChannelId, reading: Reading, unit: SentUnit<'_>) {
        self.check_sender(id);
        self.bench.receive::<false>(id, reading, unit);
    }

    /// Accepts a sample in a unit that is not its channel's, and converts it if it can.
    #[inline(never)]
    fn accept_in_other_unit(&mut self, id: ChannelId, reading: Reading, unit: &str) {
        self.check_sender(id);
        let Some(conversion) = self.bench.conversion_for(id, unit) else {
            return self
                .bench
                .receive::<false>(id, reading, SentUnit::Other(unit));
        };
        let reading = match reading {
            Reading::Value(value) => Reading::Value(conversion.apply(value)),
            Reading::Negative(value) => Reading::Negative(conversion.apply(value)),
            Reading::Change(change) => Reading::Change(conversion.of_differences().apply(change)),
            other => other,
        };
        self.bench.receive::<false>(id, reading, SentUnit::Same);
    }

    #[inline(always)]
    fn check_sender(&mut self, id: ChannelId) {
        if self.bench.table[id].senders.key != self.origin_key {
            self.switch_sender(id);
        }
    }

    /// Notes that a channel's sender has changed, and reports a conflict if two are taking turns.
    #[inline(never)]
    fn switch_sender(&mut self, id: ChannelId) {
        let bench = &mut *self.bench;
        // A replay has one sender for all rows, and releases by its events instead.
        if (bench.table[id].senders.source()).is_some_and(|it| &**it == POSTED) {
            bench.release_channel(id);
        }
        let (channel, now) = (&mut bench.table[id], bench.record.times.arrived);
        let fresh = channel.quality(now) != Quality::Stale;
        if channel.senders.source() != Some(&self.origin.source) {
            let (source, event) = (&self.origin.source, SourceEvent::Feeds(&channel.name));
            bench.observers.notify(|it| it.source(now, source, event));
        }
        if channel.senders.switch(&self.origin, fresh, now) {
            bench.counters.last_conflict = Some(channel.name.clone());
        }
    }

    /// Computes and judges what the record changed. With `moves_on`, the next record gets a later
    /// time if it needs one.
    #[inline(always)]
    pub(super) fn close_record(&mut self, moves_on: bool) {
        if self.bench.needs_record_ends() {
            self.close_record_in_full(moves_on);
        }
    }

    #[inline(never)]
    fn close_record_in_full(&mut self, moves_on: bool) {
        let bench = &mut *self.bench;
        if bench.formulas.is_empty() && !bench.observers.need_distinct_times {
            return bench.notify_end_of_record();
        }
        let mattered = bench.compute() | bench.judge_armed();
        bench.notify_end_of_record();
        bench.record.number += 1;
        // A recording of four columns marks the end of a record only by a new time.
        let moves_on = moves_on
            && (mattered || bench.observers.need_distinct_times)
            && bench.now < self.lead_until;
        // The time that a flood of records adds must not make the rest of it count as a backlog.
        let is_leading = bench.now == self.moves_until;
        bench.advance(Moment(bench.now.0 + u64::from(moves_on)));
        if is_leading {
            self.moves_until = bench.now;
        }
        self.settle();
    }
}

impl Sink for Feed<'_> {
    #[inline(always)]
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        if self.is_holding {
            return self.hold(sample);
        }
        self.accept(sample)
    }

    fn hinted_sample(
        &mut self,
        sample: Sample<'_>,
        hints: Option<&Arc<Hints>>,
    ) -> Result<(), Refusal> {
        let id = match self.bench.table.find(sample.name) {
            Some(id) => id,
            None => self.admit(sample.name)?,
        };
        self.sample(sample)?;
        if self.bench.table[id].hints.as_ref().map(Arc::as_ptr) != hints.map(Arc::as_ptr) {
            self.bench.set_hints(id, hints.cloned());
        }
        Ok(())
    }

    #[inline]
    fn stamp_field(&self) -> Option<&str> {
        self.clocks.as_ref()?.field()
    }

    fn stamp(&mut self, stamp: Stamp) {
        self.is_holding |= self.clocks.as_mut().is_some_and(|it| it.stamp(stamp));
    }

    #[inline]
    fn takes_words(&self) -> bool {
        self.bench.names.any_takes_words
    }

    fn meaning(&self, name: &str, word: &str) -> Option<Reading> {
        let bench = &*self.bench;
        bench.names.meaning(name, word, &bench.table, &bench.rules)
    }

    fn wants(&self, name: &str) -> bool {
        self.bench.names.mentions(name)
    }

    fn rename(&mut self, old: &str, new: &str) {
        if new.len() <= MAX_NAME_BYTES {
            self.renames.push((old.into(), new.into()));
        }
    }

    #[inline]
    fn generation(&self) -> u64 {
        self.bench.table.generation()
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.bench.table.find(name)
    }

    #[inline(always)]
    fn sample_at(&mut self, id: usize, reading: Reading, unit: Option<&str>) {
        if self.is_holding {
            return self.hold_for(id, reading, unit);
        }
        self.accept_for(id, reading, unit);
    }

    #[inline(always)]
    fn end_record(&mut self) {
        match &mut self.clocks {
            Some(clocks) if self.is_holding => clocks.held.end_record(),
            _ => self.close_record(true),
        }
    }
}

impl Drop for Feed<'_> {
    /// Finishes the pending work, because its channels may be removed before the next batch.
    fn drop(&mut self) {
        if self.is_holding {
            self.release(0);
        }
        if let Some(clocks) = &mut self.clocks {
            clocks.moves_until = self.moves_until;
        }
        self.bench.judge_armed();
        if !self.renames.is_empty() {
            self.apply_renames();
        }
    }
}
