//! The link to one board: the protocol's sender, on a real port and a real clock.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::link::{Event, Input, Sender};
use blockgauge_gauges::wire::{self, Header};
use tokio::time::{Instant, sleep_until};

use super::port::{News, Port};

/// A working board answers at least once a second.
const SILENT_AFTER_MS: u64 = 5000;

/// What a link has to say.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Report {
    /// A board answers, and needs a picture.
    Linked,
    /// No board answers, for this cause. The picture is forgotten.
    Down(String),
    /// It asks for this size. Until it does, and again after `Down`, the size is the full one.
    Size(Grid),
    /// Someone used its buttons.
    Input(Input),
}

pub(crate) struct Link {
    path: PathBuf,
    baud: u32,
    port: Port,
    sender: Box<Sender>,
    started: Instant,
    /// When the board counts as silent, unless the port is closed or it already does.
    silent_at: Option<u64>,
    /// The last of `Linked` and `Down` that was reported.
    state: Option<Report>,
    grid: Grid,
    reports: VecDeque<Report>,
}

impl Link {
    pub fn start(path: &Path, baud: u32) -> Result<Self, String> {
        Ok(Self {
            path: path.to_owned(),
            baud,
            port: Port::keep_open(path.to_owned(), baud)?,
            sender: Box::new(Sender::new(fastrand::u32(..))),
            started: Instant::now(),
            silent_at: None,
            state: None,
            grid: Grid::FULL,
            reports: VecDeque::new(),
        })
    }

    /// The size that the board asks for.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Gives the board this picture next.
    pub fn show(&mut self, header: Header, frame: &Frame) {
        self.sender.show(header, frame, self.now());
    }

    /// Passes on word that the last picture is still true.
    pub fn heartbeat(&mut self) {
        self.sender.heartbeat(self.now());
    }

    /// Runs the link until it has a report. It can be cancelled without loss.
    pub async fn next(&mut self) -> Report {
        loop {
            if let Some(report) = self.reports.pop_front() {
                return report;
            }
            if let Some(packet) = self.sender.poll(self.now()) {
                self.port.write(&packet);
            }
            let wake = [self.sender.deadline(), self.silent_at]
                .into_iter()
                .flatten()
                .min();
            let wake_at = self.started + Duration::from_millis(wake.unwrap_or(0));
            tokio::select! {
                biased;
                news = self.port.news.recv() => self.hear(news.expect("the port's thread outlives its owner")),
                () = sleep_until(wake_at), if wake.is_some() => {}
            }
            let now = self.now();
            if self.silent_at.take_if(|at| *at <= now).is_some() {
                let path = self.path.display();
                self.set_state(Report::Down(format!(
                    "{path} does not answer at {} baud. Check the firmware and the wires",
                    self.baud
                )));
            }
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Opened => self.silent_at = Some(self.now() + SILENT_AFTER_MS),
            News::Lost(cause) => {
                self.silent_at = None;
                self.set_state(Report::Down(cause));
            }
            News::Bytes(bytes) => {
                for byte in bytes {
                    if let Some(event) = self.sender.receive(byte) {
                        self.take(event);
                    }
                }
            }
        }
    }

    fn take(&mut self, event: Event) {
        self.silent_at = Some(self.now() + SILENT_AFTER_MS);
        match event {
            Event::Answered => {
                let grid = self.sender.grid();
                if std::mem::replace(&mut self.grid, grid) != grid {
                    self.reports.push_back(Report::Size(grid));
                }
                self.set_state(Report::Linked);
            }
            Event::Input(input) => self.reports.push_back(Report::Input(input)),
            Event::OtherVersion(version) => self.set_state(Report::Down(format!(
                "{} speaks version {version}, not {}. Flash the firmware of this release",
                self.path.display(),
                wire::VERSION
            ))),
        }
    }

    fn set_state(&mut self, state: Report) {
        let before = self.state.replace(state.clone());
        if before.as_ref() == Some(&state) {
            return;
        }
        match &state {
            Report::Down(cause) => tracing::warn!("LCD {cause}"),
            _ => tracing::info!("LCD {} is linked", self.path.display()),
        }
        if before == Some(Report::Linked) {
            *self.sender = Sender::new(fastrand::u32(..));
            self.grid = Grid::FULL;
        }
        self.reports.push_back(state);
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}
