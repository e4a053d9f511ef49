//! A serial device that is plugged in, talks, and is pulled in mid-line.

use std::fs;
use std::os::fd::AsFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use serial2::SerialPort;

use crate::support::{Daemon, until};

/// The port's name in the soak's folder.
pub const PORT: &str = "ttySOAK";

pub struct Cable {
    path: PathBuf,
    random: Rng,
    pub samples: u64,
    pub replugs: u64,
}

impl Cable {
    pub fn new(folder: &Path, seed: u64) -> Self {
        Self {
            path: folder.join(PORT),
            random: Rng::with_seed(seed),
            samples: 0,
            replugs: 0,
        }
    }

    /// Leaves the port unplugged.
    pub fn run(&mut self, daemon: &Daemon, end: Instant) -> Result<()> {
        while Instant::now() < end {
            let (device, port) = SerialPort::pair()?;
            symlink(nix::unistd::ttyname(port.as_fd())?, &self.path)?;
            drop(port);
            until("the port to open", || {
                Ok(daemon.source(PORT)?["state"] != "lost")
            })?;

            for line in 0..self.random.u32(20..150) {
                device.write_all(format!("volts: {line} V, amps: 0.5 A\r\n").as_bytes())?;
                self.samples += 2;
                sleep(Duration::from_millis(20));
            }
            device.write_all(b"volts: 1")?;
            // What the daemon has not yet read goes with the cable.
            until("the port's samples", || {
                Ok(daemon.source(PORT)?["samples"] == self.samples)
            })?;

            fs::remove_file(&self.path)?;
            drop(device);
            until("the port to be lost", || {
                Ok(daemon.source(PORT)?["state"] == "lost")
            })?;
            self.replugs += 1;
        }
        Ok(())
    }
}
