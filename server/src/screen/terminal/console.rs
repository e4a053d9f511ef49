//! The terminal itself: its modes, and a thread each to read and to write it, so that a stalled one holds up nothing.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc as blocking;
use std::time::Duration;

use crossterm::event::{self, Event};
use crossterm::style::{Attribute, SetAttribute};
use crossterm::{cursor, queue, terminal};
use parking_lot::{Condvar, Mutex};
use tokio::sync::mpsc;

use super::grid::{Depth, Grid, Window};
use crate::base::log;
use crate::base::threads::spawn;

/// How long the end waits for a terminal that takes nothing.
const LAST_WRITE_WAITS: Duration = Duration::from_secs(1);
/// What a pty that nobody has sized is taken for.
const USUAL: Window = Window {
    columns: 80,
    rows: 24,
};

/// What the writer has yet to do. A newer grid takes the place of one that waits.
#[derive(Default)]
struct Work {
    grid: Option<Grid>,
    /// What the terminal shows is not known.
    afresh: bool,
    bell: bool,
    /// Asks for the end, and hears of it.
    end: Option<blocking::Sender<()>>,
}

/// `None` unless the terminal is taken. There is one for the process, so that a panic can give it back.
static WORK: Mutex<Option<Work>> = Mutex::new(None);
static WORK_CAME: Condvar = Condvar::new();

pub(super) fn check() -> Result<(), String> {
    if !io::stdout().is_terminal() {
        Err("--tty needs a terminal on standard output. Over SSH, use ssh -t".to_owned())
    } else if std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        Err("--tty needs a terminal that can move its cursor, and TERM is dumb".to_owned())
    } else {
        Ok(())
    }
}

/// Gives the terminal back as it was, and lets the log through. Any thread may call it, at any time.
pub(crate) fn restore() {
    let (end, ended) = blocking::channel();
    match WORK.lock().as_mut() {
        Some(work) => work.end = Some(end),
        None => return,
    }
    WORK_CAME.notify_one();
    let _ = ended.recv_timeout(LAST_WRITE_WAITS);
    let _ = terminal::disable_raw_mode();
    log::release();
}

pub(super) struct Console {
    events: mpsc::Receiver<Event>,
    window: Window,
    /// Without a handler these would end the process with the terminal still taken.
    #[cfg(unix)]
    endings: [tokio::signal::unix::Signal; 2],
}

impl Console {
    pub fn open() -> Result<Self, String> {
        check()?;
        let failed = |error: io::Error| format!("cannot use the terminal: {error}");
        #[cfg(unix)]
        let endings = {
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
        *WORK.lock() = Some(Work::default());
        // From here on an error drops it, which undoes the rest.
        let mut console = Self {
            events,
            window: USUAL,
            #[cfg(unix)]
            endings,
        };
        spawn("terminal", || keep_writing(Depth::of_environment()))?;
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

    /// `None` when the terminal has gone.
    pub async fn next(&mut self) -> Option<Event> {
        #[cfg(unix)]
        let event = {
            let [hangup, quit] = &mut self.endings;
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

    /// Never waits.
    pub fn show(&self, grid: Grid, bell: bool) {
        if let Some(work) = WORK.lock().as_mut() {
            work.grid = Some(grid);
            work.bell |= bell;
        }
        WORK_CAME.notify_one();
    }

    /// Has the next grid written whole.
    pub fn forget(&self) {
        if let Some(work) = WORK.lock().as_mut() {
            (work.grid, work.afresh) = (None, true);
        }
    }

    fn resize(&mut self, (columns, rows): (u16, u16)) {
        if columns > 0 && rows > 0 {
            self.window = Window {
                columns: columns.into(),
                rows: rows.into(),
            };
        }
        self.forget();
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

/// Errors are left to the reader, which ends with the terminal.
fn keep_writing(depth: Depth) {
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
            let mut work = WORK.lock();
            WORK_CAME.wait_while(&mut work, |work| {
                (work.as_ref()).is_some_and(|work| work.grid.is_none() && work.end.is_none())
            });
            work.replace(Work::default()).unwrap_or_default()
        };
        let (Some(grid), None) = (work.grid, &work.end) else {
            break work.end;
        };
        let before = shown.take().filter(|_| !work.afresh);
        let _ = grid.write_changes(before.as_ref(), depth, &mut bytes);
        bytes.extend(work.bell.then_some(b'\x07'));
        shown = Some(grid);
    };
    *WORK.lock() = None;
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
