//! Sends a command to a serial port or a UDP address.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use super::message::Destination;
use super::running::Roster;

/// How long to listen for a host on the local network to say that nothing has the port.
const REFUSAL_WAIT: Duration = Duration::from_millis(50);

pub(super) fn send(to: &Destination, bytes: &[u8], roster: &Roster) -> Result<(), String> {
    match to {
        Destination::Serial(name) => roster.port(name)?.send(bytes),
        Destination::Udp(address) => send_datagram(address, bytes),
    }
}

/// Sends `bytes` to `HOST:PORT`. Success means that it left, and that no refusal came back.
fn send_datagram(to: &str, bytes: &[u8]) -> Result<(), String> {
    let addresses = to
        .to_socket_addrs()
        .map_err(|error| format!("cannot find {to}: {error}"))?;
    // A name such as `localhost` has several addresses, and the device may have only one of them.
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in addresses {
        outcome = outcome.or_else(|_| send_to(address, bytes));
    }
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
