//! The path of a sample. It takes no lock, and for a known channel it allocates nothing.

use std::net::IpAddr;
use std::time::Duration;

use super::formulas::Outcome;
use super::table::Id;
use super::{Bench, Cause, Origin, Quality};
use crate::base::clock::Moment;
use crate::decode::{Reading, Refusal, Sample, Sink};

/// How far the times of records may run ahead of the clock in order to differ.
const MAX_LEAD: Duration = Duration::from_millis(10);

/// Takes the samples of one batch from one source.
pub struct Feed<'a> {
    bench: &'a mut Bench,
    arrived: Moment,
    origin: Origin,
    origin_key: u64,
}

impl Bench {
    /// Takes samples that arrived at `now`.
    pub fn feed(&mut self, now: Moment, origin: Origin) -> Feed<'_> {
        self.advance(now);
        Feed {
            bench: self,
            arrived: now,
            origin_key: origin.key(),
            origin,
        }
    }

    #[inline(always)]
    fn take(&mut self, id: Id, raw: Option<f64>, unit: Option<&str>) {
        let channel = &mut self.table[id];
        if channel.arrive(self.now) && channel.is_required() {
            self.next_due = self.next_due.min(channel.stale_at);
        }
        channel.record = self.record;
        let value = channel.take(raw, unit, self.now);
        for tap in &mut self.taps {
            tap.value(self.now, &channel.name, value);
        }
        // A calm sample must not overtake a spike of the same record that is yet to be judged.
        let must_queue = !self.unjudged.is_empty() && channel.settings.armed_when.is_some();
        if !must_queue
            && channel.missing.is_none()
            && value.is_some_and(|value| channel.judge.is_calm(value))
        {
            return;
        }
        if channel.settings.armed_when.is_some() {
            // The condition's input may stand later in the same record.
            self.unjudged.push((id, value));
        } else {
            self.judge(id, value);
        }
    }

    /// Judges a value, or a fault, and tells the alarm list.
    pub(super) fn judge(&mut self, id: Id, value: Option<f64>) {
        let disarmed = self
            .formulas
            .disarms(id, &self.table, self.now, &mut self.operands);
        let channel = &mut self.table[id];
        channel.missing = (value.is_none() && channel.is_required()).then_some(Cause::Fault);
        match value {
            _ if disarmed => channel.judge.disarm(),
            Some(value) => channel.judge.judge(value, self.now),
            None => channel.judge.cancel_pending(),
        }
        self.report(id);
    }

    /// Computes the channels whose inputs this record changed, and tells whether there were any.
    fn compute(&mut self) -> bool {
        let mut changed = false;
        for index in 0..self.formulas.computed.len() {
            let formula = &self.formulas.computed[index];
            let is_fed = formula
                .inputs()
                .any(|id| self.table[id].record == self.record);
            let Some(target) = formula.target.filter(|_| is_fed) else {
                continue;
            };
            changed = true;
            let Outcome::Fresh { value, stale_at } =
                formula.evaluate(&self.table, self.now, &mut self.operands)
            else {
                continue;
            };
            let raw = self.table[target].resolve(value.map_or(Reading::Fault, Reading::Value));
            self.take(target, raw, None);
            let channel = &mut self.table[target];
            channel.stale_at = channel
                .settings
                .stale_after
                .map_or(stale_at, |fresh_for| stale_at.min(self.now + fresh_for));
            self.watch(target);
        }
        changed
    }

    fn judge_armed(&mut self) -> bool {
        let mut unjudged = std::mem::take(&mut self.unjudged);
        let any = !unjudged.is_empty();
        for (id, value) in unjudged.drain(..) {
            self.judge(id, value);
        }
        self.unjudged = unjudged;
        any
    }
}

impl Feed<'_> {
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
}

impl Sink for Feed<'_> {
    #[inline(always)]
    fn sample(&mut self, sample: Sample<'_>) -> Result<(), Refusal> {
        let bench = &mut *self.bench;
        let id = match bench.table.find_next(sample.name) {
            Some(id) => id,
            None => bench.admit(sample.name)?,
        };
        let (channel, now) = (&mut bench.table[id], bench.now);
        if channel.settings.expr.is_some() {
            return Err(Refusal::Computed);
        }
        if channel.senders.key != self.origin_key {
            let fresh = channel.quality(now) != Quality::Stale;
            if channel.senders.switch(&self.origin, fresh, now) {
                bench.last_conflict = Some(channel.name.clone());
            }
        }
        let raw = channel.resolve(sample.reading);
        for tap in &mut bench.taps {
            tap.sample(now, sample.name, raw, sample.unit);
        }
        bench.samples += 1;
        bench.last_sample = Some(now);
        bench.take(id, raw, sample.unit);
        Ok(())
    }

    /// The bench's time never runs backwards, so an earlier time counts as the present one.
    fn measured_at(&mut self, at: Moment) {
        self.arrived = self.arrived.max(at);
        self.bench.advance(at);
    }

    #[inline]
    fn end_record(&mut self) {
        let bench = &mut *self.bench;
        if bench.formulas.is_empty() && !bench.records_differ {
            return;
        }
        let mattered = bench.compute() | bench.judge_armed();
        bench.record += 1;
        // A recording marks the end of a record only by a new time, and a replay must compute the same.
        if (mattered || bench.records_differ) && bench.now - self.arrived < MAX_LEAD {
            bench.advance(Moment(bench.now.0 + 1));
        }
    }
}

impl Drop for Feed<'_> {
    /// The channels of `unjudged` may be gone before the next batch.
    fn drop(&mut self) {
        self.bench.judge_armed();
    }
}
