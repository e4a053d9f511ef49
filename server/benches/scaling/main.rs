//! What ten times the size costs, and what it costs a sample that it does not concern.
//!
//! `cargo bench --bench scaling` times each kind of work. `cargo test --bench scaling` counts its
//! instructions instead, and fails if they grow faster than the size.

mod benches;
mod instructions;
mod logs;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

use anyhow::{Context, Result, ensure};

const IS_MEASURED: bool = !cfg!(debug_assertions);
const N: usize = if IS_MEASURED { 1000 } else { 50 };
/// The quickest of these counts, since nothing makes a run quicker than it is.
const RUNS: usize = 7;
/// An event costs more once the log of 200 is full, so even the small size must fill it.
const ALARMS: usize = if IS_MEASURED { N } else { 200 };
const SAMPLES: usize = if IS_MEASURED { 500_000 } else { 100 };

/// Does its work at a size, and gives the bench that this leaves, if it has one.
type Work = fn(usize) -> Result<(Duration, Option<benches::Rig>)>;

const ROWS: [(&str, usize, Work); 7] = [
    ("Channels: admit and list them", N, benches::channels),
    ("Rules by name: load, edit, reload", N, benches::named_rules),
    ("Rules by glob: the same", N, benches::glob_rules),
    (
        "Expressions: load, compute each",
        N / 2,
        benches::expressions,
    ),
    ("Alarms: trip, list, acknowledge", ALARMS, benches::alarms),
    ("Recordings: check a folder", N / 5, logs::takes),
    ("Columns: check a log", N * 2 / 5, logs::columns),
];

/// Has this process do one run, as `ROW SIZE`.
const ONE_RUN: &str = "SCALING_RUN";

fn main() -> Result<()> {
    if let Ok(run) = env::var(ONE_RUN) {
        let (row, size) = run.split_once(' ').context("no size")?;
        return run_once(ROWS[row.parse::<usize>()?].2, size.parse()?);
    }
    if !IS_MEASURED {
        return check_growth();
    }
    println!(
        "| Work | N | At N, ms | At 10 N, ms | Ratio | Another sample at N, ns | At 10 N, ns |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (row, (name, size, _)) in ROWS.into_iter().enumerate() {
        let (small, sample_at_small) = measure(row, size)?;
        let (large, sample_at_large) = measure(row, 10 * size)?;
        let ratio = large / small;
        println!(
            "| {name} | {size} | {small:.2} | {large:.2} | {ratio:.1} | {sample_at_small} | {sample_at_large} |"
        );
    }
    Ok(())
}

/// Fails if an item costs more instructions at ten times the size.
fn check_growth() -> Result<()> {
    /// Leaves room for sorting and trees, whose cost for an item grows with the size's logarithm.
    const MOST_GROWTH: f64 = 1.25;
    for (row, (name, size, _)) in ROWS.into_iter().enumerate() {
        let count = |size: usize| instructions::count((ONE_RUN, &format!("{row} {size}")));
        // Differences leave out the cost of starting, which would hide the growth.
        let (once, twice, tenfold) = (count(size)?, count(2 * size)?, count(10 * size)?);
        let (small, large) = (
            (twice - once) / size as f64,
            (tenfold - twice) / (8 * size) as f64,
        );
        println!(
            "{name}: {small:.0} instructions an item from {size} on, {large:.0} up to ten times that"
        );
        ensure!(
            large <= small * MOST_GROWTH,
            "\"{name}\" grows faster than its size"
        );
    }
    Ok(())
}

/// The milliseconds of the work, and the nanoseconds of a sample afterwards.
///
/// Each run is a process of its own. Otherwise the small size would reuse the last run's memory,
/// while the large one has to get its pages from the system.
fn measure(row: usize, size: usize) -> Result<(f64, String)> {
    let (mut works, mut samples) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let mut run = Command::new(env::current_exe()?);
        run.env(ONE_RUN, format!("{row} {size}"))
            .stderr(Stdio::inherit());
        let output = run.output()?;
        ensure!(output.status.success(), "a run failed");
        let (work, sample): (Duration, Option<Duration>) = serde_json::from_slice(&output.stdout)?;
        works.push(work);
        samples.extend(sample);
    }
    let each = |all: Duration| format!("{:.0}", all.as_secs_f64() * 1e9 / SAMPLES as f64);
    let work = works.into_iter().min().unwrap_or_default();
    let sample = samples.into_iter().min().map(each).unwrap_or_default();
    Ok((work.as_secs_f64() * 1e3, sample))
}

fn run_once(work: Work, size: usize) -> Result<()> {
    let (took, mut rig) = work(size)?;
    let start = Instant::now();
    if let Some(rig) = &mut rig {
        rig.send(std::iter::repeat_n("unconcerned", SAMPLES), 1.0)?;
    }
    let samples = rig.as_ref().map(|_| start.elapsed());
    Ok(serde_json::to_writer(io::stdout(), &(took, samples))?)
}
