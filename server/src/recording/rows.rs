//! A compact buffer for samples that are waiting to be written.

use super::format::RowTiming;

/// One sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SampleRow<'a> {
    pub timing: RowTiming,
    pub channel: &'a str,
    pub value: Option<f64>,
    pub unit: &'a str,
}

struct Packed {
    time: i64,
    value: f64,
    channel_bytes: u32,
    unit_bytes: u16,
    begins_record: bool,
    arrival: Arrival,
}

/// Where a row's `arrived` and `taken` are stored. They usually equal its own time or the previous row's,
/// and then need no space.
#[derive(Clone, Copy)]
enum Arrival {
    OwnTime,
    AsBefore,
    Listed,
}

/// Samples in order, packed into a few allocations.
#[derive(Default)]
pub(super) struct PackedRows {
    packed: Vec<Packed>,
    text: String,
    arrivals: Vec<(i64, i64)>,
    last: Option<(i64, i64)>,
}

impl PackedRows {
    pub fn push(&mut self, row: SampleRow<'_>) {
        let RowTiming {
            time,
            arrived,
            taken,
            begins_record,
        } = row.timing;
        let arrival = match self.last.replace((arrived, taken)) {
            _ if (arrived, taken) == (time, time) => Arrival::OwnTime,
            last if last == self.last => Arrival::AsBefore,
            _ => {
                self.arrivals.push((arrived, taken));
                Arrival::Listed
            }
        };
        self.text.push_str(row.channel);
        self.text.push_str(row.unit);
        self.packed.push(Packed {
            time,
            value: row.value.unwrap_or(f64::NAN),
            channel_bytes: row.channel.len() as u32,
            unit_bytes: row.unit.len() as u16,
            begins_record,
            arrival,
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = SampleRow<'_>> {
        let mut rest = self.text.as_str();
        let (mut arrivals, mut last) = (self.arrivals.iter(), (0, 0));
        self.packed.iter().map(move |packed| {
            let (channel, unit);
            (channel, rest) = rest.split_at(packed.channel_bytes as usize);
            (unit, rest) = rest.split_at(packed.unit_bytes.into());
            last = match packed.arrival {
                Arrival::OwnTime => (packed.time, packed.time),
                Arrival::AsBefore => last,
                Arrival::Listed => arrivals.next().copied().unwrap_or(last),
            };
            SampleRow {
                timing: RowTiming {
                    time: packed.time,
                    arrived: last.0,
                    taken: last.1,
                    begins_record: packed.begins_record,
                },
                channel,
                value: Some(packed.value).filter(|value| !value.is_nan()),
                unit,
            }
        })
    }

    /// Returns when the bench processed the last row.
    pub fn last_time(&self) -> Option<i64> {
        self.last.map(|(_, taken)| taken)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.packed) + self.text.len() + size_of_val(&*self.arrivals)
    }

    pub fn shrink(&mut self) {
        self.packed.shrink_to_fit();
        self.text.shrink_to_fit();
        self.arrivals.shrink_to_fit();
    }

    /// Returns an empty buffer with capacity for as much as this one holds.
    pub fn empty_like(&self) -> Self {
        Self {
            packed: Vec::with_capacity(self.packed.len()),
            text: String::with_capacity(self.text.len()),
            arrivals: Vec::with_capacity(self.arrivals.len()),
            last: None,
        }
    }
}
