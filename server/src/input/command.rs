//! Sends a command's bytes to a stream source or a UDP address.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use super::message::Destination;
use super::readiness::is_readable_within;
use super::resolve::try_each_address;
use super::supervisor::SourceList;

/// How long to wait for an ICMP "port unreachable", which a host on the local network sends
/// quickly.
const REFUSAL_WAIT: Duration = Duration::from_millis(50);

/// What became of a command that [`send_if`] was given.
pub enum Delivery {
    Withheld,
    Written,
    Unconfirmed(SentDatagram),
}

/// A datagram that has left, and that its host may yet refuse.
pub struct SentDatagram {
    socket: UdpSocket,
    to: String,
    is_local: bool,
    left: Instant,
}

impl SentDatagram {
    /// Returns how much longer a refusal is waited for.
    pub fn time_left(&self) -> Duration {
        REFUSAL_WAIT.saturating_sub(self.left.elapsed())
    }

    /// Fails if a refusal has come.
    pub fn check(&self) -> Result<(), String> {
        refusal(&self.socket, Duration::ZERO).map_err(|error| describe(&self.to, &error))
    }

    /// Waits for a refusal, unless the host is this computer, whose refusal would have come at once.
    pub fn wait(&self) -> Result<(), String> {
        let patience = if self.is_local {
            Duration::ZERO
        } else {
            self.time_left()
        };
        refusal(&self.socket, patience).map_err(|error| describe(&self.to, &error))
    }
}

/// Sends `bytes`. For a datagram, success means that it left, and that no refusal came back.
pub(super) fn send(to: &Destination, bytes: &[u8], list: &SourceList) -> Result<(), String> {
    deliver(to, bytes, list, &|| true, REFUSAL_WAIT).map(drop)
}

/// Sends `bytes` if `may_send` is true just before they are written, and waits for no refusal.
pub(super) fn send_if(
    to: &Destination,
    bytes: &[u8],
    list: &SourceList,
    may_send: &dyn Fn() -> bool,
) -> Result<Delivery, String> {
    deliver(to, bytes, list, may_send, Duration::ZERO)
}

fn deliver(
    to: &Destination,
    bytes: &[u8],
    list: &SourceList,
    may_send: &dyn Fn() -> bool,
    patience: Duration,
) -> Result<Delivery, String> {
    let to = match to {
        Destination::Serial(_) if !may_send() => return Ok(Delivery::Withheld),
        Destination::Serial(name) => {
            return list.port(name)?.send(bytes).map(|()| Delivery::Written);
        }
        Destination::Udp(to) => to,
    };
    let outcome = try_each_address(to, |address| {
        let socket = connect(address)?;
        if !may_send() {
            return Ok(Delivery::Withheld);
        }
        socket.send(bytes)?;
        refusal(&socket, patience)?;
        Ok(Delivery::Unconfirmed(SentDatagram {
            socket,
            to: to.clone(),
            is_local: address.ip().is_loopback(),
            left: Instant::now(),
        }))
    })?;
    outcome.map_err(|error| describe(to, &error))
}

fn connect(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(if address.is_ipv4() {
        "0.0.0.0:0"
    } else {
        "[::]:0"
    })?;
    socket.set_broadcast(true).ok();
    socket.connect(address)?;
    Ok(socket)
}

/// Fails if the peer of `socket` refuses its datagram within `patience`. A reply ends the wait.
fn refusal(socket: &UdpSocket, patience: Duration) -> io::Result<()> {
    is_readable_within(socket, patience).ok();
    socket.set_nonblocking(true)?;
    match socket.peek(&mut [0]) {
        Err(error) if is_refusal(&error) => Err(error),
        _ => Ok(()),
    }
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::ConnectionRefused | io::ErrorKind::ConnectionReset
    )
}

fn describe(to: &str, error: &io::Error) -> String {
    match is_refusal(error) {
        true => format!("nothing listens on {to}"),
        false => format!("cannot send to {to}: {error}"),
    }
}
