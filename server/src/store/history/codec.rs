//! Samples to bytes and back, without loss.

use anyhow::Result;
use pco::standalone::{simple_compress, simple_decompress};
use pco::{ChunkConfig, DeltaSpec, ModeSpec};
use serde::{Deserialize, Serialize};

use super::series::{Micros, Series};

/// Higher levels take twice the time to save a hundredth of the bytes.
const LEVEL: usize = 4;
const POWERS: [f64; 10] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];

/// Stored bytes are not those that were written.
#[derive(Debug, thiserror::Error)]
#[error("a part of it fails its checksum")]
pub(super) struct Damaged;

/// `value` as bytes, with a checksum: SQLite has none of its own.
pub(super) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_allocvec(value)?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

pub(super) fn unpack<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    let (body, sum) = bytes.split_last_chunk().ok_or(Damaged)?;
    anyhow::ensure!(crc32fast::hash(body).to_le_bytes() == *sum, Damaged);
    Ok(postcard::from_bytes(body).map_err(|_| Damaged)?)
}

/// Values as whole numbers, which is what most senders' digits are.
struct Scaled {
    decimals: u8,
    /// A fault repeats the number before it.
    numbers: Vec<i64>,
    /// The indexes of the faults.
    faults: Vec<i64>,
}

impl Scaled {
    /// Its loops have no branches, so that the processor can take several values at once.
    fn of(values: &[f64]) -> Option<Self> {
        /// In a sum with this, a number below a third of it is rounded, and stands in the lowest bits.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let (decimals, power) = (0..).zip(POWERS).find(|&(_, power)| {
            let is_exact = |value: f64| {
                let number = value * power + ROUNDER - ROUNDER;
                (number / power == value) & (number.abs() < ROUNDER / 3.0) | value.is_nan()
            };
            let are_exact = |some: &[f64]| some.iter().fold(true, |all, &it| all & is_exact(it));
            values.chunks(256).all(are_exact)
        })?;
        let number = |value: &f64| {
            (value * power + ROUNDER)
                .to_bits()
                .wrapping_sub(ROUNDER.to_bits())
        };
        let mut numbers = Vec::from_iter(values.iter().map(|value| number(value) as i64));
        let mut faults = Vec::new();
        if values.iter().fold(false, |any, value| any | value.is_nan()) {
            for index in (0..values.len()).filter(|&index| values[index].is_nan()) {
                numbers[index] = index.checked_sub(1).map_or(0, |before| numbers[before]);
                faults.push(index as i64);
            }
        }
        Some(Self {
            decimals,
            numbers,
            faults,
        })
    }

    fn values(self) -> Result<Vec<f64>> {
        let power = POWERS.get(usize::from(self.decimals)).ok_or(Damaged)?;
        let numbers = self.numbers.into_iter();
        let mut values: Vec<_> = numbers.map(|number| number as f64 / power).collect();
        for index in self.faults {
            *values.get_mut(index as usize).ok_or(Damaged)? = f64::NAN;
        }
        Ok(values)
    }
}

/// A row of samples. Each list of bytes is a pco file.
#[derive(Deserialize, Serialize)]
struct Chunk<'a> {
    times: &'a [u8],
    /// Without it, the values are floats.
    decimals: Option<u8>,
    values: &'a [u8],
    /// The indexes of the faults among whole numbers.
    faults: Option<&'a [u8]>,
    thinned: Vec<(Micros, Micros)>,
}

/// Compresses chunks. The channels of one sender share their times, which it compresses once.
#[derive(Default)]
pub(super) struct Encoder {
    times: Vec<Micros>,
    compressed_times: Vec<u8>,
}

impl Encoder {
    pub fn encode(&mut self, series: &Series) -> Result<Vec<u8>> {
        let any = ChunkConfig::default().with_compression_level(LEVEL);
        let rising = any.clone().with_delta_spec(DeltaSpec::TryConsecutive(1));
        if self.times != series.times {
            self.compressed_times = simple_compress(&series.times, &rising)?;
            self.times.clone_from(&series.times);
        }
        let (decimals, values, faults) = match Scaled::of(&series.values) {
            Some(Scaled {
                decimals,
                numbers,
                faults,
            }) => (
                Some(decimals),
                simple_compress(&numbers, &any.with_mode_spec(ModeSpec::Classic))?,
                faults,
            ),
            None => (None, simple_compress(&series.values, &any)?, Vec::new()),
        };
        let faults = (!faults.is_empty()).then(|| simple_compress(&faults, &rising));
        pack(&Chunk {
            times: &self.compressed_times,
            decimals,
            values: &values,
            faults: faults.transpose()?.as_deref(),
            thinned: series.thinned.clone(),
        })
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Series> {
    let chunk: Chunk<'_> = unpack(bytes)?;
    let values = match chunk.decimals {
        Some(decimals) => {
            let faults = chunk.faults.map(simple_decompress).transpose()?;
            let numbers = simple_decompress(chunk.values)?;
            let faults = faults.unwrap_or_default();
            Scaled {
                decimals,
                numbers,
                faults,
            }
            .values()?
        }
        None => simple_decompress(chunk.values)?,
    };
    whole(simple_decompress(chunk.times)?, values, chunk.thinned)
}

fn whole(times: Vec<Micros>, values: Vec<f64>, thinned: Vec<(Micros, Micros)>) -> Result<Series> {
    anyhow::ensure!(times.len() == values.len(), Damaged);
    Ok(Series {
        times,
        values,
        thinned,
    })
}

/// A few samples for the journal, where pco's tables would outweigh them: differences, as varints.
#[derive(Deserialize, Serialize)]
pub(super) struct Piece {
    times: Vec<i64>,
    decimals: Option<u8>,
    /// Without `decimals`, of the floats' bits.
    values: Vec<i64>,
    faults: Vec<i64>,
    thinned: Vec<(Micros, Micros)>,
}

impl Piece {
    /// `near` is a time that is not far from those of `series`.
    pub fn of(series: &Series, near: Micros) -> Self {
        let (decimals, values, faults) = match Scaled::of(&series.values) {
            Some(scaled) => (Some(scaled.decimals), scaled.numbers, scaled.faults),
            None => {
                let bits = series.values.iter().map(|value| value.to_bits() as i64);
                (None, bits.collect(), Vec::new())
            }
        };
        Self {
            times: differences(differences(series.times.clone(), near), 0),
            decimals,
            values: differences(values, 0),
            faults: differences(faults, 0),
            thinned: series.thinned.clone(),
        }
    }

    pub fn series(self, near: Micros) -> Result<Series> {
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
        whole(sums(sums(self.times, 0), near), values, self.thinned)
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
