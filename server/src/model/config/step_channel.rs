//! The channel `test.step`, which a bench has if its file has a test.

use foldhash::HashSet;

use super::{ChannelSettings, Config};
use crate::base::keys::LONGEST;

pub(crate) const STEP_CHANNEL: &str = "test.step";
/// The name of the value 0, which it has outside a test.
const NO_STEP: &str = "none";

impl Config {
    /// Whether `name` is the channel that the bench itself feeds.
    pub(crate) fn is_step_channel(&self, name: &str) -> bool {
        !self.tests.is_empty() && name == STEP_CHANNEL
    }

    /// Returns the steps' distinct names in the file's order, numbered from 1.
    pub(crate) fn step_numbers(&self) -> impl Iterator<Item = (i64, &str)> {
        let mut seen = HashSet::default();
        let steps = self.tests.iter().flat_map(|test| &test.steps);
        (1..).zip(
            steps
                .map(|step| &*step.name)
                .filter(move |name| seen.insert(*name)),
        )
    }

    /// Returns its settings. No glob applies to it, and it stays off the pages unless a `[[channel]]` names it.
    pub(super) fn step_channel_settings(&self) -> ChannelSettings {
        let is_own = |&index: &usize| self.channels[index].name.exact() == Some(STEP_CHANNEL);
        let own = Vec::from_iter((0..self.channels.len()).filter(is_own));
        let settings = self.merge(own.iter().copied());
        let states = [(0, NO_STEP)].into_iter().chain(self.step_numbers());
        ChannelSettings {
            states: Some(Vec::from_iter(
                states.map(|(value, name)| (value, name.to_owned())),
            )),
            stale_after: Some(LONGEST),
            hidden: settings.hidden.or(Some(own.is_empty())),
            calibrate: None,
            expr: None,
            ..settings
        }
    }
}
