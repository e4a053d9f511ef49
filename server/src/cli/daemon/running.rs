//! A running daemon: builds its parts, runs their tasks, and shuts them down in order.
//!
//! The normal daemon, a live check and a replay all use it, each with its own [`Role`].

use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use boot_time::Instant;
use jiff::{Timestamp, Unit};
use socket2::SockRef;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;

use super::flags::{DEFAULT_ADDRESS, Flags};
use super::reconfigure::Reconfigurer;
use super::role::Role;
use super::{addresses, storage};
use crate::base::log;
use crate::base::process::{self, Exit};
use crate::forward::Forwarders;
use crate::input::Sources;
use crate::model::bench::{Bench, Memory};
use crate::model::config::Config;
use crate::model::live::Live;
use crate::model::wall_clock;
use crate::output::Notifier;
use crate::runs::RunController;
use crate::screen::hub::Hub;
use crate::screen::lcd::Lcds;
use crate::screen::views::Look;
use crate::sequencer::{self, Parts, Sequencer};
use crate::serve::{self, Access, AppState};
use crate::setup::{ActiveConfig, ConfigLocation, ConfigStore, EditRequest, Setup, StartOptions};
use crate::state::{Saver, StateFile};

/// Enough file descriptors for the most viewers and connections allowed, plus ports and files.
#[cfg(unix)]
const DESCRIPTORS: u32 = 8192;
/// The listen backlog is large because every viewer reconnects at once after a restart.
const BACKLOG: u32 = 2048;
/// How long shutdown waits for the state file. An SD card can take seconds over one write.
const LAST_SAVE_TIMEOUT: Duration = Duration::from_secs(5);

/// A daemon's parts, and its HTTP listener.
pub(crate) struct Daemon {
    pub state: Arc<AppState>,
    reconfigurer: Arc<Reconfigurer>,
    edits: UnboundedReceiver<EditRequest>,
    listener: Option<TcpListener>,
    /// The address that `listener` is bound to.
    address: Option<SocketAddr>,
    /// Appended to the printed viewer address. It holds the token if the daemon generated one.
    query: String,
    has_new_token: bool,
}

impl Daemon {
    /// Builds the parts from the bench file's set-up and the flags. No source runs before [`Self::open`].
    pub fn new(flags: Flags, from_file: Setup, role: Role) -> Result<Self, Exit> {
        #[cfg(unix)]
        if let Err(error) = process::allow_descriptors(DESCRIPTORS) {
            tracing::warn!(
                "cannot raise the limit on open files, which bounds the number of viewers: {error}"
            );
        }
        let setup = Arc::new(role.restrict(flags.apply(from_file.clone())));
        let default = (!matches!(role, Role::Check)).then_some(DEFAULT_ADDRESS);
        let listener = setup.http.or(default).map(|wanted| {
            listen(wanted).with_context(|| {
                format!("cannot serve on {wanted} (name another address with --http)")
            })
        });
        let listener = listener.transpose()?;
        let address = listener.as_ref().map(TcpListener::local_addr).transpose()?;

        let state_path =
            storage::state_path(&flags, setup.http).filter(|_| role.playback().is_none());
        let saved = state_path.as_deref().map(StateFile::load).transpose();
        let mut saved = saved.map_err(Exit::usage)?.unwrap_or_default();
        let needs_own_token = flags.token.is_none()
            && address.is_some_and(|address| !address.ip().to_canonical().is_loopback());
        let has_new_token = needs_own_token && saved.token.is_none();
        if has_new_token {
            saved.token =
                Some(serve::new_token().map_err(|error| anyhow!("cannot make a token: {error}"))?);
        }
        let own_token = saved.token.clone().filter(|_| needs_own_token);
        let query = own_token.as_ref().map(|token| format!("/?token={token}"));
        let token = flags.token.clone().or(own_token);

        let live = Arc::new(restore_bench(setup.bench.clone(), &mut saved, &role)?);
        let options = start_options(&flags, &role, token.is_some());
        let (active, edits) = ActiveConfig::new(from_file, setup.clone(), options, live.clone());
        let sources = Arc::new(Sources::new(live.clone()));
        let history = storage::start_history(&flags, &setup, &role, state_path.as_deref(), &live);
        let history = history.map_err(anyhow::Error::msg)?;
        let playback = role.playback().cloned();
        let notifier = playback
            .is_none()
            .then(|| Notifier::start(live.clone(), sources.clone()));
        let hub = Hub::new(live.clone(), sources.clone());
        hub.set_notifier(notifier.clone());
        hub.edit_look(|look| *look = Look::new(&setup.bench, setup.font.clone()));
        let test_folder = state_path.as_deref().map(storage::test_folder);
        let saver = state_path
            .filter(|_| matches!(role, Role::Watch))
            .map(|path| {
                let scores = hub.keep_scores(saved.high_scores);
                Saver::new(path, saved.token, scores, live.clone())
            });
        let screen = hub.clone();
        let announce = move |verdict| screen.announce(verdict);
        let runs = RunController::new(live.clone(), active.clone(), sources.clone(), announce);
        let sent = Arc::default();
        let tests = Sequencer::new(Parts {
            live: live.clone(),
            setup: active.clone(),
            sources: sources.clone(),
            runs: runs.clone(),
            sent: Arc::clone(&sent),
            folder: test_folder,
            is_persistent: matches!(role, Role::Watch),
        });
        let state = Arc::new(AppState {
            access: Access::new(token, address.as_ref().map_or(0, SocketAddr::port)),
            saver,
            forwarders: Forwarders::new(history.clone(), live.clone()),
            history,
            playback,
            setup: active.clone(),
            refusals: Arc::default(),
            runs,
            tests,
            sent,
            live: live.clone(),
            sources,
            hub: hub.clone(),
        });
        let reconfigurer = Arc::new(Reconfigurer {
            flags,
            role,
            state: state.clone(),
            notifier,
            lcds: Lcds::new(hub, live),
            store: ConfigStore::new(active).into(),
        });
        Ok(Self {
            state,
            reconfigurer,
            edits,
            listener,
            address,
            query: query.unwrap_or_default(),
            has_new_token,
        })
    }

    /// Starts the recording and the sources, and prints the addresses.
    ///
    /// A run with a `name` is recorded if there is a folder for recordings, even without `--record`.
    pub fn open(&self, name: Option<String>) -> Result<(), Exit> {
        let (state, flags) = (&self.state, &self.reconfigurer.flags);
        let recording = state.runs.resume_or_start(flags.record.is_some(), name);
        recording.map_err(Exit::usage)?;
        if matches!(self.reconfigurer.role, Role::Watch) {
            state.runs.preload();
        }
        self.open_for_test()
    }

    /// Like [`Self::open`], but leaves the recording to a test. Sends the `finally` that a crash has left unsent.
    pub fn open_for_test(&self) -> Result<(), Exit> {
        let state = &self.state;
        let send_finally = state.tests.recover();
        self.reconfigurer.start().map_err(anyhow::Error::msg)?;
        state.sources.wait_until_tried();
        send_finally().map_err(anyhow::Error::msg)?;
        let lines = self.address_lines(&state.sources.udp_addresses());
        lines.into_iter().for_each(process::announce);
        Ok(())
    }

    /// Returns the first line that [`Self::open`] prints, which has the viewer's address.
    pub fn viewer_address(&self) -> String {
        self.address_lines(&[])
            .into_iter()
            .next()
            .unwrap_or_default()
    }

    fn address_lines(&self, udp: &[SocketAddr]) -> Vec<String> {
        addresses::lines(self.address, &self.query, udp, &addresses::on_networks())
    }

    /// Runs the daemon's tasks until `end` completes, and then ends any test and flushes the recording, state
    /// and history.
    ///
    /// A task that stops early is an error, so that the process exits and a supervisor can restart it.
    pub async fn run_until<T>(self, end: impl Future<Output = T>) -> anyhow::Result<T> {
        let state = &self.state;
        let saving = state.saver.as_ref();
        let saving = saving.map(|saver| saver.run(self.has_new_token));
        // The history changes to a new clock when it next collects.
        let collect = || state.history.iter().for_each(|history| history.gather());
        let follow_clock = || wall_clock::follow(&state.live, collect);
        let serve = |listener| tokio::spawn(serve::serve(listener, state.clone()));
        let (mut drawing, hub) = (JoinSet::new(), state.hub.clone());
        drawing.spawn(async move { hub.run().await });
        let ended = async {
            let outcome = end.await;
            state.tests.shut_down().await;
            state.runs.recorder.suspend().await;
            if let Some(saver) = &state.saver {
                state.hub.flush_scores();
                saver.settled(LAST_SAVE_TIMEOUT).await;
            }
            state.forwarders.configure(&[]).ok();
            if let Some(history) = &state.history {
                history.finish().await;
            }
            outcome
        };
        let stopped = tokio::select! {
            outcome = ended => return Ok(outcome),
            _ = drawing.join_next() => "drawing",
            () = show_log_failure(&state.live) => "watching the log",
            () = if_any(state.playback.is_none().then(follow_clock)) => "following the clock",
            () = self.reconfigurer.run(self.edits) => "watching the bench file",
            () = state.runs.recorder.run() => "recording",
            () = sequencer::connect_screens(&state.tests, &state.live, &state.hub) => "showing tests",
            () = if_any(saving) => "saving the state",
            _ = if_any(self.listener.map(serve)) => "serving",
        };
        state.tests.shut_down().await;
        Err(anyhow!("{stopped} stopped"))
    }
}

fn start_options(flags: &Flags, role: &Role, has_token: bool) -> StartOptions {
    let location = match (&flags.config, &flags.own_file, role) {
        (Some(path), ..) => ConfigLocation::Given(path.clone()),
        (_, Some(path), _) => ConfigLocation::Own(path.clone()),
        (.., Role::Replay(_)) => ConfigLocation::Recording,
        _ => ConfigLocation::Memory,
    };
    // Without a token the daemon is on loopback, so only this computer's users can reach it.
    let is_private = !has_token && flags.config.is_none();
    StartOptions {
        location,
        is_open: (flags.setup || is_private) && role.playback().is_none(),
        overrides_udp: flags.config.is_some() && !flags.udp.is_empty(),
    }
}

/// Shows on the status line when the log cannot be written, which the log itself cannot report.
async fn show_log_failure(live: &Live) {
    let mut shown = None;
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let trouble = log::trouble();
        if trouble != shown {
            shown.clone_from(&trouble);
            live.set_failure("log", trouble);
        }
    }
}

/// Creates the bench and its clock, and moves into it the parts of `saved` that `role` restores.
fn restore_bench(config: Arc<Config>, saved: &mut StateFile, role: &Role) -> anyhow::Result<Live> {
    let mut memory = std::mem::take(&mut saved.memory);
    saved.tared_under.sift(&mut memory, &config);
    if !matches!(role, Role::Watch) {
        memory = Memory {
            tares: memory.tares,
            ..Memory::default()
        };
    }
    let live = match role.playback() {
        Some(playback) => Live::new(Bench::new(config, playback.start, memory), playback.clone()),
        None => {
            // Recordings store microseconds, so rounding lets a replay reproduce the times exactly.
            let start = Timestamp::now().round(Unit::Microsecond)?;
            Live::new(Bench::new(config, start, memory), Instant::now())
        }
    };
    live.update(|bench, _| bench.restore_units(std::mem::take(&mut saved.units)));
    if let Role::Watch = role {
        live.visit(|bench, _| bench.restore_integrals(&saved.integrals));
    }
    Ok(live)
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows this would let a second daemon take the same port.
    socket.set_reuseaddr(cfg!(unix))?;
    if address.is_ipv6() {
        // Windows would leave IPv4 out of `[::]`.
        SockRef::from(&socket).set_only_v6(false)?;
    }
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Awaits `task`, or never completes if there is none. It is for optional branches of `select!`.
pub(super) async fn if_any<T>(task: Option<impl Future<Output = T>>) -> T {
    match task {
        Some(task) => task.await,
        None => pending().await,
    }
}
