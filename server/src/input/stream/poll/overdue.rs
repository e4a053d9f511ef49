//! Counts the answers that have timed out and may still come.
//!
//! Until each has arrived or is written off, a line that fits one of their queries is not taken for
//! the answer to a later query.

use std::time::Duration;

use crate::base::clock::Moment;

/// The most that is added to the time-out while waiting for a late answer.
const MAX_EXTRA_WAIT: Duration = Duration::from_secs(5);
/// How many quiet periods must pass before answers are written off. It is two, so that a single
/// stall is not mistaken for an answer that will never come.
const QUIET_PERIODS: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct Overdue {
    count: usize,
    /// The queries that the answers may belong to.
    queries: Vec<usize>,
    /// When the oldest of them was asked for.
    since: Moment,
    quiet_periods_left: u32,
    /// The longest wait after which an answer has really come. It shrinks with each write-off.
    slowest: Duration,
}

impl Overdue {
    pub fn queries(&self) -> &[usize] {
        &self.queries
    }

    /// Notes that `query`, which was `sent` then, has timed out.
    pub fn timed_out(&mut self, query: usize, sent: Moment) {
        if self.count == 0 {
            self.since = sent;
        }
        self.quiet_periods_left = QUIET_PERIODS;
        self.add(query);
    }

    /// Counts the answer to `query` as overdue.
    pub fn add(&mut self, query: usize) {
        self.count = self.count.saturating_add(1);
        if !self.queries.contains(&query) {
            self.queries.push(query);
        }
    }

    /// Counts the replies that commands may have, if they could be mistaken for overdue answers.
    pub fn add_replies(&mut self, replies: usize) {
        if self.count > 0 {
            self.count = self.count.saturating_add(replies);
        }
    }

    /// Notes that a line came although nothing was asked, so an answer really was `this_late`.
    /// Returns how long to allow for the next, beside the time-out.
    pub fn confirm_slowness(&mut self, this_late: Duration) -> Duration {
        self.slowest = self.slowest.max(this_late).min(MAX_EXTRA_WAIT);
        self.quiet_periods_left = QUIET_PERIODS;
        self.slowest
    }

    /// Notes that one of the answers has come.
    pub fn arrived(&mut self) {
        self.count = self.count.saturating_sub(1);
        if self.count == 0 {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.count = 0;
        self.queries.clear();
    }

    /// Returns how long to wait for the next answer. An instrument that was slow with one may be as
    /// slow with the next.
    pub fn quiet_period(&self, timeout: Duration, now: Moment) -> Duration {
        (now - self.since).max(self.slowest).min(MAX_EXTRA_WAIT) + timeout
    }

    /// Notes a `silence` of at least one `quiet_period`. Returns whether that wrote the answers off.
    pub fn waited(&mut self, silence: Duration, quiet_period: Duration) -> bool {
        // Our own waiting is no sign of a slow instrument.
        self.since = self.since + silence;
        let periods = silence.div_duration_f64(quiet_period) as u32;
        self.quiet_periods_left = self.quiet_periods_left.saturating_sub(periods);
        if self.quiet_periods_left == 0 {
            self.slowest /= 2;
            self.clear();
        }
        self.count == 0
    }
}
