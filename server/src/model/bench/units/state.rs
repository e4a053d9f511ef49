//! What the bench and each channel remember about units.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::conversion::Conversion;

/// The first unit of each channel that must keep it, by channel name.
pub(crate) type FirstUnits = BTreeMap<Arc<str>, Arc<str>>;

/// The units that channels are pinned to.
#[derive(Clone, Default)]
pub(crate) struct Units {
    pub first: FirstUnits,
    /// Counts the changes that the state file must save.
    pub revision: u64,
    /// The channel that last refused a sample for its unit.
    pub last_refusal: Option<Arc<str>>,
}

impl Units {
    /// Unpins the channel `name`, so that its next sample chooses the unit.
    pub fn forget(&mut self, name: &str) {
        self.revision += u64::from(self.first.remove(name).is_some());
    }
}

/// The last unit other than its own that a channel was sent.
#[derive(Clone, Default)]
pub(crate) struct OtherUnit {
    pub name: String,
    /// The cached way from that unit to the channel's. `Some(None)` says that there is none.
    pub conversion: Option<Option<Conversion>>,
    /// The last sample that was refused for its unit: its number, and its value as it was sent.
    pub refused: Option<(u64, Option<f64>)>,
}
