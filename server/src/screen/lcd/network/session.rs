//! The task that connects to a panel, keeps it on the newest picture, and connects again after any fault.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::Buttons;
use blockgauge_gauges::wire::Header;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, error::Elapsed, sleep, timeout_at};

use super::channel::{Channel, GREETING, NONCE, Refusal};
use super::tiles::{MAX_SIDE, TileEncoder};
use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::base::token_bucket::TokenBucket;
use crate::input::tcp::socket;
use crate::screen::lcd::link::{RETRY_EVERY, SILENT_AFTER_MS};
use crate::screen::test_input::TestStatus;
use crate::setup::PanelKey;

/// The most pictures that are on their way. With two, one crosses the network while the other is painted; more would
/// only make a slow panel late.
const WINDOW: usize = 2;
/// The most changes of the buttons a second, on average and in a burst. Each can make the hub draw a page, and no hand
/// comes near either limit.
const CHANGES_PER_SECOND: f64 = 100.0;
const CHANGES_IN_BURST: f64 = 250.0;

const SIZE: u8 = 0x80;
const SHOWN: u8 = 0x81;
const HELD: u8 = 0x82;

/// A frame, and what gives the buttons their meaning while it is shown.
pub struct Picture {
    pub header: Header,
    pub frame: Frame,
    pub test: Option<TestStatus>,
}

/// What happens on a connection.
pub enum SessionEvent {
    /// A panel of this size has proved its key. It gets the pictures that are put in the channel.
    Opened(Grid, watch::Sender<Option<Picture>>),
    /// The panel has painted this picture.
    Shown(Header, Option<TestStatus>),
    /// These buttons are held now.
    Held(Buttons),
    /// The connection was lost or cannot be made. The text gives the cause and the fix.
    Lost(String),
}

/// Why a connection ended. The text follows the panel's address.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("has {0}x{1} pixels, but needs from 128x64 to {MAX_SIDE}x{MAX_SIDE}")]
    Size(u16, u16),
    #[error("does not answer. Check its power and its Wi-Fi")]
    Silent(#[from] Elapsed),
    #[error("reports over {CHANGES_PER_SECOND} button changes a second. Debounce its buttons")]
    Chatter,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Serves the panel at `address` until the task is aborted.
pub async fn keep_open(address: String, key: PanelKey, notify: mpsc::Sender<SessionEvent>) {
    loop {
        let cause = match connect(&address).await {
            Ok(stream) => match serve(stream, &key, &notify).await {
                Err(Fault::Io(error)) => socket::explain_loss(&address, &error),
                Err(fault) => format!("{address} {fault}"),
            },
            Err(cause) => cause,
        };
        let _ = notify.send(SessionEvent::Lost(cause)).await;
        sleep(RETRY_EVERY).await;
    }
}

/// Connects on a thread of its own. Looking up a name can take seconds, for which the runtime would wait at its end.
async fn connect(address: &str) -> Result<std::net::TcpStream, String> {
    let (address, (done, outcome)) = (address.to_owned(), oneshot::channel());
    spawn("lcd", move || _ = done.send(socket::connect(&address)))?;
    outcome.await.expect("connecting does not panic")
}

async fn serve(
    stream: std::net::TcpStream,
    key: &PanelKey,
    notify: &mpsc::Sender<SessionEvent>,
) -> Result<Infallible, Fault> {
    let mut connection = Connection::open(stream, key).await?;
    let mut encoder = match connection.receive().await?[..] {
        [SIZE, a, b, c, d] => {
            let (width, height) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
            TileEncoder::new(width, height).ok_or(Fault::Size(width, height))?
        }
        _ => return Err(Refusal::Damaged.into()),
    };
    let (sender, mut newest) = watch::channel(None);
    let _ = notify
        .send(SessionEvent::Opened(encoder.grid(), sender))
        .await;
    // The event to report when each picture on its way has been painted.
    let mut unconfirmed = VecDeque::new();
    let mut changes = TokenBucket::new(CHANGES_PER_SECOND, CHANGES_IN_BURST);
    let opened = Instant::now();
    loop {
        tokio::select! {
            message = connection.receive() => {
                let event = match message?[..] {
                    [SHOWN] => {
                        connection.deadline = next_deadline();
                        unconfirmed.pop_front().ok_or(Refusal::Damaged)?
                    }
                    [HELD, held] => {
                        let now = Moment::START + opened.elapsed();
                        changes.spend(1.0, now);
                        if changes.balance(now) < 0.0 {
                            return Err(Fault::Chatter);
                        }
                        SessionEvent::Held(Buttons(held))
                    }
                    _ => return Err(Refusal::Damaged.into()),
                };
                let _ = notify.send(event).await;
            }
            Ok(()) = newest.changed(), if unconfirmed.len() < WINDOW => {
                let bodies = newest.borrow_and_update().as_ref().map(|picture| {
                    unconfirmed.push_back(SessionEvent::Shown(picture.header, picture.test));
                    encoder.encode(&picture.frame)
                });
                connection.send(&bodies.unwrap_or_default()).await?;
            }
        }
    }
}

fn next_deadline() -> Instant {
    Instant::now() + Duration::from_millis(SILENT_AFTER_MS)
}

struct Connection {
    stream: TcpStream,
    channel: Channel,
    /// The start of the next message.
    received: Vec<u8>,
    /// When the panel counts as silent, unless it confirms a picture before.
    deadline: Instant,
}

impl Connection {
    /// Waits for the panel's greeting, and answers it.
    async fn open(stream: std::net::TcpStream, key: &PanelKey) -> Result<Self, Fault> {
        stream.set_nonblocking(true)?;
        let (mut stream, deadline) = (TcpStream::from_std(stream)?, next_deadline());
        let (mut greeting, mut nonce) = ([0; GREETING], [0; NONCE]);
        timeout_at(deadline, stream.read_exact(&mut greeting)).await??;
        getrandom::fill(&mut nonce).map_err(|error| io::Error::other(error.to_string()))?;
        let (channel, answer) = Channel::open(key.as_bytes(), &greeting, nonce)?;
        timeout_at(deadline, stream.write_all(&answer)).await??;
        Ok(Self {
            stream,
            channel,
            received: Vec::new(),
            deadline,
        })
    }

    /// Returns the body of the next message. It is cancel safe.
    async fn receive(&mut self) -> Result<Vec<u8>, Fault> {
        loop {
            if let Some(body) = self.channel.unseal(&mut self.received)? {
                return Ok(body);
            }
            if timeout_at(self.deadline, self.stream.read_buf(&mut self.received)).await?? == 0 {
                return Err(Fault::Io(io::ErrorKind::UnexpectedEof.into()));
            }
        }
    }

    async fn send(&mut self, bodies: &[Vec<u8>]) -> Result<(), Fault> {
        let mut bytes = Vec::new();
        for body in bodies {
            self.channel.seal(body, &mut bytes);
        }
        Ok(timeout_at(self.deadline, self.stream.write_all(&bytes)).await??)
    }
}
