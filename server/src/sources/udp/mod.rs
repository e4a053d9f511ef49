//! A UDP socket, read on a thread of its own.

mod batch;
mod drops;
mod receiver;
mod socket;
#[cfg(test)]
mod tests;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;

pub(super) use batch::Method;
use receiver::{Gate, Orders, Receiver};
pub(super) use socket::Binding;

use super::intake::{Context, Intake};
use super::{SourceKind, spawn};
use crate::config::UdpSource;

/// A socket that is being read. Dropping it closes the socket.
pub(super) struct Listener {
    pub binding: Binding,
    /// With the real port, where port 0 was asked for.
    pub address: SocketAddr,
    source: UdpSource,
    buffer_bytes: usize,
    socket: Arc<UdpSocket>,
    orders: Arc<Orders>,
    thread: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn start(
        context: &Context,
        source: &UdpSource,
        binding: Binding,
        method: Method,
    ) -> Result<Self, String> {
        let (socket, buffer_bytes) = binding.bind().map_err(|error| binding.explain(&error))?;
        let address = socket
            .local_addr()
            .map_err(|error| binding.explain(&error))?;
        let socket = Arc::new(socket);
        let orders = Arc::new(Mutex::new(Some(gate(
            context,
            source,
            address,
            buffer_bytes,
        ))));
        let receiver = Receiver::new(socket.clone(), buffer_bytes, orders.clone());
        let thread = spawn("udp", move || receiver.run(method))?;
        Ok(Self {
            binding,
            address,
            source: source.clone(),
            buffer_bytes,
            socket,
            orders,
            thread: Some(thread),
        })
    }

    /// Reads by new keys from the same socket, so that no datagram is lost.
    pub fn reconfigure(&mut self, context: &Context, source: &UdpSource) {
        if self.source != *source {
            self.source = source.clone();
            *self.orders.lock() = Some(gate(context, source, self.address, self.buffer_bytes));
        }
    }

    pub fn intake(&self) -> Option<Arc<Intake>> {
        self.orders.lock().as_ref().map(|gate| gate.intake.clone())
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

fn gate(context: &Context, source: &UdpSource, address: SocketAddr, buffer: usize) -> Arc<Gate> {
    let address = address.to_string();
    let name = source.name.as_deref().unwrap_or(&address);
    let intake = Intake::new(
        context,
        name,
        SourceKind::Udp,
        &address,
        source.read.clone(),
    );
    Arc::new(Gate {
        intake: Arc::new(intake.with_buffer(buffer)),
        allow: source.allow.clone(),
    })
}
