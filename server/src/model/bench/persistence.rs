//! Hands out and restores the parts of a bench that the state file keeps across a restart.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Bench, FirstUnits, Memory};
use crate::model::config::{Calibration, Config, Rules};

/// The calibration that each tare was taken under. An offset is only valid under that calibration,
/// and the bench file may change while the daemon is stopped.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct TaredUnder(BTreeMap<Arc<str>, String>);

impl TaredUnder {
    /// Removes from `memory` the tares of channels whose calibration in `config` is different.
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
    /// Returns a copy of the persistent state.
    pub fn memory(&self) -> Memory {
        Memory {
            alarms: self.alarms.clone(),
            tares: self.tares.offsets.clone(),
            recording: self.recording.clone(),
        }
    }

    /// Grows whenever [`Self::memory`] changes.
    pub fn memory_revision(&self) -> u64 {
        self.alarms.revision + self.tares.revision + self.units.revision + self.own_revision
    }

    /// Remembers the folder that a recording is running to, for a restart.
    pub(crate) fn set_recording(&mut self, folder: Option<String>) {
        self.own_revision += u64::from(self.recording != folder);
        self.recording = folder;
    }

    pub(crate) fn tared_under(&self) -> TaredUnder {
        let entry = |name: &Arc<str>| {
            (
                name.clone(),
                fingerprint(self.settings_of(name).calibrate.clone()),
            )
        };
        TaredUnder(self.tares.offsets.keys().map(entry).collect())
    }

    /// Returns the units that channels with limits are pinned to.
    pub(crate) fn first_units(&self) -> &FirstUnits {
        &self.units.first
    }

    /// Continues with the units of an earlier run.
    pub(crate) fn restore_units(&mut self, units: FirstUnits) {
        self.units.restore(units, &mut self.table);
    }
}
