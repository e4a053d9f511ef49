//! An offset holds only under the calibration that it was taken with, also across a reload or a restart.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Bench, Memory};
use crate::model::config::{Calibration, Config, Rules};

/// The calibration of each tared channel, as text.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct TaredUnder(BTreeMap<Arc<str>, String>);

impl TaredUnder {
    /// Takes out of `memory` the tares of channels that `config` calibrates otherwise.
    pub fn sift(&self, memory: &mut Memory, config: &Config) {
        let rules = Rules::of(config);
        memory.tares.retain(|name, _| {
            let present = fingerprint(rules.settings_for(name).calibrate);
            self.0.get(name).is_none_or(|before| *before == present)
        });
    }
}

fn fingerprint(calibration: Option<Calibration>) -> String {
    calibration.map(|it| it.fingerprint()).unwrap_or_default()
}

impl Bench {
    pub(crate) fn tared_under(&self) -> TaredUnder {
        let entry = |name: &Arc<str>| {
            (
                name.clone(),
                fingerprint(self.settings_of(name).calibrate.clone()),
            )
        };
        TaredUnder(self.tares.keys().map(entry).collect())
    }

    /// Drops the tares of channels that are not in the table, where `next` calibrates them otherwise.
    pub(super) fn drop_waiting_tares(&mut self, next: &Rules) {
        let before = self.tares.len();
        self.tares.retain(|name, _| {
            self.table.find(name).is_some()
                || self.rules.settings_for(name).calibrate == next.settings_for(name).calibrate
        });
        self.own_revision += u64::from(self.tares.len() < before);
    }

    /// Starts again the extremes of all that is computed from `name`.
    pub(super) fn reset_computed_from(&mut self, name: &str) {
        let mut changed = vec![name.to_owned()];
        for (target, expr) in self.config().computed() {
            if changed.iter().any(|input| expr.reads(input))
                && let Some(id) = self.table.find(&target)
            {
                self.table[id].reset_extremes(self.now);
                changed.push(target);
            }
        }
    }
}
