//! Turns a frame into pixels on any embedded-graphics [`DrawTarget`].
//!
//! The screen's corner is the target's origin. `docs/internals/wire.md` states the rules in words.

mod damage;
mod plot;
mod scan;
#[cfg(test)]
mod tests;

use core::ops::Range;

use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

pub use plot::Plot;

use crate::Grid;
use crate::frame::{CELL, Frame, WIDTH};
use damage::Damage;
use scan::{COLOR, Line};

/// Paints the cells of `grid`, and no others.
pub fn draw<D>(frame: &Frame, grid: Grid, target: &mut D) -> Result<(), D::Error>
where
    D: DrawTarget<Color: From<Rgb888>>,
{
    draw_corner(frame, grid.columns(), grid.rows(), target)
}

/// Updates a target that shows `old` to show `new`, painting only the cells of `grid` that may differ.
pub fn redraw<D>(old: &Frame, new: &Frame, grid: Grid, target: &mut D) -> Result<(), D::Error>
where
    D: DrawTarget<Color: From<Rgb888>>,
{
    let damage = Damage::between(old, new).within(grid.columns(), grid.rows());
    paint(new, &damage, target)
}

/// Paints the frame's top left `columns` × `rows` cells, which may be fewer than any [`Grid`] has.
pub(crate) fn draw_corner<D>(
    frame: &Frame,
    columns: usize,
    rows: usize,
    target: &mut D,
) -> Result<(), D::Error>
where
    D: DrawTarget<Color: From<Rgb888>>,
{
    paint(frame, &Damage::ALL.within(columns, rows), target)
}

/// Whether the cells show foreground at this pixel, after scrolling. A pixel off the screen is background.
#[cfg(test)]
pub(crate) fn is_foreground(frame: &Frame, x: i32, y: i32) -> bool {
    let (Ok(x @ ..WIDTH), Ok(y @ ..crate::frame::HEIGHT)) =
        (usize::try_from(x), usize::try_from(y))
    else {
        return false;
    };
    let mut cell = [0; CELL];
    scan::cells(frame, y, x / CELL, &mut cell);
    cell[x % CELL] & scan::FOREGROUND != 0
}

fn paint<D>(frame: &Frame, damage: &Damage, target: &mut D) -> Result<(), D::Error>
where
    D: DrawTarget<Color: From<Rgb888>>,
{
    let palette = frame.palette.map(|[r, g, b]| Rgb888::new(r, g, b).into());
    let mut line = [0; WIDTH];
    for (row, columns) in damage.spans() {
        let (top, left, width) = (row * CELL, columns.start * CELL, columns.len() * CELL);
        let area = Rectangle::new(
            Point::new(left as i32, top as i32),
            Size::new(width as u32, CELL as u32),
        );
        let pixels = Pixels {
            frame,
            palette: &palette,
            line: &mut line,
            lines: top..top + CELL,
            xs: left..left + width,
            x: left + width,
        };
        target.fill_contiguous(&area, pixels)?;
    }
    Ok(())
}

/// An iterator over the pixel colours of a rectangle of cells, which renders one scan line at a time.
///
/// Nested `flat_map`s would be shorter but slower, and this is the inner loop on a Cortex-M0+.
struct Pixels<'a, C> {
    frame: &'a Frame,
    palette: &'a [C; 16],
    line: &'a mut Line,
    lines: Range<usize>,
    xs: Range<usize>,
    x: usize,
}

impl<C: Copy> Iterator for Pixels<'_, C> {
    type Item = C;

    #[inline(always)]
    fn next(&mut self) -> Option<C> {
        if self.x == self.xs.end {
            scan::line(self.frame, self.lines.next()?, self.xs.clone(), self.line);
            self.x = self.xs.start;
        }
        let pixel = *self.line.get(self.x)?;
        self.x += 1;
        Some(self.palette[usize::from(pixel & COLOR)])
    }

    /// A target that consumes the pixels with `fold` or `for_each` gets them in half the time that `next` takes.
    #[inline(always)]
    fn fold<B, F: FnMut(B, C) -> B>(mut self, mut state: B, mut take: F) -> B {
        loop {
            // A cell at a time, so that the compiler unrolls it.
            let (rest, cells) = self.line[self.x..self.xs.end].as_rchunks::<CELL>();
            let mut take =
                |state, &pixel: &u8| take(state, self.palette[usize::from(pixel & COLOR)]);
            state = rest.iter().fold(state, &mut take);
            for cell in cells {
                state = cell.iter().fold(state, &mut take);
            }
            let Some(y) = self.lines.next() else {
                return state;
            };
            scan::line(self.frame, y, self.xs.clone(), self.line);
            self.x = self.xs.start;
        }
    }
}
