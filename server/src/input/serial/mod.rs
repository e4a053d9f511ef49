//! The serial port transport.

mod auto_baud;
mod device;
mod list;
mod port;
mod read;
mod settings;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use device::require_port;
pub use list::{PortInfo, ports};
pub use port::open_port;
pub(super) use read::TABLE;
pub use read::baud;
pub(super) use read::read_port;
pub use settings::Serial;
#[cfg(test)]
pub use settings::{Framing, Parity};

use super::SourceKind;
use super::source::{Endpoint, StartContext, Started, Transport};
use super::stream::{self, Poll, StreamTransport};
use crate::base::keys::absolute;

/// Silence this long shows that no record is under way: a USB adapter holds bytes for up to 16 ms.
const MIN_SILENCE: Duration = Duration::from_millis(40);
/// The silence that shows this on a slow line, in bits: four characters.
const SILENT_BITS: u32 = 48;

impl Transport for Serial {
    fn kind(&self) -> SourceKind {
        SourceKind::Serial
    }

    fn address(&self) -> String {
        let framing = self.framing;
        match self.finds_baud {
            true => format!("{} auto {framing}", self.path.display()),
            false => format!("{} {} {framing}", self.path.display(), self.baud),
        }
    }

    fn default_name(&self) -> String {
        let last = self.path.file_name();
        last.unwrap_or(self.path.as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        Some(Endpoint::Port(&self.path))
    }

    fn flag_keys(&self) -> Option<toml_edit::Table> {
        let mut keys = port_keys(&self.path, self.baud);
        if self.finds_baud {
            keys["baud"] = toml_edit::value("auto");
        }
        Some(keys)
    }

    fn with_baud(&self, baud: Option<u32>, finds_baud: bool) -> Option<Arc<dyn Transport>> {
        Some(Arc::new(Self {
            baud: baud.unwrap_or(self.baud),
            finds_baud: finds_baud || self.finds_baud && baud.is_none(),
            ..self.clone()
        }))
    }

    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        if !self.finds_baud {
            return stream::start(self, startup);
        }
        let (own, mut rate) = (self.clone(), self.baud);
        stream::keep_open(self, startup, move |control, connection| {
            auto_baud::detect_and_read(&own, &mut rate, control, connection)
        })
    }
}

impl StreamTransport for Serial {
    type Stream = serial2::SerialPort;

    fn open(&self) -> Result<Self::Stream, String> {
        port::open(self)
    }

    fn explain_loss(&self, error: &io::Error) -> String {
        format!(
            "{} was unplugged ({error}). Plug it in again",
            self.path.display()
        )
    }

    fn initial_wait(&self) -> Duration {
        (Duration::from_secs(SILENT_BITS.into()) / self.baud.max(1)).max(MIN_SILENCE)
    }

    fn poll(&self) -> Option<&Poll> {
        self.poll.as_ref()
    }
}

/// Returns a port's keys for a new bench file.
pub fn port_keys(path: &Path, baud: u32) -> toml_edit::Table {
    let mut table = toml_edit::Table::new();
    table["path"] = toml_edit::value(absolute(path));
    table["baud"] = toml_edit::value(i64::from(baud));
    table
}
