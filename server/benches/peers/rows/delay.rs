//! From sending a sample to the WebSocket message that shows it.

use std::net::{TcpStream, UdpSocket};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use blockgauge::testing::Format;
use blockgauge_gauges::wire::Receiver;
use fastrand::Rng;
use tokio_tungstenite::tungstenite::stream::MaybeTlsStream;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::seconds;
use crate::contenders::Contender;
use crate::load::{Load, reading};
use crate::support::{CHANNELS, write_record};
use crate::table::{Target, add_figure, add_ratio};

/// The two values of the probe, a channel whose bar leaps from end to end.
const LEAPS: [&str; 2] = ["probe:100|g\n", "probe:900|g\n"];

/// A code and a colour for each cell.
type Cells = Vec<(u8, u8)>;

struct Probe {
    sender: UdpSocket,
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    /// `None` for a peer, which relays the text itself.
    screen: Option<Receiver>,
    /// Blockgauge's screen at each of [`LEAPS`].
    looks: Option<[Cells; 2]>,
    delays: Vec<Duration>,
}

impl Probe {
    fn new(contender: &Contender, others: usize) -> Result<Self> {
        let sender = UdpSocket::bind("127.0.0.1:0")?;
        sender.connect(contender.udp)?;
        let endpoint = contender.endpoint()?.context("no WebSocket")?;
        let (mut socket, _) = tungstenite::connect(endpoint.request)?;
        if let Some(subscription) = endpoint.subscription {
            socket.send(subscription.into())?;
            sleep(seconds(1) / 2);
        }
        let mut probe = Self {
            sender,
            socket,
            screen: contender.daemon().is_ok().then(Receiver::new),
            looks: None,
            delays: Vec::new(),
        };
        if probe.screen.is_some() {
            let still = write_record(Format::Statsd, 0, &vec![500.0; others]);
            let mut look = |leap: &str| {
                probe.sender.send(format!("{leap}{still}").as_bytes())?;
                probe.rest(seconds(1) / 2)?;
                Ok::<_, anyhow::Error>(probe.cells())
            };
            look(LEAPS[1])?;
            probe.looks = Some([look(LEAPS[0])?, look(LEAPS[1])?]);
        }
        Ok(probe)
    }

    /// Sends the next leap with `others`, and waits until it shows.
    fn leap(&mut self, others: &str) -> Result<()> {
        let side = self.delays.len() % 2;
        ensure!(!self.shows(side), "the probe shows before it is sent");
        let (datagram, start) = (format!("{}{others}", LEAPS[side]), Instant::now());
        self.sender.send(datagram.as_bytes())?;
        loop {
            let message = self.read(seconds(10))?.context("nothing came")?;
            let delay = start.elapsed();
            if self.shows(side) || message.into_data().ends_with(datagram.as_bytes()) {
                self.delays.push(delay);
                return Ok(());
            }
            ensure!(delay < seconds(10), "the probe never showed");
        }
    }

    /// Whether most of the cells that tell the two values apart are as for `side`.
    fn shows(&self, side: usize) -> bool {
        self.looks.as_ref().is_some_and(|looks| {
            let cells = self.cells();
            let telling = (0..cells.len()).filter(|&cell| looks[0][cell] != looks[1][cell]);
            telling
                .map(|cell| {
                    if cells[cell] == looks[side][cell] {
                        1
                    } else {
                        -1
                    }
                })
                .sum::<i32>()
                > 0
        })
    }

    fn cells(&self) -> Cells {
        let frames = self.screen.iter().map(Receiver::frame);
        frames
            .flat_map(|frame| std::iter::zip(frame.codes, frame.colors))
            .collect()
    }

    /// Keeps up with the socket for `duration`.
    fn rest(&mut self, duration: Duration) -> Result<()> {
        let end = Instant::now() + duration;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.read(left)?;
        }
        Ok(())
    }

    fn read(&mut self, timeout: Duration) -> Result<Option<Message>> {
        if let MaybeTlsStream::Plain(stream) = self.socket.get_ref() {
            stream.set_read_timeout(Some(timeout.max(Duration::from_micros(1))))?;
        }
        let message = match self.socket.read() {
            Err(tungstenite::Error::Io(error))
                if error.kind() == std::io::ErrorKind::WouldBlock =>
            {
                return Ok(None);
            }
            message => message?,
        };
        if let (Message::Binary(bytes), Some(screen)) = (&message, &mut self.screen) {
            screen.apply(bytes).map_err(|error| anyhow!("{error:?}"))?;
        }
        Ok(Some(message))
    }

    /// Leaps `count` times, each `every` on average, so that no rhythm of the server's is matched.
    fn run(mut self, count: usize, every: Duration, others: usize) -> Result<[f64; 2]> {
        let (mut random, start) = (Rng::with_seed(1), Instant::now());
        for _ in 0..count {
            let time = start.elapsed().as_secs_f64();
            let values: Vec<_> = (0..others)
                .map(|channel| reading(channel, time, &mut random))
                .collect();
            self.leap(&write_record(Format::Statsd, 0, &values))?;
            self.rest(every.mul_f64(0.8 + 0.4 * random.f64()))?;
        }
        self.delays.sort();
        Ok([50, 99].map(|percent| self.delays[(count - 1) * percent / 100].as_secs_f64() * 1e3))
    }
}

/// The probe and 19 sines, all in one datagram ten times a second.
pub fn quiet() -> Result<()> {
    let others = CHANNELS - 1;
    let delays =
        |contender: Contender| Probe::new(&contender, others)?.run(400, seconds(1) / 10, others);
    let ours = delays(Contender::blockgauge()?)?;
    for (peer, theirs) in [
        ("Node-RED", delays(Contender::node_red()?)?),
        ("Foxglove", delays(Contender::foxglove()?)?),
    ] {
        let measure = "Sample to WebSocket client at 10/s, p50, ms";
        add_ratio(measure, ours[0], (peer, theirs[0]), Target::AtMost(1.0));
        add_ratio(
            "The same, p99",
            ours[1],
            (peer, theirs[1]),
            Target::AtMost(2.0),
        );
    }
    Ok(())
}

/// The probe beside 20 sines at a million samples a second.
pub fn under_load() -> Result<()> {
    let (blockgauge, load) = (Contender::blockgauge()?, Load::statsd(70));
    let (probe, to) = (Probe::new(&blockgauge, CHANNELS)?, blockgauge.udp);
    let [_, p99] = thread::scope(|scope| {
        let prober = scope.spawn(|| {
            sleep(seconds(1) / 2);
            probe.run(400, Duration::from_millis(30), 0)
        });
        while !prober.is_finished() {
            load.send(to, 1e6, seconds(2))?;
        }
        prober.join().map_err(|_| anyhow!("the probe panicked"))?
    })?;
    add_figure(
        "Sample to WebSocket client at 1M/s, p99, ms",
        p99,
        Target::AtMost(20.8),
    );
    Ok(())
}
