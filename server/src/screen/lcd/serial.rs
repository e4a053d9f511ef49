//! The link to one board: drives the link protocol's `FrameSender` with a serial port and the real clock.

use std::path::{Path, PathBuf};
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::link::{BoardEvent, FrameSender};
use blockgauge_gauges::wire::{self, Header};
use tokio::time::{Instant, sleep_until};

use super::link::{Link, LinkEvent, Reports, SILENT_AFTER_MS};
use super::port::{Port, PortEvent};
use crate::screen::test_input::TestStatus;

pub(crate) struct SerialLink {
    path: PathBuf,
    baud: u32,
    port: Port,
    sender: Box<FrameSender>,
    started: Instant,
    /// When the board will count as silent. `None` while the port is closed, or if it already does.
    silent_at: Option<u64>,
    reports: Reports,
    /// The test in the newest picture, and in the one that was sent last.
    newest_test: Option<TestStatus>,
    sent_test: Option<TestStatus>,
}

impl SerialLink {
    pub fn start(path: &Path, baud: u32) -> Result<Self, String> {
        Ok(Self {
            path: path.to_owned(),
            baud,
            port: Port::keep_open(path.to_owned(), baud)?,
            sender: Box::new(FrameSender::new(fastrand::u32(..))),
            started: Instant::now(),
            silent_at: None,
            reports: Reports::new(path.display().to_string()),
            newest_test: None,
            sent_test: None,
        })
    }

    /// Returns the screen size that the board asks for.
    pub fn grid(&self) -> Grid {
        self.reports.grid()
    }

    fn receive(&mut self, events: PortEvent) {
        match events {
            PortEvent::Opened => self.silent_at = Some(self.now() + SILENT_AFTER_MS),
            PortEvent::Lost(cause) => {
                self.silent_at = None;
                self.go_down(cause);
            }
            PortEvent::Bytes(bytes) => {
                for byte in bytes {
                    if let Some(event) = self.sender.receive(byte) {
                        self.take(event);
                    }
                }
            }
        }
    }

    fn take(&mut self, event: BoardEvent) {
        self.silent_at = Some(self.now() + SILENT_AFTER_MS);
        match event {
            BoardEvent::Answered => {
                self.reports.linked(self.sender.grid());
                if self.sender.deadline().is_none() {
                    self.reports.shown(self.sent_test);
                }
            }
            BoardEvent::Input(input) => self.reports.input(input),
            BoardEvent::OtherVersion(version) => self.go_down(format!(
                "{} speaks version {version}, not {}. Flash the firmware of this release",
                self.path.display(),
                wire::VERSION
            )),
        }
    }

    fn go_down(&mut self, cause: String) {
        if self.reports.is_linked() {
            *self.sender = FrameSender::new(fastrand::u32(..));
            self.sent_test = None;
        }
        self.reports.down(cause);
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

impl Link for SerialLink {
    fn show(&mut self, header: Header, frame: &Frame, test: Option<TestStatus>) {
        self.newest_test = test;
        self.sender.show(header, frame, self.now());
    }

    fn heartbeat(&mut self) {
        self.sender.heartbeat(self.now());
    }

    async fn next(&mut self) -> LinkEvent {
        loop {
            if let Some(report) = self.reports.pop() {
                return report;
            }
            let was_waiting = self.sender.deadline().is_some();
            if let Some(packet) = self.sender.poll(self.now()) {
                self.port.write(&packet);
            }
            // The sender starts to wait for an answer when it has sent a picture.
            if !was_waiting && self.sender.deadline().is_some() {
                self.sent_test = self.newest_test;
            }
            let wake = [self.sender.deadline(), self.silent_at]
                .into_iter()
                .flatten()
                .min();
            let wake_at = self.started + Duration::from_millis(wake.unwrap_or(0));
            tokio::select! {
                biased;
                events = self.port.events.recv() => self.receive(events.expect("the port's thread outlives its owner")),
                () = sleep_until(wake_at), if wake.is_some() => {}
            }
            let now = self.now();
            if self.silent_at.take_if(|at| *at <= now).is_some() {
                let path = self.path.display();
                self.go_down(format!(
                    "{path} does not answer at {} baud. Check the firmware and the wires",
                    self.baud
                ));
            }
        }
    }
}
