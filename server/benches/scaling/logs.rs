//! Work on files, by `blockgauge check`. Its time includes the start of the process.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::json;

use crate::benches::Rig;

pub fn takes(size: usize) -> Result<(Duration, Option<Rig>)> {
    const BENCH: &str = "[[channel]]\nname = 'oil'\nalarm_low = 1\n";
    let folder = tempfile::tempdir()?;
    let runs = folder.path().join("runs");
    fs::create_dir(&runs)?;
    for number in 1..=size {
        let start = Timestamp::from_second(1_772_330_400 + 60 * number as i64)?;
        let stem = format!("{number:04}-{}", start.strftime("%Y%m%dT%H%M%SZ"));
        let bench = format!("{stem}.bench-1.toml");
        let first = json!({ "time": start, "kind": "start", "version": 1, "bench": bench });
        let last = json!({ "time": start + Duration::from_millis(500), "kind": "stop", "rows": 1 });
        let rows = format!("time,channel,value,unit\n{start:.6},oil,4,bar\n");
        fs::write(runs.join(bench), BENCH)?;
        fs::write(runs.join(format!("{stem}.0001.csv")), rows)?;
        let events = format!("{first}\n{last}\n");
        fs::write(runs.join(format!("{stem}.events.jsonl")), events)?;
    }
    Ok((check(folder.path(), BENCH, "runs")?, None))
}

pub fn columns(size: usize) -> Result<(Duration, Option<Rig>)> {
    let folder = tempfile::tempdir()?;
    let headings: String = (1..=size).map(|n| format!(",Cell{n}")).collect();
    let row = |second| format!("{second}{}\n", ",3.712".repeat(size));
    let rows: String = (0..10).map(row).collect();
    fs::write(
        folder.path().join("log.csv"),
        format!("time{headings}\n{rows}"),
    )?;
    let bench = format!("[[channel]]\nname = 'cell{{1..{size}}}'\nalarm_high = 50\n");
    Ok((check(folder.path(), &bench, "log.csv")?, None))
}

fn check(folder: &Path, bench: &str, input: &str) -> Result<Duration> {
    fs::write(folder.join("bench.toml"), bench)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_blockgauge"));
    command.current_dir(folder);
    let start = Instant::now();
    let output = command
        .args(["check", "--config", "bench.toml", input])
        .output()?;
    let said = [output.stdout, output.stderr].concat();
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&said)
    );
    Ok(start.elapsed())
}
