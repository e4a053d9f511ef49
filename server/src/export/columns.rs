//! Assigns a channel's values to the columns of a table, so that each column has one unit.
//!
//! Values in units that convert to one another share a column, in the last of those units. A unit
//! that does not convert gets a column of its own.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::conversion::Conversion;
use crate::model::config::{Config, Rescale, ValueInfo};

#[derive(Clone)]
pub(super) struct Column {
    pub channel: Arc<str>,
    /// Empty for bare numbers.
    pub unit: String,
}

/// The values of a channel that came in one unit, and so need the same conversion.
pub(super) struct Track {
    channel: Arc<str>,
    column: usize,
    unit: String,
    is_tared: bool,
    /// Whether the channel's values are in this track at present.
    is_present: bool,
    /// The track of the value that last followed one of this track's.
    next: usize,
}

/// The present unit of a channel, and its columns and tracks.
#[derive(Default)]
struct Tracked {
    unit: String,
    is_tared: bool,
    /// The track of its present unit, once it has had a value in that unit.
    present: Option<usize>,
    columns: Vec<usize>,
    tracks: Vec<usize>,
}

/// Finds the columns of a log. Each pass over the same log numbers them and the tracks in the same way.
#[derive(Default)]
pub(super) struct Columns {
    /// In the order of their first values.
    pub list: Vec<Column>,
    tracks: Vec<Track>,
    last_track: usize,
    channels: HashMap<Arc<str>, Tracked>,
}

impl Columns {
    /// Returns the track for the present values of `channel`.
    #[inline]
    pub fn track_of(&mut self, channel: &Arc<str>) -> usize {
        // Channels mostly come in the same order, which spares the look-up.
        let guess = self.tracks.get(self.last_track).map(|track| track.next);
        let is_right = |&guess: &usize| {
            self.tracks[guess].is_present && Arc::ptr_eq(&self.tracks[guess].channel, channel)
        };
        self.last_track = guess.filter(is_right).unwrap_or_else(|| {
            let track = self.look_up(channel);
            self.tracks[self.last_track].next = track;
            track
        });
        self.last_track
    }

    fn look_up(&mut self, channel: &Arc<str>) -> usize {
        if let Some(present) = self.channels.get(channel).and_then(|it| it.present) {
            return present;
        }
        let tracked = self.channels.entry(channel.clone()).or_default();
        let fits =
            |&index: &usize| Conversion::between(&tracked.unit, &self.list[index].unit).is_some();
        let index = tracked
            .columns
            .iter()
            .copied()
            .find(fits)
            .unwrap_or(self.list.len());
        let column = Column {
            channel: channel.clone(),
            unit: tracked.unit.clone(),
        };
        match self.list.get_mut(index) {
            Some(earlier) => *earlier = column,
            None => {
                tracked.columns.push(index);
                self.list.push(column);
            }
        }
        let track = Track {
            channel: channel.clone(),
            column: index,
            unit: tracked.unit.clone(),
            is_tared: tracked.is_tared,
            is_present: true,
            next: 0,
        };
        let is_same = |&known: &usize| {
            let known = &self.tracks[known];
            (known.column, &known.unit, known.is_tared) == (index, &track.unit, track.is_tared)
        };
        let number = tracked
            .tracks
            .iter()
            .copied()
            .find(is_same)
            .unwrap_or(self.tracks.len());
        match self.tracks.get_mut(number) {
            Some(earlier) => *earlier = track,
            None => {
                tracked.tracks.push(number);
                self.tracks.push(track);
            }
        }
        *tracked.present.insert(number)
    }

    /// Notes what the following values of `channel` mean.
    pub fn describe(&mut self, channel: &Arc<str>, info: ValueInfo<'_>) {
        let tracked = self.channels.entry(channel.clone()).or_default();
        let unit = info.unit.unwrap_or_default();
        // Naming the unit of bare numbers says what they were all along.
        let is_named = tracked.unit.is_empty() && info.rescale == Rescale::Unchanged;
        let last = tracked.columns.last().map(|&index| &mut self.list[index]);
        if let Some(column) = last.filter(|column| is_named && column.unit.is_empty()) {
            unit.clone_into(&mut column.unit);
        }
        unit.clone_into(&mut tracked.unit);
        tracked.is_tared = info.is_tared;
        if let Some(track) = tracked.present.take() {
            self.tracks[track].is_present = false;
        }
    }

    pub fn track_count(&self) -> usize {
        self.tracks.len()
    }

    /// Returns for each track its column's place in `order`, and the conversion to that column's unit.
    pub fn destinations(&self, order: &[usize]) -> Vec<(u32, Conversion)> {
        let mut places = vec![0; order.len()];
        for (place, &column) in (0..).zip(order) {
            places[column] = place;
        }
        let destination = |track: &Track| {
            let conversion = Conversion::between(&track.unit, &self.list[track.column].unit);
            let conversion = conversion.unwrap_or(Conversion::IDENTITY);
            (places[track.column], conversion.of_values(track.is_tared))
        };
        self.tracks.iter().map(destination).collect()
    }

    /// Whether the values of `channel` are spread over several columns.
    pub fn is_split(&self, channel: &str) -> bool {
        self.channels
            .get(channel)
            .is_some_and(|it| it.columns.len() > 1)
    }

    /// Adds an empty column for a channel that had no value.
    pub fn include(&mut self, channel: &Arc<str>) {
        if self
            .channels
            .get(channel)
            .is_none_or(|it| it.columns.is_empty())
        {
            self.look_up(channel);
        }
    }

    /// Returns the columns in an order that does not depend on which channel came first: that of the
    /// bench file, and then by name.
    pub fn in_fixed_order(&self, config: &Config) -> Vec<usize> {
        let mut places = HashMap::default();
        for (place, name) in config.exact_names().enumerate() {
            places.entry(name).or_insert(place);
        }
        let mut order = Vec::from_iter(0..self.list.len());
        order.sort_by_cached_key(|&index| {
            let name = &*self.list[index].channel;
            (
                places.get(name).copied().unwrap_or(usize::MAX),
                natural_key(name),
            )
        });
        order
    }
}

/// Returns a key that sorts `cell.2` before `cell.10`.
fn natural_key(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        (
            if run[0].is_ascii_digit() {
                run.len()
            } else {
                0
            },
            run,
        )
    })
    .collect()
}
