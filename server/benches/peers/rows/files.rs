//! `check` and `export` beside polars and DuckDB, on a CSV log of 20 million values. All of them have both cores.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use jiff::Timestamp;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::contenders::{BENCH_FILE, on_both_cores};
use crate::fetch;
use crate::load::reading;
use crate::support::{CHANNELS, Daemon, Process};
use crate::table::{Target, add_ratio};

const ROWS: i64 = 1_000_000;

/// In seconds.
#[derive(Clone, Copy)]
pub struct Took {
    pub wall: f64,
    cpu: f64,
}

fn write_log(folder: &Path, has_dates: bool) -> Result<PathBuf> {
    let (path, mut random) = (folder.join("log.csv"), Rng::with_seed(1));
    let mut log = BufWriter::new(File::create(&path)?);
    let names = String::from_iter((0..CHANNELS).map(|channel| format!(",c{channel}")));
    writeln!(log, "time{names}")?;
    for row in 0..ROWS {
        let seconds = row as f64 / 1000.0;
        match has_dates {
            true => write!(
                log,
                "{:.3}",
                Timestamp::from_millisecond(1_772_330_400_000 + row)?
            )?,
            false => write!(log, "{seconds:.3}")?,
        }
        for channel in 0..CHANNELS {
            write!(log, ",{:.2}", reading(channel, seconds, &mut random))?;
        }
        writeln!(log)?;
    }
    log.into_inner()?.sync_all()?;
    Ok(path)
}

/// Runs `command` to its end.
pub fn time_of(command: &mut Command) -> Result<Took> {
    let cpu_time = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        anyhow::Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (cpu, start) = (cpu_time()?, Instant::now());
    fetch::run(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
    Ok(Took {
        wall: start.elapsed().as_secs_f64(),
        cpu: cpu_time()? - cpu,
    })
}

fn time_of_peer(job: &str, log: &Path, output: &Path) -> Result<Took> {
    let mut python = on_both_cores(fetch::python());
    python
        .args(["-c", include_str!("../tables.py"), job])
        .args([log, output]);
    let mut python = Process::start(&mut python)?;
    Ok(Took {
        wall: python.word_after("wall:")?.parse()?,
        cpu: python.word_after("cpu:")?.parse()?,
    })
}

fn add_rows(job: &str, ours: Took, (peer, theirs): (&'static str, Took)) {
    let target = Target::AtMost(1.0);
    add_ratio(&format!("{job}, s"), ours.wall, (peer, theirs.wall), target);
    add_ratio("Its CPU time, s", ours.cpu, (peer, theirs.cpu), target);
}

pub fn check() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let bench_file = folder.path().join("bench.toml");
    fs::write(&bench_file, BENCH_FILE)?;
    for (times, has_dates) in [("elapsed times", false), ("ISO dates", true)] {
        let log = write_log(folder.path(), has_dates)?;
        let ours = time_of(
            on_both_cores(Daemon::BINARY)
                .args(["check", "--config"])
                .args([&bench_file, &log]),
        )?;
        for (peer, job) in [("polars", "polars"), ("DuckDB", "duckdb")] {
            let theirs = time_of_peer(job, &log, folder.path())?;
            add_rows(&format!("`check` with {times}"), ours, (peer, theirs));
        }
    }
    Ok(())
}

pub fn export() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let log = write_log(folder.path(), true)?;
    for (format, ending) in [("CSV", "csv"), ("Parquet", "parquet")] {
        let [our_file, their_file] =
            ["ours", "theirs"].map(|name| folder.path().join(name).with_extension(ending));
        let ours = time_of(
            on_both_cores(Daemon::BINARY)
                .arg("export")
                .arg(&log)
                .arg("-o")
                .arg(our_file),
        )?;
        let theirs = time_of_peer("copy", &log, &their_file)?;
        add_rows(&format!("`export` to {format}"), ours, ("DuckDB", theirs));
    }
    Ok(())
}
