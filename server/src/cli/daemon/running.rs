//! The start and the end that the daemon, a live check and a replay share.

use std::convert::Infallible;
use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use boot_time::Instant;
use jiff::{Timestamp, Unit};
use socket2::SockRef;
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinSet;

use super::flags::DEFAULT_ADDRESS;
use super::wiring::Wiring;
use super::{Flags, addresses};
use crate::base::log;
use crate::base::process::{self, Exit};
use crate::forward::Forwarders;
use crate::input::Sources;
use crate::model::bench::{Bench, Memory};
use crate::model::config::Config;
use crate::model::live::Live;
use crate::output::Notifier;
use crate::playback::Playback;
use crate::runs::RunController;
use crate::screen::hub::Hub;
use crate::screen::lcd::Lcds;
use crate::screen::views::Look;
use crate::serve::{self, Access, AppState};
use crate::setup::{ActiveConfig, ConfigLocation, Setup, StartOptions};
use crate::state::{self, Saver, StateFile};

/// Every viewer and connection that is allowed, and room for ports and files.
#[cfg(unix)]
const DESCRIPTORS: u32 = 8192;
/// After a restart every viewer reconnects at once.
const BACKLOG: u32 = 2048;
/// An SD card can take seconds over one write.
const LAST_SAVE_WAITS: Duration = Duration::from_secs(5);

/// What a daemon is run for.
pub(crate) enum Role {
    /// It goes on from its state file, and keeps that up to date.
    Watch,
    /// It takes only the tares of the state file, and serves the viewer only if an address is named.
    Check,
    /// It has no sources, no state and nobody to notify.
    Replay(Arc<Playback>),
}

/// A daemon's parts, and its listener.
pub(crate) struct Daemon {
    pub served: Arc<AppState>,
    wiring: Arc<Wiring>,
    listener: Option<TcpListener>,
    /// What follows the viewer's address where it is printed.
    query: String,
    has_new_token: bool,
}

impl Daemon {
    /// Makes the parts for `setup`, which has the flags in force. Nothing is read before [`Self::open`].
    pub fn new(flags: Flags, setup: Setup, role: Role) -> Result<Self, Exit> {
        #[cfg(unix)]
        if let Err(error) = process::allow_descriptors(DESCRIPTORS) {
            tracing::warn!(
                "cannot raise the limit on open files, which bounds the number of viewers: {error}"
            );
        }
        let look = Look::new(&setup.bench, setup.font.clone());
        let default = (!matches!(role, Role::Check)).then_some(DEFAULT_ADDRESS);
        let listener = setup.http.or(default).map(|wanted| {
            listen(wanted).with_context(|| {
                format!("cannot serve on {wanted} (name another address with --http)")
            })
        });
        let listener = listener.transpose()?;
        let address = listener.as_ref().map(TcpListener::local_addr).transpose()?;

        // The demo's warnings are not worth keeping.
        let default_state = || {
            let port = setup.http.unwrap_or(DEFAULT_ADDRESS).port();
            state::default_path(flags.config.as_deref(), port)
                .filter(|_| !flags.demo || flags.config.is_some())
        };
        let state_path = flags.state.clone().or_else(default_state);
        let state_path = state_path.filter(|_| !matches!(role, Role::Replay(_)));
        let state = state_path.as_deref().map(StateFile::load).transpose();
        let mut state = state.map_err(Exit::usage)?.unwrap_or_default();
        let needs_own_token = flags.token.is_none()
            && address.is_some_and(|address| !address.ip().to_canonical().is_loopback());
        let has_new_token = needs_own_token && state.token.is_none();
        if has_new_token {
            state.token =
                Some(serve::new_token().map_err(|error| anyhow!("cannot make a token: {error}"))?);
        }
        let own_token = state.token.clone().filter(|_| needs_own_token);
        let query = own_token.as_ref().map(|token| format!("/?token={token}"));

        state.tared_under.sift(&mut state.memory, &setup.bench);
        let live = Arc::new(bring_to_life(setup.bench.clone(), state.memory, &role)?);
        live.update(|bench, _| bench.restore_units(state.units));
        if let Role::Watch = role {
            live.visit(|bench, _| bench.restore_integrals(&state.integrals));
        }
        let is_private = flags.token.is_none() && !needs_own_token && flags.config.is_none();
        let home = flags.config.clone().map(ConfigLocation::Given);
        let terms = StartOptions {
            home: home
                .or(flags.own_file.clone().map(ConfigLocation::Own))
                .unwrap_or_default(),
            is_open: (flags.setup || is_private) && !matches!(role, Role::Replay(_)),
            overrides_udp: flags.config.is_some() && !flags.udp.is_empty(),
        };
        let setup = Arc::new(ActiveConfig::new(setup, terms, live.clone()));
        let sources = Arc::new(Sources::new(live.clone()));
        let hub = Hub::new(live.clone(), sources.clone());
        let wanted = (&flags, &*setup.get(), &role);
        let history = super::history::start(wanted, state_path.as_deref(), &live);
        let history = history.map_err(anyhow::Error::msg)?;
        let state_path = state_path.filter(|_| matches!(role, Role::Watch));
        let (playback, notifier) = match role {
            Role::Replay(playback) => (Some(playback), None),
            Role::Watch | Role::Check => {
                let notifier = Notifier::start(live.clone(), sources.clone());
                (None, Some(notifier))
            }
        };
        hub.set_notifier(notifier.clone());
        hub.edit_look(|shown| *shown = look);
        let screen = hub.clone();
        setup.on_set(move |setup| {
            let look = Look::new(&setup.bench, setup.font.clone());
            screen.edit_look(|shown| *shown = look);
        });
        let screen = hub.clone();
        let announce = move |verdict| screen.announce(verdict);
        let runs = RunController::new(live.clone(), setup.clone(), sources.clone(), announce);
        let port = address.as_ref().map_or(0, SocketAddr::port);
        let lcds = Lcds::new(hub.clone(), live.clone());
        let served = Arc::new(AppState {
            access: Access::new(flags.token.clone().or(own_token), port),
            saver: state_path.map(|path| {
                Saver::new(
                    path,
                    state.token,
                    hub.keep_scores(state.high_scores),
                    live.clone(),
                )
            }),
            forwarders: Forwarders::new(history.clone(), live.clone()),
            history,
            playback,
            setup,
            refusals: Arc::default(),
            runs,
            sent: Default::default(),
            live,
            sources,
            hub,
        });
        let wiring = Arc::new(Wiring {
            flags,
            served: served.clone(),
            notifier,
            lcds,
        });
        Ok(Self {
            served,
            wiring,
            listener,
            query: query.unwrap_or_default(),
            has_new_token,
        })
    }

    /// Starts the recording and the sources, and prints the addresses.
    pub fn open(&self) -> Result<(), Exit> {
        self.open_as(None)
    }

    /// The same for a run with a `name`, which is recorded if there is a folder for it.
    pub fn open_as(&self, name: Option<String>) -> Result<(), Exit> {
        let (served, flags) = (&self.served, &self.wiring.flags);
        let recording = served.runs.resume_or_start(flags.record.is_some(), name);
        recording.map_err(Exit::usage)?;
        self.wiring.begin().map_err(anyhow::Error::msg)?;
        served.sources.wait_until_tried();
        let http = self.listener.as_ref().map(TcpListener::local_addr);
        let (udp, networks) = (served.sources.udp_addresses(), addresses::on_networks());
        for line in addresses::lines(http.transpose()?, &self.query, &udp, &networks) {
            process::announce(line);
        }
        Ok(())
    }

    /// The first address that [`Self::open`] prints.
    pub fn viewer_address(&self) -> String {
        let http = self.listener.as_ref().and_then(|own| own.local_addr().ok());
        let lines = addresses::lines(http, &self.query, &[], &addresses::on_networks());
        lines.into_iter().next().unwrap_or_default()
    }

    /// Draws, serves, records and saves until `end` comes.
    pub async fn run_until<T>(self, end: impl Future<Output = T>) -> anyhow::Result<T> {
        let served = &self.served;
        let saving = served.saver.as_ref();
        let saving = saving.map(|saver| saver.run(self.has_new_token));
        let serve = |listener| tokio::spawn(serve::serve(listener, served.clone()));
        let (mut drawing, hub) = (JoinSet::new(), served.hub.clone());
        drawing.spawn(async move { hub.run().await });
        let ended = async {
            let outcome = end.await;
            served.runs.recorder.suspend().await;
            if let Some(saver) = &served.saver {
                saver.settled(LAST_SAVE_WAITS).await;
            }
            served.forwarders.configure(&[]).ok();
            if let Some(history) = &served.history {
                history.finish().await;
            }
            outcome
        };
        tokio::select! {
            outcome = ended => Ok(outcome),
            _ = drawing.join_next() => Err(anyhow!("drawing stopped")),
            never = show_log_trouble(&served.live) => match never {},
            () = served.runs.recorder.run() => Err(anyhow!("recording stopped")),
            () = if_any(saving) => Err(anyhow!("saving the state stopped")),
            _ = if_any(self.listener.map(serve)) => Err(anyhow!("serving stopped")),
        }
    }
}

/// The log cannot tell of its own failure, so the screen does.
async fn show_log_trouble(live: &Live) -> Infallible {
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

fn bring_to_life(config: Arc<Config>, memory: Memory, role: &Role) -> anyhow::Result<Live> {
    let memory = match role {
        Role::Watch => memory,
        Role::Check | Role::Replay(_) => Memory {
            tares: memory.tares,
            ..Memory::default()
        },
    };
    Ok(match role {
        Role::Replay(playback) => {
            Live::new(Bench::new(config, playback.start, memory), playback.clone())
        }
        Role::Watch | Role::Check => {
            // As fine as a recording, so that its replay gives the very same times.
            let start = Timestamp::now().round(Unit::Microsecond)?;
            Live::new(Bench::new(config, start, memory), Instant::now())
        }
    })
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

pub(super) async fn if_any<T>(task: Option<impl Future<Output = T>>) -> T {
    match task {
        Some(task) => task.await,
        None => pending().await,
    }
}
