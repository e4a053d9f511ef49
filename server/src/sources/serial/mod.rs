//! A serial port, kept open on a thread of its own through unplugging and release.

mod control;
mod list;
mod poll;
mod port;
mod session;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

pub(super) use control::Control;
use control::Wish;
pub use list::{PortInfo, ports};
pub use port::open_port;
use session::Session;

use super::intake::{Context, Intake, Link};
use super::{SourceKind, spawn};
use crate::config::SerialSource;

/// How often a lost port is tried.
const RETRY_EVERY: Duration = Duration::from_millis(500);

/// A serial source that is running. Its port closes soon after it is dropped.
pub(super) struct Line {
    pub source: SerialSource,
    /// Whether its unnamed columns get its name, as they do among several ports.
    pub names_columns: bool,
    pub intake: Arc<Intake>,
    pub control: Arc<Control>,
    thread: Option<JoinHandle<()>>,
}

impl Line {
    /// Starts reading `source`, once `previous` has closed the same port.
    pub fn start(
        context: &Context,
        source: &SerialSource,
        name: &str,
        names_columns: bool,
        mut previous: Option<Self>,
    ) -> Result<Self, String> {
        let framing = port::framing_text(source.framing);
        let address = format!("{} {} {framing}", source.path.display(), source.baud);
        let intake = Intake::new(
            context,
            name,
            SourceKind::Serial,
            &address,
            source.read.clone(),
        );
        if names_columns {
            intake.name_columns();
        }
        // A port that is being flashed stays released when its settings change.
        let wish = previous
            .as_ref()
            .map_or(Wish::Hold, |line| line.control.wanted());
        let previous_thread = previous.as_mut().and_then(|line| line.thread.take());
        let mut line = Self {
            source: source.clone(),
            names_columns,
            intake: Arc::new(intake.starting_as(Link::Opening)),
            control: Arc::new(Control::new(name.into(), wish)),
            thread: None,
        };
        let (source, control, intake) = (source.clone(), line.control.clone(), line.intake.clone());
        line.thread = Some(spawn("serial", move || {
            previous_thread.map(JoinHandle::join);
            keep(&source, &control, &intake);
        })?);
        Ok(line)
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.control.wish(Wish::Stop);
    }
}

fn keep(source: &SerialSource, control: &Control, intake: &Intake) {
    loop {
        let wish = control.wanted();
        let (link, rest) = match wish {
            Wish::Stop => return control.grant(wish),
            Wish::Release => (Link::Released, Duration::MAX),
            Wish::Hold => match hold(source, control, intake) {
                Ok(()) => continue,
                Err(cause) => (Link::Lost(cause), RETRY_EVERY),
            },
        };
        intake.set_link(link);
        control.grant(wish);
        control.rest(wish, rest);
    }
}

fn hold(source: &SerialSource, control: &Control, intake: &Intake) -> Result<(), String> {
    Session::run(port::open(source)?, source, control, intake).map_err(|error| {
        format!(
            "{} was unplugged ({error}). Plug it in again",
            source.path.display()
        )
    })
}
