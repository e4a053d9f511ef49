//! Tells the bench whether a socket has datagrams that it has yet to see.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::base::clock::Moment;
use crate::model::backlog::Backlog;

pub(super) struct Waiting {
    socket: Arc<UdpSocket>,
    /// Whether the thread may hold datagrams that have left the socket.
    is_in_hand: AtomicBool,
    /// Every datagram that arrived before this has reached the bench.
    since: AtomicU64,
    /// Whether a whole batch has been waiting since losses were last counted.
    pub was_crowded: AtomicBool,
}

impl Waiting {
    pub fn new(socket: Arc<UdpSocket>) -> Self {
        Self {
            socket,
            is_in_hand: AtomicBool::new(false),
            since: AtomicU64::new(0),
            was_crowded: AtomicBool::new(false),
        }
    }

    pub fn since(&self) -> Moment {
        Moment(self.since.load(SeqCst))
    }

    /// Comes before the socket is read.
    pub fn pick_up(&self) {
        self.is_in_hand.store(true, SeqCst);
    }

    /// Says that the bench has all that arrived before `moment`.
    pub fn put_down(&self, moment: Moment) {
        self.since.fetch_max(moment.0, SeqCst);
        self.is_in_hand.store(false, SeqCst);
    }
}

impl Backlog for Waiting {
    fn waiting_since(&self) -> Option<Moment> {
        // In this order a datagram cannot slip from the one to the other unseen.
        (is_readable(&self.socket) || self.is_in_hand.load(SeqCst)).then(|| self.since())
    }

    fn may_have_lost(&self) -> bool {
        self.was_crowded.load(SeqCst)
    }
}

#[cfg(target_os = "linux")]
fn is_readable(socket: &UdpSocket) -> bool {
    use std::os::fd::AsFd;

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    let mut wanted = [PollFd::new(socket.as_fd(), PollFlags::POLLIN)];
    poll(&mut wanted, PollTimeout::ZERO).is_ok_and(|ready| ready > 0)
}

/// Here a datagram has the time of its read, which no timer can overtake.
#[cfg(not(target_os = "linux"))]
fn is_readable(_: &UdpSocket) -> bool {
    false
}
