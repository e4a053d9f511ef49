//! Draws a bar whose ends lie on any pixel, although the screen has only character cells.
//!
//! Each cell of the bar gets the glyph of a [`Bars`] family that is filled by the right number of pixels. Gauges and
//! the games' smoothly moving objects are all drawn this way.

use crate::frame::{CELL, Frame, WIDTH};
use crate::glyphs::Bars;

/// Fills the pixels from `x1` up to but not including `x2` in one row of cells, clipped at the screen's edges.
///
/// Every bar glyph touches an edge of its cell. A run that lies within one cell therefore keeps its width, but is
/// aligned to the cell's left edge if it starts there, and otherwise to the right edge.
pub fn run(frame: &mut Frame, family: &Bars, row: usize, x1: i32, x2: i32, color: u8) {
    for (column, code) in cells(*family, x1, x2, WIDTH) {
        frame.put(column, row, code, color);
    }
}

/// Returns the index and glyph code of each cell that the pixels `from..to` touch, on a line of `limit` pixels.
pub(crate) fn cells(
    family: Bars,
    from: i32,
    to: i32,
    limit: usize,
) -> impl Iterator<Item = (usize, u8)> {
    let [from, to] = [from, to].map(|pixel| pixel.clamp(0, limit as i32) as usize);
    let touched = if from < to {
        from / CELL..to.div_ceil(CELL)
    } else {
        0..0
    };
    touched.map(move |cell| {
        let edge = cell * CELL;
        let pixels = to.min(edge + CELL) - from.max(edge);
        let code = if from <= edge {
            family.leading(pixels)
        } else {
            family.trailing(pixels)
        };
        (cell, code)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::COLUMNS;

    const BARS: Bars = Bars::solid(128);

    fn drawn(x1: i32, x2: i32) -> Frame {
        let mut frame = Frame::EMPTY;
        BARS.install(&mut frame.charset);
        run(&mut frame, &BARS, 0, x1, x2, 1);
        frame
    }

    fn lit(frame: &Frame) -> impl Iterator<Item = i32> {
        let is_set = |x: &usize| {
            frame.charset[usize::from(frame.codes[x / CELL])][0] & (0x80 >> (x % CELL)) != 0
        };
        (0..WIDTH).filter(is_set).map(|x| x as i32)
    }

    #[test]
    fn a_run_of_eight_pixels_or_more_is_exact_and_clipped() {
        for width in [8, 9, 11, 16, 23, 400] {
            for x in -30..330 {
                let expected = x.max(0)..(x + width).min(320);
                assert!(lit(&drawn(x, x + width)).eq(expected), "{width} at {x}");
            }
        }
    }

    #[test]
    fn a_run_within_a_cell_leans_on_an_edge() {
        assert!(lit(&drawn(8, 11)).eq(8..11));
        assert!(lit(&drawn(13, 16)).eq(13..16));
        assert!(lit(&drawn(10, 13)).eq(13..16));
    }

    #[test]
    fn an_empty_or_backward_run_draws_nothing() {
        for (x1, x2) in [(5, 5), (30, 3), (i32::MAX, i32::MIN)] {
            assert_eq!(drawn(x1, x2).codes, Frame::EMPTY.codes);
        }
    }

    #[test]
    fn a_step_of_one_pixel_changes_at_most_two_cells() {
        let changed = |a: &Frame, b: &Frame| {
            (0..COLUMNS)
                .filter(|&cell| a.codes[cell] != b.codes[cell])
                .count()
        };
        for x in -20..330 {
            for width in 8..25 {
                let before = drawn(x, x + width);
                assert!(changed(&before, &drawn(x + 1, x + 1 + width)) <= 2);
                assert!(changed(&before, &drawn(x, x + 1 + width)) <= 1);
            }
        }
    }
}
