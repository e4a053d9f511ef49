//! Whole numbers as their differences, bit-packed in blocks. For noise that is nearly as small as pco, and much quicker to read.

use anyhow::{Result, ensure};
use bitpacking::{BitPacker, BitPacker4x};
use serde::{Deserialize, Serialize};

use crate::store::history::checked::Damaged;

const BLOCK: usize = BitPacker4x::BLOCK_LEN;

#[derive(Deserialize, Serialize)]
struct Blocks<'a> {
    count: usize,
    first: i32,
    /// The bits for each difference, block by block, so that a spike widens only its own.
    widths: &'a [u8],
    bits: &'a [u8],
}

/// The packer takes only numbers that rise, so each difference gets half of what its width can hold.
fn lifts(width: u8) -> impl Iterator<Item = u32> {
    let half = ((1_u64 << width) / 2) as u32;
    (1..BLOCK as u32 + 1).map(move |count| count.wrapping_mul(half))
}

/// The bits that hold any difference in `block` with its sign.
fn width_of(before: i32, block: &[i32; BLOCK]) -> u8 {
    let zigzag = |from: i32, to: i32| (to.wrapping_sub(from) << 1) ^ (to.wrapping_sub(from) >> 31);
    let pairs = block.iter().zip(&block[1..]);
    let all = pairs.fold(zigzag(before, block[0]), |all, (&from, &to)| {
        all | zigzag(from, to)
    });
    (i32::BITS - all.leading_zeros()) as u8
}

/// Appends `numbers` to `bytes`.
pub(super) fn pack(numbers: &[i32], bytes: Vec<u8>) -> Result<Vec<u8>> {
    let (packer, first) = (BitPacker4x::new(), numbers.first().copied().unwrap_or(0));
    let (mut widths, mut bits, mut before) = (Vec::new(), Vec::new(), first);
    for some in numbers.chunks(BLOCK) {
        let mut block = [some[some.len() - 1]; BLOCK];
        block[..some.len()].copy_from_slice(some);
        let (width, start) = (width_of(before, &block), bits.len());
        let mut lifted = block.map(i32::cast_unsigned);
        for (number, lift) in lifted.iter_mut().zip(lifts(width)) {
            *number = number.wrapping_add(lift);
        }
        bits.resize(start + BitPacker4x::compressed_block_size(width), 0);
        packer.compress_sorted(before.cast_unsigned(), &lifted, &mut bits[start..], width);
        widths.push(width);
        before = block[BLOCK - 1];
    }
    let blocks = Blocks {
        count: numbers.len(),
        first,
        widths: &widths,
        bits: &bits,
    };
    Ok(postcard::to_extend(&blocks, bytes)?)
}

pub(super) fn unpack(bytes: &[u8]) -> Result<Vec<i32>> {
    let blocks: Blocks<'_> = postcard::from_bytes(bytes).map_err(|_| Damaged)?;
    let (packer, mut bits, mut before) = (BitPacker4x::new(), blocks.bits, blocks.first);
    let (mut numbers, mut lifted) = (Vec::with_capacity(blocks.widths.len() * BLOCK), [0; BLOCK]);
    for &width in blocks.widths {
        let size = BitPacker4x::compressed_block_size(width);
        ensure!(width <= 32 && size <= bits.len(), Damaged);
        packer.decompress_sorted(before.cast_unsigned(), bits, &mut lifted, width);
        let lowered = lifted.iter().zip(lifts(width));
        numbers.extend(lowered.map(|(number, lift)| number.wrapping_sub(lift).cast_signed()));
        (bits, before) = (&bits[size..], numbers[numbers.len() - 1]);
    }
    numbers.truncate(blocks.count);
    Ok(numbers)
}
