//! The kernel's count of the datagrams that did not fit a socket's buffer.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::net::UdpSocket;

/// Reads a socket's drop count from `/proc/self/net/udp`. `SO_RXQ_OVFL` would report a loss only
/// with the next datagram, which may never come.
pub(super) struct DropCounter {
    /// Kept open, so that counting goes on when descriptors run out.
    table: BufReader<File>,
    inode: String,
    counted: u32,
}

impl DropCounter {
    #[cfg(target_os = "linux")]
    pub fn of(socket: &UdpSocket) -> io::Result<Self> {
        let table = if socket.local_addr()?.is_ipv4() {
            "/proc/self/net/udp"
        } else {
            "/proc/self/net/udp6"
        };
        Ok(Self {
            table: BufReader::new(File::open(table)?),
            inode: nix::sys::stat::fstat(socket)?.st_ino.to_string(),
            counted: 0,
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of(_socket: &UdpSocket) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Returns the datagrams lost since the last successful call, or `None` if the socket's row was
    /// not found, as can happen while other sockets come and go.
    pub fn newly_lost(&mut self) -> Option<u32> {
        self.table.rewind().ok()?;
        let mut rows = (&mut self.table).lines().map_while(Result::ok);
        let total = rows.find_map(|row| drops_in(&row, &self.inode))?;
        Some(total.wrapping_sub(std::mem::replace(&mut self.counted, total)))
    }
}

/// A row ends in `inode ref pointer drops`.
fn drops_in(row: &str, inode: &str) -> Option<u32> {
    let mut cells = row.split_ascii_whitespace().rev();
    let drops = cells.next()?;
    (cells.nth(2)? == inode).then(|| drops.parse().ok())?
}
