//! The UDP transport: a socket that is read in batches on a thread of its own.

mod backlog;
mod batch;
mod drops;
mod read;
mod receiver;
mod socket;
#[cfg(test)]
mod tests;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::JoinHandle;

use ipnet::IpNet;
use parking_lot::Mutex;

use batch::ReceiveMethod;
pub(super) use read::TABLE;
use receiver::{DatagramReceiver, Dispatcher, DispatcherSlot};
use socket::Binding;

use super::SourceKind;
use super::source::{Endpoint, Source, StartContext, Started, Transport};
use crate::base::threads::spawn;
use crate::model::live::Live;

/// The keys of `[[udp]]` that say where to listen, and to whom.
#[derive(Clone, Debug, PartialEq)]
pub struct Udp {
    binding: Binding,
    /// The networks that may send. An empty list allows anyone.
    pub allow: Vec<IpNet>,
}

impl Udp {
    /// Returns the settings that accept datagrams from anyone who can reach `listen`.
    pub fn on(listen: SocketAddr) -> Self {
        Self {
            binding: Binding::adapted_to(listen, std::iter::empty()),
            allow: Vec::new(),
        }
    }

    pub fn listen(&self) -> SocketAddr {
        self.binding.address
    }

    fn start_by(
        &self,
        mut startup: StartContext<'_>,
        method: ReceiveMethod,
    ) -> Result<Started, String> {
        // Changed settings reuse the old socket, so that no datagram is lost.
        let mut listener = match startup.previous() {
            Some(listener) => *listener,
            None => Listener::bind(self.binding)?,
        };
        let intake = startup.intake(&Self::on(listener.address));
        let intake = Arc::new(intake.with_buffer(listener.buffer_bytes));
        let dispatcher = Dispatcher {
            intake: intake.clone(),
            allow: self.allow.clone(),
        };
        listener.read_through(dispatcher, method, startup.context.live.clone())?;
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

    fn adapted_to(&self, all: &[Source]) -> Option<Arc<dyn Transport>> {
        let all = all
            .iter()
            .filter_map(|source| source.transport.udp_address());
        Some(Arc::new(Self {
            binding: Binding::adapted_to(self.listen(), all),
            ..self.clone()
        }))
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        let Binding { address, only_v6 } = self.binding;
        Some(Endpoint::Udp { address, only_v6 })
    }

    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        self.start_by(startup, ReceiveMethod::BEST)
    }
}

/// A socket that is being read. Dropping it closes the socket.
struct Listener {
    /// The bound address, with the real port if port 0 was asked for.
    address: SocketAddr,
    buffer_bytes: usize,
    socket: Arc<UdpSocket>,
    slot: Arc<DispatcherSlot>,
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
            slot: Arc::new(Mutex::new(None)),
            thread: None,
        })
    }

    /// Sends further datagrams through `dispatcher`, and starts the thread if it does not run yet.
    fn read_through(
        &mut self,
        dispatcher: Dispatcher,
        method: ReceiveMethod,
        live: Arc<Live>,
    ) -> Result<(), String> {
        *self.slot.lock() = Some(Arc::new(dispatcher));
        if self.thread.is_none() {
            let (socket, slot) = (self.socket.clone(), self.slot.clone());
            let receiver = DatagramReceiver::new(socket, self.buffer_bytes, slot, live);
            self.thread = Some(spawn("udp", move || receiver.run(method))?);
        }
        Ok(())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        *self.slot.lock() = None;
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
