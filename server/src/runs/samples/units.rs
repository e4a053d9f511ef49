//! Brings a run's samples into the units of another run, such as from mV to V.

use foldhash::HashMap;

use super::index::SampleIndex;
use crate::base::conversion::Conversion;
use crate::model::envelope::BandPoint;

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
                *limits = limits.converted(conversion);
            }
            let bands = self.bands.iter_mut().filter(|it| *it.channel == track.name);
            for BandPoint(_, low, high) in bands.flat_map(|band| &mut band.points) {
                [*low, *high] = [*low, *high].map(|end| end.map(|end| conversion.apply(end)));
            }
        }
    }
}
