//! Runs Blockgauge and its peers side by side, and prints a table.
//!
//! `cargo bench --bench peers [-- ROW...]`. It needs Debian, two cores and npm, and runs in a
//! network namespace that has only loopback. `docs/performance.md` gives the method.

mod audience;
mod bare;
mod contenders;
mod fetch;
mod load;
mod rows;
#[path = "../support/mod.rs"]
mod support;
mod table;

use std::env;
use std::process::Command;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use rows::Row;

/// The core of the senders and the viewers.
const LOAD_CORE: &str = "1";
/// The core of whatever is measured.
const RECEIVER_CORE: &str = "0";

#[derive(Parser)]
struct Options {
    /// The rows to measure; by default all.
    rows: Vec<Row>,
    /// How often to measure each. The table has the median and the range.
    #[arg(long, default_value_t = 3)]
    runs: u32,
    /// This process is in the namespace.
    #[arg(long, hide = true)]
    inside: bool,
    /// This process is the bare receiver.
    #[arg(long, hide = true)]
    bare: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let rows = if options.rows.is_empty() {
        Row::value_variants()
    } else {
        &options.rows
    };
    if options.bare {
        return bare::receive();
    }
    if !options.inside {
        let in_browser = [Row::Browser, Row::HistoryTab, Row::Wall];
        fetch::peers(in_browser.iter().any(|row| rows.contains(row)))?;
        let mut inside = Command::new("unshare");
        inside.args([
            "--map-root-user",
            "--net",
            "taskset",
            "--cpu-list",
            LOAD_CORE,
        ]);
        return fetch::run(
            inside
                .arg(env::current_exe()?)
                .arg("--inside")
                .args(env::args_os().skip(1)),
        );
    }
    fetch::run(Command::new("ip").args(["link", "set", "lo", "up"]))?;
    rlimit::increase_nofile_limit(u64::MAX)?;
    table::print_head();
    rows.iter()
        .try_for_each(|row| table::print_runs(options.runs, || row.measure()))
}
