//! Follows one run, and bins each chosen channel's samples by the time since their hold began.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::lead_in::LeadIn;
use super::spread::Spread;
use crate::base::clock::Moment;
use crate::model::bench::{BenchView, Observer};
use crate::model::config::Test;
use crate::model::measuring::TestEvent;

/// The most bins of one hold, and of all the holds and channels together.
const MAX_BINS: usize = 2000;
const MAX_BINS_IN_ALL: usize = 1_000_000;
const NARROWEST_BIN: f64 = 0.001;
/// A late batch may still bring samples for this many earlier holds.
const HOLDS_KEPT_OPEN: usize = 64;

/// One hold of a test's cycle. Those that a sweep or a `repeat` has more than once are one.
#[derive(Clone)]
pub(super) struct PlannedHold {
    pub step: String,
    pub at: Option<f64>,
    pub seconds: f64,
    settles: bool,
    /// The length of a bin, in seconds.
    pub bin: f64,
}

impl PlannedHold {
    /// Returns the holds of `test`, with bins to suit this many channels.
    pub fn all_of(test: &Test, channels: usize) -> Vec<Self> {
        let (mut holds, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for step in &test.steps {
            let points = (0..step.passes()).map(|pass| step.at(pass));
            for at in points.filter(|at| seen.insert((&step.name, at.map(f64::to_bits)))) {
                holds.extend(step.hold.map(|hold| (step, at, hold.as_secs_f64())));
            }
        }
        let bins = (MAX_BINS_IN_ALL / (holds.len() * channels).max(1)).clamp(1, MAX_BINS);
        let planned = holds.into_iter().map(|(step, at, seconds)| Self {
            step: step.name.clone(),
            settles: step.settle.is_some_and(|settle| !settle.is_zero()),
            at,
            seconds,
            bin: round_up((seconds / bins as f64).max(NARROWEST_BIN)),
        });
        planned.collect()
    }

    pub fn bins(&self) -> usize {
        ((self.seconds / self.bin - 1e-6).ceil() as usize).max(1)
    }
}

/// Returns the least number of the series 1, 2, 5, 10 that is not below `value`.
fn round_up(value: f64) -> f64 {
    let decade = 10_f64.powf(value.log10().floor());
    let mut rounded = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade);
    rounded
        .find(|it| *it >= value * (1.0 - 1e-9))
        .unwrap_or(10.0 * decade)
}

/// The samples of one run that fall in one bin.
#[derive(Clone, Copy, Default)]
pub(super) struct Bin {
    pub low: f64,
    pub high: f64,
    pub mean: f64,
    pub count: u64,
}

impl Bin {
    pub fn add(&mut self, value: f64) {
        if self.count == 0 {
            (self.low, self.high) = (value, value);
        }
        self.count += 1;
        (self.low, self.high) = (self.low.min(value), self.high.max(value));
        self.mean += (value - self.mean) / self.count as f64;
    }
}

/// A hold as it was run.
struct Window {
    planned: usize,
    number: usize,
    from: Moment,
    until: Moment,
    skipped: f64,
    /// Until the hold ends, which channels have had no sample in it. For them the next one counts.
    awaited: Vec<bool>,
    /// Which channels have had a good sample in it.
    has_begun: Vec<bool>,
}

/// One channel through one hold of a run.
#[derive(Clone, Default)]
pub(super) struct Course {
    /// They are empty if it had no sample.
    pub bins: Vec<Bin>,
    pub lead_in: Bin,
}

pub(super) struct Survey {
    holds: Arc<[PlannedHold]>,
    channels: HashMap<Arc<str>, usize>,
    /// For each channel, one for each planned hold.
    pub courses: Vec<Vec<Course>>,
    lead_ins: Vec<LeadIn>,
    pub spreads: Vec<Spread>,
    planned: Option<usize>,
    windows: VecDeque<Window>,
}

impl Survey {
    /// `spreads` has one for each of `channels`, and goes on from the runs before.
    pub fn new(
        holds: Arc<[PlannedHold]>,
        channels: &[Arc<str>],
        mut spreads: Vec<Spread>,
        lead_in: LeadIn,
    ) -> Self {
        spreads.iter_mut().for_each(Spread::begin_run);
        Self {
            courses: vec![vec![Course::default(); holds.len()]; channels.len()],
            lead_ins: vec![lead_in; channels.len()],
            channels: channels.iter().cloned().zip(0..).collect(),
            holds,
            spreads,
            planned: None,
            windows: VecDeque::new(),
        }
    }

    fn add(&mut self, now: Moment, channel: usize, value: Option<f64>) {
        let Some(window) = self.windows.iter_mut().rfind(|it| it.from <= now) else {
            return;
        };
        let is_first = std::mem::take(&mut window.awaited[channel]);
        let Some(value) = value.filter(|_| is_first || now < window.until) else {
            return;
        };
        let (hold, course) = (
            &self.holds[window.planned],
            &mut self.courses[channel][window.planned],
        );
        if !std::mem::replace(&mut window.has_begun[channel], true) && window.skipped == 0.0 {
            let before = self.lead_ins[channel].before(window.from, hold.settles);
            before.for_each(|value| course.lead_in.add(value));
        }
        course.bins.resize(hold.bins(), Bin::default());
        let seconds = window.skipped + (now - window.from).as_secs_f64();
        course.bins[((seconds / hold.bin) as usize).min(hold.bins() - 1)].add(value);
        self.spreads[channel].add(now, value, window.number);
    }
}

impl Observer for Survey {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        if let Some(&channel) = self.channels.get(channel) {
            self.add(now, channel, value);
            value
                .into_iter()
                .for_each(|value| self.lead_ins[channel].add(now, value));
        }
    }

    fn test_event(&mut self, now: Moment, event: &TestEvent, _: &BenchView<'_>) {
        if let Some(last) = self.windows.back_mut() {
            last.until = last.until.min(now);
            last.awaited.fill(false);
        }
        match event {
            TestEvent::StepBegan { step, at, .. } => {
                self.planned = self
                    .holds
                    .iter()
                    .position(|it| (&it.step, &it.at) == (step, at));
            }
            &TestEvent::HoldBegan { seconds, skipped } => {
                let window = self.planned.map(|planned| Window {
                    planned,
                    number: self.windows.back().map_or(0, |last| last.number + 1),
                    from: now,
                    until: TestEvent::end_of_hold(now, seconds),
                    skipped,
                    awaited: vec![true; self.channels.len()],
                    has_begun: vec![false; self.channels.len()],
                });
                self.windows.extend(window);
                if self.windows.len() > HOLDS_KEPT_OPEN {
                    self.windows.pop_front();
                }
            }
            _ => {}
        }
    }

    fn follows_records(&self) -> bool {
        false
    }
}
