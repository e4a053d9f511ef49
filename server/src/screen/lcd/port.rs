//! A board's serial port, kept open on threads of its own through unplugging.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self as blocking, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serial2::SerialPort;
use tokio::sync::mpsc;

use crate::base::threads::spawn;
use crate::input::open_port;

const RETRY_EVERY: Duration = Duration::from_millis(500);
/// How long the threads may take to notice that they are no longer wanted.
const PATIENCE: Duration = Duration::from_millis(100);
/// A frame and a few queries. The link never has more to say at once.
const QUEUED_PACKETS: usize = 4;

/// What happens on a port.
pub(super) enum News {
    Opened,
    Bytes(Vec<u8>),
    /// The cause and the mend.
    Lost(String),
}

/// The port closes soon after this is dropped.
pub(super) struct Port {
    packets: blocking::SyncSender<Vec<u8>>,
    pub news: mpsc::Receiver<News>,
}

impl Port {
    pub fn keep_open(path: PathBuf, baud: u32) -> Result<Self, String> {
        let (packets, to_write) = blocking::sync_channel(QUEUED_PACKETS);
        let (tell, news) = mpsc::channel(16);
        spawn("lcd", move || {
            loop {
                let Err(cause) = hold(&path, baud, &to_write, &tell) else {
                    return;
                };
                if tell.blocking_send(News::Lost(cause)).is_err() {
                    return;
                }
                thread::sleep(RETRY_EVERY);
            }
        })?;
        Ok(Self { packets, news })
    }

    /// Never waits. A packet that finds no room is lost, which the link mends.
    pub fn write(&self, packet: &[u8]) {
        let _ = self.packets.try_send(packet.to_vec());
    }
}

/// Returns `Ok` when the port is no longer wanted.
fn hold(
    path: &Path,
    baud: u32,
    to_write: &blocking::Receiver<Vec<u8>>,
    tell: &mpsc::Sender<News>,
) -> Result<(), String> {
    let mut port = open_port(path, baud)?;
    to_write.try_iter().for_each(drop);
    let mut exchange = || {
        port.set_read_timeout(PATIENCE)?;
        port.set_write_timeout(Duration::from_secs(2))?;
        // Presses that were made for an earlier daemon are not for this one.
        port.discard_input_buffer()?;
        let _ = tell.blocking_send(News::Opened);
        thread::scope(|scope| {
            let reader = thread::Builder::new()
                .name("lcd".to_owned())
                .spawn_scoped(scope, || read(&port, tell))?;
            while !reader.is_finished() {
                match to_write.recv_timeout(PATIENCE) {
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

fn read(port: &SerialPort, tell: &mpsc::Sender<News>) -> io::Result<()> {
    let mut bytes = [0; 256];
    while !tell.is_closed() {
        match port.read(&mut bytes) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(count) => _ = tell.blocking_send(News::Bytes(bytes[..count].to_vec())),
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
