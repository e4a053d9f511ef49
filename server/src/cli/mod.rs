//! The command line: parses the arguments and runs the daemon or a subcommand, each in a module of its own.

mod args;
mod check;
mod daemon;
mod display;
mod export;
mod firmware;
mod replay;
mod simulate;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::{self, ExitCode};
use std::thread;

use anyhow::{Context, anyhow};
use clap::{CommandFactory, Parser};

use crate::base::fonts;
use crate::base::log;
use crate::base::process::{Exit, announce, stop_signal};
use crate::input;
use crate::screen::terminal;
use crate::setup::POLL_INTERVAL;
use args::{Args, Charset, Command};
use simulate::Simulator;

/// The name of the threads in tokio's blocking pool, which do the slow work for requests.
const BLOCKING_THREAD: &str = "blocking";

/// Runs the command line that the process was started with.
pub fn main() -> ExitCode {
    let done = match Args::try_parse() {
        Ok(args) => run(args),
        Err(error) if error.use_stderr() => Err(Exit::usage(anyhow!(in_one_line(&error)))),
        Err(help) => help.exit(),
    };
    let status = done.map_or_else(|exit| exit.report(), |()| ExitCode::SUCCESS);
    log::flush();
    status
}

fn run(args: Args) -> Result<(), Exit> {
    log::start();
    exit_when_a_thread_dies();
    match args.command {
        None => block_on(daemon::run(args.flags, args.tty)),
        Some(Command::Simulate { to }) => block_on(simulate(to)),
        Some(Command::Display(flags)) => block_on(display::run(flags)),
        Some(Command::Replay(flags)) => block_on(replay::run(flags)),
        Some(Command::Check(flags)) => block_on(check::run(*flags)),
        Some(Command::Export(flags)) => export::run(&flags),
        Some(Command::FirmwareBench { file }) => firmware::run(&file),
        Some(Command::Ports) => list_ports(),
        Some(Command::Charset(Charset::Export { file })) => fonts::export(&file)
            .with_context(|| format!("cannot write {}", file.display()))
            .map_err(Exit::usage),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "blockgauge", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

/// Shortens one of clap's errors to a single line: the cause and the tip, without the usage text.
fn in_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let words: Vec<_> = lines
        .flat_map(str::split_whitespace)
        .filter(|word| *word != "error:")
        .collect();
    format!(
        "{}; see blockgauge --help",
        words.join(" ").replace(" tip: ", "; ")
    )
}

/// Makes a panic end the process, because a dead source would look like a quiet one.
///
/// The runtime's threads are exempt, since tokio confines a panic there to one task.
fn exit_when_a_thread_dies() {
    std::panic::set_hook(Box::new(|panic| {
        let (thread, backtrace) = (thread::current(), Backtrace::capture());
        let name = thread.name().unwrap_or("unnamed");
        if name != BLOCKING_THREAD {
            terminal::restore();
        }
        log::line(format_args!("thread '{name}' {panic}"));
        if backtrace.status() == BacktraceStatus::Captured {
            log::line(backtrace);
        }
        log::flush();
        if !matches!(name, "main" | BLOCKING_THREAD) {
            process::exit(1);
        }
    }));
}

/// Runs `task` on a single-threaded runtime, so that a frame reaches every viewer without waking another thread.
fn block_on(task: impl Future<Output = Result<(), Exit>>) -> Result<(), Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_name(BLOCKING_THREAD)
        // The bench file is polled on this pool, which wakes its idle threads in turn. With a longer
        // time-out, the threads that a burst of requests started would never end.
        .thread_keep_alive(POLL_INTERVAL * 3 / 2)
        .build()?;
    let done = runtime.block_on(task);
    runtime.shutdown_background();
    done
}

async fn simulate(to: SocketAddr) -> Result<(), Exit> {
    let stop = stop_signal()?;
    let simulator = Simulator::toward(to.ip())?;
    announce(format_args!(
        "Sending an engine bench to udp://{to} until Ctrl-C"
    ));
    tokio::select! {
        () = stop => Ok(()),
        failed = simulator.run(to) => Ok(failed.with_context(|| format!("cannot send to {to}: name another address with --to"))?),
    }
}

fn list_ports() -> Result<(), Exit> {
    let ports = input::ports().context("cannot list the serial ports")?;
    if ports.is_empty() {
        log::line(
            "There is no serial port. Is the board plugged in, with a cable that carries data?",
        );
    }
    ports.iter().for_each(announce);
    Ok(())
}
