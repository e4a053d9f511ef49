//! A UDP socket, read on a thread of its own.

mod batch;
mod drops;
mod read;
mod receiver;
mod socket;
#[cfg(test)]
mod tests;
mod waiting;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::JoinHandle;

use ipnet::IpNet;
use parking_lot::Mutex;

use batch::Method;
pub(super) use read::{TABLE, allow};
use receiver::{Gate, Orders, Receiver};
use socket::Binding;

use super::SourceKind;
use super::source::{Endpoint, Launch, Source, Started, Transport};
use crate::base::threads::spawn;
use crate::model::live::Live;

/// The keys of `[[udp]]` that say where to listen, and to whom.
#[derive(Clone, Debug, PartialEq)]
pub struct Udp {
    binding: Binding,
    /// The senders to accept; empty is anyone.
    pub allow: Vec<IpNet>,
}

impl Udp {
    /// Listens to anyone who can reach `listen`.
    pub fn on(listen: SocketAddr) -> Self {
        Self {
            binding: Binding::among(listen, std::iter::empty()),
            allow: Vec::new(),
        }
    }

    pub fn listen(&self) -> SocketAddr {
        self.binding.address
    }

    fn start_by(&self, mut launch: Launch<'_>, method: Method) -> Result<Started, String> {
        // New keys are read from the same socket, so that no datagram is lost.
        let mut listener = match launch.previous() {
            Some(listener) => *listener,
            None => Listener::bind(self.binding)?,
        };
        let intake = launch.intake(&Self::on(listener.address));
        let intake = Arc::new(intake.with_buffer(listener.buffer_bytes));
        let gate = Gate {
            intake: intake.clone(),
            allow: self.allow.clone(),
        };
        listener.read_through(gate, method, launch.context.live.clone())?;
        Ok(Started {
            udp_address: Some(listener.address),
            ..Started::new(intake, listener)
        })
    }
}

impl Transport for Udp {
    fn kind(&self) -> SourceKind {
        SourceKind::Udp
    }

    fn address(&self) -> String {
        self.listen().to_string()
    }

    fn flag_keys(&self) -> Option<toml_edit::Table> {
        Some(toml_edit::Table::from_iter([("listen", self.address())]))
    }

    fn among(&self, all: &[Source]) -> Option<Arc<dyn Transport>> {
        let all = all
            .iter()
            .filter_map(|source| source.transport.udp_address());
        Some(Arc::new(Self {
            binding: Binding::among(self.listen(), all),
            ..self.clone()
        }))
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        let Binding { address, only_v6 } = self.binding;
        Some(Endpoint::Udp { address, only_v6 })
    }

    fn start(&self, launch: Launch<'_>) -> Result<Started, String> {
        self.start_by(launch, Method::BEST)
    }
}

/// A socket that is being read. Dropping it closes the socket.
struct Listener {
    /// With the real port, where port 0 was asked for.
    address: SocketAddr,
    buffer_bytes: usize,
    socket: Arc<UdpSocket>,
    orders: Arc<Orders>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    fn bind(binding: Binding) -> Result<Self, String> {
        let (socket, buffer_bytes) = binding.bind().map_err(|error| binding.explain(&error))?;
        Ok(Self {
            address: socket
                .local_addr()
                .map_err(|error| binding.explain(&error))?,
            buffer_bytes,
            socket: Arc::new(socket),
            orders: Arc::new(Mutex::new(None)),
            thread: None,
        })
    }

    fn read_through(&mut self, gate: Gate, method: Method, live: Arc<Live>) -> Result<(), String> {
        *self.orders.lock() = Some(Arc::new(gate));
        if self.thread.is_none() {
            let (socket, orders) = (self.socket.clone(), self.orders.clone());
            let receiver = Receiver::new(socket, self.buffer_bytes, orders, live);
            self.thread = Some(spawn("udp", move || receiver.run(method))?);
        }
        Ok(())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        *self.orders.lock() = None;
        // An empty datagram wakes the thread at once. If it is lost, the thread's time-out does.
        let own_ip = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        self.socket.send_to(&[], (own_ip, self.address.port())).ok();
        self.thread.take().map(JoinHandle::join);
    }
}
