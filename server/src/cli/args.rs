//! The command line's flags and subcommands.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use clap_complete::Shell;

use crate::base::keys::parse_address;
use crate::cli::daemon::Flags;

/// Live bar gauges for whatever a sensor, a board or a script prints.
///
/// With no arguments it takes measurements on UDP port 4025 and shows them at http://127.0.0.1:4025.
#[derive(Debug, Parser)]
#[command(name = "blockgauge", version, args_conflicts_with_subcommands = true)]
pub(super) struct Args {
    #[command(flatten)]
    pub flags: Flags,
    /// Show the screen in this terminal too
    #[arg(long)]
    pub tty: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Send a simulated engine bench over UDP
    Simulate {
        /// The daemon's UDP address
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4025", value_parser = parse_address)]
        to: SocketAddr,
    },
    /// Show a recording, or another logger's file, on the dashboard
    Replay(crate::cli::replay::Flags),
    /// Judge a file, or live input for a time, by a bench file's limits
    Check(Box<crate::cli::check::Flags>),
    /// Write a recording or a log as a calibrated table, in CSV or Parquet
    Export(crate::cli::export::Flags),
    /// List the serial ports, with their USB names
    Ports,
    /// Show a remote daemon's screen on an LCD board or a Linux framebuffer
    Display(crate::cli::display::Flags),
    /// Print a bench file as source for `firmware/build --config`
    #[command(hide = true)]
    FirmwareBench { file: PathBuf },
    /// Work with the screen's character set
    #[command(subcommand)]
    Charset(Charset),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: Shell,
    },
}

#[derive(Debug, Subcommand)]
pub(super) enum Charset {
    /// Write the font as a 128 × 128 PNG sheet, to edit and name as `font` in a bench file
    Export {
        /// The PNG file to write
        file: PathBuf,
    },
}
