//! The ways in which a test ends.

use std::sync::Arc;

/// Why a test's steps are over.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ending {
    /// Its last step is done.
    Completed,
    Aborted,
    /// An alarm tripped on this channel.
    Alarm(Arc<str>),
    /// A person or an alarm sent this command.
    Command(String),
    RecordingStopped,
    /// Ctrl-C or SIGTERM.
    Shutdown,
    /// It cannot go on, for this reason.
    Failed(String),
}

impl Ending {
    pub fn unsent(command: &str, cause: &str) -> Self {
        Self::Failed(format!("{command:?} was not sent: {cause}"))
    }

    pub fn internal_error() -> Self {
        Self::Failed("Blockgauge had an internal error".to_owned())
    }

    /// Says why the test ended early, if it did.
    pub fn reason(&self) -> Option<String> {
        Some(match self {
            Self::Completed => return None,
            Self::Aborted => "it was aborted".to_owned(),
            Self::Alarm(channel) => format!("an alarm tripped on {channel}"),
            Self::Command(name) => format!("a person or an alarm sent {name:?}"),
            Self::RecordingStopped => "its recording was stopped".to_owned(),
            Self::Shutdown => "Blockgauge was stopped".to_owned(),
            Self::Failed(reason) => reason.clone(),
        })
    }
}
