//! `blockgauge replay`: plays a recording or a CSV log on the dashboard.
//!
//! The log is read at the replay's pace, and twice at full speed in the background: first for its length and the
//! checkpoints that make seeking fast, and then to fill the history.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::anyhow;

use crate::base::keys::parse_address;
use crate::base::process::{self, Exit};
use crate::base::threads::spawn;
use crate::cli::daemon::{self, Daemon, Role};
use crate::history::{Filling, History};
use crate::import::{LogFlags, LogPlayer, LogSource, ReadProgress};
use crate::model::bench::Bench;
use crate::playback::{self, Checkpoints, Playback, ReplayEdits};
use crate::setup::Setup;

/// The start waits for the background scan of a log with up to this many samples, and at most this long. Otherwise
/// the replay begins, and its length grows.
const SHORT_LOG: (u64, Duration) = (200_000, Duration::from_secs(2));

#[derive(Debug, clap::Args)]
#[group(id = "replay-flags")]
pub(crate) struct Flags {
    /// A recording's folder or one of its files, or a CSV or Parquet log
    file: PathBuf,
    /// Recorded seconds in each real one
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_speed)]
    speed: f64,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// A bench file [default: the recording's own copy]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where to serve the viewer; a bare port is loopback [default: 127.0.0.1:4025]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    http: Option<SocketAddr>,
    /// What viewers must give; off loopback, one is made if none is given
    #[arg(long, env = "BLOCKGAUGE_TOKEN", hide_env_values = true, value_parser = daemon::parse_token)]
    token: Option<String>,
    #[command(flatten)]
    log: LogFlags,
}

fn parse_speed(text: &str) -> Result<f64, String> {
    playback::check_speed(text.trim_matches('x').parse().unwrap_or(f64::NAN))
}

/// Runs until Ctrl-C or SIGTERM.
pub(crate) async fn run(flags: Flags) -> Result<(), Exit> {
    let stop = process::stop_signal()?;
    let setup = flags.config.as_deref().map(Setup::load).transpose();
    let setup = setup.map_err(Exit::usage)?.map(Setup::for_replay);
    let log = flags
        .log
        .log(flags.file, setup.as_ref().map(|setup| setup.bench.clone()));
    if log.path.exists() && !log.path.is_file() && !log.path.is_dir() {
        return Err(Exit::usage(anyhow!(
            "a replay goes back and forth, so it needs a file and not a pipe"
        )));
    }
    let player = LogPlayer::open(&log, ReadProgress::hidden()).map_err(Exit::usage)?;
    if player.next_moment().is_none() {
        return Err(Exit::usage(anyhow!(
            "{}: there are no samples",
            log.path.display()
        )));
    }
    let playback = Playback::new(&player, flags.speed, flags.paused);

    let flags = daemon::Flags {
        config: flags.config,
        http: flags.http,
        token: flags.token,
        ..daemon::Flags::default()
    };
    let setup = Setup {
        bench: player.config.clone(),
        ..setup.unwrap_or_default()
    };
    let daemon = Daemon::new(flags, setup, Role::Replay(playback.clone()))?;
    let history = daemon.state.history.clone();
    let checkpoints = Arc::<Checkpoints>::default();
    scan_in_background(log.clone(), playback.clone(), checkpoints.clone(), history)
        .map_err(Exit::usage)?;
    let live = daemon.state.live.clone();
    playback::start(log, player, playback, checkpoints, live).map_err(anyhow::Error::msg)?;
    daemon.open(None)?;
    Ok(daemon.run_until(stop).await?)
}

/// Scans the whole log on another thread. Returns an error only if the scan fails while the start waits for it.
fn scan_in_background(
    log: LogSource,
    playback: Arc<Playback>,
    checkpoints: Arc<Checkpoints>,
    history: Option<Arc<History>>,
) -> anyhow::Result<()> {
    let (finish, finished) = mpsc::sync_channel(1);
    let scan = move || {
        let scanned = find_length(&log, &playback, checkpoints, || {
            drop(finish.try_send(Ok(())))
        });
        let filled = history.map_or(Ok(()), |history| fill_history(&log, history));
        // An error after the wait is met again when the replay gets there.
        drop(finish.try_send(scanned.and(filled)));
    };
    spawn("scan", scan).map_err(anyhow::Error::msg)?;
    finished.recv_timeout(SHORT_LOG.1).unwrap_or(Ok(()))
}

/// Makes the checkpoints, extends the replay to the log's end, and logs what is amiss. Calls `is_long` while it is
/// beyond the length of a short log.
fn find_length(
    log: &LogSource,
    playback: &Playback,
    checkpoints: Arc<Checkpoints>,
    is_long: impl Fn(),
) -> anyhow::Result<()> {
    let mut player = LogPlayer::open(log, ReadProgress::hidden())?;
    // This copy keeps the scan going to the end, even if an edit has made its checkpoints useless.
    let (bench, _kept) = (player.bench(), checkpoints.clone());
    let after = |bench: &Bench, now| {
        playback.extend_to(now);
        if bench.samples() > SHORT_LOG.0 {
            is_long();
        }
    };
    let played = checkpoints.make(&mut player, bench, ReplayEdits::default(), after);
    playback.extend_to(player.now);
    played?;
    let losses = player.findings.losses(&player.timeline);
    for finding in losses.iter().chain(&player.findings.remarks) {
        tracing::warn!("{finding}");
    }
    Ok(())
}

fn fill_history(log: &LogSource, history: Arc<History>) -> anyhow::Result<()> {
    let mut player = LogPlayer::open(log, ReadProgress::hidden())?;
    let mut bench = player.bench();
    let mut filling = Filling::new(history, &mut bench);
    let played = player.run_in_long_steps(&mut bench, |bench, player| {
        filling.step(bench, player.now);
        Ok(true)
    });
    filling.end(&mut bench, player.now);
    played
}
