//! `blockgauge` without a subcommand: the daemon. `check` and `replay` build on its [`Daemon`].

mod addresses;
mod flags;
mod reconfigure;
mod role;
mod running;
mod storage;
mod unfed;

use std::io::{self, IsTerminal};
use std::net::Ipv4Addr;
use std::path::Path;

pub(crate) use flags::{Flags, parse_token};
pub(crate) use role::Role;
pub(crate) use running::Daemon;

use anyhow::{Context, anyhow};

use crate::base::process::{self, Exit};
use crate::cli::simulate::Simulator;
use crate::screen::terminal::{self, Terminal};
use crate::sequencer::send_stored_finally;
use crate::setup::Setup;

/// Runs until Ctrl-C or SIGTERM. With `tty` it also shows the screen in the terminal, and quitting that ends it.
pub(crate) async fn run(flags: Flags, tty: bool) -> Result<(), Exit> {
    let outcome = run_until_stopped(flags.clone(), tty).await;
    outcome.inspect_err(|_| leave_rig_safe(&flags))
}

/// Sends the `finally` of an interrupted test, for a daemon or a live check that has failed.
pub(crate) fn leave_rig_safe(flags: &Flags) {
    if let Some(state_file) = storage::state_path(flags, flags.http) {
        send_stored_finally(&storage::test_folder(&state_file));
    }
}

async fn run_until_stopped(mut flags: Flags, tty: bool) -> Result<(), Exit> {
    if tty {
        check_terminal(&flags).map_err(|cause| Exit::usage(anyhow!(cause)))?;
    }
    let stop = process::stop_signal()?;
    let file = storage::load_setup(&mut flags).map_err(Exit::usage)?;
    // The demo's test must be recorded, but its runs are not worth keeping.
    let demo_runs = flags.demo.then(tempfile::tempdir).transpose()?;
    if let Some(folder) = &demo_runs {
        flags.default_record = Some(folder.path().to_owned());
    }
    let simulator = flags
        .demo
        .then(|| demo_simulator(&flags, &file))
        .transpose()?;
    let setup = match (file, simulator.as_ref().zip(demo_runs.as_ref())) {
        (None, Some((simulator, folder))) => {
            Setup::parse(&simulator.bench_file(folder.path())?, Path::new(""))
                .map_err(Exit::usage)?
        }
        (file, _) => file.unwrap_or_default(),
    };
    let daemon = Daemon::new(flags, setup, Role::Watch)?;
    daemon.open(None)?;
    let to = daemon.state.sources.udp_addresses().first().copied();
    let simulation = simulator.zip(to).map(|(simulator, to)| simulator.run(to));
    let hub = daemon.state.hub.clone();
    let shown = tty.then(|| terminal::run(hub, daemon.viewer_address()));
    let end = async {
        tokio::select! {
            () = stop => Ok(()),
            quit = running::if_any(shown) => quit.map_err(anyhow::Error::msg),
            failed = running::if_any(simulation) => failed.context("the simulated bench cannot send"),
        }
    };
    Ok(daemon.run_until(end).await??)
}

fn check_terminal(flags: &Flags) -> Result<(), String> {
    if flags.stdin && io::stdin().is_terminal() {
        return Err("--tty takes the keyboard, so --stdin needs a pipe or a file".to_owned());
    }
    Terminal::check()
}

/// Creates a simulator whose socket can reach the daemon's first UDP source.
fn demo_simulator(flags: &Flags, file: &Option<Setup>) -> io::Result<Simulator> {
    let sources = flags.apply(file.clone().unwrap_or_default()).sources;
    let udp = sources.iter().find_map(|it| it.transport.udp_address());
    Simulator::toward(udp.map_or(Ipv4Addr::LOCALHOST.into(), |address| address.ip()))
}
