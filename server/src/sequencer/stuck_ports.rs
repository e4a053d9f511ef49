//! Keeps a port that takes no more bytes from delaying the `finally` commands to other devices.

use std::sync::OnceLock;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::{Builder, scope};
use std::time::Duration;

use super::commands::PreparedCommand;
use super::ending::Ending;
use super::signals::Signals;
use crate::base::threads::spawn;

/// A write that takes longer than this is left to finish on its own thread.
const PATIENCE: Duration = Duration::from_millis(200);

/// Runs a step's `write` on another thread, and waits for it unless it is slow and the test must end.
pub(super) fn unless_ended<T: Send + 'static>(
    signals: &Signals,
    write: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Ending> {
    let (done, outcome) = channel();
    spawn("test command", move || drop(done.send(write()))).map_err(Ending::Failed)?;
    loop {
        match outcome.recv_timeout(PATIENCE) {
            Ok(outcome) => return Ok(outcome),
            Err(RecvTimeoutError::Timeout) => signals.check()?,
            Err(RecvTimeoutError::Disconnected) => return Err(Ending::internal_error()),
        }
    }
}

/// Calls `deliver` for each command in order, and returns all outcomes. A slow command holds back only the later
/// ones to its own device.
pub(super) fn deliver_all(
    commands: &[&PreparedCommand],
    deliver: impl Fn(&PreparedCommand) -> Result<(), String> + Sync,
) -> Vec<Result<(), String>> {
    let outcomes = vec![OnceLock::new(); commands.len()];
    scope(|scope| {
        for (index, (command, outcome)) in commands.iter().zip(&outcomes).enumerate() {
            let is_same_device = |it: &&PreparedCommand| it.device.is_same_as(&command.device);
            let ahead = commands[..index].iter().rposition(is_same_device);
            let ahead = ahead
                .map(|it| &outcomes[it])
                .filter(|it| it.get().is_none());
            let (deliver, (done, is_done)) = (&deliver, channel());
            let send = move || {
                ahead.map(OnceLock::wait);
                outcome.get_or_init(|| deliver(command));
                done.send(()).ok();
            };
            let thread = Builder::new().name("finally".to_owned());
            if thread.spawn_scoped(scope, send.clone()).is_err() {
                send();
            } else if ahead.is_none() {
                is_done.recv_timeout(PATIENCE).ok();
            }
        }
    });
    Vec::from_iter(outcomes.into_iter().filter_map(OnceLock::into_inner))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_must_end_does_not_wait_for_a_stuck_write() {
        let (signals, (_unstick, stuck)) = (Signals::default(), channel::<()>());
        assert_eq!(unless_ended(&signals, || 7), Ok(7));
        signals.end(Ending::Aborted);
        let outcome = unless_ended(&signals, move || stuck.recv());
        assert_eq!(outcome, Err(Ending::Aborted));
    }
}
