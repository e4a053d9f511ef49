//! Viewers that come, play, stall and vanish. Every frame that they get must decode.

use std::collections::HashMap;
use std::net::TcpStream;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use blockgauge_gauges::wire::Receiver;
use fastrand::Rng;
use socket2::SockRef;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::support::Daemon;

/// The visitors at a time, beside one viewer that stays for the whole round.
const VISITORS: usize = 6;
const VIEWS: [&str; 10] = [
    "auto",
    "wall",
    "wall&pages=sensors,missing",
    "page/sensors",
    "channel/sensor.03",
    "alarms",
    "sources",
    "game/invaders",
    "game/lander",
    "game/space94",
];

pub struct Crowd {
    random: Rng,
    pub visits: u64,
}

impl Crowd {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            visits: 0,
        }
    }

    pub fn run(&mut self, daemon: &Daemon, end: Instant) -> Result<()> {
        thread::scope(|scope| {
            let visitors = [(); VISITORS].map(|()| {
                let random = self.random.fork();
                scope.spawn(move || keep_visiting(daemon, random, end))
            });
            Viewer::join(daemon, "auto")?.watch(end.saturating_duration_since(Instant::now()))?;
            for visitor in visitors {
                self.visits += visitor.join().map_err(|_| anyhow!("a viewer panicked"))??;
            }
            Ok(())
        })
    }
}

fn keep_visiting(daemon: &Daemon, mut random: Rng, end: Instant) -> Result<u64> {
    let mut visits = 0;
    while Instant::now() < end {
        let mut viewer = Viewer::join(daemon, VIEWS[random.usize(..VIEWS.len())])?;
        let a_while = Duration::from_millis(random.u64(100..1000));
        viewer.watch(a_while)?;
        match random.u8(..5) {
            0 => viewer.socket.close(None)?,
            1 => {
                viewer
                    .socket
                    .send(r#"{"type":"buttons","held":["fire"]}"#.into())?;
                viewer.socket.send(r#"{"type":"turn","by":1}"#.into())?;
                viewer.watch(a_while)?;
            }
            2 => {
                sleep(4 * a_while);
                viewer.watch(a_while)?;
            }
            3 => sleep(4 * a_while),
            // A reset, as from a phone that has left the network.
            _ => SockRef::from(viewer.socket.get_ref()).set_linger(Some(Duration::ZERO))?,
        }
        drop(viewer);
        visits += 1;
        sleep(a_while);
    }
    Ok(visits)
}

pub struct Viewer {
    socket: WebSocket<TcpStream>,
    screen: Receiver,
    /// The tiles of a wall, by their index.
    tiles: HashMap<u8, Receiver>,
}

impl Viewer {
    pub fn join(daemon: &Daemon, view: &str) -> Result<Self> {
        let stream = TcpStream::connect(daemon.http)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        let (socket, _) = tungstenite::client(daemon.socket_url(view), stream)
            .map_err(|error| anyhow!("{view}: {error}"))?;
        Ok(Self {
            socket,
            screen: Receiver::new(),
            tiles: HashMap::new(),
        })
    }

    /// Reads for `duration`, and at least until it has a picture.
    pub fn watch(&mut self, duration: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < duration || self.screen.header().is_none() {
            let Message::Binary(bytes) = self.socket.read()? else {
                continue;
            };
            let [0, tiles @ ..] = &bytes[..] else {
                apply(&mut self.screen, &bytes)?;
                continue;
            };
            let mut rest = tiles;
            while let [index, low, high, frames @ ..] = rest {
                let length = u16::from_le_bytes([*low, *high]).into();
                let frame;
                (frame, rest) = (frames.split_at_checked(length)).context("a tile is cut short")?;
                apply(
                    self.tiles.entry(*index).or_insert_with(Receiver::new),
                    frame,
                )?;
            }
        }
        Ok(())
    }
}

fn apply(screen: &mut Receiver, frame: &[u8]) -> Result<()> {
    let applied = screen.apply(frame).map(drop);
    applied.map_err(|error| anyhow!("a frame did not decode: {error:?}"))
}
