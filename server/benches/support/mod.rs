//! What the benchmark and the soak share: the real daemon, and text in each format.

#![allow(dead_code, reason = "each program uses a part")]

mod daemon;
mod process;
mod writing;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

pub use daemon::Daemon;
pub use process::Process;
pub use writing::{CHANNELS, FORMATS, write_record};

/// Asks `condition` until it holds, for a minute at most.
pub fn until(what: &str, mut condition: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !condition()? {
        if start.elapsed() > Duration::from_secs(60) {
            bail!("gave up waiting for {what}");
        }
        let pause =
            (start.elapsed() / 2).clamp(Duration::from_millis(20), Duration::from_millis(100));
        std::thread::sleep(pause);
    }
    Ok(())
}

/// The size of the files in `folder` and below it.
pub fn bytes_in(folder: &std::path::Path) -> Result<u64> {
    let sizes = std::fs::read_dir(folder)?.map(|entry| {
        let entry = entry?;
        match entry.metadata()? {
            found if found.is_dir() => bytes_in(&entry.path()),
            found => Ok(found.len()),
        }
    });
    sizes.sum()
}

/// A client that goes to loopback whatever proxy the environment names.
pub fn http() -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .timeout_global(Some(Duration::from_secs(60)));
    config.build().new_agent()
}
