//! Which block to ask for next, so that a silent device does not starve the others.
//!
//! An RTU answer does not say which request it belongs to. So after a time-out, an answer that could
//! be the missing one is not believed, and its device is left alone until its backlog must be over.

use std::time::Duration;

use foldhash::HashMap;

use super::block::Block;
use super::register::Span;
use super::request::{Exception, Protocol};
use crate::base::clock::Moment;

/// After this many time-outs in a row, a block or a device gets only a share of the line.
const DOUBTFUL_AFTER: u8 = 2;
/// For each time-out, those that answer get this many times as long to themselves.
const SHARE: u32 = 4;
/// How much longer than the time-out a backlog is waited for, at most.
const MAX_BACKLOG: Duration = Duration::from_secs(5);
/// So that a noisy line cannot keep a device resting for ever.
const MAX_RESTARTS: u8 = 4;

pub struct Schedule {
    turns: Vec<Turn>,
    devices: HashMap<u8, Device>,
    every: Duration,
    timeout: Duration,
    protocol: Protocol,
    /// Before this, only those that answer are asked.
    doubtful_from: Moment,
}

struct Turn {
    block: Block,
    due: Moment,
    misses: u8,
    failure: Option<Failure>,
    /// It has been answered, and has now waited through another's time-out.
    goes_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Silence,
    Damage,
    Refusal(Exception),
}

#[derive(Default)]
struct Device {
    has_answered: bool,
    misses: u8,
    /// The reads that it may yet answer, and when the first of them was asked for.
    owed: Vec<Span>,
    owed_since: Moment,
    /// It is not asked before this, and a stray answer starts the wait again, a few times.
    rest_until: Moment,
    rest: Duration,
    restarts_left: u8,
}

impl Schedule {
    pub fn new(
        blocks: &[Block],
        every: Duration,
        timeout: Duration,
        protocol: Protocol,
        now: Moment,
    ) -> Self {
        Self {
            turns: blocks
                .iter()
                .map(|block| Turn::new(block.clone(), now))
                .collect(),
            devices: blocks
                .iter()
                .map(|block| (block.span.device, Device::default()))
                .collect(),
            every,
            timeout,
            protocol,
            doubtful_from: now,
        }
    }

    /// The turn that is next, and when.
    pub fn next(&self) -> Option<(usize, Moment)> {
        let device = |turn: &Turn| &self.devices[&turn.block.span.device];
        let is_doubtful = |turn: &Turn| turn.misses.max(device(turn).misses) >= DOUBTFUL_AFTER;
        let any_answers = !self.turns.iter().all(is_doubtful);
        let start = |turn: &Turn| {
            let start = turn.due.max(device(turn).rest_until);
            if any_answers && is_doubtful(turn) {
                start.max(self.doubtful_from)
            } else {
                start
            }
        };
        let turns = self.turns.iter().enumerate();
        let (index, turn) =
            turns.min_by_key(|(_, turn)| (!turn.goes_first, start(turn), turn.due))?;
        Some((index, start(turn)))
    }

    pub fn block(&self, turn: usize) -> &Block {
        &self.turns[turn].block
    }

    /// Notes an answer, and tells whether it is surely this turn's. If not, the turn comes again.
    pub fn is_believed(&mut self, turn: usize, now: Moment) -> bool {
        let span = self.block(turn).span;
        let device = self.devices.entry(span.device).or_default();
        (device.has_answered, device.misses) = (true, 0);
        let looks_alike =
            |owed: &Span| *owed != span && (owed.area, owed.bytes()) == (span.area, span.bytes());
        let has_twin = || {
            self.turns
                .iter()
                .any(|turn| turn.block.span.device == span.device && looks_alike(&turn.block.span))
        };
        // With a twin, even the right block's late answer leaves one more to come, which the twin would take.
        let is_sure = !device
            .owed
            .iter()
            .any(|owed| looks_alike(owed) || (*owed == span && has_twin()));
        device.owed.clear();
        if !is_sure {
            self.turns[turn].goes_first = false;
            device.rest = (now - device.owed_since).min(MAX_BACKLOG) + self.timeout;
            device.rest_until = now + device.rest;
            device.restarts_left = MAX_RESTARTS;
        }
        is_sure
    }

    /// Ends a turn that was answered. Tells whether `refusal` is final, and not left to smaller blocks.
    pub fn answered(&mut self, turn: usize, refusal: Option<Exception>, now: Moment) -> bool {
        let parts = refusal
            .filter(|refusal| refusal.blames_the_span())
            .and_then(|_| self.block(turn).split());
        if let Some(parts) = parts {
            let due = self.turns[turn].due;
            self.turns.splice(
                turn..=turn,
                parts.into_iter().map(|block| Turn::new(block, due)),
            );
            return false;
        }
        self.turns[turn].misses = 0;
        self.end_turn(turn, refusal.map(Failure::Refusal), now);
        true
    }

    /// Ends a turn that timed out.
    pub fn missed(&mut self, turn: usize, failure: Failure, now: Moment) {
        let span = self.block(turn).span;
        let device = self.devices.entry(span.device).or_default();
        if self.protocol == Protocol::Rtu && !device.owed.contains(&span) {
            if device.owed.is_empty() {
                device.owed_since = Moment(now.0.saturating_sub(self.timeout.as_micros() as u64));
            }
            device.owed.push(span);
        }
        for misses in [&mut device.misses, &mut self.turns[turn].misses] {
            *misses = misses.saturating_add(1);
        }
        self.doubtful_from = now + SHARE * self.timeout;
        self.end_turn(turn, Some(failure), now);
        for turn in &mut self.turns {
            let device = &self.devices[&turn.block.span.device];
            let is_due = turn.due.max(device.rest_until) <= now;
            turn.goes_first = is_due && device.has_answered && device.misses.max(turn.misses) == 0;
        }
    }

    /// Notes bytes that nobody asked for. They may be of a backlog.
    pub fn heard_stray(&mut self, now: Moment) {
        // One whose rest has just ended is next to be asked, so it counts too.
        let is_resting = |device: &&mut Device| {
            device.restarts_left > 0 && now < device.rest_until + self.timeout
        };
        for device in self.devices.values_mut().filter(is_resting) {
            device.restarts_left -= 1;
            device.rest_until = now + device.rest;
        }
    }

    fn end_turn(&mut self, turn: usize, failure: Option<Failure>, now: Moment) {
        let turn = &mut self.turns[turn];
        (turn.failure, turn.goes_first) = (failure, false);
        // Rounds that were missed are not made up for.
        turn.due = (turn.due + self.every).max(now);
    }

    /// The blocks whose last turn went wrong.
    pub fn failures(&self) -> impl Iterator<Item = (&Block, Failure)> {
        self.turns
            .iter()
            .filter_map(|turn| Some((&turn.block, turn.failure?)))
    }
}

impl Turn {
    fn new(block: Block, due: Moment) -> Self {
        Self {
            block,
            due,
            misses: 0,
            failure: None,
            goes_first: false,
        }
    }
}
