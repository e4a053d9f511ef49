//! Pixels anywhere on the screen, and the glyphs that show them.
//!
//! Equal cells share a glyph. If that leaves more than there are codes, the most alike of those
//! with the same highest and lowest pixel are drawn as one that covers both. So columns get wider,
//! but no pixel is lost, and no cell's extreme moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use blockgauge_gauges::frame::{BLANK, CELL, CELLS, COLUMNS, Frame, Glyph};
use blockgauge_gauges::page::SPARE_CODES;
use foldhash::HashMap;

/// A glyph's rows as bytes, the top one lowest.
type Bits = u64;

pub(in crate::screen::views) struct Sheet {
    cells: Vec<Bits>,
    /// Each cell's colour, after how much that matters.
    inks: Vec<(u8, u8)>,
}

impl Sheet {
    pub fn new() -> Self {
        Self {
            cells: vec![0; CELLS],
            inks: vec![(0, 0); CELLS],
        }
    }

    /// A cell has one colour: that of the highest `rank`, and then of the latest pixel.
    pub fn set(&mut self, x: usize, y: usize, ink: u8, rank: u8) {
        let cell = y / CELL * COLUMNS + x / CELL;
        self.cells[cell] |= (0x80 >> (x % CELL)) << (y % CELL * 8);
        if rank >= self.inks[cell].0 {
            self.inks[cell] = (rank, ink);
        }
    }

    pub fn is_clear(&self, column: usize, row: usize) -> bool {
        self.cells[row * COLUMNS + column] == 0
    }

    /// Leaves a cell to whatever the frame has there, and gives the colour that it had.
    pub fn clear(&mut self, column: usize, row: usize) -> u8 {
        self.cells[row * COLUMNS + column] = 0;
        self.inks[row * COLUMNS + column].1
    }

    /// Draws with the spare codes that no other cell shows, so nothing may define a glyph afterwards.
    pub fn print(&self, frame: &mut Frame) {
        let mut is_shown = [false; 256];
        for (&code, &bits) in frame.codes.iter().zip(&self.cells) {
            is_shown[usize::from(code)] |= bits == 0;
        }
        let free: Vec<u8> = SPARE_CODES
            .filter(|&code| !is_shown[usize::from(code)])
            .collect();

        let (mut shapes, mut numbers) = (Vec::new(), HashMap::default());
        for &bits in self.cells.iter().filter(|&&bits| bits != 0) {
            let number = *numbers.entry(bits).or_insert(shapes.len());
            if number == shapes.len() {
                shapes.push(Shape::new(bits, 0));
            }
            shapes[number].cells += 1;
        }
        thin_out(&mut shapes, free.len());

        let (mut free, mut codes) = (free.into_iter(), vec![BLANK; shapes.len()]);
        for (number, shape) in shapes.iter().enumerate().rev() {
            if let Some(heir) = shape.heir {
                codes[number] = codes[heir];
            } else if let Some(code) = free.next() {
                frame.charset[usize::from(code)] = shape.bits.to_le_bytes();
                codes[number] = code;
            }
        }
        for (cell, bits) in self.cells.iter().enumerate().filter(|cell| *cell.1 != 0) {
            (frame.codes[cell], frame.colors[cell]) = (codes[numbers[bits]], self.inks[cell].1);
        }
    }
}

struct Shape {
    bits: Bits,
    /// How many show it.
    cells: u32,
    /// The later shape that is drawn in its place.
    heir: Option<usize>,
}

impl Shape {
    fn new(bits: Bits, cells: u32) -> Self {
        Self {
            bits,
            cells,
            heir: None,
        }
    }

    /// Its first and last pixel row. There are 36 such pairs.
    fn rows(&self) -> (u32, u32) {
        (self.bits.trailing_zeros() / 8, self.bits.ilog2() / 8)
    }

    /// Covers both. Two spikes become one wide one, and never a pair that neither had.
    fn joined(&self, other: &Self) -> Self {
        let pieces = |row: u8| (row & !(row >> 1)).count_ones();
        let (own, others) = (self.bits.to_le_bytes(), other.bits.to_le_bytes());
        let glyph: Glyph = std::array::from_fn(|y| match own[y] | others[y] {
            row if pieces(row) <= pieces(own[y]).max(pieces(others[y])) => row,
            row => (0xff >> row.leading_zeros()) & (0xff << row.trailing_zeros()),
        });
        Self::new(Bits::from_le_bytes(glyph), self.cells + other.cells)
    }

    /// The pixels that the screen gains if both are drawn as one.
    fn blur(&self, other: &Self) -> u32 {
        let pixels = |shape: &Self| shape.cells * shape.bits.count_ones();
        pixels(&self.joined(other)) - pixels(self) - pixels(other)
    }
}

/// Joins shapes, the most alike first, until at most `room` are without an heir.
fn thin_out(shapes: &mut Vec<Shape>, room: usize) {
    let excess = shapes.len().saturating_sub(room);
    if excess == 0 {
        return;
    }
    let mut kinds: HashMap<_, Vec<usize>> = HashMap::default();
    let mut pairs = BinaryHeap::new();
    let mut enter = |shapes: &[Shape], number: usize, pairs: &mut BinaryHeap<_>| {
        let kin = kinds.entry(shapes[number].rows()).or_default();
        kin.retain(|&other| shapes[other].heir.is_none());
        let pair = |&other: &usize| Reverse((shapes[number].blur(&shapes[other]), other, number));
        pairs.extend(kin.iter().map(pair));
        kin.push(number);
    };
    (0..shapes.len()).for_each(|number| enter(shapes, number, &mut pairs));
    let enough = shapes.len() + excess;
    while shapes.len() < enough
        && let Some(Reverse((_, one, other))) = pairs.pop()
    {
        if shapes[one].heir.or(shapes[other].heir).is_none() {
            let heir = shapes.len();
            shapes.push(shapes[one].joined(&shapes[other]));
            (shapes[one].heir, shapes[other].heir) = (Some(heir), Some(heir));
            enter(shapes, heir, &mut pairs);
        }
    }
}
