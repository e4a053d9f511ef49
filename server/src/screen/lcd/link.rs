//! The link to one board: drives the link protocol's `FrameSender` with a serial port and the real clock.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::link::{BoardEvent, FrameSender, Input};
use blockgauge_gauges::wire::{self, Header};
use tokio::time::{Instant, sleep_until};

use super::port::{Port, PortEvent};
use crate::screen::test_input::{ButtonMeaning, TestInput, TestRequest, TestStatus};

/// A working board answers at least once a second.
const SILENT_AFTER_MS: u64 = 5000;

/// An event on the link to a board.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinkEvent {
    /// A board answers, and needs a picture.
    Linked,
    /// No board answers, for the given reason. The last picture is discarded.
    Down(String),
    /// The board asks for this screen size. Until it does, and again after `Down`, the size is the full one.
    Size(Grid),
    /// Someone used the board's buttons.
    Input(Input),
    /// Someone used them to answer or abort a test.
    Test(TestRequest),
}

pub(crate) struct Link {
    path: PathBuf,
    baud: u32,
    port: Port,
    sender: Box<FrameSender>,
    started: Instant,
    /// When the board will count as silent. `None` while the port is closed, or if it already does.
    silent_at: Option<u64>,
    /// The last of `Linked` and `Down` that was reported.
    state: Option<LinkEvent>,
    grid: Grid,
    reports: VecDeque<LinkEvent>,
    /// The test in the newest picture, and in the one that was sent last.
    newest_test: Option<TestStatus>,
    sent_test: Option<TestStatus>,
    /// Follows the pictures that have arrived, since a slow line can be seconds behind the newest.
    test_input: TestInput,
}

impl Link {
    pub fn start(path: &Path, baud: u32) -> Result<Self, String> {
        Ok(Self {
            path: path.to_owned(),
            baud,
            port: Port::keep_open(path.to_owned(), baud)?,
            sender: Box::new(FrameSender::new(fastrand::u32(..))),
            started: Instant::now(),
            silent_at: None,
            state: None,
            grid: Grid::FULL,
            reports: VecDeque::new(),
            newest_test: None,
            sent_test: None,
            test_input: TestInput::default(),
        })
    }

    /// Returns the screen size that the board asks for.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Sets the picture that is sent next, and the test that it shows.
    pub fn show(&mut self, header: Header, frame: &Frame, test: Option<TestStatus>) {
        self.newest_test = test;
        self.sender.show(header, frame, self.now());
    }

    /// Tells the board that the last picture is still current.
    pub fn heartbeat(&mut self) {
        self.sender.heartbeat(self.now());
    }

    /// Runs the link until its next event. It is cancel safe.
    pub async fn next(&mut self) -> LinkEvent {
        loop {
            if let Some(report) = self.reports.pop_front() {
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
                self.set_state(LinkEvent::Down(format!(
                    "{path} does not answer at {} baud. Check the firmware and the wires",
                    self.baud
                )));
            }
        }
    }

    fn receive(&mut self, events: PortEvent) {
        match events {
            PortEvent::Opened => self.silent_at = Some(self.now() + SILENT_AFTER_MS),
            PortEvent::Lost(cause) => {
                self.silent_at = None;
                self.set_state(LinkEvent::Down(cause));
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
                let grid = self.sender.grid();
                if std::mem::replace(&mut self.grid, grid) != grid {
                    self.reports.push_back(LinkEvent::Size(grid));
                }
                self.set_state(LinkEvent::Linked);
                if self.sender.deadline().is_none() {
                    self.test_input
                        .show(self.sent_test, Instant::now().into_std());
                }
            }
            BoardEvent::Input(input) => match self
                .test_input
                .press_button(input, Instant::now().into_std())
            {
                ButtonMeaning::Usual => self.reports.push_back(LinkEvent::Input(input)),
                ButtonMeaning::Test(request) => self.reports.push_back(LinkEvent::Test(request)),
                ButtonMeaning::Ignored => {}
            },
            BoardEvent::OtherVersion(version) => self.set_state(LinkEvent::Down(format!(
                "{} speaks version {version}, not {}. Flash the firmware of this release",
                self.path.display(),
                wire::VERSION
            ))),
        }
    }

    fn set_state(&mut self, state: LinkEvent) {
        let before = self.state.replace(state.clone());
        if before.as_ref() == Some(&state) {
            return;
        }
        match &state {
            LinkEvent::Down(cause) => tracing::warn!("LCD {cause}"),
            _ => tracing::info!("LCD {} is linked", self.path.display()),
        }
        if before == Some(LinkEvent::Linked) {
            *self.sender = FrameSender::new(fastrand::u32(..));
            self.grid = Grid::FULL;
            (self.sent_test, self.test_input) = (None, TestInput::default());
        }
        self.reports.push_back(state);
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}
