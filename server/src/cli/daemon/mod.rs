//! Starts the daemon's parts, joins them, and stops them.

mod addresses;
mod flags;
mod history;
mod places;
mod running;
mod wiring;

use std::io::{self, IsTerminal};
use std::net::Ipv4Addr;
use std::path::Path;

pub(crate) use flags::{Flags, parse_token};
pub(crate) use running::{Daemon, Role};

use anyhow::{Context, anyhow};

use crate::base::process::{self, Exit};
use crate::cli::simulate::Simulator;
use crate::screen::terminal::{self, Terminal};
use crate::setup::Setup;

/// Runs until Ctrl-C or SIGTERM. With `tty` it shows its screen in the terminal, and ends with that too.
pub(crate) async fn run(mut flags: Flags, tty: bool) -> Result<(), Exit> {
    if tty {
        check_terminal(&flags).map_err(|cause| Exit::usage(anyhow!(cause)))?;
    }
    let stop = process::stop_signal()?;
    let file = places::load(&mut flags).map_err(Exit::usage)?;
    let (setup, simulator) = with_demo(&flags, file)?;
    let daemon = Daemon::new(flags, setup, Role::Watch)?;
    daemon.open()?;
    let to = daemon.served.sources.udp_addresses().first().copied();
    let simulation = simulator.zip(to).map(|(simulator, to)| simulator.run(to));
    let (hub, live) = (daemon.served.hub.clone(), daemon.served.live.clone());
    let shown = tty.then(|| terminal::attend(hub, live, daemon.viewer_address()));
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

/// The bench file with the flags in force, and the simulator if one is asked for. It brings a file of its own.
fn with_demo(flags: &Flags, file: Option<Setup>) -> anyhow::Result<(Setup, Option<Simulator>)> {
    let has_file = file.is_some();
    let setup = flags.apply(file.unwrap_or_default());
    if !flags.demo {
        return Ok((setup, None));
    }
    let simulator = Simulator::toward(
        setup
            .sources
            .iter()
            .find_map(|source| source.transport.udp_address())
            .map_or(Ipv4Addr::LOCALHOST.into(), |address| address.ip()),
    )?;
    let setup = if has_file {
        setup
    } else {
        flags.apply(Setup::parse(&simulator.bench_file()?, Path::new(""))?)
    };
    Ok((setup, Some(simulator)))
}
