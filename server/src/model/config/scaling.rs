//! Works out which unit a channel's numbers are in, from its keys and the first unit that it was
//! sent, and how its earlier values relate to its later ones when either changes.

use std::sync::Arc;

use super::{Calibration, ChannelSettings, Limits};
use crate::base::conversion::{Conversion, is_other_name, is_recognised};

/// What a channel's numbers mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scaling {
    /// The unit that samples are converted into before calibration. It is `None` while the channel
    /// has only been sent bare numbers.
    pub raw_unit: Option<Arc<str>>,
    pub calibration: Option<Calibration>,
    /// The unit of its values.
    pub unit: Option<Arc<str>>,
}

/// How a channel's values from before a change relate to those after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rescale {
    /// They mean the same. A channel without a unit may have been given one.
    Unchanged,
    /// The conversion turns the earlier ones into the new unit.
    Converted(Conversion),
    /// The numbers are the same, but are said to be in another unit.
    Relabelled,
    /// They cannot be compared.
    Unrelated,
}

/// What a channel's values mean from some moment on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ValueInfo<'a> {
    pub unit: Option<&'a str>,
    /// The limits in force, which are those of a limit set while one applies.
    pub limits: Limits,
    /// Whether the values are differences from a tare.
    pub is_tared: bool,
    /// How the earlier values relate to those that follow.
    pub rescale: Rescale,
}

impl ChannelSettings {
    /// Returns the unit that the bench file wants raw values in, if it names one.
    pub(crate) fn declared_raw_unit(&self) -> Option<&str> {
        let own = match &self.calibrate {
            Some(calibration) => calibration.from_unit.as_deref(),
            None => self.unit.as_deref().filter(|unit| is_recognised(unit)),
        };
        own.or(self.convert_to.as_deref())
    }

    /// Whether its values would be wrong, or wrongly judged, if it adopted another kind of unit.
    pub(crate) fn relies_on_unit(&self) -> bool {
        self.unit.as_ref().is_some_and(|unit| !unit.is_empty())
            || self.calibrate.is_some()
            || self.valid.is_some()
            || self.has_limits()
    }

    /// Returns the raw unit of a channel that is first sent the unit `sent`, or `None` if it must
    /// refuse that.
    pub(crate) fn raw_unit_for<'a>(&'a self, sent: &'a str) -> Option<&'a str> {
        let Some(declared) = self.declared_raw_unit() else {
            return Some(sent);
        };
        let is_shown = self.calibrate.is_none() && self.unit.as_deref() == Some(declared);
        match Conversion::between(sent, declared) {
            // Keeping the sender's spelling keeps its samples on the fast path.
            _ if is_shown && is_other_name(sent, declared) => Some(sent),
            Some(_) => Some(declared),
            None => (!self.relies_on_unit()).then_some(sent),
        }
    }
}

impl Scaling {
    /// Returns the scaling of a channel with `settings` whose first unit was `first`.
    pub fn of(settings: &ChannelSettings, first: Option<&str>) -> Self {
        let declared = settings.declared_raw_unit();
        let raw_unit = first.and_then(|first| settings.raw_unit_for(first).or(declared));
        Self {
            raw_unit: raw_unit.map(Arc::from),
            calibration: settings.calibrate.clone(),
            unit: (settings.unit.as_deref().or(raw_unit).or(declared)).map(Arc::from),
        }
    }

    /// Returns how values under this scaling relate to those under `new`.
    pub fn change_to(&self, new: &Self) -> Rescale {
        let between = |old: &Option<Arc<str>>, new: &Option<Arc<str>>| match (old, new) {
            (Some(old), Some(new)) => Conversion::between(old, new),
            _ => Some(Conversion::IDENTITY),
        };
        let raw = between(&self.raw_unit, &new.raw_unit);
        let shown = between(&self.unit, &new.unit);
        let is_raw_alike = raw == Some(Conversion::IDENTITY);
        let points = [self, new].map(|it| it.calibration.as_ref().map(Calibration::points));
        match points {
            [old, new] if old == new && is_raw_alike => match shown {
                Some(Conversion::IDENTITY) => Rescale::Unchanged,
                _ => Rescale::Relabelled,
            },
            [None, None] => raw.map_or(Rescale::Unrelated, Rescale::Converted),
            [Some(old), Some(new)] if is_raw_alike => {
                let is_all = |conversion: &Conversion| {
                    let converted = old
                        .iter()
                        .map(|&(raw, shown)| (raw, conversion.apply(shown)));
                    converted.eq(new.iter().copied())
                };
                shown
                    .filter(is_all)
                    .map_or(Rescale::Unrelated, Rescale::Converted)
            }
            _ => Rescale::Unrelated,
        }
    }
}

impl Rescale {
    /// Returns a tare offset from before the change as it is after it, if it still holds.
    pub fn carry_offset(self, offset: f64) -> Option<f64> {
        match self {
            Self::Unchanged | Self::Relabelled => Some(offset),
            Self::Converted(conversion) => Some(conversion.apply(offset)),
            Self::Unrelated => None,
        }
    }
}
