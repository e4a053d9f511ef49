//! Run-length encoding of timestamps, as runs of even spacing. A sender's own clock, or its batches, give such
//! times.

use std::ops::Range;

use anyhow::Result;

use super::checksum::Damaged;
use super::series::Micros;

/// The shortest average run that is worth encoding. Shorter ones save neither space nor time.
const LEAST_SAMPLES: usize = 8;

struct EvenRun {
    first: Micros,
    step: Micros,
    indexes: Range<usize>,
}

impl EvenRun {
    fn at(&self, index: usize) -> Micros {
        self.first + self.step * (index - self.indexes.start) as Micros
    }
}

pub(super) struct EvenTimes(Vec<EvenRun>);

/// A run as it is stored: its start relative to where the previous run would continue, the change of step, and its
/// length.
type Change = (Micros, Micros, usize);

impl EvenTimes {
    /// Encodes `times`, or returns `None` if they are too uneven.
    pub fn of(times: &[Micros]) -> Option<Self> {
        let (mut all, mut start) = (Vec::new(), 0);
        while let [first, later @ ..] = &times[start..] {
            if all.len() > times.len() / LEAST_SAMPLES {
                return None;
            }
            let step = later.first().map_or(0, |second| second - first);
            let pairs = times[start..].iter().zip(later);
            let end = start + 1 + pairs.take_while(|&(from, to)| to - from == step).count();
            all.push(EvenRun {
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
        let change = |run: &EvenRun| -> Change {
            let change = (run.first - due, run.step - step, run.indexes.len());
            (due, step) = (run.at(run.indexes.end), run.step);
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
        let decode = |(late, longer, count): Change| {
            let run = EvenRun {
                first: due + late,
                step: step + longer,
                indexes: start..start + count,
            };
            (due, step, start) = (run.at(run.indexes.end), run.step, run.indexes.end);
            run
        };
        Ok(Self(changes.into_iter().map(decode).collect()))
    }

    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| last.indexes.end)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    pub fn at(&self, index: usize) -> Micros {
        self.0[self.0.partition_point(|run| run.indexes.end <= index)].at(index)
    }

    /// Returns how many times are earlier than `time`.
    pub fn count_before(&self, time: Micros) -> usize {
        let begun = &self.0[..self.0.partition_point(|run| run.first < time)];
        begun
            .last()
            .map_or(0, |last| match last.at(last.indexes.end - 1) < time {
                true => last.indexes.end,
                false => last.indexes.start + ((time - last.first - 1) / last.step) as usize + 1,
            })
    }

    pub fn append_to(&self, times: &mut Vec<Micros>, indexes: Range<usize>) {
        for run in &self.0 {
            let shared = run.indexes.start.max(indexes.start)..run.indexes.end.min(indexes.end);
            times.extend(shared.map(|index| run.at(index)));
        }
    }
}
