//! Polls a text instrument: sends its queries in turn, and matches the answers to them. It does no
//! I/O and reads no clock.
//!
//! An answer does not say which query it belongs to, and a wrong reading is worse than none. So the
//! `poller` accepts a line only if nothing else can explain it:
//!
//! - `chatter` recognises echoes, prompts and status lines.
//! - `overdue` counts the answers that timed out and may still come.
//! - `hold` keeps an answer back until no second line has come that could be the answer instead.

mod chatter;
mod framer;
mod hold;
mod overdue;
mod poller;
mod read;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use poller::Poller;
pub use read::{POLL_KEYS, read_poll};

use crate::base::clock::Moment;
use crate::decode::Pattern;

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
    /// A silence that also ends an answer.
    pub answer_gap: Option<Duration>,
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

impl Query {
    /// Whether the meaning of an answer depends on this query. If not, the answer names its own
    /// channels, and may have several lines.
    fn names_its_answer(&self) -> bool {
        self.name.is_some() || self.pattern.is_some()
    }
}

/// A line to decode.
#[derive(Debug, PartialEq)]
pub struct Answer {
    /// The index of its query.
    pub query: usize,
    pub text: Vec<u8>,
    pub arrived: Moment,
}

/// What the poller has decided about a line from the instrument.
#[derive(Debug, PartialEq)]
pub enum Received {
    Answer(Answer),
    /// A line that must not be decoded, and why.
    Rejected(Vec<u8>, &'static str),
}
