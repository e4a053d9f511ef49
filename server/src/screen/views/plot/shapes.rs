//! Reduces the number of distinct glyphs in a noisy trend to the character codes that are free, by greedy
//! agglomerative clustering.
//!
//! Of the shapes with the same highest and lowest pixel, the two most alike are replaced by one that covers both.
//! Columns get wider, but no pixel is lost, and no cell's extreme moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use blockgauge_gauges::frame::CELL;

/// A glyph's rows as bytes, the top one lowest.
pub(super) type Bits = u64;

/// Returns a glyph with `byte` in every row.
const fn each(byte: u8) -> Bits {
    Bits::from_le_bytes([byte; CELL])
}

/// Returns the number of set pixels of each row, in that row's byte.
fn counts(bits: Bits) -> Bits {
    let pairs = bits - (bits >> 1 & each(0x55));
    let nibbles = (pairs & each(0x33)) + (pairs >> 2 & each(0x33));
    (nibbles + (nibbles >> 4)) & each(0x0f)
}

/// Returns the number of unbroken runs of pixels of each row, in that row's byte.
fn pieces(bits: Bits) -> Bits {
    counts(bits & !(bits >> 1 & each(0x7f)))
}

/// Fills each row from its first set pixel to its last.
fn filled(bits: Bits) -> Bits {
    let (mut right, mut left) = (bits, bits);
    for step in [1, 2, 4] {
        right |= right >> step & each(0xff >> step);
        left |= left << step & each(0xff << step);
    }
    right & left
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub bits: Bits,
    /// The number of cells that show it.
    pub cells: u32,
    /// The later shape that is drawn in its place.
    pub merged_into: Option<usize>,
}

impl Shape {
    pub fn new(bits: Bits, cells: u32) -> Self {
        Self {
            bits,
            cells,
            merged_into: None,
        }
    }

    /// Returns a number that identifies the shape's first and last pixel row. Only shapes of one kind are merged.
    fn kind(&self) -> usize {
        (self.bits.trailing_zeros() / 8 * 8 + self.bits.ilog2() / 8) as usize
    }
}

/// A shape that has not been merged yet, with cached values for comparing it.
#[derive(Clone, Copy)]
struct Candidate {
    number: usize,
    bits: Bits,
    pieces: Bits,
    cells: u32,
    /// The number of set pixels in all of its cells.
    pixels: u32,
}

impl Candidate {
    fn new(number: usize, shape: &Shape) -> Self {
        Self {
            number,
            bits: shape.bits,
            pieces: pieces(shape.bits),
            cells: shape.cells,
            pixels: shape.cells * shape.bits.count_ones(),
        }
    }

    /// Returns a shape that covers both. Two spikes become one wide spike, and never a pair that neither had.
    fn joined(&self, other: &Self) -> Bits {
        let both = self.bits | other.bits;
        // A byte's top bit is set where `both` has more pieces.
        let more = pieces(both) + each(0x7f);
        let broken = (more - self.pieces) & (more - other.pieces) & each(0x80);
        both | filled(both) & ((broken >> 7) * 0xff)
    }

    /// Returns the cost of a merge: the pixels that the screen gains if both are drawn as `bits`.
    fn blur(&self, other: &Self, bits: Bits) -> u32 {
        (self.cells + other.cells) * bits.count_ones() - self.pixels - other.pixels
    }

    /// Returns its cheapest merge with one of `others`, the first on a tie.
    fn best_pair(&self, others: &[Self]) -> Option<Reverse<Pair>> {
        let (mut blur, mut best) = (u32::MAX, None);
        for other in others {
            if self.blur(other, self.bits | other.bits) < blur {
                let own = self.blur(other, self.joined(other));
                if own < blur {
                    (blur, best) = (own, Some(other.number));
                }
            }
        }
        Some(Reverse((blur, best? as u16, self.number as u16)))
    }
}

/// A possible merge: its cost, the earlier shape and the later one.
type Pair = (u32, u16, u16);

/// Merges shapes, the most alike first, until at most `room` remain unmerged.
pub(super) fn merge_until(shapes: &mut Vec<Shape>, room: usize) {
    let excess = shapes.len().saturating_sub(room);
    if excess == 0 {
        return;
    }
    let mut kinds = [const { Vec::<Candidate>::new() }; CELL * CELL];
    // Each shape's cheapest merge with an earlier one. If that one is merged first, the next best costs no less, so
    // it is computed lazily.
    let mut pairs = BinaryHeap::with_capacity(shapes.len());
    for (number, shape) in shapes.iter().enumerate() {
        let (new, same_kind) = (Candidate::new(number, shape), &mut kinds[shape.kind()]);
        pairs.extend(new.best_pair(same_kind));
        same_kind.push(new);
    }
    let enough = shapes.len() + excess;
    while shapes.len() < enough
        && let Some(Reverse((_, one, other))) = pairs.pop()
    {
        let (one, other) = (usize::from(one), usize::from(other));
        let same_kind = &mut kinds[shapes[other].kind()];
        let place = |number| same_kind.binary_search_by_key(&number, |it| it.number);
        match (place(one), place(other)) {
            (_, Err(_)) => {}
            (Err(_), Ok(later)) => pairs.extend(same_kind[later].best_pair(&same_kind[..later])),
            (Ok(earlier), Ok(later)) => {
                let (later, earlier) = (same_kind.remove(later), same_kind.remove(earlier));
                let merged_into = shapes.len();
                (shapes[one].merged_into, shapes[other].merged_into) =
                    (Some(merged_into), Some(merged_into));
                shapes.push(Shape::new(
                    later.joined(&earlier),
                    later.cells + earlier.cells,
                ));
                let new = Candidate::new(merged_into, &shapes[merged_into]);
                pairs.extend(new.best_pair(same_kind));
                same_kind.push(new);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_row_has_no_more_pieces_than_either_had() {
        let pieces = |row: u8| (row & !(row >> 1)).count_ones();
        for (one, other) in (0..=u16::MAX).map(|both| both.to_le_bytes().into()) {
            let expected = match one | other {
                row if pieces(row) <= pieces(one).max(pieces(other)) => row,
                row => (0xff >> row.leading_zeros()) & (0xff << row.trailing_zeros()),
            };
            let [one, other] = [one, other].map(|row| Candidate::new(0, &Shape::new(each(row), 1)));
            assert_eq!(one.joined(&other), each(expected));
        }
    }
}
