//! Starts the daemon's parts, joins them, and stops them.

mod flags;
mod parts;
mod running;

use std::net::Ipv4Addr;
use std::path::Path;

pub(crate) use flags::{Flags, parse_token};
pub(crate) use parts::Parts;
pub(crate) use running::{Daemon, Role};

use anyhow::Context;

use crate::cli::{self, Exit};
use crate::config::Config;
use crate::simulate::Simulator;

/// Runs until Ctrl-C or SIGTERM.
pub(crate) async fn run(flags: Flags) -> Result<(), Exit> {
    let stop = cli::stop_signal()?;
    let file = flags
        .config
        .as_deref()
        .map(Config::load)
        .transpose()
        .map_err(Exit::usage)?;
    let (config, simulator) = with_demo(&flags, file)?;
    let daemon = Daemon::new(flags, config, Role::Watch)?;
    daemon.open()?;
    let to = daemon.parts.sources.udp_addresses().first().copied();
    let simulation = simulator.zip(to).map(|(simulator, to)| simulator.run(to));
    let end = async {
        tokio::select! {
            () = stop => Ok(()),
            failed = running::if_any(simulation) => failed.context("the simulated bench cannot send"),
        }
    };
    Ok(daemon.run_until(end).await??)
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
