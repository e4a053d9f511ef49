//! The path of a sample. It takes no lock, and for a known channel it allocates nothing.

use std::net::IpAddr;
use std::time::Duration;

use super::table::Id;
use super::{Bench, Cause, Origin, Quality, Times};
use crate::base::clock::Moment;
use crate::decode::{MAX_NAME_BYTES, Reading, Refusal, Sample, Sink, Stamp};
use crate::model::timing::Clocks;

/// How far the times of records may run ahead of the clock in order to differ.
const MAX_LEAD: Duration = Duration::from_millis(10);

/// A record that the bench's time has overtaken by no more than this moves up to it, so that the
/// records of sources that keep up are in order.
const MAX_MOVE: Duration = Duration::from_millis(50);

/// Takes the samples of one batch from one source.
pub struct Feed<'a> {
    pub(super) bench: &'a mut Bench,
    /// When the batch reached the computer.
    pub(super) reached: Moment,
    /// Up to here, a record moves up to the bench's time.
    pub(super) moves_until: Moment,
    /// Up to here, the bench's time may be moved on to tell records apart.
    lead_until: Moment,
    pub(super) origin: Origin,
    origin_key: u64,
    pub(super) clocks: Option<&'a mut Clocks>,
    /// Whether samples wait in `clocks` for the end of their batch.
    pub(super) is_holding: bool,
}

impl Bench {
    /// Takes samples that arrived at `now`.
    pub fn feed(&mut self, now: Moment, origin: Origin) -> Feed<'_> {
        let arrived = now.max(self.now);
        let mut feed = Feed::new(self, origin, now);
        feed.arrived_at(arrived);
        feed
    }

    /// Whether the end of a record makes any work.
    #[inline(always)]
    pub(super) fn minds_records(&self) -> bool {
        !self.formulas.is_empty() || self.records_differ || self.observers_follow_records
    }

    #[inline(always)]
    pub(super) fn take(&mut self, id: Id, raw: Option<f64>, unit: Option<&str>) {
        if self.table[id].pace.times != Some(self.times) {
            self.arrive(id);
        }
        let (channel, measured) = (&mut self.table[id], self.times.measured);
        channel.record = self.record;
        let value = channel.take(raw, unit, measured);
        for observer in &mut self.observers {
            observer.value(measured, &channel.name, value);
        }
        if self.formulas.reads(id) {
            self.formulas.feed(id, channel, self.record);
        }
        // A calm sample must not overtake a spike of the same record that is yet to be judged.
        let must_queue = channel.sets.is_some()
            || !self.unjudged.is_empty() && channel.settings.armed_when.is_some();
        if !must_queue
            && channel.missing.is_none()
            && value.is_some_and(|value| channel.judge.is_calm(value))
        {
            return;
        }
        if channel.is_conditional() {
            // The condition's input may stand later in the same record.
            self.unjudged.push((id, value));
        } else {
            self.judge(id, value);
        }
    }

    /// Brings a channel up to the times of the record being read.
    #[inline(never)]
    fn arrive(&mut self, id: Id) {
        self.times = self.table[id].pace.in_order(self.times);
        let measured = self.times.measured;
        // A delay that was waiting for this batch ran out between two of its samples.
        while let Some(end) = self.table[id].judge.due().filter(|&end| end <= measured) {
            self.end_delay(id, end, self.times.arrived);
        }
        let channel = &mut self.table[id];
        channel.arrive(self.times, &mut self.next_due);
    }

    /// Judges a value, or a fault, at [`Self::times`], and tells the alarm list.
    pub(super) fn judge(&mut self, id: Id, value: Option<f64>) {
        let Times {
            measured, arrived, ..
        } = self.times;
        let disarmed = self
            .formulas
            .disarms(id, &self.table, arrived, &mut self.operands);
        self.note_arming(id, value, disarmed);
        let channel = &mut self.table[id];
        channel.missing = (value.is_none() && channel.is_required()).then_some(Cause::Fault);
        match value {
            _ if disarmed => channel.judge.disarm(),
            Some(value) => channel.judge.judge(value, measured),
            None => channel.judge.cancel_pending(),
        }
        self.report_at(id, measured);
    }

    fn judge_armed(&mut self) -> bool {
        let mut unjudged = std::mem::take(&mut self.unjudged);
        let any = !unjudged.is_empty();
        for (id, value) in unjudged.drain(..) {
            self.choose_limits(id, self.times.arrived);
            self.judge(id, value);
        }
        self.unjudged = unjudged;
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
        }
    }

    /// Says when the batch that follows reached the computer.
    #[inline]
    pub(crate) fn arrived_at(&mut self, reached: Moment) {
        self.reached = reached;
        self.moves_until = self.moves_until.max(reached + MAX_MOVE);
        self.bench.advance(reached.max(self.bench.now));
        self.settle();
    }

    /// Gives the samples that follow the times that a recording has for them, unchanged.
    pub(crate) fn restore_times(&mut self, times: Times) {
        self.lead_until = Moment::START;
        self.bench.times = times;
    }

    /// Gives the next record the time of its arrival.
    #[inline]
    pub(super) fn settle(&mut self) {
        let taken = self.bench.now;
        self.bench.times = Times {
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
                .is_some_and(|channel| channel.record == *record)
    }

    /// Names the sender of the samples that follow.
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
        if bench.table[id].settings.expr.is_some() {
            return Err(Refusal::Computed);
        }
        self.accept_for(id, sample.reading, sample.unit);
        Ok(())
    }

    #[inline(always)]
    fn accept_for(&mut self, id: Id, reading: Reading, unit: Option<&str>) {
        if !(self.bench.table[id].is_in(unit) && self.accept_plain(id, reading, unit.is_some())) {
            self.accept_in_full(id, reading, unit);
        }
    }

    /// Takes a good value, as it is sent, that breaks no limit and feeds no expression, as most
    /// samples are. It came without a unit, or else in its channel's.
    #[inline(always)]
    pub(super) fn accept_plain(&mut self, id: Id, reading: Reading, has_unit: bool) -> bool {
        let bench = &mut *self.bench;
        let mut channel = &mut bench.table[id];
        let Some(value) = channel.plain_value(reading) else {
            return false;
        };
        if channel.senders.key != self.origin_key || bench.formulas.reads(id) {
            return false;
        }
        if channel.pace.times != Some(bench.times) {
            if channel.pace.is_in_step(bench.times) && channel.judge.due().is_none() {
                channel.arrive_in_step(bench.times, &mut bench.next_due);
            } else {
                bench.arrive(id);
                channel = &mut bench.table[id];
            }
        }
        channel.record = bench.record;
        channel.take_plain(value, bench.times.measured);
        for observer in &mut bench.observers {
            if bench.observers_follow_records {
                let unit = channel.raw_unit.as_deref().filter(|_| has_unit);
                observer.sample(bench.times, bench.record, &channel.name, Some(value), unit);
            }
            observer.value(bench.times.measured, &channel.name, Some(value));
        }
        bench.samples += 1;
        bench.last_sample = Some(bench.now);
        true
    }

    #[inline(never)]
    pub(super) fn accept_in_full(&mut self, id: Id, reading: Reading, unit: Option<&str>) {
        let bench = &mut *self.bench;
        let (channel, now) = (&mut bench.table[id], bench.times.arrived);
        if channel.senders.key != self.origin_key {
            let fresh = channel.quality(now) != Quality::Stale;
            if channel.senders.switch(&self.origin, fresh, now) {
                bench.last_conflict = Some(channel.name.clone());
            }
        }
        let converted = match unit {
            Some(unit) if channel.raw_unit.as_deref() != Some(unit) => {
                bench.in_own_unit(id, reading, unit)
            }
            _ => None,
        };
        let (reading, unit) = match &converted {
            Some((reading, unit)) => (*reading, Some(&**unit)),
            None => (reading, unit),
        };
        let channel = &mut bench.table[id];
        let raw = channel.resolve(reading);
        for observer in &mut bench.observers {
            let times = channel.pace.in_order(bench.times);
            observer.sample(times, bench.record, &channel.name, raw, unit);
        }
        bench.samples += 1;
        bench.last_sample = Some(bench.now);
        bench.take(id, raw, unit);
    }

    /// Computes and judges what the record has changed. With `moves_on`, the next gets a later time.
    #[inline(always)]
    pub(super) fn close_record(&mut self, moves_on: bool) {
        if self.bench.minds_records() {
            self.close_record_in_full(moves_on);
        }
    }

    #[inline(never)]
    fn close_record_in_full(&mut self, moves_on: bool) {
        let bench = &mut *self.bench;
        if bench.formulas.is_empty() && !bench.records_differ {
            return bench.tell_end_of_record();
        }
        let mattered = bench.compute() | bench.judge_armed();
        bench.tell_end_of_record();
        bench.record += 1;
        // A recording of four columns marks the end of a record only by a new time.
        let moves_on =
            moves_on && (mattered || bench.records_differ) && bench.now < self.lead_until;
        // A flood is not overtaken by its own records.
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

    #[inline]
    fn stamp_field(&self) -> Option<&str> {
        self.clocks.as_ref()?.field()
    }

    fn stamp(&mut self, stamp: Stamp) {
        self.is_holding |= self.clocks.as_mut().is_some_and(|it| it.stamp(stamp));
    }

    #[inline]
    fn takes_words(&self) -> bool {
        self.bench.word_takers.exist
    }

    fn meaning(&self, name: &str, word: &str) -> Option<Reading> {
        self.bench.meaning(name, word)
    }

    fn wants(&self, name: &str) -> bool {
        self.bench.named.contains(name)
    }

    fn rename(&mut self, old: &str, new: &str) {
        if new.len() <= MAX_NAME_BYTES {
            self.bench.renames.push((old.into(), new.into()));
        }
    }

    #[inline]
    fn revision(&self) -> Option<u64> {
        Some(self.bench.table.edition())
    }

    fn place_of(&self, name: &str) -> Option<usize> {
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
    /// The channels of `unjudged` may be gone before the next batch.
    fn drop(&mut self) {
        if self.is_holding {
            self.release(0);
        }
        if let Some(clocks) = &mut self.clocks {
            clocks.moves_until = self.moves_until;
        }
        self.bench.judge_armed();
        if !self.bench.renames.is_empty() {
            self.carry_out_renames();
        }
    }
}
