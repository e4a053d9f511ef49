//! The real binary on free ports, and the ways to talk to it.

mod daemon;
mod files;
mod http;
mod panel;
#[cfg(target_os = "linux")]
mod parts;
mod pty;
mod sources;
#[cfg(target_os = "linux")]
mod tty;
mod viewer;
mod webhook;

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub use daemon::{Daemon, Launch};
pub use files::Outcome;
pub use http::Reply;
pub use panel::{FakePanel, Fault};
#[cfg(target_os = "linux")]
pub use parts::parquet_rows;
pub use pty::Pty;
#[cfg(target_os = "linux")]
pub use tty::Tty;
pub use viewer::Viewer;
pub use webhook::Webhook;

/// Long enough for a machine that is busy with other things. Nothing that works waits for it.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The binary, clear of the user's own token.
pub fn blockgauge() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_blockgauge"));
    command.env_remove("BLOCKGAUGE_TOKEN");
    command
}

/// Waits until `look` finds something.
#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        sleep((start.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
