//! A simulated engine bench that sends its readings over real UDP.

mod accelerometer;
mod engine;
mod servo;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use engine::Engine;
use servo::Servo;

const INTERVAL: Duration = Duration::from_micros(16_667);
/// After a change to the engine or to the test's steps, make the envelope again with a slack of 200 ms, and copy the
/// file and its checksum here.
const ENVELOPE_NAME: &str = "power-run.steps-b2398eac.csv";
/// After a longer stall, the engine catches up in coarser steps.
const MAX_MISSED_TICKS: u32 = 600;

/// The simulated bench, with the socket that it sends from and takes commands on.
pub struct Simulator {
    socket: UdpSocket,
}

impl Simulator {
    /// Opens a socket that can reach `to`.
    pub fn toward(to: IpAddr) -> io::Result<Self> {
        let local = match reachable(to) {
            loopback if loopback.is_loopback() => loopback,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket })
    }

    /// A bench file with the engine's limits, pages, commands and test. The test's envelope is written to `folder`.
    pub fn bench_file(&self, folder: &Path) -> io::Result<String> {
        let own = self.socket.local_addr()?;
        let own = SocketAddr::new(reachable(own.ip()), own.port());
        let envelope = folder.join(ENVELOPE_NAME);
        fs::write(&envelope, include_str!("demo-envelope.csv"))?;
        let quoted = toml_edit::Value::from(envelope.display().to_string());
        let file = include_str!("demo.toml").replace("{engine}", &own.to_string());
        Ok(file.replace("\"{envelope}\"", &quoted.to_string()))
    }

    /// Sends to `to` until that fails.
    pub async fn run(self, to: SocketAddr) -> io::Result<()> {
        let to = SocketAddr::new(reachable(to.ip()), to.port());
        let socket = tokio::net::UdpSocket::from_std(self.socket)?;
        let mut engine = Engine::new(fastrand::u64(..));
        let (mut servo, start) = (Servo::new(fastrand::u64(..)), Instant::now());
        let mut ticks = tokio::time::interval(INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        let (mut command, mut elapsed) = ([0; 64], Duration::ZERO);
        loop {
            ticks.tick().await;
            if let Ok(length) = socket.try_recv(&mut command) {
                engine.command(&String::from_utf8_lossy(&command[..length]));
            }
            // The engine keeps real time even if ticks are missed, or its test would leave its envelope.
            let before = std::mem::replace(&mut elapsed, start.elapsed());
            let steps =
                ((elapsed - before).div_duration_f64(INTERVAL) as u32).clamp(1, MAX_MISSED_TICKS);
            let mut readings = String::new();
            for _ in 0..steps {
                readings = engine.step(((elapsed - before) / steps).as_secs_f64());
            }
            let points = servo.run_until(elapsed.as_millis() as u64, engine.rpm());
            socket.send_to((readings + &points).as_bytes(), to).await?;
        }
    }
}

/// Loopback in place of "every address", which can be listened on and not sent to.
pub(crate) fn reachable(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::base::clock::Moment;
    use crate::decode::{Framer, Reader};
    use crate::model::bench::{Bench, EventKind, Level, Memory, Origin, Quality};
    use crate::model::timing::Clocks;

    #[test]
    fn the_cycle_feeds_every_demo_channel_and_warns_now_and_then() {
        let folder = tempfile::tempdir().unwrap();
        let file = Simulator::toward(Ipv4Addr::LOCALHOST.into())
            .unwrap()
            .bench_file(folder.path())
            .unwrap();
        let config = crate::testing::parse_config(&file, Path::new("demo.toml")).unwrap();
        assert!(
            crate::import::read_envelope(&config.tests[0])
                .unwrap()
                .is_some()
        );
        let mut bench = Bench::new(
            Arc::new(config),
            jiff::Timestamp::UNIX_EPOCH,
            Memory::default(),
        );
        let (mut engine, mut reader, mut now) = (
            Engine::new(1),
            Reader::new(Default::default()),
            Moment::START,
        );
        let (mut servo, mut clocks) = (Servo::new(1), Clocks::default());
        while now < Moment::from_millis(180_000) {
            now = now + Duration::from_millis(50);
            let origin = Origin {
                source: "test".into(),
                peer: None,
            };
            let text = engine.step(0.05) + &servo.run_until(now.0 / 1000, engine.rpm());
            let mut feed = bench.feed_from(&mut clocks, origin, now, now);
            feed.batch(0, |feed| {
                reader.stream(&mut Framer::default(), text.as_bytes(), now, feed)
            });
        }
        assert!(
            bench
                .gauges(now)
                .iter()
                .filter(|gauge| &*gauge.name != "test.step")
                .all(|gauge| gauge.quality == Quality::Good && gauge.count >= 3600)
        );
        let events = bench.take_events();
        let (catches, others): (Vec<_>, Vec<_>) =
            events.partition(|it| &*it.channel == "servo.current");
        let lengths = catches
            .chunks(2)
            .map(|pair| pair[1].time.duration_since(pair[0].time));
        assert_eq!(Vec::from_iter(lengths.map(|it| it.as_micros())), [8000; 3]);
        let trips = others
            .into_iter()
            .filter(|event| event.kind == EventKind::Trip);
        let trips: Vec<_> = trips.map(|event| (event.channel, event.level)).collect();
        assert_eq!(trips, vec![("exhaust.3".into(), Some(Level::Warning)); 3]);
    }
}
