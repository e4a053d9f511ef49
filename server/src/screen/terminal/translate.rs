//! A frame as characters. A cell takes two columns, which makes it square.

use blockgauge_gauges::frame::{AMBER, CELL, CELLS, COLUMNS, Frame, Glyph, Rgb, TEXT};
use blockgauge_gauges::widgets::Icon;
use blockgauge_gauges::{font, raster};

use super::grid::{Grid, Window};
use super::{Place, shapes, words};

/// One cell of a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// The letter or sign that it is, if it is no picture.
    pub character: Option<char>,
    pub glyph: Glyph,
    pub ink: Rgb,
}

/// A frame's characters, with what is needed to write over them.
pub(super) struct Screen {
    pub grid: Grid,
    pub text: Rgb,
    pub amber: Rgb,
    /// The frame's row that each of the grid's shows.
    frame_rows: Vec<usize>,
    /// Columns for a cell.
    stretch: usize,
}

/// As much of a `frame` of this `size` as fits in `window`. Its bottom row always does.
pub(super) fn screen(
    frame: Option<&Frame>,
    size: blockgauge_gauges::Grid,
    window: Window,
) -> Screen {
    let mut unlit = Frame::EMPTY;
    unlit.palette[usize::from(TEXT)] = [200; 3];
    unlit.palette[usize::from(AMBER)] = [255, 176, 0];
    let frame = frame.unwrap_or(&unlit);
    let ground = frame.palette[usize::from(frame.background & 0x0f)];
    let stretch = (window.columns / COLUMNS).clamp(1, 2);
    let tiles = tiles(frame, ground);
    let mut rows = shapes::draw(&tiles, stretch);
    rows.truncate(size.rows());
    for (row, cells) in rows.iter_mut().enumerate() {
        words::set(&tiles, row, stretch, cells);
        cells.truncate(window.columns.min(stretch * size.columns()));
    }
    let mut frame_rows: Vec<usize> = (0..size.rows()).collect();
    // Only a game, or a daemon that knows no sizes, has rows too many. The first without text goes.
    while rows.len() > window.rows.max(1) {
        let is_wordless = |row: &usize| {
            !rows[*row]
                .iter()
                .any(|cell| cell.character.is_alphanumeric())
        };
        let spare = (0..rows.len() - 1).find(is_wordless).unwrap_or(0);
        rows.remove(spare);
        frame_rows.remove(spare);
    }
    Screen {
        grid: Grid {
            rows,
            ground,
            corner: (0, 0),
        },
        text: frame.palette[usize::from(TEXT)],
        amber: frame.palette[usize::from(AMBER)],
        frame_rows,
        stretch,
    }
}

impl Screen {
    /// Marks the first words of a gauge.
    pub fn choose(&mut self, place: &Place) {
        let cells = |start: usize, length| start / CELL..start.saturating_add(length) / CELL;
        let (columns, rows) = (cells(place.x, place.width), cells(place.y, place.height));
        let inside = self.grid.rows.iter_mut().zip(&self.frame_rows);
        for (row, _) in inside.filter(|(_, row)| rows.contains(row)) {
            let row = row.iter_mut().take(columns.end * self.stretch);
            let row = row.skip(columns.start * self.stretch);
            let mut word = row
                .skip_while(|cell| {
                    !cell.character.is_alphanumeric() || cell.ink == self.grid.ground
                })
                .take_while(|cell| cell.character != ' ')
                .peekable();
            if word.peek().is_some() {
                return word.for_each(|cell| cell.reversed = true);
            }
        }
    }
}

fn tiles(frame: &Frame, ground: Rgb) -> Vec<Tile> {
    let tile = |(&code, &color): (&u8, &u8)| {
        let glyph = frame.charset[usize::from(code)];
        let character = font::character(&frame.charset, code).or(Icon::character(&glyph));
        Tile {
            character: character.filter(|character| !matches!(character, ' ' | '─')),
            glyph,
            ink: frame.palette[usize::from(color & 0x0f)],
        }
    };
    let mut tiles: Vec<Tile> = frame.codes.iter().zip(&frame.colors).map(tile).collect();
    if frame.multicolor || frame.scroll.offset != 0 || frame.sprites.iter().any(Option::is_some) {
        let mut pixels = vec![[ground; CELL * CELL]; CELLS];
        let mut plot = raster::Plot(|x, y, color| {
            pixels[y / CELL * COLUMNS + x / CELL][y % CELL * CELL + x % CELL] = color;
        });
        let Ok(()) = raster::draw(frame, &mut plot);
        let pictures = tiles.iter_mut().zip(&pixels);
        for (tile, pixels) in pictures.filter(|(tile, _)| tile.character.is_none()) {
            *tile = of_pixels(pixels, ground);
        }
    }
    tiles
}

/// All that is not the ground, in its commonest colour.
fn of_pixels(pixels: &[Rgb; CELL * CELL], ground: Rgb) -> Tile {
    let line = |y: usize| {
        let line = pixels[y * CELL..][..CELL].iter();
        line.fold(0, |bits, &pixel| bits << 1 | u8::from(pixel != ground))
    };
    let mut lit: Vec<Rgb> = pixels.iter().copied().filter(|&p| p != ground).collect();
    lit.sort_unstable();
    let commonest = lit.chunk_by(PartialEq::eq).max_by_key(|same| same.len());
    Tile {
        character: None,
        glyph: std::array::from_fn(line),
        ink: commonest.map_or(ground, |same| same[0]),
    }
}
