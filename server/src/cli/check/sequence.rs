//! `blockgauge check --test`: runs one test without a daemon, and judges its recording as the daemon would.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use tempfile::TempDir;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::base::log;
use crate::base::number::plain;
use crate::base::process::{self, Exit};
use crate::base::threads::spawn;
use crate::cli::daemon::{Daemon, Flags, Role};
use crate::recording::files::SegmentFiles;
use crate::sequencer::{Sequencer, StartRequest, Status, TestRun};
use crate::serve::AppState;
use crate::setup::Setup;

/// How long the `finally` of an earlier test may take before this one is refused.
const RECOVERY_PATIENCE: Duration = Duration::from_secs(10);

/// A test's recording.
pub(super) struct Recorded {
    pub events: PathBuf,
    /// Holds it if neither the bench file nor a flag names a folder.
    _temporary: TempDir,
}

/// Parses `--field NAME=VALUE`.
pub(super) fn parse_field(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as in operator=Ann")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// Runs the test until it ends. Ctrl-C and SIGTERM end it early, with its `finally`.
pub(super) async fn run(
    mut flags: Flags,
    setup: Setup,
    request: StartRequest,
) -> anyhow::Result<Recorded> {
    let has_terminal = io::stdin().is_terminal() && !flags.stdin;
    let applied = flags.apply(setup.clone());
    let has_screen = applied.http.is_some() || !applied.lcds.is_empty();
    let steps = setup
        .bench
        .test(&request.test)
        .map_or(&[][..], |test| &test.steps);
    let question = steps.iter().find_map(|step| step.ask.as_ref());
    if let Some(question) = question.filter(|_| !has_terminal && !has_screen) {
        bail!(
            "the test asks {question:?}, and nobody can answer: run it in a terminal, or serve the viewer with --http"
        );
    }
    let lines = (has_terminal && question.is_some())
        .then(typed_lines)
        .transpose()?;

    let stop = process::stop_signal()?;
    let temporary = TempDir::new().context("cannot make a folder for the recording")?;
    flags.default_record = Some(temporary.path().to_owned());
    let daemon = Daemon::new(flags, setup, Role::Check).map_err(Exit::into_error)?;
    daemon.open_for_test().map_err(Exit::into_error)?;
    let state = daemon.state.clone();
    let run = async {
        tokio::pin!(stop);
        let mut status = state.tests.status();
        let recovered = tokio::time::timeout(RECOVERY_PATIENCE, status.wait_for(|it| !it.is_busy));
        tokio::select! {
            _ = recovered => {}
            () = &mut stop => bail!("the check was stopped before its test began"),
        }
        let id = state.tests.start(request).await?;
        let folder = state.setup.get().record.as_ref().map(|it| it.dir.clone());
        tokio::select! {
            () = follow(&state, &id, lines, has_screen) => {}
            () = stop => {}
        }
        let events = SegmentFiles {
            folder: folder.unwrap_or_default(),
            stem: id,
        }
        .events();
        Ok(Recorded {
            events,
            _temporary: temporary,
        })
    };
    daemon.run_until(run).await?
}

/// Reads standard input on a thread, since a read of it cannot be cancelled.
fn typed_lines() -> anyhow::Result<UnboundedReceiver<String>> {
    let (sender, lines) = unbounded_channel();
    let read = move || {
        let mut lines = io::stdin().lines().map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line)).ok();
    };
    spawn("answers", read).map_err(anyhow::Error::msg)?;
    Ok(lines)
}

/// Prints the steps and questions of the run `id`, and passes on the answers, until it has ended.
async fn follow(
    state: &AppState,
    id: &str,
    mut lines: Option<UnboundedReceiver<String>>,
    has_screen: bool,
) {
    let mut status = state.tests.status();
    let (mut step, mut question) = (None, None);
    loop {
        let Status { running, .. } = status.borrow_and_update().clone();
        let Some(run) = running.filter(|run| run.id == id) else {
            return;
        };
        if step.replace(run.progress.position) != Some(run.progress.position) {
            log::line(format_args!("{}", describe_step(&run)));
        }
        let asked = run.progress.question.as_ref();
        let before = std::mem::replace(&mut question, asked.map(|it| it.number));
        if let Some(asked) = asked.filter(|_| before != question) {
            // What was typed before the question appeared is no answer to it.
            while lines.as_mut().is_some_and(|lines| lines.try_recv().is_ok()) {}
            let hint = if lines.is_some() {
                "y/n"
            } else {
                "answer on the screen"
            };
            log::line(format_args!("{} [{hint}]", asked.text));
        }
        let typed = async { Some(lines.as_mut().zip(question)?.0.recv().await) };
        tokio::select! {
            _ = status.changed() => {}
            Some(line) = typed => match line.zip(question) {
                Some((line, question)) => answer(&state.tests, question, &line),
                None if has_screen => lines = None,
                None => {
                    lines = None;
                    state.tests.abort();
                }
            },
        }
    }
}

fn answer(tests: &Sequencer, question: u64, line: &str) {
    match &*line.trim().to_lowercase() {
        "y" | "yes" => _ = tests.answer(question, true),
        "n" | "no" => _ = tests.answer(question, false),
        _ => log::line(format_args!("Type y or n, and press Enter")),
    }
}

fn describe_step(run: &TestRun) -> String {
    let (position, test) = (run.progress.position, &run.test);
    let at = run.at().map(|at| format!(" at {}", plain(at)));
    let cycle =
        (test.repeat > 1).then(|| format!(", cycle {} of {}", position.cycle + 1, test.repeat));
    format!(
        "Step {} of {}: {}{}{}",
        position.step + 1,
        test.steps.len(),
        run.step().name,
        at.unwrap_or_default(),
        cycle.unwrap_or_default()
    )
}
