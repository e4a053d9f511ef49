//! Opens a TCP connection, with keep-alive probes that detect a peer that has vanished.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};

use crate::input::readiness::is_readable_within;
use crate::input::resolve::try_each_address;
use crate::input::stream::ByteStream;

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

/// Connects to `HOST:PORT`. The error names the cause and the fix.
pub fn connect(address: &str) -> Result<TcpStream, String> {
    let outcome = try_each_address(address, |address| {
        TcpStream::connect_timeout(&address, CONNECT_WAIT).and_then(refuse_self_connection)
    })?;
    outcome.and_then(prepare).map_err(|error| match error.kind() {
        io::ErrorKind::ConnectionRefused => format!("{address} refuses the connection. Check the port, and that no other program is connected"),
        io::ErrorKind::TimedOut => format!("{address} does not answer. Check its power, its cable and the address"),
        _ => format!("cannot connect to {address}: {error}"),
    })
}

/// Rejects a socket that is connected to itself. That happens when retries of a closed local port
/// are eventually given that same port as their source.
fn refuse_self_connection(stream: TcpStream) -> io::Result<TcpStream> {
    if stream.local_addr()? == stream.peer_addr()? {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    Ok(stream)
}

/// Makes a connection blocking, and turns on `TCP_NODELAY` and keep-alive.
pub(super) fn prepare(stream: TcpStream) -> io::Result<TcpStream> {
    let socket = SockRef::from(&stream);
    socket.set_nonblocking(false)?;
    socket.set_tcp_nodelay(true)?;
    let probes = TcpKeepalive::new()
        .with_time(PROBE_AFTER)
        .with_interval(PROBE_EVERY);
    // Wine and older versions of Windows refuse a number of probes, so Windows keeps its own ten.
    let probes = match cfg!(windows) {
        true => probes,
        false => probes.with_retries(PROBES),
    };
    socket.set_tcp_keepalive(&probes)?;
    // Keep-alive is suspended while sent data is unacknowledged, which could last 15 minutes.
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

impl ByteStream for TcpStream {
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        if !is_readable_within(self, wait)? {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        match Read::read(self, buffer) {
            // The keep-alive probes have failed.
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(io::Error::other(
                "it vanished without closing. Check its power and its cable",
            )),
            outcome => outcome,
        }
    }

    fn writer(&mut self, wait: Duration) -> io::Result<Box<dyn Write + Send>> {
        self.set_write_timeout(Some(wait))?;
        Ok(Box::new(SocketWriter(self.try_clone()?)))
    }
}

/// Closes the connection when a write times out on Windows, where the socket must not be used after that. Unix reports
/// an expired time-out as `WouldBlock`.
struct SocketWriter(TcpStream);

impl Write for SocketWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect_err(|error| {
            if error.kind() == io::ErrorKind::TimedOut {
                self.0.shutdown(Shutdown::Both).ok();
            }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
