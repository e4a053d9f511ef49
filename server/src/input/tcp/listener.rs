//! Accepts connections, and reads each on a thread of its own.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread::{self, Scope};
use std::time::Duration;

use ipnet::IpNet;
use parking_lot::Mutex;

use super::{End, Tcp, socket};
use crate::input::intake::{Intake, Link};
use crate::input::source::{Launch, Started};
use crate::input::stream::{self, Control, READ_WAIT};

/// Further connections wait in the system's queue.
const MAX_PEERS: usize = 64;
/// Between tries of an `accept` that does not wait by itself.
const ACCEPT_PAUSE: Duration = Duration::from_millis(10);

/// Those who are connected. A command goes to each.
#[derive(Clone, Default)]
struct Peers(Arc<Mutex<Vec<Arc<Control>>>>);

pub(super) fn start(
    mut tcp: Tcp,
    address: SocketAddr,
    allow: Vec<IpNet>,
    launch: Launch<'_>,
) -> Result<Started, String> {
    // A free port is taken now, so that Sources can name it.
    let mut first = (address.port() == 0).then(|| bind(address)).transpose()?;
    let address = first
        .as_ref()
        .and_then(|first| first.local_addr().ok())
        .unwrap_or(address);
    tcp.end = End::Listen(address, allow.clone());
    stream::keep_open(&tcp.clone(), launch, move |control, connection| {
        let listener = first.take().map_or_else(|| bind(address), Ok)?;
        let (intake, peers) = (connection.intake, Peers::default());
        intake.set_link(Link::Open);
        let _opened = control.open(Box::new(peers.clone()));
        thread::scope(|scope| {
            while control.is_held() {
                match peers.accept(&listener, intake) {
                    Some((wire, peer)) if is_allowed(&allow, peer, intake) => {
                        peers.serve(wire, &tcp, intake, scope)
                    }
                    Some(_) => {}
                    None => control.rest_while_held(ACCEPT_PAUSE),
                }
            }
            peers.0.lock().iter().for_each(|peer| peer.stop());
        });
        Ok(())
    })
}

fn bind(address: SocketAddr) -> Result<TcpListener, String> {
    let prepare = |listener: TcpListener| {
        // Only there does `accept` heed a time-out.
        if cfg!(target_os = "linux") {
            socket2::SockRef::from(&listener).set_read_timeout(Some(READ_WAIT))?;
        } else {
            listener.set_nonblocking(true)?;
        }
        Ok(listener)
    };
    TcpListener::bind(address)
        .and_then(prepare)
        .map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => {
                format!("TCP {address} is in use. Choose another port; the viewer has one too")
            }
            _ => format!("cannot listen on TCP {address}: {error}"),
        })
}

fn is_allowed(allow: &[IpNet], peer: SocketAddr, intake: &Intake) -> bool {
    let peer = peer.ip().to_canonical();
    let is_allowed = allow.is_empty() || allow.iter().any(|net| net.contains(&peer));
    if !is_allowed {
        let record = format!("a connection from {peer}");
        intake.read(|decoder, _, now| {
            decoder.refuse(record.as_bytes(), "the sender is not in `allow`", now)
        });
    }
    is_allowed
}

impl Peers {
    fn accept(&self, listener: &TcpListener, intake: &Intake) -> Option<(TcpStream, SocketAddr)> {
        // Whoever leaves clears this.
        let peers = self.0.lock();
        if peers.len() >= MAX_PEERS {
            intake.set_trouble(Some(format!(
                "{MAX_PEERS} connections are open, so new ones must wait"
            )));
            return None;
        }
        drop(peers);
        listener.accept().ok()
    }

    fn serve<'scope>(
        &'scope self,
        wire: TcpStream,
        tcp: &'scope Tcp,
        intake: &'scope Intake,
        scope: &'scope Scope<'scope, '_>,
    ) {
        let control = Arc::new(Control::of_peer(intake.name().clone()));
        let own = control.clone();
        let read = move || {
            // A peer is free to leave, so its loss is no trouble of the source.
            if let Ok(wire) = socket::prepare(wire) {
                tcp.converse(wire, &own, intake).ok();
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
