//! The cells that are no text: bars as eighth blocks, and other pictures as blocks or braille.

use std::array;

use blockgauge_gauges::frame::{CELL, COLUMNS, Glyph};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::widgets::{Thickness, is_hatched};

use super::grid::Cell;
use super::translate::Tile;
use crate::screen::views::{braille, likeness};

const FROM_LEFT: [char; CELL] = ['▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];
const FROM_BOTTOM: [char; CELL] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Touching cells of one colour are drawn in one way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Bars,
    /// Thick strokes, as of a large digit.
    Blocks,
    Dots,
}

/// The rows of characters, `stretch` for each tile, with the text left blank.
pub(super) fn draw(tiles: &[Tile], stretch: usize) -> Vec<Vec<Cell>> {
    let mut cells = Vec::new();
    for (tile, manner) in tiles.iter().zip(manners(tiles)) {
        for part in 0..stretch {
            let glyph = widened(&tile.glyph, part, stretch);
            let (character, reversed) = match manner {
                None => (' ', false),
                _ if glyph == [0; CELL] => (' ', false),
                Some(Manner::Bars) => bar(&tile.glyph, &glyph),
                Some(Manner::Blocks) => nearest_block(&glyph),
                Some(Manner::Dots) => (braille(&glyph), false),
            };
            cells.push(Cell::new(character, tile.ink, reversed));
        }
    }
    cells.chunks(COLUMNS * stretch).map(<[_]>::to_vec).collect()
}

fn manners(tiles: &[Tile]) -> Vec<Option<Manner>> {
    let is_picture = |tile: &Tile| tile.character.is_none() && tile.glyph != [0; CELL];
    let mut manners = vec![None; tiles.len()];
    for first in 0..tiles.len() {
        if manners[first].is_some() || !is_picture(&tiles[first]) {
            continue;
        }
        manners[first] = Some(Manner::Bars);
        let (mut shape, mut done) = (vec![first], 0);
        while let Some(&at) = shape.get(done) {
            done += 1;
            let beside = [at.wrapping_sub(1), at + 1].into_iter();
            let beside = beside.filter(|other| other / COLUMNS == at / COLUMNS);
            for other in beside.chain([at.wrapping_sub(COLUMNS), at + COLUMNS]) {
                let joins = |tile: &Tile| is_picture(tile) && tile.ink == tiles[first].ink;
                if tiles.get(other).is_some_and(joins) && manners[other].is_none() {
                    manners[other] = Some(Manner::Bars);
                    shape.push(other);
                }
            }
        }
        let manner = manner(tiles, &shape);
        shape.iter().for_each(|&at| manners[at] = Some(manner));
    }
    manners
}

fn manner(tiles: &[Tile], shape: &[usize]) -> Manner {
    let glyphs = || shape.iter().map(|&at| &tiles[at].glyph);
    let extent = |of: fn(&usize) -> usize| {
        let places = || shape.iter().map(of);
        places().max().unwrap_or(0) - places().min().unwrap_or(0) + 1
    };
    let (width, height) = (extent(|at| at % COLUMNS), extent(|at| at / COLUMNS));
    let is_dense = glyphs().map(pixels).sum::<u32>() as usize >= 24 * shape.len();
    if glyphs().all(|glyph| is_track(glyph) || likeness(glyph) < '\u{2800}') {
        Manner::Bars
    } else if is_dense && height >= 4 && width <= height {
        Manner::Blocks
    } else {
        Manner::Dots
    }
}

fn pixels(glyph: &Glyph) -> u32 {
    u64::from_ne_bytes(*glyph).count_ones()
}

fn is_track(glyph: &Glyph) -> bool {
    [0x44, 0x24, 0x10]
        .map(|rows| grid(0x44, rows))
        .contains(glyph)
}

/// One of the `parts` of a glyph from left to right, as wide as a whole one.
fn widened(glyph: &Glyph, part: usize, parts: usize) -> Glyph {
    let pixel = |line: u8, x: usize| line >> (7 - (part * CELL + x) / parts) & 1;
    glyph.map(|line| (0..CELL).fold(0, |bits, x| bits << 1 | pixel(line, x)))
}

/// The character for `part` of a meter's glyph, and whether it is reversed.
fn bar(whole: &Glyph, part: &Glyph) -> (char, bool) {
    let columns = part.iter().fold(0, |all, line| all | line);
    let rows = (whole.iter()).fold(0_u8, |all, &line| all << 1 | u8::from(line != 0));
    let thicknesses = [Thickness::Tall, Thickness::Thick, Thickness::Slim];
    let is_level = rows == 0xff || thicknesses.map(Thickness::last_rows).contains(&rows);
    let width = columns.count_ones();
    let is_solid = pixels(part) == width * rows.count_ones();
    match likeness(whole) {
        _ if is_track(whole) || pixels(whole) <= 2 => ('·', false),
        _ if is_solid && is_level && columns.leading_ones() == width => {
            (FROM_LEFT[width as usize - 1], false)
        }
        _ if is_solid && is_level && columns.trailing_ones() == width => {
            (FROM_LEFT[CELL - 1 - width as usize], true)
        }
        _ if is_solid && is_level => ('│', false),
        '▔' | '▀' if columns == 0xff => {
            (FROM_BOTTOM[CELL - 1 - rows.count_ones() as usize], true)
        }
        _ if !is_solid && is_hatched(whole) => ('▒', false),
        other => (other, false),
    }
}

/// The block, perhaps reversed, that differs from `glyph` in the fewest pixels.
fn nearest_block(glyph: &Glyph) -> (char, bool) {
    let low = (0..CELL).map(|at| (FROM_BOTTOM[at], grid(0xff, 0xff >> (7 - at))));
    let left = (0..CELL).map(|at| (FROM_LEFT[at], grid(0xff << (7 - at), 0xff)));
    let quarters = [
        ('▘', grid(0xf0, 0xf0)),
        ('▝', grid(0x0f, 0xf0)),
        ('▖', grid(0xf0, 0x0f)),
        ('▗', grid(0x0f, 0x0f)),
    ];
    let blocks = [(' ', [0; CELL])].into_iter().chain(low).chain(left);
    let both_ways = blocks.chain(quarters).flat_map(|(character, block)| {
        let wrong = pixels(&array::from_fn(|y| block[y] ^ glyph[y]));
        [(wrong, false, character), (64 - wrong, true, character)]
    });
    both_ways
        .min()
        .map_or((' ', false), |best| (best.2, best.1))
}
