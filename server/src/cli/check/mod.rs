//! `blockgauge check`: judges a file, live input or a test by the bench file's limits.

mod live;
mod sequence;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs};

use anyhow::{Context, anyhow, bail};

use crate::base::process::Exit;
use crate::cli::daemon;
use crate::import::{LogFlags, LogPlayer, LogSource, ReadProgress};
use crate::model::config::Config;
use crate::model::verdict_kind::VerdictKind;
use crate::report::{html, junit, text};
use crate::runs::parse_name;
use crate::sequencer::StartRequest;
use crate::setup::Setup;
use crate::verdict::Verdict;

#[derive(Debug, clap::Args)]
#[group(id = "check-flags")]
#[command(
    group = clap::ArgGroup::new("input").required(true),
    override_usage = "blockgauge check --config <FILE> [OPTIONS] <FILE | --for <DURATION> | --test <NAME>>",
    mut_arg("config", |arg| arg.required(true).help("The bench file whose limits apply")),
    mut_arg("http", |arg| arg.help("Serve the viewer here during a live check")),
    mut_arg("state", |arg| arg.help("Where a live check finds the tares [default: in the user's state folder]")),
    mut_arg("demo", |arg| arg.hide(true))
)]
pub(crate) struct Flags {
    /// A recording's folder or one of its files, or a CSV or Parquet log
    #[arg(group = "input", conflicts_with_all = ["udp", "serial", "tcp", "history", "stdin", "lcd", "record", "http", "demo"])]
    file: Option<PathBuf>,
    /// Judge live input for this long, such as 30s or 2h
    #[arg(long = "for", group = "input", value_name = "DURATION", value_parser = humantime::parse_duration, conflicts_with_all = ["demo", "from", "to", "dbc"])]
    duration: Option<Duration>,
    /// Run this [[test]] of the bench file, which sends its commands
    #[arg(long, group = "input", value_name = "NAME", conflicts_with_all = ["demo", "from", "to", "dbc"])]
    test: Option<String>,
    /// A value for one of the test's `fields`; can be repeated
    #[arg(long, value_name = "NAME=VALUE", conflicts_with_all = ["file", "duration"], value_parser = sequence::parse_field)]
    field: Vec<(String, String)>,
    /// The name of a live run, such as a serial number. It is recorded if the bench file has `record`
    #[arg(long, value_name = "TEXT", conflicts_with = "file", allow_hyphen_values = true, value_parser = parse_name)]
    name: Option<String>,
    /// Write the verdict as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report with plots too, as one HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    daemon: daemon::Flags,
    #[command(flatten)]
    log: LogFlags,
}

/// Writes a verdict in one format.
type Report = fn(&Verdict, &mut String) -> fmt::Result;

/// Runs the check. Exit status 1 always means a verdict other than a pass, so every other error gives 2.
pub(crate) async fn run(flags: Flags) -> Result<(), Exit> {
    match check(&flags).await {
        Ok(VerdictKind::Pass) => Ok(()),
        Ok(VerdictKind::Unjudged) => Err(anyhow!("the check had no limit to judge by").into()),
        Ok(VerdictKind::Incomplete) => Err(anyhow!("the check is incomplete").into()),
        Ok(VerdictKind::Fail) => Err(anyhow!("the check failed").into()),
        Err(error) => Err(Exit::usage(error)),
    }
}

/// Judges the input, writes the reports, and returns the verdict.
async fn check(flags: &Flags) -> anyhow::Result<VerdictKind> {
    let bench_file = flags
        .daemon
        .config
        .as_deref()
        .context("--config is needed")?;
    let reports = [
        (&flags.junit, junit::report as Report),
        (&flags.html, html::report),
    ];
    let reports = reports.map(|(path, report)| path.as_deref().zip(Some(report)));
    // The report files are emptied first. That finds an unwritable path before a long run, and an
    // aborted check leaves no old "pass" behind.
    for (path, _) in reports.iter().flatten() {
        let is_same = |input: &Path| {
            fs::canonicalize(input)
                .is_ok_and(|input| fs::canonicalize(path).is_ok_and(|path| path == input))
        };
        if is_same(bench_file) || flags.file.as_deref().is_some_and(is_same) {
            bail!(
                "the report would overwrite {}: name another file",
                path.display()
            );
        }
        save(path, "")?;
    }
    let setup = Setup::load(bench_file);
    if setup.is_err() && flags.file.is_none() {
        daemon::leave_rig_safe(&flags.daemon);
    }
    let setup = setup?;
    let verdict = match (&flags.file, &flags.test) {
        (Some(file), _) => judge_file(file, setup.bench, bench_file, flags)?,
        (_, Some(test)) => judge_test(test, setup, bench_file, flags).await?,
        (None, None) => {
            live::judge(
                flags.daemon.clone(),
                setup,
                bench_file,
                flags.duration.unwrap_or_default(),
                flags.html.is_some(),
                flags.name.clone().filter(|name| !name.is_empty()),
            )
            .await?
        }
    };
    // A closed standard output is no error, since the exit status still gives the verdict.
    let _ = io::stdout().write_all(text::report(&verdict).as_bytes());
    for (path, report) in reports.into_iter().flatten() {
        let mut text = String::new();
        report(&verdict, &mut text)?;
        save(path, &text)?;
    }
    Ok(verdict.kind())
}

fn save(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

async fn judge_test(
    test: &str,
    setup: Setup,
    bench_file: &Path,
    flags: &Flags,
) -> anyhow::Result<Verdict> {
    let request = StartRequest {
        test: test.to_owned(),
        name: flags.name.clone(),
        fields: flags.field.iter().cloned().collect(),
    };
    let recorded = sequence::run(flags.daemon.clone(), setup, request).await?;
    let log = LogSource {
        path: recorded.events.clone(),
        isolates_named_runs: true,
        ..LogSource::default()
    };
    let mut player = LogPlayer::open(&log, ReadProgress::shown("Checking"))?;
    let bench_file = bench_file.display().to_string();
    Verdict::of_log(
        &mut player,
        flags.html.is_some(),
        "Live input".to_owned(),
        bench_file,
    )
}

fn judge_file(
    file: &Path,
    config: Arc<Config>,
    bench_file: &Path,
    flags: &Flags,
) -> anyhow::Result<Verdict> {
    let log = LogSource {
        isolates_named_runs: true,
        ..flags.log.log(file.to_owned(), Some(config))
    };
    let mut player = LogPlayer::open(&log, ReadProgress::shown("Checking"))?;
    let (input, bench_file) = (file.display().to_string(), bench_file.display().to_string());
    Verdict::of_log(&mut player, flags.html.is_some(), input, bench_file)
}
