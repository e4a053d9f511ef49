//! Fits the cells of a noisy trend into the codes that there are.
//!
//! The most alike of those with the same highest and lowest pixel are drawn as one that covers both.
//! So columns get wider, but no pixel is lost, and no cell's extreme moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use blockgauge_gauges::frame::CELL;

/// A glyph's rows as bytes, the top one lowest.
pub(super) type Bits = u64;

/// `byte` in every row.
const fn each(byte: u8) -> Bits {
    Bits::from_le_bytes([byte; CELL])
}

/// The pixels of each row, counted in its byte.
fn counts(bits: Bits) -> Bits {
    let pairs = bits - (bits >> 1 & each(0x55));
    let nibbles = (pairs & each(0x33)) + (pairs >> 2 & each(0x33));
    (nibbles + (nibbles >> 4)) & each(0x0f)
}

/// The same for its unbroken pieces.
fn pieces(bits: Bits) -> Bits {
    counts(bits & !(bits >> 1 & each(0x7f)))
}

/// Each row from its first pixel to its last.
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
    /// How many show it.
    pub cells: u32,
    /// The later shape that is drawn in its place.
    pub heir: Option<usize>,
}

impl Shape {
    pub fn new(bits: Bits, cells: u32) -> Self {
        Self {
            bits,
            cells,
            heir: None,
        }
    }

    /// A number for its first and last pixel row.
    fn kind(&self) -> usize {
        (self.bits.trailing_zeros() / 8 * 8 + self.bits.ilog2() / 8) as usize
    }
}

/// A shape without an heir, and what comparing it needs.
#[derive(Clone, Copy)]
struct Candidate {
    number: usize,
    bits: Bits,
    pieces: Bits,
    cells: u32,
    /// In all its cells.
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

    /// Covers both. Two spikes become one wide one, and never a pair that neither had.
    fn joined(&self, other: &Self) -> Bits {
        let both = self.bits | other.bits;
        // A byte's top bit is set where `both` has more pieces.
        let more = pieces(both) + each(0x7f);
        let broken = (more - self.pieces) & (more - other.pieces) & each(0x80);
        both | filled(both) & ((broken >> 7) * 0xff)
    }

    /// The pixels that the screen gains if both are drawn as `bits`.
    fn blur(&self, other: &Self, bits: Bits) -> u32 {
        (self.cells + other.cells) * bits.count_ones() - self.pixels - other.pixels
    }

    /// The first of `others` that it is most like.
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

/// The blur, the earlier shape and the later one.
type Pair = (u32, u16, u16);

/// Joins shapes, the most alike first, until at most `room` are without an heir.
pub(super) fn thin_out(shapes: &mut Vec<Shape>, room: usize) {
    let excess = shapes.len().saturating_sub(room);
    if excess == 0 {
        return;
    }
    let mut kinds = [const { Vec::<Candidate>::new() }; CELL * CELL];
    // Each shape's best pair with an earlier one. If that one has gone, the next is no better.
    let mut pairs = BinaryHeap::with_capacity(shapes.len());
    for (number, shape) in shapes.iter().enumerate() {
        let (new, kin) = (Candidate::new(number, shape), &mut kinds[shape.kind()]);
        pairs.extend(new.best_pair(kin));
        kin.push(new);
    }
    let enough = shapes.len() + excess;
    while shapes.len() < enough
        && let Some(Reverse((_, one, other))) = pairs.pop()
    {
        let (one, other) = (usize::from(one), usize::from(other));
        let kin = &mut kinds[shapes[other].kind()];
        let place = |number| kin.binary_search_by_key(&number, |it| it.number);
        match (place(one), place(other)) {
            (_, Err(_)) => {}
            (Err(_), Ok(later)) => pairs.extend(kin[later].best_pair(&kin[..later])),
            (Ok(earlier), Ok(later)) => {
                let (later, earlier) = (kin.remove(later), kin.remove(earlier));
                let heir = shapes.len();
                (shapes[one].heir, shapes[other].heir) = (Some(heir), Some(heir));
                shapes.push(Shape::new(
                    later.joined(&earlier),
                    later.cells + earlier.cells,
                ));
                let new = Candidate::new(heir, &shapes[heir]);
                pairs.extend(new.best_pair(kin));
                kin.push(new);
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
