//! Brings a run's samples into one unit, such as those in mV and in V, and into the units of another run.

use foldhash::HashMap;

use super::index::SampleIndex;
use crate::base::conversion::Conversion;
use crate::model::config::Limits;
use crate::model::envelope::BandPoint;

pub(super) fn convert_limits(limits: Limits, conversion: Conversion) -> Limits {
    let convert = |limit: Option<f64>| limit.map(|limit| conversion.apply(limit));
    Limits {
        alarm_low: convert(limits.alarm_low),
        warn_low: convert(limits.warn_low),
        warn_high: convert(limits.warn_high),
        alarm_high: convert(limits.alarm_high),
    }
}

impl SampleIndex {
    /// Gives each track the unit that its channel has in `reference`, if it converts to that.
    pub fn adopt_units_of(&mut self, reference: &Self) {
        let references = HashMap::from_iter(reference.tracks.iter().map(|it| (&it.name, it)));
        for track in &mut self.tracks {
            let Some(reference) = references
                .get(&track.name)
                .filter(|it| it.unit != track.unit)
            else {
                continue;
            };
            let (from, to) = (track.unit.as_deref(), reference.unit.as_deref());
            let Some(conversion) = Conversion::between_optional(from, to) else {
                continue;
            };
            let conversion = conversion.of_values(track.is_tared);
            track.conversion = Some(conversion);
            track.unit.clone_from(&reference.unit);
            track.states.clone_from(&reference.states);
            track.decimals = reference.decimals;
            for (_, limits) in &mut track.limits {
                *limits = convert_limits(*limits, conversion);
            }
            let bands = self.bands.iter_mut().filter(|it| *it.channel == track.name);
            for BandPoint(_, low, high) in bands.flat_map(|band| &mut band.points) {
                [*low, *high] = [*low, *high].map(|end| end.map(|end| conversion.apply(end)));
            }
        }
    }
}
