//! Lossless compression of chunks. Times and values are each stored with pco, or with a simpler encoding that is
//! quicker to read if that is nearly as small.

mod piece;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use pco::standalone::{simple_compress, simple_decompress};
use pco::{ChunkConfig, DeltaSpec, ModeSpec};
use serde::{Deserialize, Serialize};

pub(super) use piece::{JournalPiece, pack_pieces, unpack_pieces};

use super::blocks::Blocks;
use super::checksum::{Damaged, pack, unpack};
use super::chunk::{Chunk, Times, Values};
use super::even_times::EvenTimes;
use super::scaled::{self, Scaled};
use super::series::{Micros, Series};

/// Higher levels take twice the time to save a hundredth of the bytes.
const LEVEL: usize = 4;
/// The first byte of a list that is not a pco file, but [`EvenTimes`] or [`Blocks`] of values.
const NOT_PCO: u8 = 0;
/// Blocks may take this many times pco's bytes.
const BLOCKS_MAY_COST: f64 = 1.2;
/// Even times may take this many bytes a sample more than pco.
const EVEN_TIMES_MAY_ADD: f64 = 0.125;
/// pco is tried on this many numbers, since it costs more than all the rest of writing.
const TRIAL: usize = 1024;
/// About what a pco file has once, however long it is.
const PCO_HEAD_BYTES: usize = 32;

/// A row of `chunks`. Each list of bytes is a pco file, unless it begins with [`NOT_PCO`].
#[derive(Deserialize, Serialize)]
struct ChunkRow<'a> {
    times: &'a [u8],
    /// The number of decimals of integer values. `None` means floats.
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
        if self.times != series.times {
            self.compressed_times = compress_times(&series.times)?;
            self.times.clone_from(&series.times);
        }
        let (decimals, values, faults) = match Scaled::of(&series.values) {
            Some(scaled) => (
                Some(scaled.decimals),
                compress_whole(&scaled)?,
                scaled.faults,
            ),
            None => (
                None,
                simple_compress(&series.values, &config())?,
                Vec::new(),
            ),
        };
        let faults = (!faults.is_empty()).then(|| compress_rising(&faults));
        pack(&ChunkRow {
            times: &self.compressed_times,
            decimals,
            values: &values,
            faults: faults.transpose()?.as_deref(),
            thinned: series.thinned.clone(),
        })
    }
}

fn config() -> ChunkConfig {
    ChunkConfig::default().with_compression_level(LEVEL)
}

fn compress_rising(numbers: &[i64]) -> Result<Vec<u8>> {
    let config = config().with_delta_spec(DeltaSpec::TryConsecutive(1));
    Ok(simple_compress(numbers, &config)?)
}

fn compress_times(times: &[Micros]) -> Result<Vec<u8>> {
    let by_pco = compress_rising(times)?;
    let most = by_pco.len() as f64 + times.len() as f64 * EVEN_TIMES_MAY_ADD;
    let quick = EvenTimes::of(times)
        .map(|even| even.write(vec![NOT_PCO]))
        .transpose()?;
    Ok(quick
        .filter(|quick| quick.len() as f64 <= most)
        .unwrap_or(by_pco))
}

fn compress_whole(scaled: &Scaled) -> Result<Vec<u8>> {
    let numbers = &scaled.numbers;
    let config = config().with_mode_spec(ModeSpec::Classic);
    if numbers.len() > TRIAL
        && let Some(blocks) = scaled.blocks()
    {
        let quick = blocks.write(vec![NOT_PCO])?;
        let trial = simple_compress(&numbers[..TRIAL], &config)?;
        let by_pco = trial.len().saturating_sub(PCO_HEAD_BYTES) * numbers.len() / TRIAL;
        if quick.len() as f64 <= by_pco as f64 * BLOCKS_MAY_COST {
            return Ok(quick);
        }
    }
    Ok(simple_compress(numbers, &config)?)
}

pub(super) fn decode(bytes: &[u8]) -> Result<Chunk> {
    let row: ChunkRow<'_> = unpack(bytes)?;
    let times = match row.times {
        [NOT_PCO, even @ ..] => Times::Even(EvenTimes::read(even)?),
        times => Times::Listed(simple_decompress(times)?),
    };
    let values = match (row.decimals, row.values) {
        (Some(decimals), [NOT_PCO, packed @ ..]) => Values::Whole {
            numbers: Blocks::read(packed)?,
            power: scaled::power(decimals)?,
        },
        (Some(decimals), numbers) => {
            let faults = row.faults.map(simple_decompress).transpose()?;
            let scaled = Scaled {
                decimals,
                numbers: simple_decompress(numbers)?,
                faults: faults.unwrap_or_default(),
            };
            Values::Floats(scaled.values()?)
        }
        (None, floats) => Values::Floats(simple_decompress(floats)?),
    };
    ensure!(times.len() == values.len(), Damaged);
    Ok(Chunk {
        times,
        values,
        thinned: row.thinned,
    })
}
