//! What other threads tell a running test: that it must end, the answer to its question, and when to wake.
//!
//! The lock here is only ever held for a moment, so it may be taken under the bench's lock or a port's.

use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::ending::Ending;
use crate::base::clock::Moment;

/// Bounds the list of commands while a `finally` is retried for long.
const MAX_COMMANDS_KEPT: usize = 16;

#[derive(Default)]
pub(super) struct Signals {
    state: Mutex<State>,
    woken: Condvar,
}

#[derive(Default)]
struct State {
    ending: Option<Ending>,
    /// The commands that have reached their devices since the ending.
    sent_since: Vec<String>,
    /// When the daemon began to shut down.
    shutdown: Option<Moment>,
    /// The number of the question that waits for an answer.
    question: Option<u64>,
    answer: Option<bool>,
    is_woken: bool,
}

impl Signals {
    fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        let mut state = self.state.lock();
        state.is_woken = true;
        self.woken.notify_one();
        change(&mut state)
    }

    /// Ends the test, so that no step's command is sent from now on. The first ending stands, and is returned.
    pub fn end(&self, ending: Ending) -> Ending {
        self.change(|state| {
            state.question = None;
            state.ending.get_or_insert(ending).clone()
        })
    }

    /// Fails once the test must end.
    pub fn check(&self) -> Result<(), Ending> {
        self.state.lock().ending.clone().map_or(Ok(()), Err)
    }

    /// Ends the test because the daemon is shutting down.
    pub fn shut_down(&self, now: Moment) {
        self.state.lock().shutdown.get_or_insert(now);
        self.end(Ending::Shutdown);
    }

    /// Returns when the daemon began to shut down, if it has.
    pub fn shutdown(&self) -> Option<Moment> {
        self.state.lock().shutdown
    }

    /// Notes that a command has reached its device.
    pub fn note_sent(&self, command: &str) {
        let state = &mut *self.state.lock();
        if state.ending.is_some() && state.sent_since.len() < MAX_COMMANDS_KEPT {
            state.sent_since.push(command.to_owned());
            state.is_woken = true;
            self.woken.notify_one();
        }
    }

    /// Whether `command` has reached its device since the ending.
    pub fn was_sent(&self, command: &str) -> bool {
        self.state.lock().sent_since.iter().any(|it| it == command)
    }

    /// Opens the question with this number, or closes the one that is open.
    pub fn set_question(&self, number: Option<u64>) {
        let state = &mut *self.state.lock();
        (state.question, state.answer) = (number, None);
    }

    /// Answers the question with this number, and returns whether it was waiting for an answer.
    pub fn answer(&self, number: u64, yes: bool) -> bool {
        self.change(|state| {
            let is_open = state.question.take_if(|open| *open == number).is_some();
            state.answer = is_open.then_some(yes).or(state.answer);
            is_open
        })
    }

    pub fn given_answer(&self) -> Option<bool> {
        self.state.lock().answer
    }

    pub fn wake(&self) {
        self.change(|_| ());
    }

    /// Blocks for at most `patience`. Returns whether there has been a signal since the last call.
    pub fn wait(&self, patience: Duration) -> bool {
        let mut state = self.state.lock();
        if !state.is_woken && !patience.is_zero() {
            self.woken.wait_for(&mut state, patience);
        }
        std::mem::take(&mut state.is_woken)
    }
}
