//! Groups a channel's tracks by what they measure. Tracks in mV and in V are one quantity, and are read in one unit.
//! Tracks in counts and in kg are two.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::channel::{DIFFERENCE, Listed, Unit};
use super::series::Micros;
use crate::base::conversion::Conversion;

/// The tracks of one channel that convert to `unit`.
#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    pub name: Arc<str>,
    pub unit: Unit,
    /// The units that its samples are stored in.
    pub(super) tracks: Vec<Unit>,
    /// The times of its first and last sample. Without samples, `first` is later than `last`.
    pub first: Micros,
    pub last: Micros,
}

impl Quantity {
    fn empty(name: Arc<str>, unit: Unit) -> Self {
        Self {
            name,
            unit,
            tracks: Vec::new(),
            first: Micros::MAX,
            last: Micros::MIN,
        }
    }

    /// Groups the `tracks` of one channel, newest first. Each quantity takes the unit of its newest track. With a
    /// `present` unit, the first quantity is in that unit, even if it has no samples.
    pub fn group(name: &str, tracks: &[Listed], present: Option<Unit>) -> Vec<Self> {
        let mut all = Vec::from_iter(present.map(|unit| Self::empty(name.into(), unit)));
        let mut tracks = Vec::from_iter(tracks);
        tracks.sort_by_key(|track| Reverse(track.last));
        for track in tracks {
            let unit = &track.description.unit;
            let fits = |quantity: &Self| conversion(unit, &quantity.unit).is_some();
            let index = all.iter().position(fits).unwrap_or_else(|| {
                all.push(Self::empty(track.name.clone(), unit.clone()));
                all.len() - 1
            });
            let quantity = &mut all[index];
            quantity.tracks.insert(0, unit.clone());
            quantity.first = quantity.first.min(track.first);
            quantity.last = quantity.last.max(track.last);
        }
        all
    }

    /// Returns whether any of its samples may lie in `range`.
    pub fn overlaps(&self, range: &Range<Micros>) -> bool {
        self.first < range.end && self.last >= range.start
    }

    /// Returns the function that converts the values of its track in `unit`.
    pub(super) fn converter(&self, unit: &Unit) -> impl Fn(f64) -> f64 {
        let conversion = conversion(unit, &self.unit);
        move |value| conversion.map_or(f64::NAN, |conversion| conversion.apply(value))
    }
}

/// Returns the conversion between two stored units, which mark the values of a tared channel as differences.
pub(super) fn conversion(from: &Unit, to: &Unit) -> Option<Conversion> {
    if from == to {
        return Some(Conversion::IDENTITY);
    }
    let (from, to) = (from.as_deref()?, to.as_deref()?);
    match from
        .strip_prefix(DIFFERENCE)
        .zip(to.strip_prefix(DIFFERENCE))
    {
        Some((from, to)) => Conversion::between(from, to).map(Conversion::of_differences),
        None => Conversion::between(from, to),
    }
}

/// Converts `value` between two units, if they measure the same.
pub(crate) fn convert_value(value: f64, from: &Unit, to: &Unit) -> Option<f64> {
    Some(conversion(from, to)?.apply(value))
}

#[cfg(test)]
mod tests {
    use super::convert_value;
    use crate::history::channel::stored_unit;

    #[test]
    fn a_tared_temperature_converts_as_a_difference() {
        let convert = |from, to| {
            convert_value(
                10.0,
                &stored_unit(Some("°C"), from),
                &stored_unit(Some("°F"), to),
            )
        };
        let found = [
            convert(false, false),
            convert(true, true),
            convert(false, true),
        ];
        assert_eq!(found, [Some(50.0), Some(18.0), None]);
        assert_eq!(stored_unit(Some("kg"), true).as_deref(), Some("kg"));
    }
}
