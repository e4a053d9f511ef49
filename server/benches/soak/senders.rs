//! Every format over UDP, with garbage and ever new names in between.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use crate::editor::MAX_CHANNELS;
use crate::support::{CHANNELS, Daemon, FORMATS, until, write_record};

/// Each tick sends a record of each format, a bad one and a new name.
const TICK: Duration = Duration::from_millis(30);
/// The daemon must keep within twice this many ticks, so that its socket cannot overflow on a slow machine.
const TICKS_AHEAD: u64 = 5;

pub struct Senders {
    to: SocketAddr,
    socket: UdpSocket,
    random: Rng,
    start: Instant,
    pub samples: u64,
    pub garbage: u64,
    pub names: u64,
}

impl Senders {
    /// Nearly fills the channel table, so that channels give way from the first round on.
    pub fn new(to: SocketAddr, seed: u64) -> Result<Self> {
        let mut senders = Self {
            to,
            socket: UdpSocket::bind("127.0.0.1:0")?,
            random: Rng::with_seed(seed),
            start: Instant::now(),
            samples: 0,
            garbage: 0,
            names: 0,
        };
        let names: String = (0..MAX_CHANNELS * 3 / 4)
            .map(|_| senders.new_name())
            .collect();
        senders.socket.send_to(names.as_bytes(), to)?;
        Ok(senders)
    }

    pub fn run(&mut self, daemon: &Daemon, end: Instant) -> Result<()> {
        let mut due = 0;
        while Instant::now() < end {
            if self.garbage.is_multiple_of(TICKS_AHEAD) {
                until("the datagrams' samples", || {
                    Ok(daemon.source(&self.to.to_string())?["samples"].as_u64() >= Some(due))
                })?;
                due = self.samples;
            }
            for format in FORMATS {
                let record = write_record(format, 0, &self.readings());
                self.socket.send_to(record.as_bytes(), self.to)?;
                self.samples += CHANNELS as u64;
            }
            // From a new port each time, as a shell loop sends.
            let stranger = UdpSocket::bind("127.0.0.1:0")?;
            stranger.send_to(&self.bad_record(), self.to)?;
            stranger.send_to(self.new_name().as_bytes(), self.to)?;
            std::thread::sleep(TICK);
        }
        Ok(())
    }

    /// Slow waves, with a rare spike that raises an alarm.
    fn readings(&mut self) -> [f64; CHANNELS] {
        let seconds = self.start.elapsed().as_secs_f64();
        std::array::from_fn(|channel| match self.random.u16(..5000) {
            0 => 990.0,
            _ => 500.0 + 300.0 * (seconds + channel as f64).sin(),
        })
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        self.samples += 1;
        format!("passing.n{}:{}\n", self.names, self.random.u8(..))
    }

    /// Exactly one record, which no format reads.
    fn bad_record(&mut self) -> Vec<u8> {
        self.garbage += 1;
        let length = self.random.usize(1..2000);
        match self.random.u8(..5) {
            0 => br#"{"sensor.00": 12, "sensor.01""#.into(),
            1 => b"the quick brown fox".into(),
            2 => br#"{"a":"#.repeat(40 + length),
            3 => format!("{}:1", "n".repeat(129 + length)).into(),
            _ => std::iter::once(1)
                .chain((0..length).map(|_| self.random.u8(b'0'..)))
                .collect(),
        }
    }
}
