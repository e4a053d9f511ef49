//! The board's end of the link protocol: it applies the daemon's frames, answers them, and notices when the link is
//! lost.

use blockgauge_gauges::link::{BoardMessage, DEAD_AFTER_MS, DaemonMessage, Unpacker};
use blockgauge_gauges::wire::{Error, Receiver};

/// Receives frames on any of `PORTS` byte streams. While one has a live link, the others are ignored.
pub struct LinkReceiver<const PORTS: usize> {
    unpackers: [Unpacker; PORTS],
    /// Holds the last good frame.
    pub receiver: Receiver,
    /// The port and time of the last frame or heartbeat, which shows that the held frame is current.
    last_confirmed: Option<(usize, u64)>,
    /// The protocol version of an incompatible daemon, if one was heard.
    pub other_version: Option<u8>,
    /// Whether a frame has come since this was last cleared.
    pub has_new_frame: bool,
}

impl<const PORTS: usize> LinkReceiver<PORTS> {
    pub const fn new() -> Self {
        Self {
            unpackers: [const { Unpacker::new() }; PORTS],
            receiver: Receiver::new(),
            last_confirmed: None,
            other_version: None,
            has_new_frame: false,
        }
    }

    /// Takes one byte, and returns the answer to a message that it completes.
    pub fn receive(&mut self, port: usize, byte: u8, now: u64) -> Option<BoardMessage> {
        let taken = self.live_port(now).is_some_and(|live| live != port);
        let message = self.unpackers[port].push(byte).filter(|_| !taken)?;
        let held = self.receiver.header().map(|header| header.number);
        let number = match DaemonMessage::parse(message) {
            Ok(DaemonMessage::Heartbeat(asked) | DaemonMessage::Query(asked))
                if held != Some(asked) =>
            {
                return Some(BoardMessage::Missed { asked, held });
            }
            Ok(DaemonMessage::Query(number)) => return Some(BoardMessage::Confirm(number)),
            Ok(DaemonMessage::Heartbeat(number)) => number,
            Err(Error::Version(version)) => {
                self.other_version = Some(version);
                return None;
            }
            Err(_) => {
                let header = self.receiver.apply(message).ok()?;
                self.has_new_frame = true;
                header.number
            }
        };
        self.last_confirmed = Some((port, now));
        self.other_version = None;
        Some(BoardMessage::Confirm(number))
    }

    /// Returns the port of the link, while the link is up.
    pub fn live_port(&self, now: u64) -> Option<usize> {
        let (port, at) = self.last_confirmed?;
        (now - at < DEAD_AFTER_MS).then_some(port)
    }
}
