//! Starts the daemon's parts, joins them, and stops them.

mod flags;
mod parts;

use std::future::pending;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use boot_time::Instant;
use jiff::Timestamp;
use tokio::net::{TcpListener, TcpSocket};

pub(crate) use flags::Flags;
pub(crate) use parts::Parts;

use crate::bench::Bench;
use crate::cli::{self, Exit};
use crate::config::Config;
use crate::http::{self, Access};
use crate::hub::Hub;
use crate::lcd::Lcds;
use crate::live::Live;
use crate::notify::Notifier;
use crate::simulate::Simulator;
use crate::sources::Sources;
use crate::state::{self, Saver, State};
use crate::views::Look;
use flags::DEFAULT_ADDRESS;
use parts::Setup;

/// Every viewer and connection that is allowed, and room for ports and files.
const DESCRIPTORS: u64 = 8192;
/// After a restart every viewer reconnects at once.
const BACKLOG: u32 = 2048;

/// Runs until Ctrl-C or SIGTERM.
pub(crate) async fn run(flags: Flags) -> Result<(), Exit> {
    let stop = cli::stop_signal()?;
    if let Err(error) = rlimit::increase_nofile_limit(DESCRIPTORS) {
        tracing::warn!(
            "cannot raise the limit on open files, which bounds the number of viewers: {error}"
        );
    }
    let file = flags
        .config
        .as_deref()
        .map(Config::load)
        .transpose()
        .map_err(Exit::usage)?;
    let (config, simulator) = with_demo(&flags, file)?;
    let look = Look::of(&config).map_err(|cause| Exit::usage(anyhow!(cause)))?;

    let wanted = config.http.unwrap_or(DEFAULT_ADDRESS);
    let listener = listen(wanted)
        .with_context(|| format!("cannot serve on {wanted} (name another address with --http)"))?;
    let address = listener.local_addr()?;

    // The demo's warnings are not worth keeping.
    let default_state = || {
        state::default_path(flags.config.as_deref())
            .filter(|_| !flags.demo || flags.config.is_some())
    };
    let state_path = flags.state.clone().or_else(default_state);
    let mut state = state_path
        .as_deref()
        .map(State::load)
        .transpose()
        .map_err(Exit::usage)?
        .unwrap_or_default();
    let needs_own_token = flags.token.is_none() && !address.ip().to_canonical().is_loopback();
    let has_new_token = needs_own_token && state.token.is_none();
    if has_new_token {
        state.token =
            Some(http::new_token().map_err(|error| anyhow!("cannot make a token: {error}"))?);
    }
    let own_token = state.token.clone().filter(|_| needs_own_token);

    let live = Arc::new(Live::new(
        Bench::new(Arc::new(config), Timestamp::now(), state.memory),
        Instant::now(),
    ));
    let sources = Arc::new(Sources::new(live.clone()));
    let hub = Hub::new(live.clone(), sources.clone());
    let notifier = Notifier::start(live.clone(), sources.clone()).map_err(anyhow::Error::msg)?;
    hub.post(|bulletin| (bulletin.look, bulletin.notifier) = (look, Some(notifier.clone())));
    let parts = Arc::new(Parts {
        setup: Setup::new(flags.clone()),
        notifier,
        lcds: Lcds::new(hub.clone(), live.clone()),
        saver: state_path.map(|path| Saver::new(path, state.token, live.clone(), hub.clone())),
        access: Access::new(flags.token.clone().or(own_token.clone()), address.port()),
        refusals: Arc::default(),
        live,
        sources,
        hub,
    });
    open_inputs(&parts, &flags).map_err(anyhow::Error::msg)?;
    announce(
        address,
        own_token.as_deref(),
        &parts.sources.udp_addresses(),
    );

    let simulation = simulator
        .zip(parts.sources.udp_addresses().first().copied())
        .map(|(simulator, to)| simulator.run(to));
    let saving = parts.saver.as_ref().map(|saver| saver.run(has_new_token));
    let stopped = async {
        stop.await;
        parts.state_saved().await;
    };
    tokio::select! {
        () = stopped => Ok(()),
        () = parts.hub.run() => Err(anyhow!("drawing stopped").into()),
        () = if_any(saving) => Err(anyhow!("saving the state stopped").into()),
        _ = tokio::spawn(http::serve(listener, parts.clone())) => Err(anyhow!("serving stopped").into()),
        failed = if_any(simulation) => Ok(failed.context("the simulated bench cannot send")?),
    }
}

/// The bench file with the flags in force, and the simulator if one is asked for. It brings a file of its own.
fn with_demo(flags: &Flags, file: Option<Config>) -> anyhow::Result<(Config, Option<Simulator>)> {
    let has_file = file.is_some();
    let config = flags.apply(file.unwrap_or_default());
    if !flags.demo {
        return Ok((config, None));
    }
    let simulator = Simulator::toward(
        config
            .udp
            .first()
            .map_or(Ipv4Addr::LOCALHOST.into(), |source| source.listen.ip()),
    )?;
    let config = if has_file {
        config
    } else {
        flags.apply(Config::parse(&simulator.bench_file()?, Path::new(""))?)
    };
    Ok((config, Some(simulator)))
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows this would let a second daemon take the same port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn open_inputs(parts: &Arc<Parts>, flags: &Flags) -> Result<(), String> {
    parts.connect(&parts.config())?;
    if flags.stdin {
        parts.sources.read_stdin()?;
    }
    if let Some(path) = &flags.config {
        parts.watch(path);
    }
    parts.sources.wait_until_tried();
    Ok(())
}

fn announce(http: SocketAddr, own_token: Option<&str>, udp: &[SocketAddr]) {
    let query = own_token
        .map(|token| format!("/?token={token}"))
        .unwrap_or_default();
    cli::announce(format_args!("Watch at http://{http}{query}"));
    for address in udp {
        cli::announce(format_args!("Send to  udp://{address}"));
    }
}

async fn if_any<T>(task: Option<impl Future<Output = T>>) -> T {
    match task {
        Some(task) => task.await,
        None => pending().await,
    }
}
