//! A stream of bytes, kept open on a thread of its own through loss and release.
//!
//! A transport says how to open it. Reading, polling, commands and retrying are the same for all.

mod control;
mod poll;
mod session;

use std::io::{self, Write};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

pub use control::Control;
use control::Wish;
pub use poll::{POLL_KEYS, Poll, Query, read_poll};
use session::Session;
pub use session::{READ_WAIT, read_or_silence};

use super::intake::{Connection, Link};
use super::source::{Launch, Started, Transport};
use crate::base::threads::spawn;

/// How often a lost stream is tried.
const RETRY_EVERY: Duration = Duration::from_millis(500);

/// A transport that opens one stream.
pub trait Dial: Transport + Clone {
    type Wire: Wire;

    /// The error names the cause and the mend.
    fn open(&self) -> Result<Self::Wire, String>;

    /// Why it ended with `error`, and the mend.
    fn explain_loss(&self, error: &io::Error) -> String;

    /// How long a silence after opening shows that no record is under way. Zero is a stream that
    /// always starts with a whole one.
    fn silence(&self) -> Duration;

    /// What to ask an instrument that answers only when asked.
    fn poll(&self) -> Option<&Poll>;

    /// How long a polled instrument may stay silent before it is opened anew, if that can help.
    fn patience(&self) -> Option<Duration> {
        None
    }
}

/// An open stream.
pub trait Wire {
    /// Waits at most `wait` for bytes. Zero bytes are its end.
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize>;

    /// A second handle, so that a command never waits for a read.
    fn writer(&mut self, wait: Duration) -> io::Result<Box<dyn Write + Send>>;
}

/// The stream closes soon after this is dropped.
struct Keeper {
    control: Arc<Control>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.control.wish(Wish::Stop);
    }
}

/// Starts reading a port. Its header outlasts a loss, as a board may print it only once.
pub fn start(dial: &impl Dial, launch: Launch<'_>) -> Result<Started, String> {
    let own = dial.clone();
    keep_open(dial, launch, move |control, connection| {
        converse(own.open()?, &own, control, connection)
    })
}

/// Reads `wire` until it is no longer wanted, or says why it was lost.
pub fn converse<D: Dial>(
    wire: D::Wire,
    dial: &D,
    control: &Control,
    connection: &Connection<'_>,
) -> Result<(), String> {
    Session::run(wire, dial, control, connection).map_err(|error| dial.explain_loss(&error))
}

/// Calls `hold` again and again, once the source that this one follows has closed the same port.
///
/// That opens a stream, and returns when it is no longer wanted or with the cause of its loss.
pub fn keep_open(
    transport: &dyn Transport,
    mut launch: Launch<'_>,
    mut hold: impl FnMut(&Control, &Connection<'_>) -> Result<(), String> + Send + 'static,
) -> Result<Started, String> {
    let mut previous = launch.previous::<Keeper>();
    // A port that is being flashed stays released when its settings change.
    let wish = previous
        .as_ref()
        .map_or(Wish::Hold, |keeper| keeper.control.wanted());
    let previous_thread = previous.as_mut().and_then(|keeper| keeper.thread.take());
    let intake = Arc::new(launch.intake(transport).starting_as(Link::Opening));
    let control = Arc::new(Control::new(intake.name().clone(), wish));
    let thread = spawn(transport.kind().name(), {
        let (control, intake) = (control.clone(), intake.clone());
        move || {
            previous_thread.map(JoinHandle::join);
            keep(&mut hold, &control, &intake.connect(None));
        }
    })?;
    let keeper = Keeper {
        control: control.clone(),
        thread: Some(thread),
    };
    Ok(Started {
        control: Some(control),
        ..Started::new(intake, keeper)
    })
}

fn keep(
    hold: &mut impl FnMut(&Control, &Connection<'_>) -> Result<(), String>,
    control: &Control,
    connection: &Connection<'_>,
) {
    loop {
        let wish = control.wanted();
        let (link, rest) = match wish {
            Wish::Stop => return control.grant(wish),
            Wish::Release => (Link::Released, Duration::MAX),
            Wish::Hold => match hold(control, connection) {
                Ok(()) => continue,
                Err(cause) => (Link::Lost(cause), RETRY_EVERY),
            },
        };
        connection.intake.set_link(link);
        control.grant(wish);
        control.rest(wish, rest);
    }
}
