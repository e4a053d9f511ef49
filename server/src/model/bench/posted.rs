//! Values that a program posts, and the sample-and-hold that keeps them fresh.
//!
//! A script sends a result once, so its silence afterwards is no gap. While a run is recorded, a posted value is
//! *held*: its channel behaves as with `stale_after = "never"` until the recording's segment ends or another source feeds
//! it. The recording has an event for each change, so a replay and a check make them too.

use super::channel::ChannelId;
use super::{Bench, Origin};
use crate::base::clock::Moment;
use crate::decode::{BOOLEAN, Refusal, Sample, Sink};

/// The source of posted values, as a recording and a conflict name it.
pub(super) const POSTED: &str = "POST /api/samples";

/// A value to post.
pub(crate) struct Posted<'a> {
    pub sample: Sample<'a>,
    pub is_boolean: bool,
}

/// A posted value that was not taken.
#[derive(Debug, thiserror::Error)]
#[error("{channel}: {refusal}")]
pub(crate) struct PostError {
    channel: String,
    pub refusal: Refusal,
}

impl Bench {
    /// Judges `values` as one record. A computed channel refuses all of them, and a full table only its new names.
    pub(crate) fn post(&mut self, values: &[Posted<'_>], now: Moment) -> Result<(), PostError> {
        let error = |name: &str, refusal| PostError {
            channel: name.to_owned(),
            refusal,
        };
        let is_computed = |name: &&str| self.table.get(name).is_some_and(|it| it.is_computed);
        if let Some(name) = values.iter().map(|it| it.sample.name).find(is_computed) {
            return Err(error(name, Refusal::Computed));
        }
        let origin = Origin {
            source: POSTED.into(),
            peer: None,
        };
        let (now, mut outcome) = (self.advance_to_action(now), Ok(()));
        let mut feed = self.feed(now, origin);
        for &Posted { sample, is_boolean } in values {
            let held = match feed.bench.recording {
                Some(_) => feed.bench.hold(sample.name),
                None => Ok(()),
            };
            let hints = is_boolean.then_some(&*BOOLEAN);
            let taken = held.and_then(|()| feed.hinted_sample(sample, hints));
            outcome = outcome.and(taken.map_err(|refusal| error(sample.name, refusal)));
        }
        feed.end_record();
        outcome
    }

    /// Whether the last value of `name` was posted.
    pub(crate) fn was_posted(&self, name: &str) -> bool {
        let source = self.table.get(name).and_then(|it| it.senders.source());
        source.is_some_and(|source| **source == *POSTED)
    }

    /// Holds the values of `name` from its next sample on, unless it has a `stale_after` of its own.
    pub(crate) fn hold(&mut self, name: &str) -> Result<(), Refusal> {
        let id = match self.table.find(name) {
            Some(id) => id,
            None => self.admit(name)?,
        };
        let channel = &mut self.table[id];
        if !channel.is_held && !channel.is_computed && channel.settings.stale_after.is_none() {
            channel.hold();
            self.notify_hold(id);
        }
        Ok(())
    }

    /// Lets the value of `name` go stale again.
    pub(crate) fn release(&mut self, name: &str) {
        if let Some(id) = self.table.find(name) {
            self.release_channel(id);
        }
    }

    pub(super) fn release_channel(&mut self, id: ChannelId) {
        if self.table[id].is_held {
            self.table[id].release(self.now);
            self.watch(id);
            self.notify_hold(id);
        }
    }

    fn notify_hold(&mut self, id: ChannelId) {
        self.observers.notify_events(&self.alarms.pending_events);
        self.notify_with_view(self.now, |it, view| {
            let channel = &view.table[id];
            it.hold(&channel.name, channel.is_held, view);
        });
    }

    /// Releases every held value, and with them what was computed from them.
    pub(crate) fn release_all(&mut self) {
        if !self.table.iter().any(|(_, channel)| channel.is_held) {
            return;
        }
        for id in self.table.ids() {
            self.release_channel(id);
        }
        self.recompute();
        for id in self.table.ids() {
            self.watch(id);
        }
    }
}
