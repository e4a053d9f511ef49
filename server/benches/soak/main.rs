//! Abuses real daemons for a bounded time. Each [`Part`] has a daemon of its own.
//!
//! `cargo bench --bench soak` takes 30 minutes; `cargo test --bench soak -- --for 20s` is the short form. It needs Linux.

mod cable;
mod crashes;
mod editor;
mod instruments;
#[allow(dead_code, reason = "the daemon's tests use the rest")]
#[path = "../../tests/daemon/support/panel.rs"]
mod panel;
mod rules;
mod senders;
mod station;
mod supply;
#[path = "../support/mod.rs"]
mod support;
mod viewers;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Parser, ValueEnum};

use cable::Cable;
use editor::{Editor, HISTORY_BYTES};
use instruments::Instruments;
use senders::Senders;
use station::{Station, Upset};
use support::{Daemon, bytes_in, until};
use viewers::Crowd;

/// The daemon is measured at rest after each.
const ROUNDS: u32 = 10;
/// After these, tables are full and buffers have their size.
const WARM_UP_ROUNDS: u32 = 4;
/// The list of runs keeps 4 KiB for each. Its copies for requests leave about twice that free in the allocator's arenas.
const MIB_PER_RUN: f64 = 16.0 / 1024.0;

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
    /// The daemons to run, side by side.
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "inputs,steady,killed,history"
    )]
    parts: Vec<Part>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// Gets every kind of input and viewer, and must count every sample and stay flat.
    Inputs,
    /// A test station that must keep the safety rules and stay flat.
    Steady,
    /// A test station that must keep the safety rules while it is killed at random moments.
    Killed,
    /// Is killed at random moments, and must keep its history.
    History,
}

impl Part {
    fn run(self, folder: &Path, options: &Options) -> Result<()> {
        fs::create_dir(folder)?;
        match self {
            Self::Inputs => abuse_inputs(folder, options),
            Self::Steady => run_station(folder, Upset::GENTLE, options),
            Self::Killed => run_station(folder, Upset::FATAL, options),
            Self::History => {
                let kills = crashes::run(folder, *options.duration, options.seed)?;
                println!("passed: the history outlived {kills} kills");
                Ok(())
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Footprint {
    /// Without the program's code, which the kernel maps in and drops as it likes.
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
            memory: process.own_memory()?,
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
                scope.spawn(|| self.senders.run(daemon, end).context("sending")),
                scope.spawn(|| self.cable.run(daemon, end).context("the serial port")),
                scope.spawn(|| self.instruments.run(daemon, end).context("the instruments")),
                scope.spawn(|| self.crowd.run(daemon, end).context("viewing")),
                scope.spawn(|| self.editor.run(daemon, end).context("reloading")),
            ];
            actors.into_iter().try_for_each(join)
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

fn join<T>(actor: ScopedJoinHandle<'_, Result<T>>) -> Result<T> {
    actor.join().map_err(|_| anyhow!("an actor panicked"))?
}

fn main() -> Result<()> {
    let options = &Options::parse();
    let mut folder = tempfile::tempdir()?;
    let outcomes = thread::scope(|scope| {
        let threads = Vec::from_iter(options.parts.iter().map(|&part| {
            let folder = folder.path().join(format!("{part:?}").to_lowercase());
            scope.spawn(move || {
                let outcome = part.run(&folder, options);
                outcome.inspect_err(|error| eprintln!("failed: {part:?}: {error:#}"))
            })
        }));
        Vec::from_iter(threads.into_iter().map(join))
    });
    if outcomes.iter().any(Result::is_err) {
        folder.disable_cleanup(true);
        bail!(
            "the soak failed, and its files are in {}",
            folder.path().display()
        );
    }
    Ok(())
}

fn run_station(folder: &Path, upsets: &'static [Upset], options: &Options) -> Result<()> {
    let start = Instant::now();
    let mut station = Station::new(folder.to_owned(), upsets, options.seed)?;
    station.run(start + *options.duration * WARM_UP_ROUNDS / ROUNDS)?;
    let (warm, warm_runs) = (Footprint::of(&station.daemon)?, station.serial);
    if start.elapsed() < *options.duration {
        station.run(start + *options.duration)?;
    }
    let Station {
        daemon,
        verdicts,
        kills,
        resumed,
        envelopes,
        panel,
        ..
    } = &station;
    if *kills == 0 {
        println!(
            "a station went from {warm:?} to {:?}",
            Footprint::of(daemon)?
        );
        let listed = f64::from(station.serial - warm_runs) * MIB_PER_RUN;
        check_flat(daemon, warm, options.slack + listed)?;
    }
    println!(
        "passed: a station had the verdicts {verdicts:?} and made {envelopes} envelopes, through {kills} kills; {resumed} tests resumed, and its panel was linked {} times",
        panel.counts().links
    );
    Ok(())
}

fn abuse_inputs(folder: &Path, options: &Options) -> Result<()> {
    let instruments = Instruments::new(options.seed)?;
    let editor = Editor::new(folder, instruments.sources()?);
    let daemon = Daemon::start(Command::new(Daemon::BINARY), folder, &editor.bench_file())?;
    let mut soak = Soak {
        daemon: &daemon,
        senders: Senders::new(daemon.udp, options.seed)?,
        cable: Cable::new(folder, options.seed),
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
        let disk = bytes_in(&folder.join("state.history"))?;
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
    println!(
        "passed: every sample counted, through {} bad records, {} new names, {} viewers, {} replugs, {} hang-ups and {} reloads",
        senders.garbage,
        senders.names,
        crowd.visits,
        cable.replugs,
        instruments.hang_ups,
        editor.saves,
    );
    Ok(())
}
