//! A serial port.

mod auto_baud;
mod device;
mod framing;
mod list;
mod port;
mod read;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use device::require_port;
pub use list::{PortInfo, ports};
use port::Port;
pub use port::open_port;
pub(super) use read::TABLE;
pub use read::baud;
pub(super) use read::read_port;

use super::SourceKind;
use super::source::{Endpoint, Launch, Source, Started, Transport};
use super::stream::{self, Dial, Poll};
use crate::base::keys::absolute;
pub use framing::{Framing, Parity};

/// Silence this long shows that no record is under way: a USB adapter holds bytes for up to 16 ms.
const MIN_SILENCE: Duration = Duration::from_millis(40);
/// The same on a slow line, in bits: four characters.
const SILENT_BITS: u32 = 48;

/// The keys of `[[serial]]` that say how to open a port, and what to ask of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Serial {
    pub path: PathBuf,
    pub baud: u32,
    /// Whether `baud` is only the first rate to try.
    pub finds_baud: bool,
    pub framing: Framing,
    /// Whether to raise DTR.
    pub dtr: bool,
    pub poll: Option<Poll>,
    /// Whether there are other ports.
    has_company: bool,
    /// Whether another port without a name has a path that ends alike.
    has_namesake: bool,
}

impl Serial {
    /// Listens on `path` at 8N1.
    pub fn on(path: PathBuf, baud: u32) -> Self {
        Self {
            path,
            baud,
            finds_baud: false,
            framing: Framing {
                data_bits: 8,
                parity: Parity::None,
                stop_bits: 1,
            },
            dtr: true,
            poll: None,
            has_company: false,
            has_namesake: false,
        }
    }
}

impl Transport for Serial {
    fn kind(&self) -> SourceKind {
        SourceKind::Serial
    }

    fn address(&self) -> String {
        let framing = port::framing_text(self.framing);
        match self.finds_baud {
            true => format!("{} auto {framing}", self.path.display()),
            false => format!("{} {} {framing}", self.path.display(), self.baud),
        }
    }

    fn default_name(&self) -> String {
        let last = self.path.file_name().filter(|_| !self.has_namesake);
        last.unwrap_or(self.path.as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        Some(Endpoint::Port(&self.path))
    }

    fn names_columns(&self) -> bool {
        self.has_company
    }

    fn flag_keys(&self) -> Option<toml_edit::Table> {
        let mut keys = port_keys(&self.path, self.baud);
        if self.finds_baud {
            keys["baud"] = toml_edit::value("auto");
        }
        Some(keys)
    }

    fn among(&self, all: &[Source]) -> Option<Arc<dyn Transport>> {
        let ports = all
            .iter()
            .filter(|source| source.transport.kind() == SourceKind::Serial)
            .filter_map(|source| Some((&source.name, source.transport.port()?)));
        let mut alike = ports
            .clone()
            .filter(|(name, path)| name.is_none() && path.file_name() == self.path.file_name());
        let is_unnamed = alike.clone().any(|(_, path)| path == self.path);
        Some(Arc::new(Self {
            has_company: ports.clone().count() > 1,
            has_namesake: is_unnamed && alike.nth(1).is_some(),
            ..self.clone()
        }))
    }

    fn with_baud(&self, baud: Option<u32>, finds_baud: bool) -> Option<Arc<dyn Transport>> {
        Some(Arc::new(Self {
            baud: baud.unwrap_or(self.baud),
            finds_baud: finds_baud || self.finds_baud && baud.is_none(),
            ..self.clone()
        }))
    }

    fn start(&self, launch: Launch<'_>) -> Result<Started, String> {
        if !self.finds_baud {
            return stream::start(self, launch);
        }
        let (own, mut rate) = (self.clone(), self.baud);
        stream::keep_open(self, launch, move |control, connection| {
            auto_baud::hold(&own, &mut rate, control, connection)
        })
    }
}

impl Dial for Serial {
    type Wire = Port;

    fn open(&self) -> Result<Port, String> {
        port::open(self).map(|port| Port { port, heard: None })
    }

    fn explain_loss(&self, error: &io::Error) -> String {
        format!(
            "{} was unplugged ({error}). Plug it in again",
            self.path.display()
        )
    }

    fn silence(&self) -> Duration {
        (Duration::from_secs(SILENT_BITS.into()) / self.baud.max(1)).max(MIN_SILENCE)
    }

    fn poll(&self) -> Option<&Poll> {
        self.poll.as_ref()
    }
}

/// A port's keys in a new bench file.
pub fn port_keys(path: &Path, baud: u32) -> toml_edit::Table {
    let mut table = toml_edit::Table::new();
    table["path"] = toml_edit::value(absolute(path));
    table["baud"] = toml_edit::value(i64::from(baud));
    table
}
