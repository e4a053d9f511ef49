//! Delta encoding with bit packing, for integers. For noisy data it is nearly as small as pco, and much quicker to
//! read.
//!
//! A block has 128 differences of one bit width. Eight blocks make a part, which stores its minimum and maximum and
//! can be unpacked alone.

use std::ops::Range;

use anyhow::{Result, ensure};
use bitpacking::{BitPacker, BitPacker4x};
use serde::{Deserialize, Serialize};

use super::checksum::Damaged;
use super::extremes::extremes;

const BLOCK: usize = BitPacker4x::BLOCK_LEN;
const BLOCKS_A_PART: usize = 8;
const PART: usize = BLOCK * BLOCKS_A_PART;
/// The widest range of values in a part. Parts are unpacked to `f32`, which any processor compares with SIMD, and
/// which is exact up to here.
const MAX_HEIGHT: i32 = 1 << f32::MANTISSA_DIGITS;

/// The header of a part. A number's height is its distance above `low`, the part's minimum.
#[derive(Clone, Copy, Deserialize, Serialize)]
struct Part {
    low: i64,
    height: u32,
    first: u32,
    /// The bits for each difference, block by block, so that a spike widens only its own.
    widths: [u8; BLOCKS_A_PART],
}

impl Part {
    /// Packs `numbers`, between 1 and [`PART`] of them, onto `bits`. Returns `None` if their range is too wide.
    fn pack(numbers: &[i64], bits: &mut Vec<u8>) -> Option<Self> {
        // Relative to a floor below the first number they fit in `i32`, which can be compared with SIMD.
        let (floor, mut all) = (numbers[0].checked_sub(MAX_HEIGHT.into())?, 0);
        let mut heights = [0; PART];
        for (height, number) in heights.iter_mut().zip(numbers) {
            all |= number.wrapping_sub(floor);
            *height = number.wrapping_sub(floor) as i32;
        }
        let last = heights[numbers.len() - 1];
        let heights = &mut heights[..numbers.len().next_multiple_of(BLOCK)];
        heights[numbers.len()..].fill(last);
        let widen = |(low, high): (i32, i32), &value: &i32| (low.min(value), high.max(value));
        let (low, high) = heights.iter().fold((i32::MAX, i32::MIN), widen);
        if i32::try_from(all as u64).is_err() || high - low > MAX_HEIGHT {
            return None;
        }
        let (packer, mut widths) = (BitPacker4x::new(), [0; BLOCKS_A_PART]);
        let mut before = MAX_HEIGHT;
        for (block, width) in heights.as_chunks::<BLOCK>().0.iter().zip(&mut widths) {
            *width = width_of(before, block);
            let (mut biased, start) = ([0; BLOCK], bits.len());
            for ((biased, value), offset) in biased.iter_mut().zip(block).zip(offsets(*width)) {
                *biased = offset.wrapping_add_signed(*value);
            }
            bits.resize(start + BitPacker4x::compressed_block_size(*width), 0);
            packer.compress_sorted(before as u32, &biased, &mut bits[start..], *width);
            before = block[BLOCK - 1];
        }
        Some(Self {
            low: floor + i64::from(low),
            height: (high - low) as u32,
            first: (MAX_HEIGHT - low) as u32,
            widths,
        })
    }

    fn bytes(&self) -> usize {
        self.widths
            .map(BitPacker4x::compressed_block_size)
            .iter()
            .sum()
    }
}

pub(super) struct Blocks {
    count: usize,
    parts: Vec<Part>,
    bits: Vec<u8>,
}

/// Returns the offsets to add to a block's numbers. The packer takes only rising numbers, so each difference is
/// biased by half of what `width` bits can hold.
fn offsets(width: u8) -> impl Iterator<Item = u32> {
    let half = (1 << width) / 2;
    (1..BLOCK as u32 + 1).map(move |count| count.wrapping_mul(half))
}

/// Returns the number of bits that hold any difference in `block`, with its sign.
fn width_of(before: i32, block: &[i32; BLOCK]) -> u8 {
    let zigzag = |from: i32, to: i32| {
        let difference = to.wrapping_sub(from);
        (difference << 1) ^ (difference >> 31)
    };
    let pairs = block.iter().zip(&block[1..]);
    let all = pairs.fold(zigzag(before, block[0]), |all, (&from, &to)| {
        all | zigzag(from, to)
    });
    (i32::BITS - all.leading_zeros()) as u8
}

impl Blocks {
    /// Packs `numbers`, or returns `None` if neighbours lie too far apart.
    pub fn of(numbers: &[i64]) -> Option<Self> {
        let (mut parts, mut bits) = (Vec::new(), Vec::with_capacity(numbers.len()));
        for numbers in numbers.chunks(PART) {
            parts.push(Part::pack(numbers, &mut bits)?);
        }
        let count = numbers.len();
        Some(Self { count, parts, bits })
    }

    pub fn write(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let mut bytes = postcard::to_extend(&(self.count, &self.parts), bytes)?;
        bytes.extend(&self.bits);
        Ok(bytes)
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let head = postcard::take_from_bytes::<(usize, Vec<Part>)>(bytes);
        let ((count, parts), bits) = head.map_err(|_| Damaged)?;
        let mut widths = parts.iter().flat_map(|part| part.widths);
        ensure!(
            count.div_ceil(PART) == parts.len() && widths.all(|width| width < 32),
            Damaged
        );
        ensure!(
            parts.iter().map(Part::bytes).sum::<usize>() == bits.len(),
            Damaged
        );
        let bits = bits.to_vec();
        Ok(Self { count, parts, bits })
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.parts) + self.bits.capacity()
    }

    pub fn reader(&self) -> BlockReader<'_> {
        BlockReader {
            blocks: self,
            unpacked: None,
            heights: [0.0; PART],
        }
    }
}

/// Unpacks only the parts that a range needs, and keeps the last for the next range.
pub(super) struct BlockReader<'a> {
    blocks: &'a Blocks,
    /// The part that is unpacked in `heights`.
    unpacked: Option<usize>,
    heights: [f32; PART],
}

/// Splits `indexes` at the multiples of `size`. Yields the number of each part that they touch, and their range
/// within it.
pub(super) fn shares(
    indexes: Range<usize>,
    size: usize,
) -> impl Iterator<Item = (usize, Range<usize>)> {
    (indexes.start / size..indexes.end.div_ceil(size)).map(move |number| {
        let local = |index: usize| index.saturating_sub(number * size).min(size);
        (number, local(indexes.start)..local(indexes.end))
    })
}

impl BlockReader<'_> {
    fn heights(&mut self, number: usize) -> &[f32] {
        if self.unpacked.replace(number) != Some(number) {
            let (packer, parts) = (BitPacker4x::new(), &self.blocks.parts);
            let skipped: usize = parts[..number].iter().map(Part::bytes).sum();
            let (mut bits, mut before) = (&self.blocks.bits[skipped..], parts[number].first);
            let (blocks, mut biased) = (self.heights.as_chunks_mut::<BLOCK>().0, [0; BLOCK]);
            for (block, width) in blocks.iter_mut().zip(parts[number].widths) {
                bits = &bits[packer.decompress_sorted(before, bits, &mut biased, width)..];
                for ((height, value), offset) in block.iter_mut().zip(&biased).zip(offsets(width)) {
                    *height = value.wrapping_sub(offset).cast_signed() as f32;
                }
                before = block[BLOCK - 1] as u32;
            }
        }
        &self.heights
    }

    /// Appends the numbers at `indexes`, each divided by `power`.
    pub fn append_to(&mut self, values: &mut Vec<f64>, indexes: Range<usize>, power: f64) {
        for (number, share) in shares(indexes, PART) {
            let low = self.blocks.parts[number].low as f64;
            let heights = self.heights(number)[share].iter();
            values.extend(heights.map(|&height| (low + f64::from(height)) / power));
        }
    }

    /// Returns the minimum and maximum of the numbers at `indexes`, which must not be empty.
    pub fn extremes(&mut self, indexes: Range<usize>) -> (i64, i64) {
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        for (number, share) in shares(indexes, PART) {
            let part = self.blocks.parts[number];
            let (least, most) = match share.len() {
                PART => (0.0, part.height as f32),
                _ => extremes(&self.heights(number)[share]),
            };
            low = low.min(part.low.saturating_add(least as i64));
            high = high.max(part.low.saturating_add(most as i64));
        }
        (low, high)
    }
}
