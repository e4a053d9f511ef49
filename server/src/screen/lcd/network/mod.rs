//! The link to a panel on the network, such as the ESPHome component in `firmware/esphome`.
//!
//! Such a panel has no frame buffer and no rasteriser, so the daemon draws its pixels and sends those that changed
//! (`tiles`), in authenticated messages (`channel`). A task keeps the connection open (`session`). The panel only says
//! which buttons are held, so what they mean is decided here.

mod channel;
mod session;
mod tiles;

use std::time::Instant;

use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::Buttons;
use blockgauge_gauges::link::Controls;
use blockgauge_gauges::wire::Header;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use super::link::{Link, LinkEvent, Reports};
use crate::screen::test_input::TestStatus;
use crate::setup::PanelKey;
use session::{Picture, SessionEvent};

/// A handle to the connection's task. The connection closes when this is dropped.
pub(super) struct NetworkLink {
    task: JoinHandle<()>,
    events: mpsc::Receiver<SessionEvent>,
    /// The newest picture for the present connection, if there is one.
    newest: Option<watch::Sender<Option<Picture>>>,
    reports: Reports,
    controls: Controls,
    held: Buttons,
    started: Instant,
}

impl NetworkLink {
    pub fn start(address: &str, key: &PanelKey, runtime: &Handle) -> Self {
        let (notify, events) = mpsc::channel(16);
        Self {
            task: runtime.spawn(session::keep_open(address.to_owned(), key.clone(), notify)),
            events,
            newest: None,
            reports: Reports::new(address.to_owned()),
            controls: Controls::default(),
            held: Buttons::NONE,
            started: Instant::now(),
        }
    }

    fn take(&mut self, event: SessionEvent) {
        let now = self.started.elapsed().as_millis() as u64;
        match event {
            SessionEvent::Opened(grid, newest) => {
                self.newest = Some(newest);
                self.reports.linked(grid);
            }
            SessionEvent::Shown(header, test) => {
                self.controls.show(header, now);
                self.reports.shown(test);
                // A button that is still held may mean something else in this picture.
                self.hold(self.held, now);
            }
            SessionEvent::Held(held) => self.hold(held, now),
            SessionEvent::Lost(cause) => {
                (self.newest, self.controls) = (None, Controls::default());
                self.held = Buttons::NONE;
                self.reports.down(cause);
            }
        }
    }

    fn hold(&mut self, held: Buttons, now: u64) {
        let pressed = Buttons(held.0 & !self.held.0);
        self.held = held;
        for input in self.controls.inputs(held, pressed, now) {
            self.reports.input(input);
        }
    }
}

impl Link for NetworkLink {
    fn show(&mut self, header: Header, frame: &Frame, test: Option<TestStatus>) {
        if let Some(newest) = &self.newest {
            let frame = frame.clone();
            newest.send_replace(Some(Picture {
                header,
                frame,
                test,
            }));
        }
    }

    fn heartbeat(&mut self) {
        // The same picture is sent again, which takes no tiles.
        if let Some(newest) = &self.newest {
            newest.send_modify(|_| ());
        }
    }

    async fn next(&mut self) -> LinkEvent {
        loop {
            if let Some(report) = self.reports.pop() {
                return report;
            }
            let event = self.events.recv().await;
            self.take(event.expect("the connection's task outlives its owner"));
        }
    }
}

impl Drop for NetworkLink {
    fn drop(&mut self) {
        self.task.abort();
    }
}
