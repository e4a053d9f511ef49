//! The set-up that a running daemon goes by, and a viewer's changes to it.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Setup, Watcher};
use crate::base::keys::ConfigError;
use crate::base::lanes::Lanes;
use crate::model::config::{Changes, Config, Rules, edit};
use crate::model::live::Live;

type Listener = dyn Fn(&Setup) + Send + Sync;

pub struct InForce {
    live: Arc<Live>,
    setup: Mutex<Arc<Setup>>,
    has_file: bool,
    watcher: OnceLock<Watcher>,
    on_set: OnceLock<Box<Listener>>,
    /// Keeps edits in order.
    lanes: Lanes,
}

impl InForce {
    /// `live` already goes by `setup`.
    pub fn new(setup: Setup, has_file: bool, live: Arc<Live>) -> Self {
        Self {
            live,
            setup: Mutex::new(Arc::new(setup)),
            has_file,
            watcher: OnceLock::new(),
            on_set: OnceLock::new(),
            lanes: Lanes::default(),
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
        // The index is made, and the old one freed, outside the bench's lock.
        let rules = Arc::new(Rules::of(setup.bench.clone()));
        let _old_rules = self.live.read(|bench, _| bench.rules().clone());
        *self.setup.lock() = setup.clone();
        self.live.update(|bench, now| bench.go_by(rules, now));
        if let Some(on_set) = self.on_set.get() {
            on_set(&setup);
        }
    }

    /// Calls `listener` after each reload and edit.
    pub fn on_set(&self, listener: impl Fn(&Setup) + Send + Sync + 'static) {
        self.on_set.get_or_init(|| Box::new(listener));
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

    /// Changes a channel's keys for everyone, and in the bench file if there is one.
    pub async fn edit(
        self: &Arc<Self>,
        channel: String,
        changes: Changes,
    ) -> Result<(), ConfigError> {
        let own = self.clone();
        let change = move |config: &Config| edit::apply_in_place(config, &channel, &changes);
        let edited = self.lanes.run("the bench file", move || own.change(change));
        edited
            .await
            .map_err(|cause| ConfigError::new(Path::new(""), cause))?
    }

    fn change(
        &self,
        change: impl Fn(&Config) -> Result<String, ConfigError>,
    ) -> Result<(), ConfigError> {
        if let Some(watcher) = self.watcher.get() {
            return watcher.edit(change);
        }
        let mut setup = self.with_present_bench();
        setup.bench = Arc::new(setup.bench.with_channels_of(&change(&setup.bench)?)?);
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
