//! Follows a test through its steps and cycles, and notices those that were left out.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::banding::ShownBand;
use super::event::{Fields, TestEvent};
use super::probe::{Channels, ProbeSample, Probed};
use super::probes::Probes;
use super::record::{Measurement, TestRecord};
use super::step::StepRun;
use crate::base::clock::Moment;
use crate::model::config::{Step, Test};
use crate::model::envelope::{Envelope, check_fit, fingerprint};

/// The most holds whose bands are kept for plots.
const MAX_BANDED: usize = 2000;

/// A probe of the present hold that may yet get samples from within it.
pub(crate) struct Awaited<'a> {
    pub probed: &'a Probed,
    pub has_sample: bool,
}

/// Turns the events of one test, and the values of its probes, into results.
#[derive(Clone)]
pub(crate) struct Measurer {
    /// `None` if the bench file has no such test, as when a recording is checked with another file.
    test: Option<Arc<Test>>,
    envelope: Option<Arc<Envelope>>,
    /// Each channel's lowest and highest limit in the envelope.
    extents: HashMap<Arc<str>, (f64, f64)>,
    began: Moment,
    record: TestRecord,
    probes: Probes,
    step: Option<StepRun>,
    cycle: u32,
    /// The steps that the present cycle has yet to begin, by index and `at`. The next one is last.
    remaining: Vec<(usize, Option<f64>)>,
    /// The first step that was left out or cut short.
    first_unfinished: Option<String>,
    /// Whether a restart has come since the last step began.
    is_resuming: bool,
}

impl Measurer {
    pub fn new(
        name: &str,
        fields: &Fields,
        test: Option<Arc<Test>>,
        now: Moment,
        channels: &impl Channels,
    ) -> Self {
        let mut probes = Probes::default();
        // They all begin with the test, so that a function such as `rate` has a value when its step comes.
        for step in test.iter().flat_map(|test| &test.steps) {
            probes.of_step(step, channels);
            if let Some(until) = &step.until {
                probes.find(Probed::of(until));
            }
        }
        let unknown = || format!("the bench file has no test {name:?}, so nothing was measured");
        Self {
            record: TestRecord {
                test: name.to_owned(),
                fields: fields.clone(),
                steps: Vec::from_iter(
                    test.iter()
                        .flat_map(|test| &test.steps)
                        .map(|it| it.name.clone()),
                ),
                fingerprint: test.as_deref().map(fingerprint).unwrap_or_default(),
                definition: test.clone(),
                remarks: Vec::from_iter(test.is_none().then(unknown)),
                ..TestRecord::default()
            },
            test,
            envelope: None,
            extents: HashMap::default(),
            began: now,
            probes,
            step: None,
            cycle: 0,
            remaining: Vec::new(),
            first_unfinished: None,
            is_resuming: false,
        }
    }

    /// Returns the results so far.
    pub fn record(&self) -> &TestRecord {
        &self.record
    }

    pub fn into_record(self) -> TestRecord {
        self.record
    }

    /// Returns how long the step's `until` took by the samples' own times, once one has made it true. Only
    /// values from after the step began count.
    pub fn until_met(&self) -> Option<Duration> {
        self.step.as_ref()?.until_met()
    }

    pub fn step_name(&self) -> Option<&str> {
        Some(&self.step.as_ref()?.place.step)
    }

    /// Returns the step whose hold a sample from `at` belongs to.
    pub fn step_held_at(&self, at: Moment) -> Option<&str> {
        let step = self.step.as_ref()?;
        step.hold?.covers(at).then_some(&step.place.step)
    }

    /// Returns the band of `channel` at `now`, if it has one in the present step.
    pub fn shown_band(&self, channel: &str, now: Moment) -> Option<ShownBand> {
        let step = self.step.as_ref()?;
        let (low, high) = step.limits_shown(channel, now)?;
        let check = self
            .probes
            .of_channel(channel)
            .and_then(|it| it.band.as_ref());
        Some(ShownBand {
            low,
            high,
            is_judging: step.hold.is_some(),
            is_outside: check.is_some_and(|check| check.is_outside),
            extent: *self.extents.get(channel)?,
        })
    }

    /// Returns what must be followed, in the order of the indices that [`Self::add`] takes.
    pub fn probes(&self) -> impl ExactSizeIterator<Item = &Probed> {
        self.probes.all.iter().map(|probe| &probe.probed)
    }

    /// Returns the start and the end of the present hold, and the probes that it is waiting for.
    pub fn awaited(&self) -> Option<((Moment, Moment), impl Iterator<Item = Awaited<'_>>)> {
        let step = self.step.as_ref()?;
        let awaited = step.probes.iter().filter_map(|&index| {
            let probe = &self.probes[index];
            let held = probe.held.filter(|held| !held.is_over)?;
            Some(Awaited {
                probed: &probe.probed,
                has_sample: held.samples > 0,
            })
        });
        Some((step.hold.map(|hold| (hold.from, hold.until))?, awaited))
    }

    /// Returns the moment from which each input of an expression needs a sample, until its next value is added.
    pub fn awaits_inputs(&self, probe: usize) -> Option<Moment> {
        self.probes[probe].awaits_inputs
    }

    /// Adds a value of the probe with this index.
    pub fn add(&mut self, probe: usize, sample: ProbeSample) {
        self.probes[probe].awaits_inputs = None;
        if let Some(step) = &mut self.step {
            step.add(probe, sample, &mut self.probes);
        }
    }

    pub fn apply(&mut self, now: Moment, event: &TestEvent, channels: &impl Channels) {
        let (probes, record) = (&mut self.probes, &mut self.record);
        if let TestEvent::Began { .. } | TestEvent::Ended { .. } = event {
            (probes.all.iter_mut()).for_each(|probe| probe.check_unit(channels));
        }
        match (event, &mut self.step) {
            (TestEvent::Interrupted | TestEvent::Resumed { .. }, step) => {
                step.iter_mut().for_each(StepRun::interrupt);
                self.is_resuming = true;
            }
            (TestEvent::Envelope(envelope), _) => self.adopt(envelope),
            (TestEvent::StepBegan { step, at, cycle }, _) => {
                self.begin_step(step, *at, *cycle, now);
            }
            (TestEvent::Ended { aborted }, _) => self.end(aborted.as_deref(), now),
            (TestEvent::Began { .. }, _) | (_, None) => {}
            (&TestEvent::Answered { yes }, Some(step)) => step.answer(yes, record),
            (TestEvent::WaitBegan, Some(step)) => step.begin_wait(now, probes),
            (&TestEvent::WaitEnded { seconds, met }, Some(step)) => {
                step.end_wait(seconds, met, record);
            }
            (&TestEvent::HoldBegan { seconds, skipped }, Some(step)) => {
                let until = TestEvent::end_of_hold(now, seconds);
                step.begin_hold((now, until), skipped, probes, channels, record);
                record.banded.extend(step.banded_hold());
                if record.banded.len() > MAX_BANDED {
                    record.banded.pop_front();
                }
            }
            (TestEvent::HoldEnded, Some(step)) => {
                step.end_hold((now, now - self.began), probes, channels, record);
            }
        }
    }

    fn adopt(&mut self, envelope: &Arc<Envelope>) {
        let Some(test) = self.test.as_ref().filter(|_| self.envelope.is_none()) else {
            return;
        };
        if let Err(reason) = check_fit(envelope, test) {
            return self
                .record
                .defects
                .push(format!("the envelope cannot be used: {reason}"));
        }
        self.extents = envelope.extents();
        for band in &envelope.bands {
            self.probes.find(Probed::Channel(band.channel.clone()));
        }
        self.envelope = Some(envelope.clone());
    }

    fn steps(&self) -> &[Step] {
        self.test.as_ref().map_or(&[], |test| &test.steps)
    }

    fn place(&self, step: &str, at: Option<f64>, cycle: u32) -> Measurement {
        let repeats = cycle > 1 || self.test.as_ref().is_some_and(|test| test.repeat > 1);
        Measurement {
            step: step.to_owned(),
            at,
            cycle: repeats.then_some(cycle),
            ..Measurement::default()
        }
    }

    fn begin_step(&mut self, name: &str, at: Option<f64>, cycle: u32, now: Moment) {
        let (place, is_resuming) = (
            self.place(name, at, cycle),
            std::mem::take(&mut self.is_resuming),
        );
        if let Some(step) = self
            .step
            .as_mut()
            .filter(|it| is_resuming && it.place == place)
        {
            return step.restart(now, &mut self.record);
        }
        let bands_before = self.step.as_ref().map(|it| it.bands.clone());
        self.close_step();
        // After a restart the live bench knows nothing of the earlier steps. The recording has them.
        let joins_late = is_resuming && self.cycle == 0;
        if cycle != self.cycle {
            if !joins_late && cycle != self.cycle.saturating_add(1) {
                self.note_missing_cycle();
            }
            self.begin_cycle(cycle, now);
        }
        let index = self.steps().iter().position(|step| step.name == name);
        let planned =
            (self.remaining.iter()).rposition(|&it| Some(it) == index.map(|index| (index, at)));
        match planned {
            Some(position) if joins_late => self.remaining.truncate(position),
            Some(position) => drop(self.remaining.remove(position)),
            None => {}
        }
        let step = index.map(|index| without_sweep(&self.steps()[index]));
        let step = self.step.insert(StepRun::new(
            step.unwrap_or_default(),
            place,
            now,
            &self.record,
        ));
        step.bands_before = bands_before.unwrap_or_default();
        if let Some(envelope) = &self.envelope {
            step.bands = envelope.bands_of(name, at);
        }
    }

    fn note_missing_cycle(&mut self) {
        let missing = format!("cycle {}", self.cycle.saturating_add(1));
        self.first_unfinished.get_or_insert(missing);
    }

    fn begin_cycle(&mut self, cycle: u32, now: Moment) {
        self.close_remaining(now);
        self.record.measurements.end_cycle();
        self.record.checks.end_cycle();
        let passes =
            self.steps().iter().enumerate().flat_map(|(index, step)| {
                (0..step.passes()).map(move |pass| (index, step.at(pass)))
            });
        self.remaining = passes.rev().collect();
        self.cycle = cycle;
    }

    fn close_step(&mut self) {
        if let Some(step) = self.step.take() {
            let place = step.place.place();
            if !step.close(&mut self.probes, &mut self.record) {
                self.first_unfinished.get_or_insert(format!("step {place}"));
            }
        }
    }

    /// Lists the measurements of the steps that the cycle never began.
    fn close_remaining(&mut self, now: Moment) {
        while let Some((index, at)) = self.remaining.pop() {
            let step = without_sweep(&self.steps()[index]);
            let place = self.place(&step.name, at, self.cycle);
            (self.first_unfinished).get_or_insert_with(|| format!("step {}", place.place()));
            StepRun::new(step, place, now, &self.record).close(&mut self.probes, &mut self.record);
        }
    }

    fn end(&mut self, aborted: Option<&str>, now: Moment) {
        let has_failed_step = self.step.as_ref().is_some_and(|it| it.has_ended_test);
        self.close_step();
        if self.cycle == 0 {
            self.begin_cycle(1, now);
        }
        self.close_remaining(now);
        if self
            .test
            .as_ref()
            .is_some_and(|test| self.cycle < test.repeat)
        {
            self.note_missing_cycle();
        }
        let unfinished = self.first_unfinished.take();
        self.record.is_complete = aborted.is_none() && unfinished.is_none();
        if let Some(last) = self.record.banded.back_mut() {
            last.until = last.until.min(now);
        }
        self.record.defects.extend(match aborted {
            // A failure at the very end has left nothing out.
            Some(_) if has_failed_step && unfinished.is_none() => None,
            Some(reason) => Some(format!("the test ended early: {reason}")),
            None => unfinished.map(|what| format!("{what} of the test was not completed")),
        });
        let file = self.test.as_ref().and_then(|test| test.envelope.as_ref());
        if let Some(file) =
            file.filter(|_| self.envelope.is_none() && self.record.defects.is_empty())
        {
            self.record
                .defects
                .push(format!("the envelope {file:?} was not applied"));
        }
    }
}

/// Copies a step for one value of its sweep. Copying the sweep too would make a long one quadratic.
fn without_sweep(step: &Step) -> Step {
    Step {
        ask: step.ask.clone(),
        name: step.name.clone(),
        until: step.until.clone(),
        hold: step.hold,
        measure: step.measure.clone(),
        ..Step::default()
    }
}
