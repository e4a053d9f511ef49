//! LCD boards on serial ports (`serial`) and panels on the network (`network`), each a viewer with its own view.

mod failure;
mod link;
mod network;
mod port;
mod serial;
mod viewer;

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;

pub(crate) use link::{Link, LinkEvent};
pub(crate) use serial::SerialLink;

use crate::model::live::Live;
use crate::screen::hub::Hub;
use crate::setup::{Lcd, LcdConnection};
use failure::{FailureSlot, Failures};
use network::NetworkLink;
use viewer::Viewer;

/// The configured LCD boards. They stop when this is dropped.
pub(crate) struct Lcds {
    hub: Arc<Hub>,
    live: Arc<Live>,
    runtime: Handle,
    failures: Failures,
    running: Mutex<Vec<watch::Sender<Lcd>>>,
}

impl Lcds {
    /// Creates an empty set. It must be called within the Tokio runtime.
    pub fn new(hub: Arc<Hub>, live: Arc<Live>) -> Self {
        Self {
            hub,
            live,
            runtime: Handle::current(),
            failures: Arc::default(),
            running: Mutex::default(),
        }
    }

    /// Starts, reconfigures and stops boards to match `wanted`. A connection that is unchanged stays open.
    pub fn apply(&self, wanted: &[Lcd]) -> Result<(), String> {
        let is_same =
            |old: &watch::Sender<Lcd>, new: &Lcd| old.borrow().connection == new.connection;
        let mut running = self.running.lock();
        running.retain(|old| wanted.iter().any(|new| is_same(old, new)));
        for lcd in wanted {
            match running.iter().find(|old| is_same(old, lcd)) {
                Some(settings) => {
                    _ = settings.send_if_modified(|old| std::mem::replace(old, lcd.clone()) != *lcd)
                }
                None => running.push(self.start(lcd)?),
            }
        }
        Ok(())
    }

    fn start(&self, lcd: &Lcd) -> Result<watch::Sender<Lcd>, String> {
        let settings = watch::Sender::new(lcd.clone());
        let failure = FailureSlot::new(self.live.clone(), self.failures.clone());
        let viewer = Viewer::new(self.hub.clone(), settings.subscribe(), failure);
        match &lcd.connection {
            LcdConnection::Serial { path, baud } => self
                .runtime
                .spawn(viewer.run(SerialLink::start(path, *baud)?)),
            LcdConnection::Network { address, key } => {
                let link = NetworkLink::start(address, key, &self.runtime);
                self.runtime.spawn(viewer.run(link))
            }
        };
        Ok(settings)
    }
}
