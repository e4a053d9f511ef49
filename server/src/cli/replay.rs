//! `blockgauge replay`: plays a recording or a CSV log on the dashboard.
//!
//! The log is read twice: once at the replay's pace, and once at full speed in the background.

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
use crate::playback::{self, Playback};
use crate::setup::Setup;

/// How long the start waits for the background scan. After that the replay begins, and its length grows.
const WAIT_FOR_LENGTH: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
#[group(id = "replay-flags")]
pub(crate) struct Flags {
    /// A recording's folder or one of its files, or a CSV log with the time in its first column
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
    scan_in_background(log.clone(), playback.clone(), history).map_err(Exit::usage)?;
    let live = daemon.state.live.clone();
    playback::start(log, player, playback, live).map_err(anyhow::Error::msg)?;
    daemon.open(None)?;
    Ok(daemon.run_until(stop).await?)
}

/// Scans the whole log on another thread, to find its length and fill the history.
///
/// It returns an error only if the scan fails within [`WAIT_FOR_LENGTH`].
fn scan_in_background(
    log: LogSource,
    playback: Arc<Playback>,
    history: Option<Arc<History>>,
) -> anyhow::Result<()> {
    let (finish, finished) = mpsc::channel();
    let read_through = move || {
        let mut player = LogPlayer::open(&log, ReadProgress::hidden())?;
        let mut bench = player.bench();
        let mut filling = history.map(|history| Filling::new(history, &mut bench));
        let played = player.run(&mut bench, |bench, now| {
            playback.extend_to(now);
            filling.iter_mut().for_each(|own| own.step(bench, now));
            Ok(true)
        });
        if let Some(filling) = filling {
            filling.end(&mut bench, player.now);
        }
        played?;
        for finding in player
            .findings
            .losses(&player.timeline)
            .iter()
            .chain(&player.findings.remarks)
        {
            tracing::warn!("{finding}");
        }
        Ok(())
    };
    // An error after the wait is met again when the replay gets there.
    spawn("scan", move || drop(finish.send(read_through()))).map_err(anyhow::Error::msg)?;
    finished.recv_timeout(WAIT_FOR_LENGTH).unwrap_or(Ok(()))
}
