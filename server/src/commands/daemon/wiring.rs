//! Keeps the parts of a running daemon in step with the bench file.

use std::path::Path;
use std::sync::Arc;

use super::Flags;
use crate::base::keys::ConfigError;
use crate::output::Notifier;
use crate::screen::lcd::Lcds;
use crate::serve::Served;
use crate::setup::Setup;

pub(super) struct Wiring {
    pub flags: Flags,
    pub served: Arc<Served>,
    pub notifier: Option<Arc<Notifier>>,
    pub lcds: Lcds,
}

impl Wiring {
    /// Follows the file at `path` from now on.
    pub fn watch(self: &Arc<Self>, path: &Path) {
        let wiring = Arc::downgrade(self);
        self.served.setup.watch(path, move |setup| {
            if let Some(wiring) = wiring.upgrade() {
                wiring.reload(setup);
            }
        });
    }

    /// Starts and stops what `setup` names outside the bench itself.
    pub fn connect(&self, setup: &Setup) -> Result<(), String> {
        let sources = self.served.sources.configure(&setup.sources);
        let lcds = self.lcds.apply(&setup.lcds);
        let notifier = self.notifier.as_ref();
        let webhooks = notifier.map_or(Ok(()), |notifier| {
            notifier.configure(&setup.webhooks, &setup.commands)
        });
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
                return served
                    .hub
                    .post(|bulletin| bulletin.look.bench_error = Some(cause));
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
