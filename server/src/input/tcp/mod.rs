//! The TCP transport, which either connects to a device or listens for devices.

mod listener;
mod read;
mod settings;
pub mod socket;

pub(super) use read::TABLE;
pub use read::host;
use settings::Role;
pub use settings::{MIN_SILENCE_LIMIT, Tcp};

use super::SourceKind;
use super::source::{Endpoint, StartContext, Started, Transport};
use super::stream::{self, StreamTransport};

impl Transport for Tcp {
    fn kind(&self) -> SourceKind {
        SourceKind::Tcp
    }

    fn address(&self) -> String {
        match &self.role {
            Role::Connect(address) => address.clone(),
            Role::Listen(address, _) => address.to_string(),
        }
    }

    fn flag_keys(&self) -> Option<toml_edit::Table> {
        matches!(self.role, Role::Connect(_))
            .then(|| toml_edit::Table::from_iter([("connect", self.address())]))
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        Some(Endpoint::Tcp(self.address()))
    }

    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        let own = self.clone();
        match &self.role {
            Role::Connect(_) => stream::keep_open(self, startup, move |control, first| {
                own.run_session(own.open()?, control, first.intake)
            }),
            Role::Listen(address, allow) => listener::start(own, *address, allow.clone(), startup),
        }
    }
}
