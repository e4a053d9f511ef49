//! TCP, as a client or as a server.

mod listener;
mod read;
pub mod socket;

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use ipnet::IpNet;

pub(super) use read::{TABLE, host};

use super::SourceKind;
use super::decoders::Piece;
use super::intake::Intake;
use super::source::{Endpoint, Launch, Source, Started, Transport};
use super::stream::{self, Control, Dial, Poll};

/// How long a greeting may take. It must not pass for the answer to the first query.
const GREETING_WAIT: Duration = Duration::from_millis(100);
/// The least that a polled peer may stay silent before it is connected to anew.
pub const MIN_PATIENCE: Duration = Duration::from_secs(5);

/// The keys of `[[tcp]]` that say whom to talk to, and what to ask.
#[derive(Clone, Debug, PartialEq)]
pub struct Tcp {
    end: End,
    poll: Option<Poll>,
    /// Whether there are other TCP sources.
    has_company: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum End {
    /// To `HOST:PORT`.
    Connect(String),
    /// For these peers; empty is anyone.
    Listen(SocketAddr, Vec<IpNet>),
}

impl Tcp {
    /// Connects to `HOST:PORT`.
    pub fn to(address: String) -> Self {
        Self {
            end: End::Connect(address),
            poll: None,
            has_company: false,
        }
    }

    /// Reads one connection, with a header and a half-read record of its own.
    fn converse(&self, wire: TcpStream, control: &Control, intake: &Intake) -> Result<(), String> {
        let peer = wire.peer_addr().ok().map(|peer| peer.ip().to_canonical());
        let connection = intake.connect(peer);
        let outcome = stream::converse(wire, self, control, &connection);
        if outcome.is_err() {
            connection.interrupt(Piece::Closed);
        }
        outcome
    }
}

impl Transport for Tcp {
    fn kind(&self) -> SourceKind {
        SourceKind::Tcp
    }

    fn address(&self) -> String {
        match &self.end {
            End::Connect(address) => address.clone(),
            End::Listen(address, _) => address.to_string(),
        }
    }

    fn names_columns(&self) -> bool {
        self.has_company
    }

    fn flag_keys(&self) -> Option<toml_edit::Table> {
        matches!(self.end, End::Connect(_))
            .then(|| toml_edit::Table::from_iter([("connect", self.address())]))
    }

    fn among(&self, all: &[Source]) -> Option<Arc<dyn Transport>> {
        Some(Arc::new(Self {
            has_company: all
                .iter()
                .filter(|source| source.transport.kind() == SourceKind::Tcp)
                .count()
                > 1,
            ..self.clone()
        }))
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        Some(Endpoint::Tcp(self.address()))
    }

    fn start(&self, launch: Launch<'_>) -> Result<Started, String> {
        let own = self.clone();
        match &self.end {
            End::Connect(_) => stream::keep_open(self, launch, move |control, first| {
                own.converse(own.open()?, control, first.intake)
            }),
            End::Listen(address, allow) => listener::start(own, *address, allow.clone(), launch),
        }
    }
}

impl Dial for Tcp {
    type Wire = TcpStream;

    fn open(&self) -> Result<TcpStream, String> {
        socket::connect(&self.address())
    }

    fn explain_loss(&self, error: &io::Error) -> String {
        socket::explain_loss(&self.address(), error)
    }

    fn silence(&self) -> Duration {
        self.poll.as_ref().map_or(Duration::ZERO, |_| GREETING_WAIT)
    }

    fn poll(&self) -> Option<&Poll> {
        self.poll.as_ref()
    }

    /// A hung instrument's network stack may go on acknowledging. Each query gets its chance first.
    fn patience(&self) -> Option<Duration> {
        let poll = self.poll.as_ref()?;
        let chances = poll.queries.len() as u32 + 2;
        Some((poll.every + chances * poll.timeout).max(MIN_PATIENCE))
    }
}
