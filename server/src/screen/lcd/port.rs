//! A board's serial port. A writer and a reader thread keep it open, and reopen it after it was unplugged.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self as blocking, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serial2::SerialPort;
use tokio::sync::mpsc;

use super::link::RETRY_EVERY;
use crate::base::threads::spawn;
use crate::input::open_port;

/// How long the threads may take to notice that they are no longer wanted.
const POLL_EVERY: Duration = Duration::from_millis(100);
/// Room for a frame and a few queries, which is the most that the link sends at once.
const QUEUED_PACKETS: usize = 4;

/// What happens on a port.
pub(super) enum PortEvent {
    Opened,
    Bytes(Vec<u8>),
    /// The port was lost or cannot be opened. The text gives the cause and the fix.
    Lost(String),
}

/// A handle to the port's threads. The port closes soon after this is dropped.
pub(super) struct Port {
    packets: blocking::SyncSender<Vec<u8>>,
    pub events: mpsc::Receiver<PortEvent>,
}

impl Port {
    pub fn keep_open(path: PathBuf, baud: u32) -> Result<Self, String> {
        let (packets, to_write) = blocking::sync_channel(QUEUED_PACKETS);
        let (notify, events) = mpsc::channel(16);
        spawn("lcd", move || {
            loop {
                let Err(cause) = hold(&path, baud, &to_write, &notify) else {
                    return;
                };
                if notify.blocking_send(PortEvent::Lost(cause)).is_err() {
                    return;
                }
                thread::sleep(RETRY_EVERY);
            }
        })?;
        Ok(Self { packets, events })
    }

    /// Queues a packet without blocking. If the queue is full the packet is dropped, and the link protocol recovers.
    pub fn write(&self, packet: &[u8]) {
        let _ = self.packets.try_send(packet.to_vec());
    }
}

/// Opens the port, and reads and writes it until it fails. Returns `Ok` when the port is no longer wanted.
fn hold(
    path: &Path,
    baud: u32,
    to_write: &blocking::Receiver<Vec<u8>>,
    notify: &mpsc::Sender<PortEvent>,
) -> Result<(), String> {
    let mut port = open_port(path, baud)?;
    to_write.try_iter().for_each(drop);
    let mut exchange = || {
        port.set_read_timeout(POLL_EVERY)?;
        port.set_write_timeout(Duration::from_secs(2))?;
        // Presses that were made for an earlier daemon are not for this one.
        port.discard_input_buffer()?;
        let _ = notify.blocking_send(PortEvent::Opened);
        thread::scope(|scope| {
            let reader = thread::Builder::new()
                .name("lcd".to_owned())
                .spawn_scoped(scope, || read(&port, notify))?;
            while !reader.is_finished() {
                match to_write.recv_timeout(POLL_EVERY) {
                    // A port that is gone fails the reader too, and one that is blocked loses the packet.
                    Ok(packet) => _ = port.write_all(&packet),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            reader.join().expect("the reader does not panic")
        })
    };
    let outcome = exchange();
    // Closing would wait for a board that reads nothing.
    let _ = port.discard_output_buffer();
    outcome.map_err(|error| {
        format!(
            "{} was unplugged ({error}). Plug it in again",
            path.display()
        )
    })
}

fn read(port: &SerialPort, notify: &mpsc::Sender<PortEvent>) -> io::Result<()> {
    let mut bytes = [0; 256];
    while !notify.is_closed() {
        match port.read(&mut bytes) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => _ = notify.blocking_send(PortEvent::Bytes(bytes[..count].to_vec())),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted
                ) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
