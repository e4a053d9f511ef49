//! Binds a UDP socket with a large receive buffer.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use socket2::{Domain, Socket, Type};

/// The buffer to ask for. Its size decides loss long before the CPU does, and it takes memory only
/// while datagrams wait in it.
const WANTED_BUFFER: usize = 8 << 20;

/// How a socket is bound. It is kept across a reload if this stays the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Binding {
    pub address: SocketAddr,
    /// `[::]` takes IPv4 too, unless another source has the same port for that.
    pub only_v6: bool,
}

impl Binding {
    /// Returns the binding for `address`, in a bench that listens on `all`.
    pub fn adapted_to(address: SocketAddr, mut all: impl Iterator<Item = SocketAddr>) -> Self {
        let has_v4_twin = all.any(|other| other.is_ipv4() && other.port() == address.port());
        Self {
            address,
            only_v6: address.is_ipv6() && address.port() != 0 && has_v4_twin,
        }
    }

    /// Binds the socket. Returns it with the size of the buffer that the system granted.
    pub(super) fn bind(self) -> io::Result<(UdpSocket, usize)> {
        let socket = Socket::new(Domain::for_address(self.address), Type::DGRAM, None)?;
        if self.address.is_ipv6() {
            socket.set_only_v6(self.only_v6)?;
        }
        // Linux cuts a request down to its limit, and macOS refuses it.
        let mut size = WANTED_BUFFER;
        while socket.set_recv_buffer_size(size).is_err() && size > 1 << 16 {
            size /= 2;
        }
        #[cfg(target_os = "linux")]
        {
            use nix::sys::socket::{setsockopt, sockopt::ReceiveTimestamp};
            // Without it a datagram has the time of its read, and a stall is a gap.
            setsockopt(&socket, ReceiveTimestamp, &true).ok();
        }
        socket.bind(&self.address.into())?;
        let granted = socket.recv_buffer_size()?;
        Ok((socket.into(), granted))
    }

    /// Describes why binding failed, and how to fix it.
    pub(super) fn explain(self, error: &io::Error) -> String {
        let cause = match error.kind() {
            io::ErrorKind::AddrInUse => {
                "the port is in use. Stop the program that has it, or choose another with --udp"
            }
            io::ErrorKind::AddrNotAvailable => {
                "this computer has no such address. Use one of its own, or 0.0.0.0 for all of them"
            }
            io::ErrorKind::PermissionDenied => "permission denied. Choose a port above 1023",
            _ => &error.to_string(),
        };
        format!("cannot listen on UDP {}: {cause}", self.address)
    }
}

/// Returns advice on datagrams that did not fit a buffer of `granted` bytes.
pub(super) fn loss_advice(granted: usize) -> String {
    if granted < WANTED_BUFFER {
        format!(
            "datagrams were lost in a receive buffer of {} KiB. Run `sudo sysctl -w \
             net.core.rmem_max={WANTED_BUFFER}`, then restart",
            granted / 1024
        )
    } else {
        "datagrams came faster than they were read, and some were lost. Send fewer, with more \
         samples in each"
            .to_owned()
    }
}
