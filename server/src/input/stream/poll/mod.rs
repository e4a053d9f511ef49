//! Asks an instrument its queries in turn, and matches answers to them. No I/O, and no clock.
//!
//! Answers carry no mark of their query, so the poller counts the ones it is owed. While an old
//! one is outstanding, no answer is believed: it stops asking until the count is settled or the
//! line has stayed quiet, and then asks the same query again.

mod framer;
mod read;
#[cfg(test)]
mod tests;

use std::time::Duration;

use framer::Framer;
pub use read::{POLL_KEYS, read_poll};

use crate::base::clock::Moment;
use crate::decode::Pattern;

/// How much longer than the time-out an outstanding answer is waited for, at most.
const MAX_EXTRA_PATIENCE: Duration = Duration::from_secs(5);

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

/// Something complete that the instrument said.
#[derive(Debug, PartialEq)]
pub(super) enum Heard {
    /// The answer to the query with this index.
    Answer(usize, Vec<u8>),
    /// Something that may belong to another query, or to none.
    Stray(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// The present query goes out at the deadline.
    Resting,
    /// It is out, and is given up at the deadline.
    Asking,
    /// Old answers are coming in. The deadline ends a quiet spell.
    Settling { patience: Duration },
}

/// The dialogue with one instrument, from the opening of its port.
#[derive(Debug)]
pub(super) struct Poller {
    poll: Poll,
    /// Whether an answer's meaning depends on its query. If not, every line is read.
    needs_matching: bool,
    framer: Framer,
    phase: Phase,
    deadline: Moment,
    query: usize,
    round_start: Moment,
    /// The answers that may still come, and when the oldest of them was asked for.
    owed: usize,
    owed_since: Moment,
    /// How often more the line must fall quiet before they are written off. After a time-out it is
    /// twice, so that one stall cannot pass for an answer that will never come.
    quiet_spells_wanted: u8,
    /// For each query, whether it timed out and has not been answered since.
    unanswered: Vec<bool>,
}

impl Poller {
    /// With `mid_flow`, the instrument was already talking when the port opened.
    pub fn new(poll: Poll, mid_flow: bool, now: Moment) -> Self {
        let is_named = |query: &Query| query.name.is_some() || query.pattern.is_some();
        Self {
            needs_matching: poll.queries.iter().any(is_named),
            framer: Framer::new(poll.terminator.as_deref(), mid_flow),
            phase: Phase::Resting,
            deadline: now,
            query: 0,
            round_start: now,
            owed: usize::from(mid_flow),
            owed_since: now,
            quiet_spells_wanted: 0,
            unanswered: vec![false; poll.queries.len()],
            poll,
        }
    }

    /// When [`Self::due`] next has something to do.
    pub fn deadline(&self) -> Moment {
        self.deadline
    }

    /// The query with this index.
    pub fn query(&self, index: usize) -> &Query {
        &self.poll.queries[index]
    }

    /// Lets time pass, and gives the bytes to send now, if any.
    pub fn due(&mut self, now: Moment) -> Option<&[u8]> {
        if now >= self.deadline && self.phase == Phase::Asking {
            self.unanswered[self.query] = true;
            self.quiet_spells_wanted = 2;
            self.move_on(now);
        }
        if now < self.deadline {
            return None;
        }
        if let Phase::Settling { patience } = self.phase {
            self.end_quiet_spell(patience);
        }
        if self.owed == 0 && self.framer.is_mid_answer() {
            self.expect_answer(now);
        }
        self.expect_answer(now);
        self.phase = Phase::Asking;
        self.deadline = now + self.poll.timeout;
        Some(&self.poll.queries[self.query].send)
    }

    /// Notes that something was sent which the instrument may answer: a query, or a command.
    pub fn expect_answer(&mut self, now: Moment) {
        if self.owed == 0 {
            self.owed_since = now;
            self.quiet_spells_wanted = 1;
        }
        self.owed = self.owed.saturating_add(1);
    }

    /// Takes bytes from the instrument, split anywhere.
    pub fn hear(&mut self, bytes: &[u8], now: Moment) -> Vec<Heard> {
        let mut heard = Vec::new();
        for &byte in bytes {
            match self.framer.push(byte) {
                Some(answer) if !self.is_echo(&answer) => heard.push(self.place(answer, now)),
                _ => {}
            }
        }
        heard
    }

    /// Takes a binary frame for the answer. It speaks for itself, so it needs no matching.
    pub fn hear_frame(&mut self, now: Moment) {
        self.owed = 0;
        if self.phase == Phase::Asking {
            self.unanswered[self.query] = false;
            self.move_on(now);
        }
    }

    /// What is wrong with the dialogue, and the mend.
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

    fn place(&mut self, answer: Vec<u8>, now: Moment) -> Heard {
        self.owed = self.owed.saturating_sub(1);
        let query = self.query;
        let patience = match self.phase {
            Phase::Asking if self.owed == 0 || !self.needs_matching => {
                self.unanswered[query] = false;
                self.move_on(now);
                return Heard::Answer(query, answer);
            }
            _ if !self.needs_matching => return Heard::Answer(query, answer),
            Phase::Resting => return Heard::Stray(answer),
            // An instrument that was this slow with one answer may be as slow with the next.
            Phase::Asking => (now - self.owed_since).min(MAX_EXTRA_PATIENCE) + self.poll.timeout,
            Phase::Settling { patience } => patience,
        };
        (self.phase, self.deadline) = match self.owed {
            0 => (Phase::Resting, now),
            _ => (Phase::Settling { patience }, now + patience),
        };
        Heard::Stray(answer)
    }

    fn end_quiet_spell(&mut self, length: Duration) {
        // Our own waiting is no sign of a slow instrument.
        self.owed_since = self.owed_since + length;
        self.quiet_spells_wanted = self.quiet_spells_wanted.saturating_sub(1);
        if self.quiet_spells_wanted == 0 {
            self.owed = 0;
            self.framer.clear();
        }
    }

    fn move_on(&mut self, now: Moment) {
        self.phase = Phase::Resting;
        self.query = (self.query + 1) % self.poll.queries.len();
        self.deadline = now;
        if self.query == 0 {
            // Rounds that were missed are not made up for.
            self.round_start = (self.round_start + self.poll.every).max(now);
            self.deadline = self.round_start;
        }
    }
}
