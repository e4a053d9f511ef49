//! The journal's encoding: deltas as varints. A journal entry has few samples, for which pco's tables would cost
//! more than they save.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::history::checksum::{Damaged, unpack, with_checksum};
use crate::history::scaled::Scaled;
use crate::history::series::{Micros, Series};

/// The encoded samples of one channel in a journal row.
#[derive(Default)]
pub(in crate::history) struct JournalPiece {
    pub count: usize,
    /// The serialised [`Differences`].
    bytes: Box<[u8]>,
}

impl JournalPiece {
    /// Encodes `series`. Its times are stored relative to `near`, which should be close to them.
    pub fn of(series: Series, near: Micros) -> Self {
        let count = series.len();
        let bytes = postcard::to_allocvec(&Differences::of(series, near));
        let bytes = bytes
            .expect("numbers and lists of them always serialise")
            .into();
        Self { count, bytes }
    }
}

/// Builds a row of the journal from each channel's ID and piece.
pub(in crate::history) fn pack_pieces(pieces: &[(i64, &JournalPiece)]) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_allocvec(&pieces.len())?;
    for (channel, piece) in pieces {
        bytes = postcard::to_extend(channel, bytes)?;
        bytes.extend(&piece.bytes);
    }
    Ok(with_checksum(bytes))
}

pub(in crate::history) fn unpack_pieces(row: &[u8], near: Micros) -> Result<Vec<(i64, Series)>> {
    let pieces = unpack::<Vec<(i64, Differences)>>(row)?.into_iter();
    pieces
        .map(|(channel, piece)| Ok((channel, piece.series(near)?)))
        .collect()
}

#[derive(Deserialize, Serialize)]
struct Differences {
    times: Vec<i64>,
    decimals: Option<u8>,
    /// Deltas of the scaled integers or, without `decimals`, of the floats' bits.
    values: Vec<i64>,
    faults: Vec<i64>,
    thinned: Vec<(Micros, Micros)>,
}

impl Differences {
    fn of(series: Series, near: Micros) -> Self {
        let (decimals, values, faults) = match Scaled::of(&series.values) {
            Some(scaled) => (Some(scaled.decimals), scaled.numbers, scaled.faults),
            None => {
                let bits = series.values.iter().map(|value| value.to_bits() as i64);
                (None, bits.collect(), Vec::new())
            }
        };
        Self {
            times: differences(differences(series.times, near), 0),
            decimals,
            values: differences(values, 0),
            faults: differences(faults, 0),
            thinned: series.thinned,
        }
    }

    fn series(self, near: Micros) -> Result<Series> {
        let numbers = sums(self.values, 0);
        let float = |bits| f64::from_bits(bits as u64);
        let values = match self.decimals {
            Some(decimals) => Scaled {
                decimals,
                numbers,
                faults: sums(self.faults, 0),
            }
            .values()?,
            None => numbers.into_iter().map(float).collect(),
        };
        anyhow::ensure!(self.times.len() == values.len(), Damaged);
        Ok(Series {
            times: sums(sums(self.times, 0), near),
            values,
            thinned: self.thinned,
        })
    }
}

fn differences(mut numbers: Vec<i64>, mut last: i64) -> Vec<i64> {
    for number in &mut numbers {
        (*number, last) = (number.wrapping_sub(last), *number);
    }
    numbers
}

fn sums(mut numbers: Vec<i64>, mut sum: i64) -> Vec<i64> {
    for number in &mut numbers {
        sum = sum.wrapping_add(*number);
        *number = sum;
    }
    numbers
}
