//! The set-up that a running daemon goes by, and a viewer's changes to it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::undo::{Action, Change, Changes};
use super::{OWN_HEADING, Setup, Watcher};
use crate::base::keys::ConfigError;
use crate::base::lanes::Lanes;
use crate::model::config::{Config, Rules};
use crate::model::live::Live;

type Listener = dyn Fn(&Setup) + Send + Sync;
type Reload = dyn Fn(Result<Setup, ConfigError>) + Send + Sync;
type Text = Result<String, ConfigError>;

/// Where viewers' changes go.
#[derive(Clone, Debug, Default)]
pub enum ConfigLocation {
    /// They last until the daemon stops.
    #[default]
    Memory,
    /// The file of `--config`.
    Given(PathBuf),
    /// The daemon's own file, which is made by the first change.
    Own(PathBuf),
}

impl ConfigLocation {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Memory => None,
            Self::Given(path) | Self::Own(path) => Some(path),
        }
    }
}

/// What a daemon's start has settled, and no viewer can change.
#[derive(Clone, Debug, Default)]
pub struct StartOptions {
    pub home: ConfigLocation,
    /// Whether viewers may set up sources and commands even without `setup = true`.
    pub is_open: bool,
    /// Whether `--udp` overrides the file's `[[udp]]` tables.
    pub overrides_udp: bool,
}

enum Follower {
    File(Watcher),
    Memory(Box<Reload>),
}

pub struct ActiveConfig {
    pub terms: StartOptions,
    live: Arc<Live>,
    setup: Mutex<Arc<Setup>>,
    follower: OnceLock<Follower>,
    on_set: OnceLock<Box<Listener>>,
    changes: Mutex<Changes>,
    /// Keeps edits in order.
    lanes: Lanes,
}

impl ActiveConfig {
    /// `live` already goes by `setup`.
    pub fn new(setup: Setup, terms: StartOptions, live: Arc<Live>) -> Self {
        Self {
            terms,
            live,
            setup: Mutex::new(Arc::new(setup)),
            follower: OnceLock::new(),
            on_set: OnceLock::new(),
            changes: Mutex::default(),
            lanes: Lanes::default(),
        }
    }

    /// The bench file with the flags. A replay's bench may have gone on to another of its copies.
    pub fn get(&self) -> Arc<Setup> {
        self.setup.lock().clone()
    }

    /// Whether it was started with `--config`.
    pub fn has_file(&self) -> bool {
        matches!(self.terms.home, ConfigLocation::Given(_))
    }

    /// Whether viewers may change sources, commands and `on_alarm`, and type to a port.
    pub fn is_open(&self) -> bool {
        self.terms.is_open || self.get().is_open
    }

    /// Has the bench go by `setup`.
    pub fn set(&self, setup: Arc<Setup>) {
        // The index is made, and the old one freed, outside the bench's lock.
        let rules = Arc::new(Rules::of(setup.bench.clone()));
        let _old_rules = self.live.read(|bench, _| bench.rules().clone());
        *self.setup.lock() = setup.clone();
        self.live.update(|bench, now| bench.reconfigure(rules, now));
        if let Some(on_set) = self.on_set.get() {
            on_set(&setup);
        }
    }

    /// Calls `listener` after each reload and edit.
    pub fn on_set(&self, listener: impl Fn(&Setup) + Send + Sync + 'static) {
        self.on_set.get_or_init(|| Box::new(listener));
    }

    /// Calls `on_change` whenever the bench file is saved or edited.
    pub fn follow(&self, on_change: impl Fn(Result<Setup, ConfigError>) + Send + Sync + 'static) {
        let loaded = &self.get().bench.text;
        self.follower.get_or_init(|| match &self.terms.home {
            ConfigLocation::Memory => Follower::Memory(Box::new(on_change)),
            ConfigLocation::Given(path) => Follower::File(Watcher::start(path, loaded, on_change)),
            ConfigLocation::Own(path) => {
                Follower::File(Watcher::start_own(path, loaded, on_change))
            }
        });
    }

    /// Has everyone go by the text that `change` makes, once that is checked and saved.
    pub async fn change(
        self: &Arc<Self>,
        action: Action,
        change: impl Fn(&Config) -> Text + Send + 'static,
    ) -> Result<(), ConfigError> {
        self.in_turn(move |own| {
            own.rewrite_undoably(action, |text| match own.terms.home.path() {
                Some(path) => change(&Setup::parse(text, path)?.bench),
                None => change(&own.with_present_bench().bench),
            })
        })
        .await
    }

    /// Empties the daemon's own file, even a broken one, if `may` allows it of its text.
    pub async fn start_afresh(
        self: &Arc<Self>,
        action: Action,
        may: impl Fn(&str) -> Result<(), ConfigError> + Send + 'static,
    ) -> Result<(), ConfigError> {
        let empty = move |text: &str| may(text).map(|()| OWN_HEADING.to_owned());
        self.in_turn(move |own| own.rewrite_undoably(action, empty))
            .await
    }

    /// The change that can be undone.
    pub fn last_change(&self) -> Option<Change> {
        self.changes.lock().last(&self.get().bench.text).cloned()
    }

    /// Takes back `change`, unless anything has changed since.
    pub async fn undo(self: &Arc<Self>, change: Change) -> Result<(), ConfigError> {
        self.in_turn(move |own| {
            let is_last = own
                .last_change()
                .is_some_and(|last| last.number == change.number);
            own.rewrite(|text| match is_last && *text == *change.after {
                true => Ok(change.before.to_string()),
                false => Err(ConfigError::new(
                    Path::new(""),
                    "the set-up has changed again since",
                )),
            })?;
            own.changes.lock().pop();
            Ok(())
        })
        .await
    }

    async fn in_turn(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<(), ConfigError> + Send + 'static,
    ) -> Result<(), ConfigError> {
        let own = self.clone();
        let done = self.lanes.run("the bench file", move || work(&own)).await;
        done.map_err(|cause| ConfigError::new(Path::new(""), cause))?
    }

    fn rewrite_undoably(
        &self,
        action: Action,
        change: impl Fn(&str) -> Text,
    ) -> Result<(), ConfigError> {
        let (before, after) = self.rewrite(change)?;
        if before != after {
            self.changes.lock().add(action, before.into(), after.into());
        }
        Ok(())
    }

    /// Gives the text before and after.
    fn rewrite(&self, change: impl Fn(&str) -> Text) -> Result<(String, String), ConfigError> {
        let reload = match self.follower.get() {
            Some(Follower::File(watcher)) => return watcher.rewrite(change),
            Some(Follower::Memory(reload)) => Some(reload),
            None => None,
        };
        let mut setup = self.with_present_bench();
        let before = setup.bench.text.to_string();
        let after = change(&before)?;
        match reload {
            Some(reload) => reload(Ok(
                Setup::parse(&after, Path::new("")).map_err(ConfigError::without_place)?
            )),
            // A recording's bench file is never read as a `Setup`.
            None => {
                setup.bench = Arc::new(setup.bench.with_channels_of(&after)?);
                self.set(Arc::new(setup));
            }
        }
        Ok((before, after))
    }

    /// [`Self::get`], with the channels and pages that the bench goes by now.
    pub fn with_present_bench(&self) -> Setup {
        Setup {
            bench: self.live.read(|bench, _| bench.config().clone()),
            ..Setup::clone(&self.get())
        }
    }
}
