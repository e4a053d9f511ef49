//! The loop that takes datagrams from a socket to the bench.

use std::net::UdpSocket;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use ipnet::IpNet;
use parking_lot::Mutex;

use super::backlog::SocketBacklog;
use super::batch::{DatagramBatch, ReceiveMethod, SLOTS};
use super::drops::DropCounter;
use super::socket::loss_advice;
use crate::base::clock::Moment;
use crate::input::allow;
use crate::input::decoders::{Decoder, PacketOrigin};
use crate::input::intake::Intake;
use crate::input::readiness::is_readable_within;
use crate::model::bench::Feed;
use crate::model::live::Live;

/// How long datagrams may gather between reads. A wake-up costs as much as hundreds of samples.
const MAX_PAUSE: Duration = Duration::from_millis(4);
/// The same while a test runs, whose next command may be waiting for a sample.
const URGENT_PAUSE: Duration = Duration::from_micros(500);
/// Reads that are closer together than this mean a steady stream, which is worth batching.
const STREAM_GAP: Duration = Duration::from_millis(5);
/// The fastest that a sender is expected to fill the buffer, counting the kernel's overhead.
const FILL_BYTES_PER_MICROSECOND: usize = 2048;
/// How often the kernel is asked for its losses while datagrams arrive.
const COUNT_DROPS_EVERY: Duration = Duration::from_millis(250);
/// The monotonic and wall clocks must be read this close together to count as simultaneous.
const CLOCKS_READ_WITHIN: Duration = Duration::from_micros(500);
/// How long an idle thread sleeps if nothing wakes it.
const IDLE_WAIT: Duration = Duration::from_secs(2);

/// The present dispatcher, which a reload replaces. `None` ends the thread.
pub(super) type DispatcherSlot = Mutex<Option<Arc<Dispatcher>>>;

/// Checks each datagram's sender against `allow`, and passes it to the source's decoder.
pub(super) struct Dispatcher {
    pub intake: Arc<Intake>,
    pub allow: Vec<IpNet>,
}

impl Dispatcher {
    /// Decodes a batch in which nothing arrived before `since`. Returns when its last datagram
    /// arrived.
    fn dispatch(&self, batch: &DatagramBatch, since: Moment) -> Moment {
        let arrivals = ArrivalClock::between(since, &self.intake);
        let mut last = since;
        let read = |decoder: &mut Decoder, feed: &mut Feed<'_>, now| {
            for (bytes, peer, time) in batch.datagrams() {
                if let Some(time) = time {
                    last = last.max(arrivals.of(time));
                    feed.arrived_at(last);
                }
                if allow::permits(&self.allow, peer.ip()) {
                    feed.set_peer(peer.ip());
                    decoder.packet(bytes, PacketOrigin::Peer(peer), now, feed);
                } else {
                    let record = format!("a datagram from {}", peer.ip());
                    decoder.refuse(record.as_bytes(), allow::REFUSAL, now);
                }
            }
        };
        match batch.datagrams().next().and_then(|(_, _, time)| time) {
            Some(first) => self.intake.read_since(arrivals.of(first), read),
            None => self.intake.read(read),
        }
        last
    }
}

/// Converts the kernel's receive times, which are by the wall clock, into moments.
struct ArrivalClock {
    since: Moment,
    now: Moment,
    wall_time: Duration,
}

impl ArrivalClock {
    fn between(since: Moment, intake: &Intake) -> Self {
        loop {
            let now = intake.now();
            let wall_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            // Preemption between reading the two clocks would shift the whole batch, so try again.
            if intake.now() - now < CLOCKS_READ_WITHIN {
                return Self {
                    since,
                    now,
                    wall_time,
                };
            }
        }
    }

    /// Converts one time. The result stays between `since` and now, even if the wall clock has
    /// jumped.
    fn of(&self, time: Duration) -> Moment {
        let age = self.wall_time.saturating_sub(time).as_micros() as u64;
        Moment(self.now.0.saturating_sub(age)).max(self.since)
    }
}

/// The state of a socket's reading thread.
pub(super) struct DatagramReceiver {
    socket: Arc<UdpSocket>,
    buffer_bytes: usize,
    slot: Arc<DispatcherSlot>,
    live: Arc<Live>,
    drops: Option<DropCounter>,
    /// When to count losses next. A loss needs a full buffer, so none is due while nothing arrives.
    count_drops_at: Option<Instant>,
}

impl DatagramReceiver {
    pub fn new(
        socket: Arc<UdpSocket>,
        buffer_bytes: usize,
        slot: Arc<DispatcherSlot>,
        live: Arc<Live>,
    ) -> Self {
        Self {
            drops: DropCounter::of(&socket).ok(),
            socket,
            buffer_bytes,
            slot,
            live,
            count_drops_at: None,
        }
    }

    /// Reads a lone datagram at once, and lets a stream of them gather between reads.
    pub fn run(mut self, method: ReceiveMethod) {
        let mut batch = DatagramBatch::new(method);
        let mut last_arrival: Option<Instant> = None;
        let backlog = Arc::new(SocketBacklog::new(self.socket.clone()));
        let _listed = self.live.backlogs.list(backlog.clone());
        loop {
            backlog.begin_batch();
            let looked = self.live.now();
            let received = batch.refill(&self.socket);
            let Some(dispatcher) = self.slot.lock().clone() else {
                return;
            };
            let now = Instant::now();
            if matches!(received, Ok(SLOTS)) {
                backlog.had_full_batch.store(true, SeqCst);
            }
            backlog.end_batch(match received {
                Ok(1..) => dispatcher.dispatch(&batch, backlog.since()),
                _ => looked,
            });
            self.count_drops(&dispatcher.intake, now);
            if self.count_drops_at.is_none() && !matches!(received, Ok(SLOTS)) {
                backlog.had_full_batch.store(false, SeqCst);
            }
            match received {
                Ok(0) => self.wait(),
                Ok(count) => {
                    self.count_drops_at.get_or_insert(now + COUNT_DROPS_EVERY);
                    let gap = last_arrival.replace(now).map(|previous| now - previous);
                    if let Some(gap) = gap.filter(|&gap| gap < STREAM_GAP && count < SLOTS) {
                        let pause = pause(gap / count as u32, self.buffer_bytes);
                        let is_urgent = self.live.backlogs.is_urgent();
                        sleep(if is_urgent {
                            pause.min(URGENT_PAUSE)
                        } else {
                            pause
                        });
                    }
                }
                Err(error) => {
                    tracing::debug!("cannot receive a datagram: {error}");
                    sleep(5 * MAX_PAUSE);
                }
            }
        }
    }

    /// Returns when a datagram is waiting, or losses are due to be counted.
    fn wait(&self) {
        let timeout = self.count_drops_at.map_or(IDLE_WAIT, |_| COUNT_DROPS_EVERY);
        is_readable_within(&*self.socket, timeout).ok();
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

/// Returns how long to let datagrams gather when they come `interval` apart. Half a batch is worth
/// a wake-up, so a fast stream waits less. So does a small buffer, which must not overflow
/// meanwhile.
fn pause(interval: Duration, buffer_bytes: usize) -> Duration {
    let to_fill = Duration::from_micros((buffer_bytes / FILL_BYTES_PER_MICROSECOND) as u64);
    let longest = to_fill.min(MAX_PAUSE);
    (interval * (SLOTS / 2) as u32).clamp(longest / 2, longest)
}
