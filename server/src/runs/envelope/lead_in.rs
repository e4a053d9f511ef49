//! The samples from just before a hold. A unit that is late by the slack still shows them as its hold begins, so the
//! start of a band includes them.

use std::collections::VecDeque;
use std::time::Duration;

use crate::base::clock::Moment;

/// Of more samples than this within the slack, the latest are kept.
const MAX_SAMPLES: usize = 1 << 14;

/// One channel's latest samples.
#[derive(Clone)]
pub(super) struct LeadIn {
    slack: Duration,
    /// Whether the slack grows to the sample interval.
    follows_interval: bool,
    samples: VecDeque<(Moment, f64)>,
}

impl LeadIn {
    /// `slack` is in seconds.
    pub fn new(slack: f64, follows_interval: bool) -> Self {
        Self {
            slack: Duration::try_from_secs_f64(slack).unwrap_or(Duration::MAX),
            follows_interval,
            samples: VecDeque::new(),
        }
    }

    pub fn add(&mut self, at: Moment, value: f64) {
        self.samples.push_back((at, value));
        while self.samples.len() > MAX_SAMPLES
            || self.samples.len() > 2 && at - self.samples[0].0 > self.slack
        {
            self.samples.pop_front();
        }
    }

    /// Returns the values within the slack before a hold that began at `from`. If its step `settles`, a slow
    /// channel's last sample is not among them, since that may be from before the step.
    pub fn before(&self, from: Moment, settles: bool) -> impl Iterator<Item = f64> {
        let mut latest = self.samples.iter().rev().map(|it| it.0);
        let interval = latest
            .next()
            .zip(latest.next())
            .map(|(last, before)| last - before);
        let interval = interval.filter(|_| self.follows_interval && !settles);
        let reach = self.slack.max(interval.unwrap_or_default());
        self.samples
            .iter()
            .filter(move |it| from - it.0 <= reach)
            .map(|it| it.1)
    }
}
