//! The loop that takes datagrams from a socket to the bench.

use std::net::{IpAddr, UdpSocket};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ipnet::IpNet;
use parking_lot::Mutex;
use socket2::SockRef;

use super::batch::{Batch, Method, SLOTS};
use super::drops::DropCounter;
use super::socket::loss_advice;
use crate::sources::intake::Intake;

/// How long datagrams gather between reads under load. A wake-up costs more than reading a hundred
/// samples.
const MAX_PAUSE: Duration = Duration::from_millis(2);
/// The fastest that a sender is expected to fill half the buffer, counting the kernel's overhead.
const FILL_BYTES_PER_MICROSECOND: usize = 4096;
/// How often the kernel is asked for its losses while datagrams arrive.
const COUNT_DROPS_EVERY: Duration = Duration::from_millis(250);
/// How long an idle thread sleeps if nothing wakes it.
const IDLE_WAIT: Duration = Duration::from_secs(2);

/// The gate that datagrams go through; `None` tells the thread to end.
pub(super) type Orders = Mutex<Option<Arc<Gate>>>;

/// Who may send, and where their datagrams go.
pub(super) struct Gate {
    pub intake: Arc<Intake>,
    pub allow: Vec<IpNet>,
}

impl Gate {
    fn allows(&self, peer: IpAddr) -> bool {
        self.allow.is_empty() || self.allow.iter().any(|net| net.contains(&peer))
    }

    fn admit(&self, batch: &Batch) {
        self.intake.read(|reader, feed, now| {
            for (bytes, peer) in batch.datagrams() {
                if self.allows(peer.ip()) {
                    feed.set_peer(peer.ip());
                    reader.datagram(bytes, peer, now, feed);
                } else {
                    let record = format!("a datagram from {}", peer.ip());
                    reader.refuse(record.as_bytes(), "the sender is not in `allow`", now);
                }
            }
        });
    }
}

pub(super) struct Receiver {
    socket: Arc<UdpSocket>,
    buffer_bytes: usize,
    orders: Arc<Orders>,
    drops: Option<DropCounter>,
    /// When to count losses next. A loss needs a full buffer, so none is due while nothing arrives.
    count_drops_at: Option<Instant>,
}

impl Receiver {
    pub fn new(socket: Arc<UdpSocket>, buffer_bytes: usize, orders: Arc<Orders>) -> Self {
        Self {
            drops: DropCounter::of(&socket).ok(),
            socket,
            buffer_bytes,
            orders,
            count_drops_at: None,
        }
    }

    /// Reads a lone datagram at once, and lets a stream of them gather between reads.
    pub fn run(mut self, method: Method) {
        let mut batch = Batch::new(method);
        let pause = pause_for(self.buffer_bytes);
        let mut last_arrival: Option<Instant> = None;
        loop {
            let received = batch.refill(&self.socket);
            let Some(gate) = self.orders.lock().clone() else {
                return;
            };
            let now = Instant::now();
            self.count_drops(&gate.intake, now);
            match received {
                Ok(0) => self.wait(),
                Ok(count) => {
                    gate.admit(&batch);
                    self.count_drops_at.get_or_insert(now + COUNT_DROPS_EVERY);
                    let previous = last_arrival.replace(now);
                    let is_stream = previous.is_some_and(|time| now - time < 2 * MAX_PAUSE);
                    if is_stream && count < SLOTS {
                        sleep(pause);
                    }
                }
                Err(error) => {
                    tracing::debug!("cannot receive a datagram: {error}");
                    sleep(10 * MAX_PAUSE);
                }
            }
        }
    }

    /// Returns when a datagram is waiting, or losses are due to be counted.
    fn wait(&self) {
        let timeout = self.count_drops_at.map_or(IDLE_WAIT, |_| COUNT_DROPS_EVERY);
        self.socket.set_read_timeout(Some(timeout)).ok();
        SockRef::from(&*self.socket).peek_sender().ok();
    }

    fn count_drops(&mut self, intake: &Intake, now: Instant) {
        let is_due = self.count_drops_at.take_if(|due| *due <= now).is_some();
        let Some(drops) = self.drops.as_mut().filter(|_| is_due) else {
            return;
        };
        match drops.newly_lost() {
            Some(0) => {}
            Some(lost) => intake.add_dropped(lost.into(), loss_advice(self.buffer_bytes)),
            None => self.count_drops_at = Some(now + COUNT_DROPS_EVERY),
        }
    }
}

/// A small buffer gets a short pause, so that pausing never overfills it.
fn pause_for(buffer_bytes: usize) -> Duration {
    Duration::from_micros((buffer_bytes / FILL_BYTES_PER_MICROSECOND) as u64).min(MAX_PAUSE)
}
