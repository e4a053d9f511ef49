//! Accepts connections, and reads each on a thread of its own.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread::{self, Scope};
use std::time::Duration;

use ipnet::IpNet;
use parking_lot::Mutex;

use super::settings::{Role, Tcp};
use super::socket;
use crate::input::allow;
use crate::input::intake::{Intake, LinkState};
use crate::input::readiness::is_readable_within;
use crate::input::source::{StartContext, Started};
use crate::input::stream::{self, READ_WAIT, StreamControl};

/// Further connections wait in the system's queue.
const MAX_PEERS: usize = 64;
/// The pause between tries of a non-blocking `accept`.
const ACCEPT_PAUSE: Duration = Duration::from_millis(10);

/// The open connections. A command is written to each.
#[derive(Clone, Default)]
struct Peers(Arc<Mutex<Vec<Arc<StreamControl>>>>);

pub(super) fn start(
    mut tcp: Tcp,
    address: SocketAddr,
    allow: Vec<IpNet>,
    startup: StartContext<'_>,
) -> Result<Started, String> {
    // A free port is taken now, so that Sources can name it.
    let mut first = (address.port() == 0).then(|| bind(address)).transpose()?;
    let address = first
        .as_ref()
        .and_then(|first| first.local_addr().ok())
        .unwrap_or(address);
    tcp.role = Role::Listen(address, allow.clone());
    stream::keep_open(&tcp.clone(), startup, move |control, connection| {
        let listener = first.take().map_or_else(|| bind(address), Ok)?;
        let (intake, peers) = (connection.intake, Peers::default());
        intake.set_link(LinkState::Open);
        let _opened = control.open(Box::new(peers.clone()));
        thread::scope(|scope| {
            while control.should_stay_open() {
                match peers.accept(&listener, intake) {
                    Some((stream, peer)) if is_allowed(&allow, peer, intake) => {
                        peers.serve(stream, &tcp, intake, scope)
                    }
                    Some(_) => {}
                    None => control.sleep_while_open(ACCEPT_PAUSE),
                }
            }
            peers.0.lock().iter().for_each(|peer| peer.stop());
        });
        Ok(())
    })
}

fn bind(address: SocketAddr) -> Result<TcpListener, String> {
    TcpListener::bind(address)
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => {
                format!("TCP {address} is in use. Choose another port; the viewer has one too")
            }
            _ => format!("cannot listen on TCP {address}: {error}"),
        })
}

fn is_allowed(allow: &[IpNet], peer: SocketAddr, intake: &Intake) -> bool {
    let peer = peer.ip().to_canonical();
    let is_allowed = allow::permits(allow, peer);
    if !is_allowed {
        let record = format!("a connection from {peer}");
        intake.read(|decoder, _, now| decoder.refuse(record.as_bytes(), allow::REFUSAL, now));
    }
    is_allowed
}

impl Peers {
    fn accept(&self, listener: &TcpListener, intake: &Intake) -> Option<(TcpStream, SocketAddr)> {
        // The warning is cleared when a peer disconnects.
        let peers = self.0.lock();
        if peers.len() >= MAX_PEERS {
            intake.set_trouble(Some(format!(
                "{MAX_PEERS} connections are open, so new ones must wait"
            )));
            return None;
        }
        drop(peers);
        is_readable_within(listener, READ_WAIT).ok();
        listener.accept().ok()
    }

    fn serve<'scope>(
        &'scope self,
        stream: TcpStream,
        tcp: &'scope Tcp,
        intake: &'scope Intake,
        scope: &'scope Scope<'scope, '_>,
    ) {
        let control = Arc::new(StreamControl::for_peer(intake.name()));
        let own = control.clone();
        let read = move || {
            // A peer may disconnect at any time, so that is not an error of the source.
            if let Ok(stream) = socket::prepare(stream) {
                tcp.run_session(stream, &own, intake).ok();
            }
            let mut peers = self.0.lock();
            peers.retain(|peer| !Arc::ptr_eq(peer, &own));
            intake.set_trouble(None);
        };
        let mut peers = self.0.lock();
        match thread::Builder::new()
            .name("tcp peer".into())
            .spawn_scoped(scope, read)
        {
            Ok(_) => peers.push(control),
            Err(error) => intake.set_trouble(Some(format!("cannot serve a connection: {error}"))),
        }
    }
}

impl Write for Peers {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let peers = self.0.lock().clone();
        if peers.is_empty() {
            return Err(io::Error::other("nobody is connected"));
        }
        let failures = peers
            .iter()
            .filter(|peer| peer.send(bytes).is_err())
            .count();
        if failures > 0 {
            return Err(io::Error::other(format!(
                "{failures} of its {} connections did not take it",
                peers.len()
            )));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
