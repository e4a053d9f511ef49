//! `blockgauge display`: shows a remote daemon's screen on a local LCD board, framebuffer or terminal.
//!
//! [`Remote`] keeps the connection and publishes the newest frame on a watch channel, so a slow
//! output skips frames and never holds the connection up. Keys and buttons go back through a queue.

mod address;
mod connect;
#[cfg(target_os = "linux")]
mod device;
mod framebuffer;
mod geometry;
mod remote;
mod tty;

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use blockgauge_gauges::frame::{AMBER, Frame, TEXT};
use blockgauge_gauges::link::{self, Input};
use blockgauge_gauges::{Grid, font, text};
use tokio::sync::{mpsc, watch};

use self::framebuffer::Framebuffer;
use crate::base::keys::parse_port;
use crate::base::process::{self, Exit};
use crate::base::view::WALL;
use crate::screen::lcd::{Link, LinkEvent, SerialLink};
use crate::screen::terminal::{Terminal, ViewRequest, ViewStatus};
use crate::screen::views;
use address::Address;
use geometry::Geometry;
use remote::{Remote, RemoteScreen};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("output").required(true))]
pub(crate) struct Flags {
    /// The daemon, as it prints its address
    url: String,
    /// Show it on the LCD board at this port
    #[arg(long, group = "output", value_name = "PATH[@BAUD]", value_parser = parse_port)]
    lcd: Option<(PathBuf, u32)>,
    /// Show it on this Linux framebuffer, such as /dev/fb1
    #[arg(long, group = "output", value_name = "FILE")]
    fb: Option<PathBuf>,
    /// Show it in this terminal
    #[arg(long, group = "output")]
    tty: bool,
    /// The width, height and bits a pixel (16 or 32) of a plain file, as in 320x240x16
    #[arg(long, conflicts_with_all = ["lcd", "tty"], value_name = "MODE")]
    fb_mode: Option<Geometry>,
    /// The daemon's token
    #[arg(long, env = "BLOCKGAUGE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// What to show, such as page/engine or alarms [default: auto]
    #[arg(long)]
    view: Option<String>,
    /// Turn the pages this often, as in 10s
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    rotate: Option<Duration>,
}

/// Runs until Ctrl-C or SIGTERM.
pub(crate) async fn run(flags: Flags) -> Result<(), Exit> {
    let usage = |cause: String| Exit::usage(anyhow!(cause));
    let stop = process::stop_signal()?;
    let mut address = Address::new(
        &flags.url,
        flags.token.as_deref(),
        flags.view.as_deref(),
        flags.rotate,
    )
    .map_err(usage)?;
    if address.view == WALL {
        let cause = "only a browser can show the wall: choose a page, or add --rotate";
        return Err(usage(cause.to_owned()));
    }
    let open = |path| Ok((Framebuffer::open(path, flags.fb_mode)?, path));
    let framebuffer = flags.fb.as_deref().map(open).transpose().map_err(usage)?;
    if let Some((framebuffer, _)) = &framebuffer {
        address.grid = framebuffer.grid();
    }
    address.play_with(if flags.tty { "keyboard" } else { "buttons" });
    let needs_size = !flags.tty;
    let (screen, screens) = watch::channel(RemoteScreen::Lost("connecting".to_owned(), None));
    let (input, inputs) = mpsc::channel(16);
    let (status, statuses) = watch::channel(ViewStatus::default());
    let daemon = address.route("");
    let following = async {
        tokio::select! {
            () = stop => Ok(()),
            Err(cause) = Remote { address, screen, status, inputs, needs_size }.follow() => Err(usage(cause)),
        }
    };
    if let Some((path, baud)) = &flags.lcd {
        let link = SerialLink::start(path, *baud).map_err(anyhow::Error::msg)?;
        tokio::select! {
            ended = following => ended,
            never = show_on_board(link, screens, statuses, input) => match never {},
        }
    } else if flags.tty {
        let terminal = Terminal::open(daemon).map_err(usage)?;
        tokio::select! {
            ended = following => ended,
            () = tty::show(terminal, screens, statuses, input) => Ok(()),
        }
    } else {
        let (framebuffer, path) =
            framebuffer.context("name an output with --lcd, --fb or --tty")?;

        let showing = async {
            let shown = show_on_framebuffer(framebuffer, screens, &daemon).await;
            Ok(shown.with_context(|| format!("cannot write {}", path.display()))?)
        };
        // The picture stays after this program ends, so wait until it has been marked as dead.
        tokio::try_join!(async { Ok(following.await) }, showing).and_then(|(ended, ())| ended)
    }
}

/// Sends frames to an LCD board, and its input to the daemon. The board itself marks a lost link when frames stop.
async fn show_on_board(
    mut link: SerialLink,
    mut screens: watch::Receiver<RemoteScreen>,
    statuses: watch::Receiver<ViewStatus>,
    inputs: mpsc::Sender<ViewRequest>,
) -> Infallible {
    loop {
        tokio::select! {
            Ok(()) = screens.changed() => if let RemoteScreen::Live(header, frame) = &*screens.borrow_and_update() {
                link.show(*header, frame, statuses.borrow().test);
            },
            report = link.next() => match report {
                // The size is sent for each new link, because a full-size board that replaces a small one reports none.
                LinkEvent::Linked | LinkEvent::Size(_) => _ = inputs.try_send(ViewRequest::Size(link.grid(), None)),
                LinkEvent::Down(_) => _ = inputs.try_send(ViewRequest::Input(Input::Buttons(0))),
                LinkEvent::Input(input) => _ = inputs.try_send(ViewRequest::Input(input)),
                LinkEvent::Test(request) => _ = inputs.try_send(ViewRequest::Test(request)),
            },
        }
    }
}

/// Draws each new frame. When the sender closes, it marks the picture as dead and returns.
async fn show_on_framebuffer(
    mut framebuffer: Framebuffer,
    mut screens: watch::Receiver<RemoteScreen>,
    daemon: &str,
) -> anyhow::Result<()> {
    let (grid, mut is_last) = (framebuffer.grid(), false);
    loop {
        let frame = match screens.borrow_and_update().clone() {
            RemoteScreen::Live(_, frame) if !is_last => Frame::clone(&frame),
            RemoteScreen::Live(_, last) | RemoteScreen::Lost(_, Some(last)) => {
                let mut frame = Frame::clone(&last);
                link::mark_dead(&mut frame, grid);
                frame
            }
            RemoteScreen::Lost(cause, None) => notice(
                grid,
                daemon,
                if is_last {
                    "the display has stopped"
                } else {
                    &cause
                },
            ),
        };
        // Writing runs on another thread, so that a slow panel does not delay the answers to the daemon's pings.
        framebuffer =
            tokio::task::spawn_blocking(move || framebuffer.show(&frame).map(|()| framebuffer))
                .await??;
        if is_last {
            return Ok(());
        }
        is_last = screens.changed().await.is_err();
    }
}

/// Draws the "NO LINK" screen that is shown until the first frame arrives.
fn notice(grid: Grid, daemon: &str, cause: &str) -> Frame {
    let mut frame = Frame::EMPTY;
    font::install(&mut frame.charset);
    frame.palette[usize::from(TEXT)] = [200; 3];
    frame.palette[usize::from(AMBER)] = [255, 176, 0];
    let wrapped = |words| views::wrap(words, grid.columns() - 2);
    let mut lines =
        [vec!["NO LINK".to_owned()], wrapped(daemon), wrapped(cause)].join(&String::new());
    if lines.len() > grid.rows() {
        lines.splice(1.., wrapped(cause));
    }
    let first_row = grid.rows().saturating_sub(lines.len()) / 2;
    for (index, line) in lines.iter().enumerate() {
        let column = (grid.columns() - text::width(line)) / 2;
        let color = if index == 0 { AMBER } else { TEXT };
        text::write(&mut frame, column, first_row + index, line, color);
    }
    frame
}
