//! Keeps the parts of a running daemon in step with the bench file.

use std::sync::Arc;

use super::Flags;
use crate::base::keys::ConfigError;
use crate::output::Notifier;
use crate::screen::lcd::Lcds;
use crate::serve::AppState;
use crate::setup::Setup;

pub(super) struct Wiring {
    pub flags: Flags,
    pub served: Arc<AppState>,
    pub notifier: Option<Arc<Notifier>>,
    pub lcds: Lcds,
}

impl Wiring {
    /// Starts the sources and outputs, and follows the bench file from now on.
    pub fn begin(self: &Arc<Self>) -> Result<(), String> {
        let setup = self.served.setup.get();
        if let Err(cause) = self.connect(&setup) {
            // A source that was added in the viewer is removed there, so it must not stop the start.
            if self.flags.own_file.is_none() || !self.has_flagged_udp() {
                return Err(cause);
            }
            tracing::warn!("{cause}");
        }
        if self.served.playback.is_none() || self.flags.config.is_some() {
            self.follow();
        }
        Ok(())
    }

    /// Whether each UDP port of the flags, or the default one, is listened on.
    fn has_flagged_udp(&self) -> bool {
        let (flagged, open) = (
            self.flags.apply(Setup::default()).sources,
            self.served.sources.udp_addresses(),
        );
        let mut ports = flagged
            .iter()
            .filter_map(|source| Some(source.transport.udp_address()?.port()));
        ports.all(|port| {
            open.iter()
                .any(|address| port == 0 || address.port() == port)
        })
    }

    fn follow(self: &Arc<Self>) {
        let wiring = Arc::downgrade(self);
        self.served.setup.follow(move |setup| {
            if let Some(wiring) = wiring.upgrade() {
                wiring.reload(setup);
            }
        });
    }

    /// Starts and stops what `setup` names outside the bench itself.
    fn connect(&self, setup: &Setup) -> Result<(), String> {
        // Before the sources, whose very first sample may raise an alarm.
        let notifier = self.notifier.as_ref();
        let webhooks = notifier.map_or(Ok(()), |notifier| {
            notifier.configure(&setup.webhooks, &setup.commands)
        });
        let sources = self.served.sources.configure(&setup.sources);
        let lcds = self.lcds.apply(&setup.lcds);
        let forwards = self.served.forwarders.configure(&setup.forwards);
        sources.and(lcds).and(webhooks).and(forwards)
    }

    fn reload(&self, setup: Result<Setup, ConfigError>) {
        let served = &self.served;
        let setup = match setup {
            Ok(setup) if served.playback.is_some() => self.flags.apply(setup).for_replay(),
            Ok(setup) => self.flags.apply(setup),
            Err(error) => {
                let cause = error.short();
                tracing::warn!("the last good bench file stays in force: {cause}");
                return served.hub.edit_look(|look| look.bench_error = Some(cause));
            }
        };
        if setup.http != served.setup.get().http {
            tracing::warn!("a new `http` address takes a restart");
        }
        let (old, new) = (&served.setup.get().history, &setup.history);
        if (old.is_on, &old.dir) != (new.is_on, &new.dir) {
            tracing::warn!("moving the history, or turning it on or off, takes a restart");
        }
        if let Some(history) = &served.history {
            history.set_max_bytes(new.max_bytes);
        }
        let setup = Arc::new(setup);
        served.setup.set(setup.clone());
        match self.connect(&setup) {
            Ok(()) => tracing::info!("read the bench file again"),
            Err(cause) => tracing::warn!("read the bench file again, but {cause}"),
        }
    }
}
