//! The process that a subcommand runs in: signals, standard output, resource limits and the exit
//! status.

use std::io::{self, Write};
use std::process::ExitCode;

use super::log;

/// A subcommand's failure, with its exit status.
#[derive(Debug)]
pub(crate) struct Exit {
    status: u8,
    error: anyhow::Error,
}

impl Exit {
    /// Creates a failure with status 2, for wrong usage or an unusable file.
    pub fn usage(error: impl Into<anyhow::Error>) -> Self {
        Self {
            status: 2,
            error: error.into(),
        }
    }

    /// Returns the cause, for a subcommand that has exit statuses of its own.
    pub fn into_error(self) -> anyhow::Error {
        self.error
    }

    /// Prints the error as one line, and returns the exit status.
    pub fn report(&self) -> ExitCode {
        // A name from a file or a flag must not reach the terminal as a control sequence.
        let line = format!("{:#}", self.error).replace(char::is_control, " ");
        log::line(format_args!("blockgauge: {line}"));
        self.status.into()
    }
}

/// Any other failure has status 1.
impl<E: Into<anyhow::Error>> From<E> for Exit {
    fn from(error: E) -> Self {
        Self {
            status: 1,
            error: error.into(),
        }
    }
}

/// Returns a future that completes on Ctrl-C or SIGTERM, or when the terminal closes. Signals are caught from this call on, even
/// before it is polled.
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate, mut hangup) = {
        use std::io::IsTerminal;

        use tokio::signal::unix::{SignalKind, signal};
        // `nohup` redirects the output, and its process must go on ignoring a hangup.
        let has_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            has_terminal
                .then(|| signal(SignalKind::hangup()))
                .transpose()?,
        )
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate, mut hangup) = (
        tokio::signal::windows::ctrl_c()?,
        tokio::signal::windows::ctrl_break()?,
        Some(tokio::signal::windows::ctrl_close()?),
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    })
}

/// Prints a line. Unlike `println!`, it does not panic if standard output is closed.
pub(crate) fn announce(line: impl std::fmt::Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// Raises the limit on open files to `wanted`, or as far as the system allows.
#[cfg(unix)]
pub(crate) fn allow_descriptors(wanted: u32) -> nix::Result<()> {
    use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};

    let (present, most) = getrlimit(RLIMIT_NOFILE)?;
    setrlimit(RLIMIT_NOFILE, present.max(wanted.into()).min(most), most)
}
