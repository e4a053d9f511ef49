//! `blockgauge check --for`: runs a daemon for a fixed time, and judges what it received.

use std::path::Path;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::base::clock::Moment;
use crate::base::process::{self, Exit};
use crate::cli::daemon::{Daemon, Flags, Role};
use crate::import::{Findings, Timeline, format_duration};
use crate::serve::AppState;
use crate::setup::Setup;
use crate::verdict::{StatsCollector, Verdict};

/// The kernel's count of dropped datagrams is read twice a second, so it is final after this long.
const DROP_COUNT_DELAY: Duration = Duration::from_millis(600);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Judges live input for `duration`. Ctrl-C ends it early, which counts as a loss of data.
pub(super) async fn judge(
    flags: Flags,
    setup: Setup,
    bench_file: &Path,
    duration: Duration,
    with_close_ups: bool,
    name: Option<String>,
) -> anyhow::Result<Verdict> {
    let stop = process::stop_signal()?;
    let daemon = Daemon::new(flags, setup, Role::Check).map_err(Exit::into_error)?;
    let state = daemon.state.clone();
    state.live.update(|bench, _| {
        bench.add_observer(StatsCollector::new(Moment::START, bench, with_close_ups))
    });
    daemon.open(name.clone()).map_err(Exit::into_error)?;

    let judged = async {
        let mut findings = Findings::default();
        let start = state.live.now();
        let is_complete = tokio::select! {
            () = wait_until(start + duration, &state) => true,
            () = stop => {
                let (done, wanted) = (format_duration(state.live.now() - start), format_duration(duration));
                findings.add_loss(format!("the check was stopped after {done} of {wanted}"));
                false
            }
        };
        remark_on_sources(&state, &mut findings);
        let mut verdict = state.live.update(|bench, now| {
            findings.add_stalls(bench);
            let timeline = Timeline::new(bench.time(Moment::START).as_microsecond(), false);
            Verdict::of(
                bench,
                now,
                timeline,
                &findings,
                "Live input".to_owned(),
                bench_file.display().to_string(),
            )
        });
        verdict.name = name;
        match is_complete {
            true => drop(state.runs.recorder.stop().await),
            false => state.runs.recorder.suspend().await,
        }
        tokio::time::sleep(DROP_COUNT_DELAY).await;
        let losses = [
            (
                "datagrams dropped by the kernel",
                state.sources.summary().dropped.count,
            ),
            (
                "samples not written to the disk",
                state.runs.recorder.status().unwritten,
            ),
        ];
        let losses = losses.into_iter().filter(|(_, count)| *count > 0);
        verdict
            .defects
            .extend(losses.map(|(what, count)| format!("{what}: {}", HumanCount(count))));
        verdict
    };
    daemon.run_until(judged).await
}

/// Waits until the bench's clock reaches `end`, with a progress bar if there is a terminal.
async fn wait_until(end: Moment, state: &AppState) {
    let style = ProgressStyle::with_template("Checking {wide_bar} {msg}");
    let bar = ProgressBar::new(end.0).with_style(style.expect("the template is a constant"));
    loop {
        let (now, samples) = state.live.read(|bench, now| (now, bench.samples()));
        if now >= end {
            return bar.finish_and_clear();
        }
        bar.set_position(now.0);
        bar.set_message(format!(
            "{} samples, {} left",
            HumanCount(samples),
            format_duration(end - now)
        ));
        tokio::time::sleep(PROGRESS_INTERVAL.min(end - now)).await;
    }
}

/// Adds each source's problem and its counts of rejected records to the verdict's remarks.
fn remark_on_sources(state: &AppState, findings: &mut Findings) {
    for source in state.sources.reports() {
        if let Some(detail) = &source.detail {
            findings.remark(format!("{}: {detail}", source.name));
        }
        for (reason, count) in source.reasons.iter().filter(|(_, count)| **count > 0) {
            findings.remark(format!(
                "{}: records not read: {} ({reason})",
                source.name,
                HumanCount(*count)
            ));
        }
    }
}
