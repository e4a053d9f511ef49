//! The tare offsets. They are kept by name, so they outlive an evicted channel and a restart.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::model::config::{Rescale, Scaling};

/// The most offsets that are set aside for one channel, which is as many edits as can be undone.
const MAX_SET_ASIDE: usize = 100;

/// The offset of each tared channel, whether or not the channel is in the table.
#[derive(Clone)]
pub(super) struct Tares {
    pub offsets: BTreeMap<Arc<str>, f64>,
    /// The offsets that a new calibration has ended, each with the scaling that it was taken under.
    pub set_aside: BTreeMap<Arc<str>, VecDeque<(Scaling, f64)>>,
    /// Counts the changes that the state file must save.
    pub revision: u64,
}

impl Tares {
    pub fn new(offsets: BTreeMap<Arc<str>, f64>) -> Self {
        Self {
            offsets,
            set_aside: BTreeMap::new(),
            revision: 0,
        }
    }

    /// Sets or removes the offset of the channel `name`.
    pub fn set(&mut self, name: &str, offset: Option<f64>) {
        let before = match offset {
            Some(offset) => self.offsets.insert(name.into(), offset),
            None => self.offsets.remove(name),
        };
        self.revision += u64::from(before != offset);
    }

    /// Returns the offset of `name` after a change of scaling. An offset that no longer holds is set
    /// aside, and comes back with its scaling, as when a calibration is undone.
    pub fn carry(&mut self, name: &Arc<str>, old: &Scaling, new: &Scaling) -> Option<f64> {
        let (offset, rescale) = (self.offsets.get(name).copied(), old.change_to(new));
        if rescale != Rescale::Unrelated {
            return rescale.carry_offset(offset?);
        }
        if let Some(offset) = offset {
            let earlier = self.set_aside.entry(name.clone()).or_default();
            earlier.truncate(MAX_SET_ASIDE - 1);
            earlier.push_front((old.clone(), offset));
        }
        let earlier = self.set_aside.get_mut(name)?;
        let holds = |(scaling, _): &(Scaling, f64)| scaling.change_to(new) != Rescale::Unrelated;
        let (scaling, offset) = earlier.remove(earlier.iter().position(holds)?)?;
        scaling.change_to(new).carry_offset(offset)
    }
}
