//! A TCP source's settings, and how one of its connections is read, whichever end opened it.

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use ipnet::IpNet;

use super::socket;
use crate::input::decoders::Piece;
use crate::input::intake::Intake;
use crate::input::source::Transport;
use crate::input::stream::{self, Poll, StreamControl, StreamTransport};

/// How long to wait for a banner after connecting, so that it is not taken for the answer to the
/// first query.
const GREETING_WAIT: Duration = Duration::from_millis(100);
/// The shortest silence after which a polled peer is reconnected.
pub const MIN_SILENCE_LIMIT: Duration = Duration::from_secs(5);

/// The keys of `[[tcp]]` that say whom to talk to, and what to ask.
#[derive(Clone, Debug, PartialEq)]
pub struct Tcp {
    pub(super) role: Role,
    pub(super) poll: Option<Poll>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role {
    /// Connects to `HOST:PORT`.
    Connect(String),
    /// Listens for peers in these networks. An empty list allows anyone.
    Listen(SocketAddr, Vec<IpNet>),
}

impl Tcp {
    /// Connects to `HOST:PORT`.
    pub fn to(address: String) -> Self {
        Self {
            role: Role::Connect(address),
            poll: None,
        }
    }

    /// Reads one connection, with a column header and a partial record of its own.
    pub(super) fn run_session(
        &self,
        stream: TcpStream,
        control: &StreamControl,
        intake: &Intake,
    ) -> Result<(), String> {
        let peer = stream.peer_addr().ok().map(|peer| peer.ip().to_canonical());
        let connection = intake.connect(peer);
        let outcome = stream::run_session(stream, self, control, &connection);
        if outcome.is_err() {
            connection.interrupt(Piece::Closed);
        }
        outcome
    }
}

impl StreamTransport for Tcp {
    type Stream = TcpStream;

    fn open(&self) -> Result<TcpStream, String> {
        socket::connect(&self.address())
    }

    fn explain_loss(&self, error: &io::Error) -> String {
        socket::explain_loss(&self.address(), error)
    }

    fn initial_wait(&self) -> Duration {
        self.poll.as_ref().map_or(Duration::ZERO, |_| GREETING_WAIT)
    }

    fn poll(&self) -> Option<&Poll> {
        self.poll.as_ref()
    }

    /// A hung instrument's network stack may go on acknowledging, so keep-alive cannot detect it.
    /// The limit is long enough for every query to be tried.
    fn silence_limit(&self) -> Option<Duration> {
        let poll = self.poll.as_ref()?;
        let chances = poll.queries.len() as u32 + 2;
        Some((poll.every + chances * poll.timeout).max(MIN_SILENCE_LIMIT))
    }
}
