//! Acts on alarms outside the screen: posts to webhooks, and sends `on_alarm` commands.
//!
//! One thread follows the bench's alarm events and hands them on. Each webhook and each command has
//! a thread of its own, so that a slow one delays no other.

mod body;
pub mod client;
mod digest;
mod on_alarm;
mod outbox;
mod styles;
mod webhook;

use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use crate::base::threads::spawn;
use crate::input::{Command, Sources};
use crate::model::bench::{AlarmEvent, EventKind, Level};
use crate::model::live::Live;
use crate::setup::Hook;
use on_alarm::AlarmCommands;
use webhook::Webhook;

/// Follows the alarm events of a live bench. A replay or the check of a file has none.
pub struct Notifier {
    live: Arc<Live>,
    alarm_commands: Arc<AlarmCommands>,
    webhooks: Mutex<Vec<Webhook>>,
    /// The reference for the thread that follows the events. It is `None` once that has started,
    /// which is when there first is a webhook or a command.
    unstarted: Mutex<Option<Weak<Self>>>,
}

impl Notifier {
    /// Creates the notifier. Create and configure it before starting the sources, so that it misses
    /// no event.
    pub fn start(live: Arc<Live>, sources: Arc<Sources>) -> Arc<Self> {
        Arc::new_cyclic(|own| Self {
            alarm_commands: AlarmCommands::new(live.clone(), sources),
            webhooks: Mutex::default(),
            unstarted: Mutex::new(Some(own.clone())),
            live,
        })
    }

    fn start_following(&self) -> Result<(), String> {
        let mut unstarted = self.unstarted.lock();
        if let Some(own) = unstarted.clone() {
            let events = self.live.events();
            let last_seen = self.live.read(|bench, _| bench.alarms().last_event());
            spawn("notify", move || follow(events, last_seen, &own))?;
        }
        *unstarted = None;
        Ok(())
    }

    /// Starts and stops webhooks to match `wanted`. One that stays keeps its undelivered events.
    pub(crate) fn configure(&self, wanted: &[Hook], commands: &[Command]) -> Result<(), String> {
        self.alarm_commands.set_commands(commands);
        if !(wanted.is_empty() && commands.is_empty()) {
            self.start_following()?;
        }
        let mut webhooks = self.webhooks.lock();
        webhooks.retain(|webhook| wanted.iter().any(|hook| webhook.serves(hook)));
        for hook in wanted {
            match webhooks.iter().find(|webhook| webhook.serves(hook)) {
                Some(webhook) => webhook.configure(hook),
                None => webhooks.push(Webhook::start(hook, self.live.clone())?),
            }
        }
        Ok(())
    }

    /// Returns a guard to hold during a configuration change. An `on_alarm` command that fails
    /// meanwhile is tried again when the guard is dropped.
    pub(crate) fn begin_reconfiguring(&self) -> MutexGuard<'_, ()> {
        self.alarm_commands.reconfiguring.lock()
    }

    /// Describes a failed command or post, for the bottom row.
    pub fn failure(&self) -> Option<String> {
        let webhook = || self.webhooks.lock().iter().find_map(Webhook::failure);
        self.alarm_commands.failure().or_else(webhook)
    }

    fn notify(&self, event: &AlarmEvent) {
        match event.kind {
            EventKind::Trip if event.level == Some(Level::Alarm) => {
                let rules = self.live.read(|bench, _| bench.rules().clone());
                self.alarm_commands.fire(&event.channel, &rules);
            }
            EventKind::Trip | EventKind::Clear => {}
            EventKind::Acknowledge => return self.alarm_commands.acknowledge(&event.channel),
            EventKind::Shelve | EventKind::Unshelve => return,
        }
        for webhook in self.webhooks.lock().iter() {
            webhook.update(|outbox| outbox.push(event.clone()));
        }
    }

    /// Recovers after the event queue overflowed and `missed` events after `last_seen` were lost.
    /// The alarm list still has every trip, so their commands are sent from that.
    fn catch_up(&self, missed: u64, last_seen: u64) {
        let (alarms, rules) = self
            .live
            .read(|bench, _| (bench.alarm_list(), bench.rules().clone()));
        for alarm in alarms {
            if alarm.level == Level::Alarm && alarm.event > last_seen {
                self.alarm_commands.fire(&alarm.channel, &rules);
            }
        }
        for webhook in self.webhooks.lock().iter() {
            webhook.update(|outbox| outbox.miss(missed));
        }
    }
}

fn follow(mut events: Receiver<AlarmEvent>, mut last_seen: u64, notifier: &Weak<Notifier>) {
    loop {
        match (events.blocking_recv(), notifier.upgrade()) {
            (Ok(event), Some(notifier)) => {
                last_seen = event.number;
                notifier.notify(&event);
            }
            (Err(RecvError::Lagged(missed)), Some(notifier)) => {
                notifier.catch_up(missed, last_seen)
            }
            _ => return,
        }
    }
}
