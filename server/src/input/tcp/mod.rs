//! The TCP transport, which either connects to a device or listens for devices.

mod listener;
mod read;
mod settings;
pub mod socket;

use std::sync::Arc;

pub(super) use read::{TABLE, host};
use settings::Role;
pub use settings::{MIN_SILENCE_LIMIT, Tcp};

use super::SourceKind;
use super::source::{Endpoint, Source, StartContext, Started, Transport};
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

    fn prefixes_columns(&self) -> bool {
        self.has_siblings
    }

    fn flag_keys(&self) -> Option<toml_edit::Table> {
        matches!(self.role, Role::Connect(_))
            .then(|| toml_edit::Table::from_iter([("connect", self.address())]))
    }

    fn adapted_to(&self, all: &[Source]) -> Option<Arc<dyn Transport>> {
        Some(Arc::new(Self {
            has_siblings: all
                .iter()
                .filter(|source| source.transport.kind() == SourceKind::Tcp)
                .count()
                > 1,
            ..self.clone()
        }))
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
