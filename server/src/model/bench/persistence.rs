//! Hands out and restores the parts of a bench that the state file keeps across a restart.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Bench, FirstUnits, Memory};
use crate::base::conversion::Conversion;
use crate::model::config::{Calibration, Config, Rules, Scaling};

/// What each tare was taken under. An offset only holds under that calibration and in that unit,
/// and the bench file may change while the daemon is stopped.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct TaredUnder(BTreeMap<Arc<str>, TareBasis>);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged)]
enum TareBasis {
    /// The calibration of a channel that is sent bare numbers.
    Bare(String),
    WithUnit {
        calibration: String,
        first_unit: Arc<str>,
        raw_unit: Arc<str>,
    },
}

impl TaredUnder {
    /// Converts the tares in `memory` to their channels' units in `config`, and removes those that
    /// no longer hold.
    pub fn sift(&self, memory: &mut Memory, config: &Config) {
        let rules = Rules::of(config);
        memory.tares.retain(|name, offset| {
            let settings = rules.settings_for(name);
            let present = fingerprint(settings.calibrate.clone());
            match self.0.get(name) {
                None => true,
                Some(TareBasis::Bare(calibration)) => *calibration == present,
                Some(TareBasis::WithUnit {
                    calibration,
                    first_unit,
                    raw_unit,
                }) => {
                    let new_unit = Scaling::of(&settings, Some(first_unit)).raw_unit;
                    let conversion = new_unit
                        .and_then(|new| Conversion::between(raw_unit, &new))
                        .filter(|&it| settings.calibrate.is_none() || it == Conversion::IDENTITY);
                    *offset = conversion.map_or(*offset, |it| it.apply(*offset));
                    *calibration == present && conversion.is_some()
                }
            }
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

    /// Remembers which run is being recorded, for a restart.
    pub(crate) fn set_recording(&mut self, marker: Option<String>) {
        self.own_revision += u64::from(self.recording != marker);
        if marker.is_some() {
            (self.run_began, self.waits.last_change) = (self.now, self.now);
        }
        self.recording = marker;
    }

    pub(crate) fn tared_under(&self) -> TaredUnder {
        let entry = |name: &Arc<str>| {
            let settings = self.settings_of(name);
            let calibration = fingerprint(settings.calibrate.clone());
            let first = self.units.first.get(name).cloned();
            let basis = match Scaling::of(&settings, first.as_deref()).raw_unit.zip(first) {
                Some((raw_unit, first_unit)) => TareBasis::WithUnit {
                    calibration,
                    first_unit,
                    raw_unit,
                },
                None => TareBasis::Bare(calibration),
            };
            (name.clone(), basis)
        };
        TaredUnder(self.tares.offsets.keys().map(entry).collect())
    }

    /// Returns the first unit of each channel that must keep it.
    pub(crate) fn first_units(&self) -> &FirstUnits {
        &self.units.first
    }
}
