//! Measures one step: its question, its wait and its hold. A step with a sweep is one of these for each value.

use std::time::Duration;

use foldhash::HashMap;

use super::banding::{BandCheck, approach};
use super::judging::judge;
use super::probe::{Channels, ProbeSample, Probed};
use super::probes::Probes;
use super::record::{Measurement, TestRecord};
use crate::base::clock::Moment;
use crate::base::number::rounded;
use crate::model::config::{Step, Take};
use crate::model::envelope::{BandedHold, Bands};
use crate::model::verdict_kind::VerdictKind;

/// How the name of a check by an envelope begins. The channel follows.
pub(crate) const ENVELOPE_CHECK: &str = "envelope of ";
const NOT_FINISHED: &str = "its step was not finished";

/// The times of a hold, which samples are compared with by their own times.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    pub from: Moment,
    pub until: Moment,
    /// The seconds of it that ran before a restart.
    skipped: f64,
    /// How many of its probes have had no sample yet.
    awaited: usize,
    /// The time of the last of their first samples.
    extended_to: Moment,
}

impl Hold {
    /// Returns how far into the whole hold `at` is, which is the time that a band goes by.
    fn seconds_at(&self, at: Moment) -> f64 {
        self.skipped + (at - self.from).as_secs_f64()
    }

    /// Whether the step's limits apply to a sample from `at`.
    pub fn covers(&self, at: Moment) -> bool {
        at >= self.from && (at < self.until || self.awaited > 0 || at <= self.extended_to)
    }
}

#[derive(Clone)]
struct Wait {
    probe: usize,
    from: Moment,
    met_at: Option<Moment>,
}

#[derive(Clone)]
pub(super) struct StepRun {
    /// A result with only its step, `at` and cycle filled in.
    pub place: Measurement,
    step: Step,
    began: Moment,
    /// The indices of its first measurement and its first check in their cycle.
    first_results: (usize, usize),
    wait: Option<Wait>,
    pub hold: Option<Hold>,
    /// The probes of its hold. They stay listed if a restart interrupts the hold.
    pub probes: Vec<usize>,
    /// Those among them whose channels have limits for the step.
    limited: Vec<usize>,
    /// The envelope's bands for it, and those of the step before.
    pub bands: Bands,
    pub bands_before: Bands,
    /// Whether its question or its wait has failed, which ends the test.
    pub has_ended_test: bool,
    has_answer: bool,
    has_waited: bool,
    has_held: bool,
}

impl StepRun {
    pub fn new(step: Step, place: Measurement, now: Moment, record: &TestRecord) -> Self {
        Self {
            place,
            step,
            began: now,
            first_results: (record.measurements.cycle.len(), record.checks.cycle.len()),
            wait: None,
            hold: None,
            probes: Vec::new(),
            limited: Vec::new(),
            bands: Bands::default(),
            bands_before: Bands::default(),
            has_ended_test: false,
            has_answer: false,
            has_waited: false,
            has_held: false,
        }
    }

    /// Stops waiting and holding, but keeps what the hold has collected.
    pub fn interrupt(&mut self) {
        (self.wait, self.hold) = (None, None);
    }

    /// Begins again after a restart, in place of what it had found.
    pub fn restart(&mut self, now: Moment, record: &mut TestRecord) {
        record.measurements.retract(self.first_results.0);
        record.checks.retract(self.first_results.1);
        self.began = now;
        (self.has_answer, self.has_waited, self.has_held) = (false, false, false);
    }

    fn check(&self, name: &str, result: VerdictKind, reason: Option<String>) -> Measurement {
        Measurement {
            name: name.to_owned(),
            result,
            reason,
            ..self.place.clone()
        }
    }

    pub fn answer(&mut self, yes: Option<bool>, record: &mut TestRecord) {
        (self.has_answer, self.has_ended_test) = (true, yes != Some(true));
        let (result, reason) = match yes {
            Some(true) => (VerdictKind::Pass, None),
            Some(false) => (VerdictKind::Fail, Some("the answer was no")),
            None => (VerdictKind::Fail, Some("nobody answered in time")),
        };
        let question = self.step.ask.as_deref().unwrap_or("question");
        let check = self.check(question, result, reason.map(str::to_owned));
        record.checks.cycle.push(check);
    }

    pub fn begin_wait(&mut self, now: Moment, probes: &mut Probes) {
        self.wait = self.step.until.as_ref().map(|until| {
            let probe = probes.find(Probed::of(until));
            probes[probe].awaits_inputs = Some(self.began);
            Wait {
                probe,
                from: now,
                met_at: None,
            }
        });
    }

    /// Returns how long the `until` took, once a sample has made it true.
    pub fn until_met(&self) -> Option<Duration> {
        let wait = self.wait.as_ref()?;
        Some(wait.met_at? - wait.from)
    }

    pub fn end_wait(&mut self, seconds: f64, met: bool, record: &mut TestRecord) {
        (self.wait, self.has_waited) = (None, true);
        let lack = (!met).then(|| format!("it timed out after {} s", rounded(seconds, 4)));
        if !met {
            self.has_ended_test = true;
            let until = self.step.until.as_ref().map_or("", |until| until.text());
            let name = format!("until {until}");
            let check = self.check(name.trim_end(), VerdictKind::Fail, lack.clone());
            record.checks.cycle.push(check);
        }
        for measure in self.step.measure.iter().filter(|it| it.take == Take::Wait) {
            let found = judge(
                &self.place,
                measure,
                met.then_some(seconds),
                None,
                lack.clone(),
            );
            record.measurements.cycle.push(found);
        }
    }

    /// Begins a hold. One that has `skipped` some seconds adds to what the interrupted hold has collected.
    pub fn begin_hold(
        &mut self,
        (from, until): (Moment, Moment),
        skipped: f64,
        probes: &mut Probes,
        channels: &impl Channels,
        record: &mut TestRecord,
    ) {
        if skipped <= 0.0 || self.probes.is_empty() {
            let found = self.unfinished_hold(probes).into_iter();
            let failures = found.filter(|it| it.result == VerdictKind::Fail);
            record.measurements.cycle.extend(failures);
            self.judge_bands(probes, None, record);
            let limited = channels.limited_in(&self.place.step).into_iter();
            self.limited = Vec::from_iter(limited.map(|name| probes.find(Probed::Channel(name))));
            self.probes = [probes.of_step(&self.step, channels), self.limited.clone()].concat();
            for (channel, band) in &self.bands {
                let probe = probes.find(Probed::Channel(channel.clone()));
                probes[probe].band = Some(BandCheck::new(band.clone()));
                self.probes.push(probe);
            }
            self.probes.sort_unstable();
            self.probes.dedup();
            for &probe in &self.probes {
                probes[probe].begin_hold(from, channels);
            }
        }
        let mut awaited = 0;
        for &probe in &self.probes {
            let held = probes[probe].held.get_or_insert_default();
            held.is_over = false;
            awaited += usize::from(held.samples == 0);
        }
        self.hold = Some(Hold {
            from,
            until,
            skipped,
            awaited,
            extended_to: Moment::START,
        });
    }

    pub fn add(&mut self, index: usize, sample: ProbeSample, probes: &mut Probes) {
        if let Some(wait) = &mut self.wait
            && wait.probe == index
            && sample.at >= self.began
            && sample.value.is_some_and(|value| value != 0.0)
        {
            wait.met_at.get_or_insert(sample.at);
        }
        let probe = &mut probes[index];
        let belongs = probe.add(sample, self.hold.map(|hold| (hold.from, hold.until)));
        let Some(hold) = self.hold.as_mut().filter(|_| belongs) else {
            return;
        };
        if let Some((band, value)) = probe.band.as_mut().zip(sample.value) {
            band.add(hold.seconds_at(sample.at), value);
        }
        if probe.held.is_some_and(|held| held.samples == 1) {
            hold.awaited = hold.awaited.saturating_sub(1);
            hold.extended_to = hold.extended_to.max(sample.at);
        }
    }

    /// Judges the hold. `elapsed` is how long the test has run.
    pub fn end_hold(
        &mut self,
        (now, elapsed): (Moment, Duration),
        probes: &mut Probes,
        channels: &impl Channels,
        record: &mut TestRecord,
    ) {
        let Some(hold) = self.hold.take() else {
            return;
        };
        let mut lacks = HashMap::default();
        for &index in &self.probes {
            probes[index].check_unit(channels);
            let lack = probes[index].end_hold(hold.until.min(now), elapsed);
            lacks.extend(lack.map(|lack| (index, lack)));
        }
        for measure in &self.step.measure {
            let Some(needed) = measure
                .of
                .as_ref()
                .map(|of| probes.of_expression(of, channels))
            else {
                continue;
            };
            // What an input lacks is the cause of what its expression lacks.
            let lack = needed.iter().rev().find_map(|it| lacks.get(it));
            let probe = &probes[needed[0]];
            let value = probe.held.and_then(|held| held.figures.get(measure.take));
            let found = judge(
                &self.place,
                measure,
                value,
                probe.unit.as_deref(),
                lack.cloned(),
            );
            record.measurements.cycle.push(found);
        }
        self.judge_bands(probes, Some((hold, &lacks)), record);
        for &index in &self.limited {
            if probes[index].held.is_none_or(|held| held.samples == 0) {
                let name = format!("limits of {}", probes[index].probed.text());
                let check = self.check(&name, VerdictKind::Incomplete, lacks.remove(&index));
                record.checks.cycle.push(check);
            }
        }
        self.release(probes);
        self.has_held = true;
    }

    /// Lists the result of each band. A `whole` hold comes with the evidence that each probe lacks. Of a hold that was
    /// cut short, only failures are listed.
    fn judge_bands(
        &self,
        probes: &mut Probes,
        whole: Option<(Hold, &HashMap<usize, String>)>,
        record: &mut TestRecord,
    ) {
        // With another bench file, the hold that was recorded may not be the one that its envelope is for.
        let other_length = whole.zip(self.step.hold).and_then(|((hold, _), own)| {
            let length = hold.seconds_at(hold.until);
            let differs = (own.as_secs_f64() - length).abs() > 0.001;
            differs.then(|| {
                format!(
                    "the step was recorded with a hold of {} s",
                    rounded(length, 6)
                )
            })
        });
        let mut checks = Vec::from_iter(self.probes.iter().filter_map(|&index| {
            let probe = &mut probes[index];
            let (check, unit) = (probe.band.take()?, probe.unit.as_deref());
            let misfit = check.band.check_unit(unit).err().or(other_length.clone());
            let (result, reason) = match check.failure(unit).filter(|_| misfit.is_none()) {
                Some(failure) => (VerdictKind::Fail, Some(failure)),
                None => match misfit.or(whole?.1.get(&index).cloned()) {
                    Some(lack) => (VerdictKind::Incomplete, Some(lack)),
                    None => (VerdictKind::Pass, None),
                },
            };
            let name = format!("{ENVELOPE_CHECK}{}", probe.probed.text());
            Some(self.check(&name, result, reason))
        }));
        checks.sort_by(|a, b| a.name.cmp(&b.name));
        record.checks.cycle.extend(checks);
    }

    /// Returns the present hold, if an envelope judges it.
    pub fn banded_hold(&self) -> Option<BandedHold> {
        let Hold {
            from,
            until,
            skipped,
            ..
        } = self.hold.filter(|_| !self.bands.is_empty())?;
        Some(BandedHold {
            from,
            until,
            skipped,
            bands: self.bands.clone(),
        })
    }

    /// Returns where the band of `channel` is at `now`: on its way to its start, moving through the hold, or at its end.
    pub fn limits_shown(&self, channel: &str, now: Moment) -> Option<(Option<f64>, Option<f64>)> {
        let band = self.bands.get(channel)?;
        Some(match self.hold {
            Some(hold) => band.limits_at(hold.seconds_at(now)),
            None if self.has_held => band.limits_at(f64::INFINITY),
            None => approach(
                self.bands_before.get(channel).map(|it| &**it),
                band,
                now - self.began,
            ),
        })
    }

    fn release(&mut self, probes: &mut Probes) {
        for index in self.probes.drain(..) {
            probes[index].held = None;
        }
    }

    /// Returns the measurements of a hold that was cut short or never began. One has a value only if it has failed.
    fn unfinished_hold(&self, probes: &mut Probes) -> Vec<Measurement> {
        let found = self.step.measure.iter().filter_map(|measure| {
            let index = probes.find(Probed::of(measure.of.as_ref()?));
            let (probe, lack) = (&probes[index], Some(NOT_FINISHED.to_owned()));
            let value = probe.held.and_then(|held| held.figures.get(measure.take));
            let found = judge(&self.place, measure, value, probe.unit.as_deref(), lack);
            Some(Measurement {
                value: value.filter(|_| found.result == VerdictKind::Fail),
                ..found
            })
        });
        found.collect()
    }

    /// Ends the step, and lists what it has not measured as incomplete. Returns whether it did all that it has to.
    pub fn close(mut self, probes: &mut Probes, record: &mut TestRecord) -> bool {
        let lack = || Some(NOT_FINISHED.to_owned());
        let lacks_answer = self.step.ask.as_ref().filter(|_| !self.has_answer);
        let check = lacks_answer.map(|ask| self.check(ask, VerdictKind::Incomplete, lack()));
        record.checks.cycle.extend(check);
        let waits = self.step.measure.iter().filter(|it| it.take == Take::Wait);
        for measure in waits.filter(|_| !self.has_waited) {
            let found = judge(&self.place, measure, None, None, lack());
            record.measurements.cycle.push(found);
        }
        if !self.has_held {
            (record.measurements.cycle).extend(self.unfinished_hold(probes));
        }
        self.judge_bands(probes, None, record);
        self.release(probes);
        (self.has_answer || self.step.ask.is_none())
            && (self.has_waited || self.step.until.is_none())
            && (self.has_held || self.step.hold.is_none())
    }
}
