//! Sends a command's bytes to a stream source or a UDP address.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use super::message::Destination;
use super::resolve::try_each_address;
use super::supervisor::SourceList;

/// How long to wait for an ICMP "port unreachable", which a host on the local network sends
/// quickly.
const REFUSAL_WAIT: Duration = Duration::from_millis(50);

pub(super) fn send(to: &Destination, bytes: &[u8], list: &SourceList) -> Result<(), String> {
    match to {
        Destination::Serial(name) => list.port(name)?.send(bytes),
        Destination::Udp(address) => send_datagram(address, bytes),
    }
}

/// Sends `bytes` to `HOST:PORT`. Success means that it left, and that no refusal came back.
fn send_datagram(to: &str, bytes: &[u8]) -> Result<(), String> {
    let outcome = try_each_address(to, |address| send_to(address, bytes))?;
    outcome.map_err(|error| match error.kind() {
        io::ErrorKind::ConnectionRefused | io::ErrorKind::ConnectionReset => {
            format!("nothing listens on {to}")
        }
        _ => format!("cannot send to {to}: {error}"),
    })
}

fn send_to(address: SocketAddr, bytes: &[u8]) -> io::Result<()> {
    let socket = UdpSocket::bind(if address.is_ipv4() {
        "0.0.0.0:0"
    } else {
        "[::]:0"
    })?;
    socket.set_broadcast(true).ok();
    socket.connect(address)?;
    socket.set_read_timeout(Some(REFUSAL_WAIT))?;
    socket.send(bytes)?;
    match socket.recv(&mut [0]).map_err(|error| error.kind()) {
        Err(kind @ (io::ErrorKind::ConnectionRefused | io::ErrorKind::ConnectionReset)) => {
            Err(kind.into())
        }
        _ => Ok(()),
    }
}
