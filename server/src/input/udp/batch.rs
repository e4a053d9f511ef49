//! Receives waiting datagrams in batches, which saves system calls and takes the bench's lock less
//! often.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

/// The most datagrams read under one hold of the bench's lock.
pub(super) const SLOTS: usize = 64;
/// Room for any datagram. The odd size spreads the slots over the sets of the CPU's cache.
const SLOT_BYTES: usize = 65_536 + 1_472;

/// Which system calls take the datagrams.
#[derive(Clone, Copy, Debug)]
pub(super) enum ReceiveMethod {
    /// One `recvmmsg` for a batch.
    #[cfg(target_os = "linux")]
    Batched,
    /// One `recvfrom` for each datagram, on any system.
    #[cfg_attr(all(target_os = "linux", not(test)), expect(dead_code))]
    OneByOne,
}

impl ReceiveMethod {
    #[cfg(target_os = "linux")]
    pub const BEST: Self = Self::Batched;
    #[cfg(not(target_os = "linux"))]
    pub const BEST: Self = Self::OneByOne;
}

/// Up to [`SLOTS`] datagrams with their senders.
pub(super) struct DatagramBatch {
    method: ReceiveMethod,
    /// Pages that no datagram has reached take no memory.
    bytes: Vec<u8>,
    received: Vec<Received>,
    #[cfg(target_os = "linux")]
    headers: nix::sys::socket::MultiHeaders<nix::sys::socket::SockaddrStorage>,
}

struct Received {
    length: usize,
    peer: SocketAddr,
    /// The kernel's receive time, since the Unix epoch.
    time: Option<Duration>,
}

impl DatagramBatch {
    pub fn new(method: ReceiveMethod) -> Self {
        Self {
            method,
            bytes: vec![0; SLOTS * SLOT_BYTES],
            received: Vec::with_capacity(SLOTS),
            #[cfg(target_os = "linux")]
            headers: nix::sys::socket::MultiHeaders::preallocate(
                SLOTS,
                Some(nix::cmsg_space!(nix::sys::time::TimeVal)),
            ),
        }
    }

    /// Replaces the batch with the datagrams that are waiting, and returns their number. It never
    /// blocks.
    pub fn refill(&mut self, socket: &UdpSocket) -> io::Result<usize> {
        self.received.clear();
        let outcome = match self.method {
            #[cfg(target_os = "linux")]
            ReceiveMethod::Batched => self.receive_batched(socket),
            ReceiveMethod::OneByOne => self.receive_one_by_one(socket),
        };
        match outcome {
            Err(error) if self.received.is_empty() && error.kind() != io::ErrorKind::WouldBlock => {
                Err(error)
            }
            _ => Ok(self.received.len()),
        }
    }

    /// Returns each datagram with its sender and the kernel's receive time, oldest first. An IPv4
    /// sender has an IPv4 address even on an IPv6 socket.
    pub fn datagrams(&self) -> impl Iterator<Item = (&[u8], SocketAddr, Option<Duration>)> {
        let slots = self.bytes.chunks_exact(SLOT_BYTES);
        slots.zip(&self.received).map(|(slot, received)| {
            let peer = SocketAddr::new(received.peer.ip().to_canonical(), received.peer.port());
            (&slot[..received.length], peer, received.time)
        })
    }

    fn receive_one_by_one(&mut self, socket: &UdpSocket) -> io::Result<()> {
        socket.set_nonblocking(true)?;
        let outcome = self
            .bytes
            .chunks_exact_mut(SLOT_BYTES)
            .try_for_each(|slot| {
                let ((length, peer), time) = (socket.recv_from(slot)?, None);
                self.received.push(Received { length, peer, time });
                Ok(())
            });
        socket.set_nonblocking(false)?;
        outcome
    }

    #[cfg(target_os = "linux")]
    fn receive_batched(&mut self, socket: &UdpSocket) -> io::Result<()> {
        use std::os::fd::AsRawFd;

        use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmmsg};
        use nix::sys::time::TimeValLike;

        let mut slots = self.bytes.chunks_exact_mut(SLOT_BYTES);
        let mut slices: [_; SLOTS] =
            std::array::from_fn(|_| [io::IoSliceMut::new(slots.next().unwrap_or_default())]);
        let (socket, flags) = (socket.as_raw_fd(), MsgFlags::MSG_DONTWAIT);
        for message in recvmmsg(socket, &mut self.headers, &mut slices, flags, None)? {
            let peer = message.address.and_then(|address| {
                let v4 = address.as_sockaddr_in().map(|&v4| SocketAddr::from(v4));
                v4.or_else(|| address.as_sockaddr_in6().map(|&v6| SocketAddr::from(v6)))
            });
            let peer = peer.unwrap_or(SocketAddr::from(([0; 4], 0)));
            let time = message
                .cmsgs()
                .into_iter()
                .flatten()
                .find_map(|it| match it {
                    ControlMessageOwned::ScmTimestamp(time) => {
                        time.num_microseconds().try_into().ok()
                    }
                    _ => None,
                });
            self.received.push(Received {
                length: message.bytes,
                peer,
                time: time.map(Duration::from_micros),
            });
        }
        Ok(())
    }
}
