//! The set-up that a running daemon goes by, and a viewer's changes to it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Setup, Watcher};
use crate::base::keys::ConfigError;
use crate::model::config::Changes;
use crate::model::live::Live;

pub struct InForce {
    live: Arc<Live>,
    setup: Mutex<Arc<Setup>>,
    has_file: bool,
    watcher: OnceLock<Watcher>,
    /// Without a file there is no watcher to keep edits in order.
    editing: Mutex<()>,
}

impl InForce {
    /// `live` already goes by `setup`.
    pub fn new(setup: Setup, has_file: bool, live: Arc<Live>) -> Self {
        Self {
            live,
            setup: Mutex::new(Arc::new(setup)),
            has_file,
            watcher: OnceLock::new(),
            editing: Mutex::default(),
        }
    }

    /// The bench file with the flags. A replay's bench may have gone on to another of its copies.
    pub fn get(&self) -> Arc<Setup> {
        self.setup.lock().clone()
    }

    pub fn has_file(&self) -> bool {
        self.has_file
    }

    /// Has the bench go by `setup`.
    pub fn set(&self, setup: Arc<Setup>) {
        *self.setup.lock() = setup.clone();
        self.live
            .update(|bench, now| bench.configure(setup.bench.clone(), now));
    }

    /// Calls `on_change` whenever the file at `path` is saved or edited.
    pub fn watch(
        &self,
        path: &Path,
        on_change: impl Fn(Result<Setup, ConfigError>) + Send + Sync + 'static,
    ) {
        self.watcher
            .get_or_init(|| Watcher::start(path, &self.get().bench.text, on_change));
    }

    /// Changes a channel's keys for everyone, and in the bench file if there is one. It blocks.
    pub fn edit(&self, channel: &str, changes: &Changes) -> Result<(), ConfigError> {
        if let Some(watcher) = self.watcher.get() {
            return watcher.edit(channel, changes);
        }
        let _in_order = self.editing.lock();
        let mut setup = self.with_present_bench();
        setup.bench = Arc::new(setup.bench.edited(channel, changes)?);
        self.set(Arc::new(setup));
        Ok(())
    }

    /// [`Self::get`], with the channels and pages that the bench goes by now.
    pub fn with_present_bench(&self) -> Setup {
        Setup {
            bench: self.live.read(|bench, _| bench.config().clone()),
            ..Setup::clone(&self.get())
        }
    }
}
