//! How a command fails: with one line, and an exit status.

use std::process::ExitCode;

/// The end of a command that did not succeed.
#[derive(Debug)]
pub(crate) struct Exit {
    status: u8,
    error: anyhow::Error,
}

impl Exit {
    /// Wrong use, or an unusable file.
    pub fn usage(error: impl Into<anyhow::Error>) -> Self {
        Self {
            status: 2,
            error: error.into(),
        }
    }

    /// Its cause, for a command that has statuses of its own.
    pub fn into_error(self) -> anyhow::Error {
        self.error
    }

    pub(super) fn report(&self) -> ExitCode {
        // A name from a file or a flag must not reach the terminal as a control sequence.
        let line = format!("{:#}", self.error).replace(char::is_control, " ");
        eprintln!("blockgauge: {line}");
        self.status.into()
    }
}

/// Any other failure.
impl<E: Into<anyhow::Error>> From<E> for Exit {
    fn from(error: E) -> Self {
        Self {
            status: 1,
            error: error.into(),
        }
    }
}
