//! Times as legs of even spacing, which is how a sender's clock or its batches give them.

use std::ops::Range;

use anyhow::Result;

use super::checked::Damaged;
use super::series::Micros;

/// On average. Shorter ones save neither room nor time.
const LEAST_SAMPLES: usize = 8;

struct Leg {
    first: Micros,
    step: Micros,
    indexes: Range<usize>,
}

impl Leg {
    fn at(&self, index: usize) -> Micros {
        self.first + self.step * (index - self.indexes.start) as Micros
    }
}

pub(super) struct EvenTimes(Vec<Leg>);

/// A leg as it is stored: how late it begins, how its step differs from the last, and its count.
type Change = (Micros, Micros, usize);

impl EvenTimes {
    /// Gives nothing if `times` are too uneven.
    pub fn of(times: &[Micros]) -> Option<Self> {
        let (mut all, mut start) = (Vec::new(), 0);
        while let [first, later @ ..] = &times[start..] {
            if all.len() > times.len() / LEAST_SAMPLES {
                return None;
            }
            let step = later.first().map_or(0, |second| second - first);
            let pairs = times[start..].iter().zip(later);
            let end = start + 1 + pairs.take_while(|&(from, to)| to - from == step).count();
            all.push(Leg {
                first: *first,
                step,
                indexes: start..end,
            });
            start = end;
        }
        Some(Self(all))
    }

    pub fn write(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let (mut due, mut step) = (0, 0);
        let change = |own: &Leg| -> Change {
            let change = (own.first - due, own.step - step, own.indexes.len());
            (due, step) = (own.at(own.indexes.end), own.step);
            change
        };
        Ok(postcard::to_extend(
            &Vec::from_iter(self.0.iter().map(change)),
            bytes,
        )?)
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let changes: Vec<Change> = postcard::from_bytes(bytes).map_err(|_| Damaged)?;
        let (mut due, mut step, mut start) = (0, 0, 0);
        let leg = |(late, longer, count): Change| {
            let own = Leg {
                first: due + late,
                step: step + longer,
                indexes: start..start + count,
            };
            (due, step, start) = (own.at(own.indexes.end), own.step, own.indexes.end);
            own
        };
        Ok(Self(changes.into_iter().map(leg).collect()))
    }

    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| last.indexes.end)
    }

    pub fn at(&self, index: usize) -> Micros {
        self.0[self.0.partition_point(|own| own.indexes.end <= index)].at(index)
    }

    /// How many are earlier than `time`.
    pub fn count_before(&self, time: Micros) -> usize {
        let begun = &self.0[..self.0.partition_point(|own| own.first < time)];
        begun
            .last()
            .map_or(0, |last| match last.at(last.indexes.end - 1) < time {
                true => last.indexes.end,
                false => last.indexes.start + ((time - last.first - 1) / last.step) as usize + 1,
            })
    }

    pub fn append_to(&self, times: &mut Vec<Micros>, indexes: Range<usize>) {
        for own in &self.0 {
            let shared = own.indexes.start.max(indexes.start)..own.indexes.end.min(indexes.end);
            times.extend(shared.map(|index| own.at(index)));
        }
    }
}
