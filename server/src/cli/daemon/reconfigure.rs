//! The task that owns every configuration change: a viewer's edit, an undo, or a save by an editor.
//!
//! It handles one change at a time, always in the same order: validate, save, apply, reply.
//! [`ConfigStore`] does the first two steps, and [`Reconfigurer::apply`] the third.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{MissedTickBehavior, interval};

use super::flags::Flags;
use super::role::Role;
use super::unfed::{Before, UnfedChannels};
use crate::model::config::Rules;
use crate::output::Notifier;
use crate::screen::lcd::Lcds;
use crate::screen::views::Look;
use crate::serve::AppState;
use crate::setup::{ConfigStore, EditRequest, POLL_INTERVAL, Setup};

/// The parts of a daemon that depend on its configuration.
pub(super) struct Reconfigurer {
    pub flags: Flags,
    pub role: Role,
    pub state: Arc<AppState>,
    pub notifier: Option<Arc<Notifier>>,
    pub lcds: Lcds,
    pub store: Mutex<ConfigStore>,
}

impl Reconfigurer {
    /// Starts the outputs and sources of the initial configuration.
    pub fn start(&self) -> Result<(), String> {
        let setup = self.state.setup.get();
        let outputs = self.configure_alarm_outputs(&setup, &setup);
        match self.configure_connections(&setup).and(outputs) {
            // A source that was added in the viewer has to be removed there, so the daemon must start.
            Err(cause) if self.flags.own_file.is_some() && self.listens_on_flagged_udp() => {
                tracing::warn!("{cause}");
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Handles queued edits and polls the bench file, for as long as the daemon runs.
    pub async fn run(self: Arc<Self>, mut requests: UnboundedReceiver<EditRequest>) {
        let has_file = self.state.setup.options.location.path().is_some();
        let mut polls = interval(POLL_INTERVAL);
        polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let unfed = Arc::new(Mutex::new(UnfedChannels::default()));
        loop {
            let needs_polls = has_file || !unfed.lock().is_empty();
            let request = tokio::select! {
                request = requests.recv() => request,
                _ = polls.tick(), if needs_polls => None,
            };
            let (this, unfed) = (self.clone(), unfed.clone());
            // Each step waits for the disk. The panic hook logs a panic, which fails only that change.
            let _ = tokio::task::spawn_blocking(move || match request {
                Some(request) => this.edit(request, &mut unfed.lock()),
                None => this.poll(&mut unfed.lock()),
            })
            .await;
        }
    }

    fn edit(&self, EditRequest { edit, reply }: EditRequest, unfed: &mut UnfedChannels) {
        let saved = self.store.lock().save(edit);
        let _ = reply.send(saved.map(|setup| self.apply(setup, unfed)));
    }

    fn poll(&self, unfed: &mut UnfedChannels) {
        self.reload(unfed);
        if !unfed.is_empty() {
            self.show_unfed(unfed);
        }
    }

    fn show_unfed(&self, unfed: &mut UnfedChannels) {
        let overdue = self.state.live.read(|bench, now| unfed.overdue(bench, now));
        self.state.hub.edit_look(|look| look.unfed = overdue);
    }

    /// Applies the bench file if an editor has saved it. An invalid file is reported on the screen.
    fn reload(&self, unfed: &mut UnfedChannels) {
        match self.store.lock().poll() {
            None => {}
            Some(Ok(setup)) => self.apply(setup, unfed),
            Some(Err(error)) => {
                let cause = error.short();
                tracing::warn!("the last good bench file stays in force: {cause}");
                self.state
                    .hub
                    .edit_look(|look| look.bench_error = Some(cause));
            }
        }
    }

    /// Applies a validated set-up to every part of the daemon. The order matters:
    ///
    /// 1. Webhooks and commands, because a new limit may trip as soon as the bench has it.
    /// 2. The bench's limits and the screen.
    /// 3. Sources, so that a new source's first sample is calibrated and judged by the new rules.
    ///
    /// A command to a port that only step 3 opens is held back by the notifier's guard.
    fn apply(&self, from_file: Setup, unfed: &mut UnfedChannels) {
        let state = &self.state;
        let (old, before) = (state.setup.get(), Before::take(state));
        let new = Arc::new(self.role.restrict(self.flags.apply(from_file.clone())));
        warn_if_restart_needed(&old, &new);
        let _guard = self.notifier.as_deref().map(Notifier::begin_reconfiguring);
        let outputs = self.configure_alarm_outputs(&old, &new);

        // The new rules are built, and the old ones freed, outside the bench's lock.
        let rules = Arc::new(Rules::of(new.bench.clone()));
        let _old_rules = state.live.read(|bench, _| bench.rules().clone());
        state.setup.publish(from_file, new.clone());
        state
            .live
            .update(|bench, now| bench.reconfigure(rules, now));
        let look = Look::new(&new.bench, new.font.clone());
        state.hub.edit_look(|shown| *shown = look);
        if let Some(history) = &state.history {
            history.set_max_bytes(new.history.max_bytes);
        }

        match self.configure_connections(&new).and(outputs) {
            Ok(()) => tracing::info!("read the bench file again"),
            Err(cause) => tracing::warn!("read the bench file again, but {cause}"),
        }
        if state.playback.is_none() {
            unfed.watch(&before, state);
            self.show_unfed(unfed);
        }
        if !new.commands.is_empty() && new.sources != old.sources {
            state.sources.wait_until_tried();
        }
    }

    /// Gives the notifier the webhooks and commands of `new`.
    ///
    /// The commands of `old` stay as a fallback, because until the bench has the new rules an
    /// `on_alarm` may still name one that has been renamed or removed.
    fn configure_alarm_outputs(&self, old: &Setup, new: &Setup) -> Result<(), String> {
        let commands = [&new.commands[..], &old.commands].concat();
        let notifier = self.notifier.as_ref();
        notifier.map_or(Ok(()), |it| it.configure(&new.webhooks, &commands))
    }

    /// Starts and stops sources, LCD boards and forwarders. It tries all, and returns the first error.
    fn configure_connections(&self, setup: &Setup) -> Result<(), String> {
        let sources = self.state.sources.configure(&setup.sources);
        let lcds = self.lcds.apply(&setup.lcds);
        let forwards = self.state.forwarders.configure(&setup.forwards);
        sources.and(lcds).and(forwards)
    }

    /// Returns whether every port of `--udp`, or else the default port, is being listened on.
    fn listens_on_flagged_udp(&self) -> bool {
        let (flagged, open) = (
            self.flags.apply(Setup::default()).sources,
            self.state.sources.udp_addresses(),
        );
        let mut ports = flagged
            .iter()
            .filter_map(|source| Some(source.transport.udp_address()?.port()));
        ports.all(|port| {
            open.iter()
                .any(|address| port == 0 || address.port() == port)
        })
    }
}

fn warn_if_restart_needed(old: &Setup, new: &Setup) {
    if new.http != old.http {
        tracing::warn!("a new `http` address takes a restart");
    }
    if (old.history.is_on, &old.history.dir) != (new.history.is_on, &new.history.dir) {
        tracing::warn!("moving the history, or turning it on or off, takes a restart");
    }
}
