//! Abuses a real daemon for a bounded time, and fails unless it counts every sample and stays flat.
//!
//! `cargo bench --bench soak` takes 36 minutes; `cargo test --bench soak -- --for 40s` is the short
//! form. It needs Linux.

mod cable;
mod crashes;
mod editor;
mod instruments;
mod senders;
#[path = "../support/mod.rs"]
mod support;
mod viewers;

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;

use cable::Cable;
use editor::{Editor, HISTORY_BYTES};
use instruments::Instruments;
use senders::Senders;
use support::{Daemon, bytes_in, until};
use viewers::Crowd;

/// The daemon is measured at rest after each.
const ROUNDS: u32 = 10;
/// After these, tables are full and buffers have their size.
const WARM_UP_ROUNDS: u32 = 4;

#[derive(Parser)]
struct Options {
    /// How long the abuse lasts.
    #[arg(long = "for", default_value = "30m")]
    duration: humantime::Duration,
    /// Chooses the garbage, and what the viewers do.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The MiB that the daemon may take beyond its largest size while warming up.
    #[arg(long, default_value_t = 2.0)]
    slack: f64,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Footprint {
    memory: f64,
    threads: usize,
    descriptors: usize,
}

impl Footprint {
    fn max(self, other: Self) -> Self {
        Self {
            memory: self.memory.max(other.memory),
            threads: self.threads.max(other.threads),
            descriptors: self.descriptors.max(other.descriptors),
        }
    }

    fn of(daemon: &Daemon) -> Result<Self> {
        let process = &daemon.process;
        Ok(Self {
            memory: process.memory()?,
            threads: process.threads()?,
            descriptors: process.descriptors()?,
        })
    }
}

struct Soak<'a> {
    daemon: &'a Daemon,
    senders: Senders,
    cable: Cable,
    instruments: Instruments,
    crowd: Crowd,
    editor: Editor,
}

impl Soak<'_> {
    /// Lets everyone loose at once.
    fn abuse(&mut self, duration: Duration) -> Result<()> {
        let (daemon, end) = (self.daemon, Instant::now() + duration);
        thread::scope(|scope| {
            let actors = [
                scope.spawn(|| self.senders.run(end).context("sending")),
                scope.spawn(|| self.cable.run(daemon, end).context("the serial port")),
                scope.spawn(|| self.instruments.run(daemon, end).context("the instruments")),
                scope.spawn(|| self.crowd.run(daemon, end).context("viewing")),
                scope.spawn(|| self.editor.run(daemon, end).context("reloading")),
            ];
            actors
                .into_iter()
                .try_for_each(|actor| actor.join().map_err(|_| anyhow!("an actor panicked"))?)
        })
    }

    /// Waits for quiet, and checks the counts.
    fn rest(&self) -> Result<u64> {
        let daemon = self.daemon;
        let sent = self.senders.samples + self.cable.samples + self.instruments.samples;
        let arrived = until("the samples", || Ok(daemon.count("samples")? >= sent));
        let (counted, dropped) = (daemon.count("samples")?, daemon.count("dropped")?);
        ensure!(
            counted == sent,
            "{sent} samples were sent and {counted} counted; {dropped} datagrams were dropped"
        );
        arrived?;
        let (garbage, rejected) = (
            self.senders.garbage,
            daemon.source(&daemon.udp.to_string())?["rejected"].take(),
        );
        ensure!(
            rejected == garbage,
            "{garbage} bad records were sent and {rejected} rejected"
        );
        // The oldest have made room, and left only their extremes.
        let (numbers, frames) = (daemon.history("number")?, self.instruments.frames);
        if let Some(pair) = numbers.windows(2).find(|pair| pair[0] >= pair[1]) {
            bail!("the history has the frames {pair:?} in this order, of {frames}");
        }
        let newest = (1..=frames).rev().take(1000).map(f64::from);
        let mut kept = numbers.iter().rev();
        for number in newest {
            let found = kept.next();
            ensure!(
                found == Some(&number),
                "the history has {found:?} for frame {number} of {frames}"
            );
        }
        until("the viewers to be gone", || {
            Ok(daemon.count("viewers")? == 0)
        })?;
        // The connection that asked is still closing.
        thread::sleep(Duration::from_millis(300));
        Ok(sent)
    }
}

fn check_flat(daemon: &Daemon, warm: Footprint, slack: f64) -> Result<()> {
    // Idle worker threads linger for some seconds.
    let settled = until("threads and descriptors to fall back", || {
        let now = Footprint::of(daemon)?;
        Ok(now.threads <= warm.threads && now.descriptors <= warm.descriptors)
    });
    let now = Footprint::of(daemon)?;
    let is_flat = settled.is_ok() && now.memory <= warm.memory + slack;
    ensure!(is_flat, "the daemon grew from {warm:?} to {now:?}");
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let folder = tempfile::tempdir()?;
    let instruments = Instruments::new(options.seed)?;
    let editor = Editor::new(folder.path(), instruments.sources()?);
    let daemon = Daemon::start(
        Command::new(Daemon::BINARY),
        folder.path(),
        &editor.bench_file(),
    )?;
    let mut soak = Soak {
        daemon: &daemon,
        senders: Senders::new(daemon.udp, options.seed)?,
        cable: Cable::new(folder.path(), options.seed),
        crowd: Crowd::new(options.seed),
        instruments,
        editor,
    };

    println!("round    samples  memory, MiB  threads  descriptors  history, kB");
    let mut warm = Footprint::default();
    for round in 1..=ROUNDS {
        soak.abuse(*options.duration / ROUNDS)?;
        let samples = soak.rest()?;
        if round <= WARM_UP_ROUNDS {
            warm = warm.max(Footprint::of(&daemon)?);
        } else {
            check_flat(&daemon, warm, options.slack)?;
        }
        let Footprint {
            memory,
            threads,
            descriptors,
        } = Footprint::of(&daemon)?;
        let disk = bytes_in(&folder.path().join("state.history"))?;
        ensure!(
            disk <= HISTORY_BYTES,
            "the history has grown to {disk} bytes"
        );
        println!(
            "{round:5} {samples:10} {memory:12.1} {threads:8} {descriptors:12} {:12}",
            disk / 1000
        );
    }

    let Soak {
        senders,
        cable,
        crowd,
        editor,
        instruments,
        ..
    } = soak;
    let kills = crashes::run(*options.duration / 5, options.seed)?;
    println!(
        "passed: every sample counted, through {} bad records, {} new names, {} viewers, {} replugs, {} hang-ups and {} reloads; the history outlived {kills} kills",
        senders.garbage,
        senders.names,
        crowd.visits,
        cable.replugs,
        instruments.hang_ups,
        editor.saves,
    );
    Ok(())
}
