//! What a command shares with its process: signals, standard output, and failing with one line and a status.

use std::io::{self, Write};
use std::process::ExitCode;

use super::log;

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

    pub fn report(&self) -> ExitCode {
        // A name from a file or a flag must not reach the terminal as a control sequence.
        let line = format!("{:#}", self.error).replace(char::is_control, " ");
        log::line(format_args!("blockgauge: {line}"));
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

/// Comes with Ctrl-C or SIGTERM, from this call on.
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_close()?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Prints a line, even if nobody reads standard output any more.
pub(crate) fn announce(line: impl std::fmt::Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// Lets the process have `wanted` files open, or as many as the system allows.
#[cfg(unix)]
pub(crate) fn allow_descriptors(wanted: u32) -> nix::Result<()> {
    use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};

    let (present, most) = getrlimit(RLIMIT_NOFILE)?;
    setrlimit(RLIMIT_NOFILE, present.max(wanted.into()).min(most), most)
}
