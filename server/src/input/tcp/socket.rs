//! Opens a TCP connection, and notices when its peer has gone.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};

use crate::input::stream::Wire;

const CONNECT_WAIT: Duration = Duration::from_secs(2);
/// How long a connection is idle before the system asks whether its peer is still there.
const PROBE_AFTER: Duration = Duration::from_secs(3);
const PROBE_EVERY: Duration = Duration::from_secs(1);
/// How many probes in a row may go unanswered.
const PROBES: u32 = 5;

/// Checks that `text` is `HOST:PORT`. A bare port is on loopback.
pub fn parse_host(text: &str) -> Result<String, String> {
    let text = text.strip_prefix("tcp://").unwrap_or(text);
    let (host, port) = text.rsplit_once(':').unwrap_or(("127.0.0.1", text));
    let is_name = !host.is_empty()
        && host
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    match port.parse::<u16>() {
        Ok(1..) if is_name || text.parse::<SocketAddr>().is_ok() => Ok(format!("{host}:{port}")),
        _ => Err(format!(
            "{text:?} is no address: write HOST:PORT, as in psu.lab:5025"
        )),
    }
}

/// The error names the cause and the mend.
pub fn connect(address: &str) -> Result<TcpStream, String> {
    let found = address
        .to_socket_addrs()
        .map_err(|error| format!("cannot find {address}: {error}"))?;
    // A name such as `localhost` has several addresses, and the device may have only one of them.
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in found {
        outcome = outcome.or_else(|_| {
            TcpStream::connect_timeout(&address, CONNECT_WAIT).and_then(refuse_own_echo)
        });
    }
    outcome.and_then(prepare).map_err(|error| match error.kind() {
        io::ErrorKind::ConnectionRefused => format!("{address} refuses the connection. Check the port, and that no other program is connected"),
        io::ErrorKind::TimedOut => format!("{address} does not answer. Check its power, its cable and the address"),
        _ => format!("cannot connect to {address}: {error}"),
    })
}

/// Retrying a closed port of this computer ends, one day, in a socket that has that very port.
fn refuse_own_echo(stream: TcpStream) -> io::Result<TcpStream> {
    if stream.local_addr()? == stream.peer_addr()? {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    Ok(stream)
}

pub(super) fn prepare(stream: TcpStream) -> io::Result<TcpStream> {
    let socket = SockRef::from(&stream);
    socket.set_nonblocking(false)?;
    socket.set_tcp_nodelay(true)?;
    socket.set_tcp_keepalive(
        &TcpKeepalive::new()
            .with_time(PROBE_AFTER)
            .with_interval(PROBE_EVERY)
            .with_retries(PROBES),
    )?;
    // No probe goes while a query waits to be acknowledged, which would be for 15 minutes.
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(PROBE_AFTER + PROBES * PROBE_EVERY))?;
    Ok(stream)
}

pub fn explain_loss(address: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => format!("{address} closed the connection"),
        _ => format!("lost {address}: {error}"),
    }
}

impl Wire for TcpStream {
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        self.set_read_timeout(Some(wait.max(Duration::from_micros(100))))?;
        match Read::read(self, buffer) {
            // On Unix a silence is `WouldBlock`, and this is the end of the probes.
            Err(error) if cfg!(unix) && error.kind() == io::ErrorKind::TimedOut => Err(
                io::Error::other("it vanished without closing. Check its power and its cable"),
            ),
            outcome => outcome,
        }
    }

    fn writer(&mut self, wait: Duration) -> io::Result<Box<dyn Write + Send>> {
        self.set_write_timeout(Some(wait))?;
        Ok(Box::new(self.try_clone()?))
    }
}
