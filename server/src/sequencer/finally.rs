//! Sends a test's `finally`, and keeps trying the commands that fail.

use std::time::Duration;

use super::commands::PreparedCommand;
use super::ending::Ending;
use super::rig::Rig;
use super::signals::Signals;

/// The name of the alarm that is active while a command of `finally` has not gone.
pub(super) const ALARM_NAME: &str = "[finally]";
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// How long a daemon that is shutting down keeps trying. Its next start goes on.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(2);

/// The commands that have yet to go.
pub(super) struct Finally<'a> {
    pending: Vec<&'a PreparedCommand>,
    /// Why the first of them failed, once they have been tried.
    pub failure: Option<String>,
}

impl<'a> Finally<'a> {
    pub fn of(commands: &'a [PreparedCommand]) -> Self {
        Self {
            pending: commands.iter().collect(),
            failure: None,
        }
    }

    pub fn is_sent(&self) -> bool {
        self.pending.is_empty()
    }

    /// Tries each pending command in order. One that fails does not hold back the others.
    pub fn attempt(&mut self, rig: &mut impl Rig) {
        let (outcomes, mut failure) = (rig.send_finally(&self.pending), None);
        for (command, outcome) in std::mem::take(&mut self.pending).into_iter().zip(outcomes) {
            if let Err(cause) = outcome {
                failure = failure.or(Ending::unsent(&command.name, &cause).reason());
                self.pending.push(command);
            }
        }
        if failure != self.failure {
            rig.bench(|bench, now| bench.report_failure(ALARM_NAME, failure.as_deref(), now));
            rig.show_unsent(failure.as_deref());
            self.failure = failure;
        }
    }

    /// Waits a little, and tries again.
    pub fn retry(&mut self, rig: &mut impl Rig) {
        let next = rig.now() + RETRY_INTERVAL;
        while rig.now() < next {
            rig.sleep(next);
        }
        self.attempt(rig);
    }

    /// Retries until all have gone, or the daemon has to exit.
    pub fn persist(&mut self, rig: &mut impl Rig, signals: &Signals) {
        let must_exit = |now| {
            signals
                .shutdown()
                .is_some_and(|it| now >= it + SHUTDOWN_PATIENCE)
        };
        while !self.is_sent() && !must_exit(rig.now()) {
            self.retry(rig);
        }
    }
}
