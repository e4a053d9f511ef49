//! The cells of a frame, each recognised as a character or kept as a picture.

use blockgauge_gauges::frame::{CELL, CELLS, COLUMNS, Frame, Glyph, Rgb};
use blockgauge_gauges::widgets::Icon;
use blockgauge_gauges::{Grid, font, raster};

/// One cell of a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// The character that the cell shows, or `None` for graphics and blanks.
    pub character: Option<char>,
    pub glyph: Glyph,
    pub ink: Rgb,
}

/// Returns the cells of `frame`, row by row. Sprites and scrolling are drawn into the glyphs of the cells without text.
pub(super) fn tiles(frame: &Frame, ground: Rgb) -> Vec<Tile> {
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
        let Ok(()) = raster::draw(frame, Grid::FULL, &mut plot);
        let pictures = tiles.iter_mut().zip(&pixels);
        for (tile, pixels) in pictures.filter(|(tile, _)| tile.character.is_none()) {
            *tile = of_pixels(pixels, ground);
        }
    }
    tiles
}

/// Reduces a cell's pixels to one colour: every pixel that is not background gets the commonest colour.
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
