//! Polls a text instrument: sends its queries in turn, and matches the answers to them. It does no
//! I/O and reads no clock.
//!
//! An answer does not say which query it belongs to, so the poller counts the answers that are
//! pending. After a time-out, answers are ignored until the late one has arrived or is written off,
//! so that it cannot be mistaken for the next query's. Then the same query is sent again.

mod framer;
mod read;
#[cfg(test)]
mod tests;

use std::time::Duration;

use framer::AnswerFramer;
pub use read::{POLL_KEYS, read_poll};

use crate::base::clock::Moment;
use crate::decode::Pattern;

/// The most that is added to the time-out while waiting for a late answer.
const MAX_EXTRA_WAIT: Duration = Duration::from_secs(5);

/// Queries that are asked in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Poll {
    /// One or more.
    pub queries: Vec<Query>,
    /// From the start of one round to the start of the next.
    pub every: Duration,
    /// How long to wait for each answer.
    pub timeout: Duration,
    /// What ends an answer, if not a line end.
    pub terminator: Option<Vec<u8>>,
}

/// One question to an instrument.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub send: Vec<u8>,
    /// The channel that the answer's number goes to.
    pub name: Option<String>,
    /// Reads the answer in place of the source's formats.
    pub pattern: Option<Pattern>,
}

/// A complete message from the instrument.
#[derive(Debug, PartialEq)]
pub(super) enum Received {
    /// The answer to the query with this index.
    Answer(usize, Vec<u8>),
    /// Something that may belong to another query, or to none.
    Stray(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// The present query will be sent at the deadline.
    Idle,
    /// The query has been sent, and times out at the deadline.
    AwaitingAnswer,
    /// Late answers are being discarded. The deadline is the end of a quiet period.
    Draining { quiet_period: Duration },
}

/// The polling state of one instrument, since its port was opened.
#[derive(Debug)]
pub(super) struct Poller {
    poll: Poll,
    /// Whether an answer's meaning depends on its query. If not, every line is read.
    needs_matching: bool,
    framer: AnswerFramer,
    phase: Phase,
    deadline: Moment,
    query: usize,
    round_start: Moment,
    /// The number of answers that may still come, and when the oldest of them was asked for.
    pending: usize,
    pending_since: Moment,
    /// How many more quiet periods must pass before the pending answers are written off. After a
    /// time-out it is two, so that a single stall is not mistaken for an answer that will never
    /// come.
    quiet_periods_left: u8,
    /// For each query, whether it timed out and has not been answered since.
    unanswered: Vec<bool>,
}

impl Poller {
    /// Creates a poller. `mid_stream` means that the instrument was already sending when the port
    /// opened.
    pub fn new(poll: Poll, mid_stream: bool, now: Moment) -> Self {
        let is_named = |query: &Query| query.name.is_some() || query.pattern.is_some();
        Self {
            needs_matching: poll.queries.iter().any(is_named),
            framer: AnswerFramer::new(poll.terminator.as_deref(), mid_stream),
            phase: Phase::Idle,
            deadline: now,
            query: 0,
            round_start: now,
            pending: usize::from(mid_stream),
            pending_since: now,
            quiet_periods_left: 0,
            unanswered: vec![false; poll.queries.len()],
            poll,
        }
    }

    /// Returns when [`Self::next_query`] next has something to do.
    pub fn deadline(&self) -> Moment {
        self.deadline
    }

    /// Returns the query with this index.
    pub fn query(&self, index: usize) -> &Query {
        &self.poll.queries[index]
    }

    /// Handles any deadline that has passed, and returns the query to send now, if any.
    pub fn next_query(&mut self, now: Moment) -> Option<&[u8]> {
        if now >= self.deadline && self.phase == Phase::AwaitingAnswer {
            self.unanswered[self.query] = true;
            self.quiet_periods_left = 2;
            self.advance(now);
        }
        if now < self.deadline {
            return None;
        }
        if let Phase::Draining { quiet_period } = self.phase {
            self.end_quiet_period(quiet_period);
        }
        if self.pending == 0 && self.framer.is_mid_answer() {
            self.expect_answer(now);
        }
        self.expect_answer(now);
        self.phase = Phase::AwaitingAnswer;
        self.deadline = now + self.poll.timeout;
        Some(&self.poll.queries[self.query].send)
    }

    /// Notes that something was sent which the instrument may answer: a query, or a command.
    pub fn expect_answer(&mut self, now: Moment) {
        if self.pending == 0 {
            self.pending_since = now;
            self.quiet_periods_left = 1;
        }
        self.pending = self.pending.saturating_add(1);
    }

    /// Takes bytes from the instrument, split anywhere, and returns the messages that they
    /// complete.
    pub fn receive(&mut self, bytes: &[u8], now: Moment) -> Vec<Received> {
        let mut received = Vec::new();
        for &byte in bytes {
            match self.framer.push(byte) {
                Some(answer) if !self.is_echo(&answer) => {
                    received.push(self.match_answer(answer, now))
                }
                _ => {}
            }
        }
        received
    }

    /// Takes a binary frame as the answer. A frame identifies its own fields, so it needs no
    /// matching.
    pub fn receive_frame(&mut self, now: Moment) {
        self.pending = 0;
        if self.phase == Phase::AwaitingAnswer {
            self.unanswered[self.query] = false;
            self.advance(now);
        }
    }

    /// Describes the first query that goes unanswered, and how to fix that.
    pub fn trouble(&self, has_baud_rate: bool) -> Option<String> {
        let query = self.query(self.unanswered.iter().position(|&failed| failed)?);
        let advice = match (self.framer.is_mid_answer(), has_baud_rate) {
            (true, true) => "Bytes come, but no end: check the terminator and the baud rate",
            (true, false) => "Bytes come, but no end: check the terminator",
            (false, true) => {
                "Check the query, its line end and the baud rate, or raise the timeout"
            }
            (false, false) => "Check the query and its line end, or raise the timeout",
        };
        let timeout = humantime::format_duration(self.poll.timeout);
        Some(format!(
            "no answer to {:?} in {timeout}. {advice}",
            String::from_utf8_lossy(&query.send)
        ))
    }

    fn is_echo(&self, answer: &[u8]) -> bool {
        let mut queries = self.poll.queries.iter();
        queries.any(|query| query.send.trim_ascii() == answer)
    }

    /// Decides whether `answer` belongs to the present query. If it may not, polling pauses until
    /// the pending answers are drained.
    fn match_answer(&mut self, answer: Vec<u8>, now: Moment) -> Received {
        self.pending = self.pending.saturating_sub(1);
        let query = self.query;
        let quiet_period = match self.phase {
            Phase::AwaitingAnswer if self.pending == 0 || !self.needs_matching => {
                self.unanswered[query] = false;
                self.advance(now);
                return Received::Answer(query, answer);
            }
            _ if !self.needs_matching => return Received::Answer(query, answer),
            Phase::Idle => return Received::Stray(answer),
            // An instrument that was this slow with one answer may be as slow with the next.
            Phase::AwaitingAnswer => {
                (now - self.pending_since).min(MAX_EXTRA_WAIT) + self.poll.timeout
            }
            Phase::Draining { quiet_period } => quiet_period,
        };
        (self.phase, self.deadline) = match self.pending {
            0 => (Phase::Idle, now),
            _ => (Phase::Draining { quiet_period }, now + quiet_period),
        };
        Received::Stray(answer)
    }

    fn end_quiet_period(&mut self, length: Duration) {
        // Our own waiting is no sign of a slow instrument.
        self.pending_since = self.pending_since + length;
        self.quiet_periods_left = self.quiet_periods_left.saturating_sub(1);
        if self.quiet_periods_left == 0 {
            self.pending = 0;
            self.framer.clear();
        }
    }

    /// Moves on to the next query, or to the wait for the next round.
    fn advance(&mut self, now: Moment) {
        self.phase = Phase::Idle;
        self.query = (self.query + 1) % self.poll.queries.len();
        self.deadline = now;
        if self.query == 0 {
            // Rounds that were missed are not made up for.
            self.round_start = (self.round_start + self.poll.every).max(now);
            self.deadline = self.round_start;
        }
    }
}
