//! Schedules the polling of blocks, so that a silent device does not starve the others.
//!
//! An RTU answer does not say which request it belongs to. After a time-out, an answer that could
//! be the late one is therefore discarded, and its device is not polled until its backlog must have
//! cleared.

use std::time::Duration;

use foldhash::HashMap;

use super::block::Block;
use super::register::Span;
use super::request::{Exception, Mismatch, Protocol};
use crate::base::clock::Moment;

/// After this many time-outs in a row, a block or a device is unresponsive, and gets only a share
/// of the line.
const UNRESPONSIVE_AFTER: u8 = 2;
/// After a time-out, the responsive blocks have the line to themselves for this many times as long.
const SHARE: u32 = 4;
/// The longest wait for a device's backlog, in addition to the time-out.
const MAX_BACKLOG: Duration = Duration::from_secs(5);
/// How often stray bytes may restart that wait, so that a noisy line cannot extend it for ever.
const MAX_RESTARTS: u8 = 4;
/// The waits before a busy device is asked again. After the last, it has until its next turn.
pub const BUSY_WAITS: [Duration; 4] = [
    Duration::from_millis(25),
    Duration::from_millis(75),
    Duration::from_millis(200),
    Duration::from_millis(600),
];

pub struct Schedule {
    turns: Vec<Turn>,
    devices: HashMap<u8, Device>,
    every: Duration,
    timeout: Duration,
    protocol: Protocol,
    /// Until this time, only responsive blocks are polled.
    retry_from: Moment,
}

/// The polling state of one block.
struct Turn {
    block: Block,
    due: Moment,
    misses: u8,
    /// How often in a row the device was busy, and when it may be asked again.
    busy: (usize, Moment),
    failure: Option<Failure>,
    /// Whether it has priority: it is responsive, and has had to wait through another block's
    /// time-out.
    goes_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Silence,
    Damage,
    Mismatch(Mismatch),
    Refusal(Exception),
}

#[derive(Default)]
struct Device {
    has_answered: bool,
    misses: u8,
    /// The reads that timed out and may still be answered, and when the first of them was sent.
    pending: Vec<Span>,
    pending_since: Moment,
    /// The device is not polled before this time. A stray answer restarts the wait, a limited
    /// number of times.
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
            retry_from: now,
        }
    }

    /// Returns the index of the next turn, and when it is due.
    pub fn next(&self) -> Option<(usize, Moment)> {
        let device = |turn: &Turn| &self.devices[&turn.block.span.device];
        let is_unresponsive =
            |turn: &Turn| turn.misses.max(device(turn).misses) >= UNRESPONSIVE_AFTER;
        let any_answers = !self.turns.iter().all(is_unresponsive);
        let start = |turn: &Turn| {
            let start = turn.due.max(turn.busy.1).max(device(turn).rest_until);
            if any_answers && is_unresponsive(turn) {
                start.max(self.retry_from)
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

    /// Notes an answer, and returns whether it certainly belongs to this turn. If not, the turn is
    /// repeated.
    pub fn is_believed(&mut self, turn: usize, now: Moment) -> bool {
        let span = self.block(turn).span;
        let device = self.devices.entry(span.device).or_default();
        (device.has_answered, device.misses) = (true, 0);
        let looks_alike = |pending: &Span| {
            *pending != span && (pending.area, pending.bytes()) == (span.area, span.bytes())
        };
        let has_twin = || {
            self.turns
                .iter()
                .any(|turn| turn.block.span.device == span.device && looks_alike(&turn.block.span))
        };
        // If another block's answers look the same, even this block's own late answer is unsafe:
        // the answer to the new request is still to come, and would be mistaken for the other
        // block's.
        let is_sure = !device
            .pending
            .iter()
            .any(|pending| looks_alike(pending) || (*pending == span && has_twin()));
        device.pending.clear();
        if !is_sure {
            self.turns[turn].goes_first = false;
            device.rest = (now - device.pending_since).min(MAX_BACKLOG) + self.timeout;
            device.rest_until = now + device.rest;
            device.restarts_left = MAX_RESTARTS;
        }
        is_sure
    }

    /// Ends a turn that was answered. Returns `false` if the answer says nothing about the values:
    /// the device is busy, or a refused block was split into smaller ones to retry.
    pub fn answered(&mut self, turn: usize, refusal: Option<Exception>, now: Moment) -> bool {
        if let Some(refusal) = refusal.filter(|refusal| refusal.is_busy()) {
            self.postpone(turn, refusal, now);
            return false;
        }
        self.turns[turn].busy.0 = 0;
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

    /// Ends a turn in which a gateway could not reach the device, which counts as silence. Returns
    /// whether that has happened often enough in a row to be a fault.
    pub fn unreachable(&mut self, turn: usize, report: Exception, now: Moment) -> bool {
        self.missed(turn, Failure::Refusal(report), now);
        self.turns[turn].misses >= UNRESPONSIVE_AFTER
    }

    /// Ends a turn that timed out.
    pub fn missed(&mut self, turn: usize, failure: Failure, now: Moment) {
        let span = self.block(turn).span;
        let device = self.devices.entry(span.device).or_default();
        if self.protocol == Protocol::Rtu && !device.pending.contains(&span) {
            if device.pending.is_empty() {
                device.pending_since =
                    Moment(now.0.saturating_sub(self.timeout.as_micros() as u64));
            }
            device.pending.push(span);
        }
        for misses in [&mut device.misses, &mut self.turns[turn].misses] {
            *misses = misses.saturating_add(1);
        }
        self.retry_from = now + SHARE * self.timeout;
        self.end_turn(turn, Some(failure), now);
        for turn in &mut self.turns {
            let device = &self.devices[&turn.block.span.device];
            let is_due = turn.due.max(turn.busy.1).max(device.rest_until) <= now;
            turn.goes_first = is_due && device.has_answered && device.misses.max(turn.misses) == 0;
        }
    }

    /// Notes bytes that came without a request. They may be part of a device's backlog.
    pub fn heard_stray(&mut self, now: Moment) {
        // A device whose wait has just ended is about to be polled, so it counts too.
        let is_resting = |device: &&mut Device| {
            device.restarts_left > 0 && now < device.rest_until + self.timeout
        };
        for device in self.devices.values_mut().filter(is_resting) {
            device.restarts_left -= 1;
            device.rest_until = now + device.rest;
        }
    }

    /// Repeats a turn soon, or ends it if the device has been busy for long.
    fn postpone(&mut self, index: usize, refusal: Exception, now: Moment) {
        let turn = &mut self.turns[index];
        (turn.misses, turn.goes_first) = (0, false);
        match BUSY_WAITS.get(turn.busy.0) {
            Some(&wait) => turn.busy = (turn.busy.0 + 1, now + wait.min(self.every)),
            None => self.end_turn(index, Some(Failure::Refusal(refusal)), now),
        }
    }

    fn end_turn(&mut self, turn: usize, failure: Option<Failure>, now: Moment) {
        let turn = &mut self.turns[turn];
        (turn.failure, turn.goes_first) = (failure, false);
        // Missed rounds are skipped, not made up.
        turn.due = (turn.due + self.every).max(now);
    }

    /// Returns the blocks whose last turn failed.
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
            busy: (0, due),
            failure: None,
            goes_first: false,
        }
    }
}
