//! The load: 0.5 Hz sines with 1% noise, written out beforehand and sent by `sendmmsg`.

use std::f64::consts::TAU;
use std::io::IoSlice;
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use anyhow::Result;
use blockgauge::testing::Format;
use fastrand::Rng;
use nix::sys::socket::{MsgFlags, MultiHeaders, SockaddrIn, sendmmsg, setsockopt, sockopt};
use socket2::SockRef;

use crate::support::{CHANNELS, write_record};

/// The length of a StatsD sample.
pub const SAMPLE_BYTES: usize = 20;
/// One period of the sines, in steps of a millisecond.
const STEPS: usize = 2000;
/// The most datagrams in one call.
const BURST: usize = 32;

/// Datagrams for each millisecond of a period.
pub struct Load {
    /// Each step goes through the channels a whole number of times.
    steps: Vec<Vec<Vec<u8>>>,
    pub samples_each: usize,
    is_segmented: bool,
}

/// What a run of the load came to.
pub struct Sent {
    pub samples: u64,
    pub time: Duration,
}

impl Sent {
    /// Samples a second.
    pub fn rate(&self) -> f64 {
        self.samples as f64 / self.time.as_secs_f64()
    }
}

/// The value of `channel` at `seconds`.
pub fn reading(channel: usize, seconds: f64, random: &mut Rng) -> f64 {
    let phase = seconds / 2.0 + channel as f64 / CHANNELS as f64;
    500.0 + 380.0 * (TAU * phase).sin() + 10.0 * (random.f64() - 0.5)
}

impl Load {
    pub fn statsd(samples_each: usize) -> Self {
        Self::new(Format::Statsd, samples_each)
    }

    /// Datagrams of `samples_each` samples, in records of all the channels at most.
    pub fn new(format: Format, samples_each: usize) -> Self {
        Self::written_by(samples_each, |first, values| {
            write_record(format, first, values).into_bytes()
        })
    }

    /// The same, with each record as `write` makes it of its first channel and its values.
    pub fn written_by(samples_each: usize, write: impl Fn(usize, &[f64]) -> Vec<u8>) -> Self {
        let mut random = Rng::with_seed(1);
        let datagrams =
            (1..=CHANNELS).find(|count| (count * samples_each).is_multiple_of(CHANNELS));
        let mut datagram = |step: usize, index: usize| {
            let first = index * samples_each;
            let values: Vec<_> = (first..first + samples_each)
                .map(|channel| reading(channel % CHANNELS, step as f64 / 1000.0, &mut random))
                .collect();
            values
                .chunks(CHANNELS)
                .flat_map(|values| write(first, values))
                .collect()
        };
        let steps = (0..STEPS).map(|step| {
            (0..datagrams.unwrap_or(1))
                .map(|index| datagram(step, index))
                .collect()
        });
        Self {
            steps: steps.collect(),
            samples_each,
            is_segmented: false,
        }
    }

    /// Has the kernel cut each burst into its datagrams, which must be of one length. The same
    /// datagrams arrive, and one core can send more of them.
    pub fn segmented(self) -> Self {
        Self {
            is_segmented: true,
            ..self
        }
    }

    pub fn bytes_a_sample(&self) -> f64 {
        self.steps[0][0].len() as f64 / self.samples_each as f64
    }

    /// Sends evenly at `rate` samples a second, or as near to it as one core can.
    pub fn send(&self, to: SocketAddr, rate: f64, duration: Duration) -> Result<Sent> {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.connect(to)?;
        if self.is_segmented {
            let length = self.steps[0][0].len() as i32;
            setsockopt(&socket, sockopt::UdpGsoSegment, &length)?;
        }
        let mut headers = MultiHeaders::<SockaddrIn>::preallocate(BURST, None);
        let datagram_rate = rate / self.samples_each as f64;
        let (start, mut sent) = (Instant::now(), 0);
        loop {
            let time = start.elapsed();
            if time >= duration {
                return Ok(Sent {
                    samples: (sent * self.samples_each) as u64,
                    time,
                });
            }
            let due = ((time.as_secs_f64() * datagram_rate) as usize)
                .saturating_sub(sent)
                .min(BURST);
            if due == 0 {
                std::thread::sleep(
                    Duration::from_secs_f64((sent + 1) as f64 / datagram_rate).saturating_sub(time),
                );
                continue;
            }
            let step = &self.steps[time.as_millis() as usize % STEPS];
            let slices: [_; BURST] =
                std::array::from_fn(|index| [IoSlice::new(&step[(sent + index) % step.len()])]);
            if self.is_segmented {
                SockRef::from(&socket).send_vectored(slices[..due].as_flattened())?;
                sent += due;
                continue;
            }
            sent += sendmmsg(
                socket.as_raw_fd(),
                &mut headers,
                &slices[..due],
                [None; BURST],
                [],
                MsgFlags::empty(),
            )?
            .count();
        }
    }
}
