//! What all byte streams share: a thread that keeps the stream open, and reopens it after a loss or
//! a release.
//!
//! A transport says how to open its stream. Reading, polling, commands and retrying are the same
//! for all.

mod control;
mod poll;
mod session;
mod traits;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use control::PortRequest;
pub use control::StreamControl;
pub use poll::{POLL_KEYS, Poll, Poller, Query, Received, read_poll};
use session::Session;
pub use session::{READ_WAIT, read_or_silence};
pub use traits::{ByteStream, StreamTransport};

use super::intake::{Connection, LinkState};
use super::source::{StartContext, Started, Transport};
use crate::base::threads::spawn;

/// How often a lost stream is tried.
const RETRY_EVERY: Duration = Duration::from_millis(500);

/// Owns a stream's thread. The stream closes soon after this is dropped.
struct StreamWorker {
    control: Arc<StreamControl>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for StreamWorker {
    fn drop(&mut self) {
        self.control.request(PortRequest::Stop);
    }
}

/// Starts reading a stream. Its column header is kept across a loss, because a board may print it
/// only once.
pub fn start(
    transport: &impl StreamTransport,
    startup: StartContext<'_>,
) -> Result<Started, String> {
    let own = transport.clone();
    keep_open(transport, startup, move |control, connection| {
        run_session(own.open()?, &own, control, connection)
    })
}

/// Reads an open `stream` until the source is released or stopped, or returns why it was lost.
pub fn run_session(
    stream: impl ByteStream,
    transport: &impl StreamTransport,
    control: &StreamControl,
    connection: &Connection<'_>,
) -> Result<(), String> {
    Session::run(stream, transport, control, connection)
        .map_err(|error| transport.explain_loss(&error))
}

/// Starts a thread that calls `session` again and again. It first waits for the replaced source to
/// close the same port.
///
/// `session` opens a stream and reads it. It returns when the source is released or stopped, or
/// with the cause of a loss.
pub fn keep_open(
    transport: &dyn Transport,
    mut startup: StartContext<'_>,
    mut session: impl FnMut(&StreamControl, &Connection<'_>) -> Result<(), String> + Send + 'static,
) -> Result<Started, String> {
    let mut previous = startup.previous::<StreamWorker>();
    // A port that is being flashed stays released when its settings change.
    let request = previous
        .as_ref()
        .map_or(PortRequest::Open, |worker| worker.control.wanted());
    let previous_thread = previous.as_mut().and_then(|worker| worker.thread.take());
    let intake = Arc::new(startup.intake(transport).starting_as(LinkState::Opening));
    let control = Arc::new(StreamControl::new(intake.name(), request));
    let thread = spawn(transport.kind().name(), {
        let (control, intake) = (control.clone(), intake.clone());
        move || {
            previous_thread.map(JoinHandle::join);
            run_until_stopped(&mut session, &control, &intake.connect(None));
        }
    })?;
    let worker = StreamWorker {
        control: control.clone(),
        thread: Some(thread),
    };
    Ok(Started {
        control: Some(control),
        ..Started::new(intake, worker)
    })
}

fn run_until_stopped(
    session: &mut impl FnMut(&StreamControl, &Connection<'_>) -> Result<(), String>,
    control: &StreamControl,
    connection: &Connection<'_>,
) {
    loop {
        let request = control.wanted();
        let (link, pause) = match request {
            PortRequest::Stop => return control.confirm(request),
            PortRequest::Release => (LinkState::Released, Duration::MAX),
            PortRequest::Open => match session(control, connection) {
                Ok(()) => continue,
                Err(cause) => (LinkState::Lost(cause), RETRY_EVERY),
            },
        };
        connection.intake.set_link(link);
        control.confirm(request);
        control.sleep_while(request, pause);
    }
}
