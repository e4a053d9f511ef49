//! Reports whether a socket holds datagrams that the bench has yet to see.
//!
//! The bench holds back its timers meanwhile, so that a channel is not declared silent while its
//! samples wait to be read.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::base::clock::Moment;
use crate::model::backlog::Backlog;

pub(super) struct SocketBacklog {
    socket: Arc<UdpSocket>,
    /// Whether the thread may hold datagrams that have left the socket.
    is_batch_open: AtomicBool,
    /// Every datagram that arrived before this has reached the bench.
    since: AtomicU64,
    /// Whether a full batch was read since losses were last counted, so that the buffer may have
    /// overflowed.
    pub had_full_batch: AtomicBool,
}

impl SocketBacklog {
    pub fn new(socket: Arc<UdpSocket>) -> Self {
        Self {
            socket,
            is_batch_open: AtomicBool::new(false),
            since: AtomicU64::new(0),
            had_full_batch: AtomicBool::new(false),
        }
    }

    pub fn since(&self) -> Moment {
        Moment(self.since.load(SeqCst))
    }

    /// Must be called before the socket is read.
    pub fn begin_batch(&self) {
        self.is_batch_open.store(true, SeqCst);
    }

    /// Records that every datagram that arrived before `moment` has reached the bench.
    pub fn end_batch(&self, moment: Moment) {
        self.since.fetch_max(moment.0, SeqCst);
        self.is_batch_open.store(false, SeqCst);
    }
}

impl Backlog for SocketBacklog {
    fn waiting_since(&self) -> Option<Moment> {
        // The socket is checked first, so that a datagram cannot move from it to the batch unseen.
        (is_readable(&self.socket) || self.is_batch_open.load(SeqCst)).then(|| self.since())
    }

    fn may_have_lost(&self) -> bool {
        self.had_full_batch.load(SeqCst)
    }
}

#[cfg(target_os = "linux")]
fn is_readable(socket: &UdpSocket) -> bool {
    use std::os::fd::AsFd;

    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

    let mut wanted = [PollFd::new(socket.as_fd(), PollFlags::POLLIN)];
    poll(&mut wanted, PollTimeout::ZERO).is_ok_and(|ready| ready > 0)
}

/// On other systems a datagram is dated when it is read, so no timer can overtake it.
#[cfg(not(target_os = "linux"))]
fn is_readable(_: &UdpSocket) -> bool {
    false
}
