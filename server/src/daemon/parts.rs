//! The parts of a running daemon, and keeping them in step with the bench file.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::Flags;
use crate::config::{self, Changes, Config, ConfigError, Watcher};
use crate::http::{Access, Refusals};
use crate::hub::Hub;
use crate::lcd::Lcds;
use crate::live::Live;
use crate::notify::Notifier;
use crate::recording::Recorder;
use crate::replay::{self, Deck};
use crate::sources::Sources;
use crate::state::Saver;
use crate::views::Look;

/// A disk that hangs must not hang the requests.
const REQUEST_WAITS: Duration = Duration::from_millis(500);

/// Where the set-up comes from.
#[derive(Default)]
pub(crate) struct Setup {
    pub(super) flags: Flags,
    watcher: OnceLock<Watcher>,
    /// Without a file there is no watcher to keep edits in order.
    editing: Mutex<()>,
}

impl Setup {
    pub(super) fn new(flags: Flags) -> Self {
        Self {
            flags,
            ..Self::default()
        }
    }

    pub fn has_file(&self) -> bool {
        self.flags.config.is_some()
    }
}

pub(crate) struct Parts {
    pub setup: Setup,
    pub live: Arc<Live>,
    pub sources: Arc<Sources>,
    pub hub: Arc<Hub>,
    pub notifier: Option<Arc<Notifier>>,
    pub recorder: Recorder,
    pub replay: Option<Arc<Deck>>,
    pub lcds: Lcds,
    pub saver: Option<Saver>,
    pub access: Access,
    pub refusals: Arc<Refusals>,
}

impl Parts {
    /// The bench file in force, with the flags.
    pub fn config(&self) -> Arc<Config> {
        self.live.read(|bench, _| bench.config().clone())
    }

    /// Waits until a crash would lose nothing of the present state.
    pub async fn state_saved(&self) {
        if let Some(saver) = &self.saver {
            saver.settled(REQUEST_WAITS).await;
        }
    }

    /// Changes a channel's keys for everyone, and in the bench file if there is one. It blocks.
    pub fn edit(&self, channel: &str, changes: &Changes) -> Result<(), ConfigError> {
        if let Some(watcher) = self.setup.watcher.get() {
            return watcher.edit(channel, changes);
        }
        let _in_order = self.setup.editing.lock();
        let edited = Arc::new(self.config().edited(channel, changes)?);
        self.live.update(|bench, now| bench.configure(edited, now));
        Ok(())
    }

    /// Follows the file at `path` from now on.
    pub(super) fn watch(self: &Arc<Self>, path: &Path) {
        let parts = Arc::downgrade(self);
        let on_change = move |config| {
            if let Some(parts) = parts.upgrade() {
                parts.reload(config);
            }
        };
        self.setup
            .watcher
            .get_or_init(|| config::watch(path, &self.config(), on_change));
    }

    /// Starts and stops what `config` names outside the bench itself.
    pub(super) fn connect(&self, config: &Config) -> Result<(), String> {
        let sources = self.sources.apply(config);
        let lcds = self.lcds.apply(&config.lcds);
        let notifier = self.notifier.as_ref();
        let webhooks = notifier.map_or(Ok(()), |notifier| notifier.apply(config));
        sources.and(lcds).and(webhooks)
    }

    fn reload(&self, config: Result<Config, ConfigError>) {
        let loaded = config
            .map_err(|error| error.short())
            .and_then(|config| Ok((Look::of(&config)?, config)));
        match loaded {
            Ok((look, config)) => {
                let config = Arc::new(match self.replay {
                    Some(_) => replay::harmless(config, &self.setup.flags),
                    None => self.setup.flags.apply(config),
                });
                if config.http != self.config().http {
                    tracing::warn!("a new `http` address takes a restart");
                }
                self.live
                    .update(|bench, now| bench.configure(config.clone(), now));
                self.hub.post(|bulletin| bulletin.look = look);
                match self.connect(&config) {
                    Ok(()) => tracing::info!("read the bench file again"),
                    Err(cause) => tracing::warn!("read the bench file again, but {cause}"),
                }
            }
            Err(cause) => {
                tracing::warn!("the last good bench file stays in force: {cause}");
                self.hub
                    .post(|bulletin| bulletin.look.bench_error = Some(cause));
            }
        }
    }
}
