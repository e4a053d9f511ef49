//! Raw access to the terminal: its modes, a reader thread and a writer thread. The threads keep a stalled terminal
//! from blocking the daemon.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc as blocking;
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::style::{Attribute, SetAttribute};
use crossterm::{cursor, queue, terminal};
use parking_lot::{Condvar, Mutex};
use tokio::sync::mpsc;

use super::grid::{CellGrid, ColorDepth, Window};
use crate::base::log;
use crate::base::threads::spawn;

/// How long [`restore`] waits for a terminal that accepts no output.
const LAST_WRITE_WAITS: Duration = Duration::from_secs(1);
/// The size assumed for a pty that reports none.
const DEFAULT_WINDOW: Window = Window {
    columns: 80,
    rows: 24,
};

/// The work that waits for the writer thread. A newer grid replaces an unwritten one.
#[derive(Default)]
struct PendingWrite {
    grid: Option<CellGrid>,
    /// The terminal's contents are unknown, so every cell must be written.
    redraw_all: bool,
    bell: bool,
    /// Asks the writer to restore the terminal and stop. It drops the sender when it is done.
    end: Option<blocking::Sender<()>>,
}

/// `None` unless the terminal is in use. It is global so that the panic hook can restore the terminal.
static PENDING: Mutex<Option<PendingWrite>> = Mutex::new(None);
static PENDING_CHANGED: Condvar = Condvar::new();

pub(super) fn check() -> Result<(), String> {
    if !io::stdout().is_terminal() {
        Err("--tty needs a terminal on standard output. Over SSH, use ssh -t".to_owned())
    } else if std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        Err("--tty needs a terminal that can move its cursor, and TERM is dumb".to_owned())
    } else {
        Ok(())
    }
}

/// Restores the terminal's modes, and releases the held log. Any thread may call it, at any time.
pub(crate) fn restore() {
    let (end, ended) = blocking::channel();
    match PENDING.lock().as_mut() {
        Some(work) => work.end = Some(end),
        None => return,
    }
    PENDING_CHANGED.notify_one();
    let _ = ended.recv_timeout(LAST_WRITE_WAITS);
    let _ = terminal::disable_raw_mode();
    log::release();
}

pub(super) struct Console {
    events: mpsc::Receiver<Event>,
    window: Window,
    /// SIGHUP and SIGQUIT, which would otherwise end the process without restoring the terminal.
    #[cfg(unix)]
    exit_signals: [tokio::signal::unix::Signal; 2],
}

impl Console {
    pub fn open() -> Result<Self, String> {
        check()?;
        let failed = |error: io::Error| format!("cannot use the terminal: {error}");
        #[cfg(unix)]
        let exit_signals = {
            use tokio::signal::unix::{SignalKind, signal};
            [
                signal(SignalKind::hangup()).map_err(failed)?,
                signal(SignalKind::quit()).map_err(failed)?,
            ]
        };
        if io::stderr().is_terminal() {
            log::hold();
        }
        let (tell, events) = mpsc::channel(64);
        *PENDING.lock() = Some(PendingWrite::default());
        // From here on an error drops the console, which restores the terminal.
        let mut console = Self {
            events,
            window: DEFAULT_WINDOW,
            #[cfg(unix)]
            exit_signals,
        };
        spawn("terminal", || keep_writing(ColorDepth::of_environment()))?;
        terminal::enable_raw_mode().map_err(failed)?;
        // This sets up the watch for resizes, so none is lost after the size is read.
        event::poll(Duration::ZERO).map_err(failed)?;
        console.resize(terminal::size().map_err(failed)?);
        spawn("keys", move || {
            while event::read().is_ok_and(|event| tell.blocking_send(event).is_ok()) {}
        })?;
        Ok(console)
    }

    pub fn window(&self) -> Window {
        self.window
    }

    /// Waits for a key or a resize. Returns `None` when the terminal has gone.
    pub async fn next(&mut self) -> Option<Event> {
        #[cfg(unix)]
        let event = {
            let [hangup, quit] = &mut self.exit_signals;
            tokio::select! {
                event = self.events.recv() => event,
                _ = hangup.recv() => None,
                _ = quit.recv() => None,
            }
        };
        #[cfg(not(unix))]
        let event = self.events.recv().await;
        if let Some(Event::Resize(columns, rows)) = event {
            self.resize((columns, rows));
        }
        event
    }

    /// Hands `grid` to the writer thread without blocking.
    pub fn show(&self, grid: CellGrid, bell: bool) {
        if let Some(work) = PENDING.lock().as_mut() {
            work.grid = Some(grid);
            work.bell |= bell;
        }
        PENDING_CHANGED.notify_one();
    }

    /// Makes the next write redraw every cell.
    pub fn invalidate(&self) {
        if let Some(work) = PENDING.lock().as_mut() {
            (work.grid, work.redraw_all) = (None, true);
        }
    }

    fn resize(&mut self, (columns, rows): (u16, u16)) {
        if columns > 0 && rows > 0 {
            self.window = Window {
                columns: columns.into(),
                rows: rows.into(),
            };
        }
        self.invalidate();
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

/// The writer thread. It ignores write errors, since the reader thread notices when the terminal has gone.
fn keep_writing(depth: ColorDepth) {
    let (mut bytes, mut shown) = (Vec::new(), None);
    let write = |bytes: &mut Vec<u8>| {
        let mut out = io::stdout().lock();
        let _ = out.write_all(bytes).and_then(|()| out.flush());
        bytes.clear();
    };
    #[cfg(windows)]
    crossterm::ansi_support::supports_ansi();
    let _ = queue!(
        bytes,
        terminal::EnterAlternateScreen,
        terminal::DisableLineWrap,
        cursor::Hide
    );
    let end = loop {
        write(&mut bytes);
        let work = {
            let mut work = PENDING.lock();
            PENDING_CHANGED.wait_while(&mut work, |work| {
                (work.as_ref()).is_some_and(|work| work.grid.is_none() && work.end.is_none())
            });
            work.replace(PendingWrite::default()).unwrap_or_default()
        };
        let (Some(grid), None) = (work.grid, &work.end) else {
            break work.end;
        };
        let before = shown.take().filter(|_| !work.redraw_all);
        let _ = grid.write_changes(before.as_ref(), depth, &mut bytes);
        bytes.extend(work.bell.then_some(b'\x07'));
        shown = Some(grid);
    };
    *PENDING.lock() = None;
    let _ = queue!(
        bytes,
        SetAttribute(Attribute::Reset),
        cursor::Show,
        terminal::EnableLineWrap,
        terminal::LeaveAlternateScreen
    );
    write(&mut bytes);
    drop(end);
}

pub(super) fn is_quit(key: KeyEvent) -> bool {
    let with_control = key.modifiers.contains(KeyModifiers::CONTROL);
    matches!(
        (key.code, with_control),
        (KeyCode::Char('q' | 'Q'), false) | (KeyCode::Char('c'), true)
    )
}
