//! Counts instructions with Valgrind. Unlike a time, the count does not depend on the machine's load.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// Runs this program again with `variable` set, and returns the instructions of it and its children.
pub fn count((variable, value): (&str, &str)) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let output = Command::new("valgrind")
        .args([
            "--tool=cachegrind",
            "--cache-sim=no",
            "--trace-children=yes",
        ])
        .arg(format!(
            "--cachegrind-out-file={}/%p",
            folder.path().display()
        ))
        .arg(env::current_exe()?)
        .env(variable, value)
        .output()
        .context("cannot run valgrind")?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let mut total = 0.0;
    for entry in fs::read_dir(folder.path())? {
        let profile = fs::read_to_string(entry?.path())?;
        let (_, summary) = profile
            .rsplit_once("summary:")
            .context("a profile has no summary")?;
        total += summary.trim().parse::<f64>()?;
    }
    Ok(total)
}
