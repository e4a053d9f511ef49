//! Host names that resolve to several addresses.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

/// Calls `attempt` with each address of `HOST:PORT` until it succeeds. A name such as `localhost` has
/// several addresses, and the device may listen on only one of them.
///
/// The outer error is a failed look-up, and the inner one is that of the last attempt.
pub(super) fn try_each_address<T>(
    host: &str,
    attempt: impl Fn(SocketAddr) -> io::Result<T>,
) -> Result<io::Result<T>, String> {
    let found = host
        .to_socket_addrs()
        .map_err(|error| format!("cannot find {host}: {error}"))?;
    let none = Err(io::ErrorKind::AddrNotAvailable.into());
    Ok(found.fold(none, |outcome, address| {
        outcome.or_else(|_| attempt(address))
    }))
}
