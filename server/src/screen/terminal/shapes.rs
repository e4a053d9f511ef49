//! Approximates a frame's graphic cells with Unicode characters: bars with eighth blocks, and other pictures with
//! blocks or braille.

use std::array;

use blockgauge_gauges::frame::{CELL, COLUMNS, Glyph};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::widgets::{Thickness, is_hatched};

use super::grid::Cell;
use super::tile::Tile;
use crate::screen::views::{FROM_BOTTOM, FROM_LEFT, braille, nearest_character};

/// How a shape is drawn. A shape is a connected group of graphic cells of one colour.
#[derive(Clone, Copy, PartialEq, Eq)]
enum DrawStyle {
    Bars,
    /// Thick strokes, as of a large digit.
    Blocks,
    Dots,
}

/// Returns the rows of characters, `stretch` for each tile. Cells with text are left blank.
pub(super) fn draw(tiles: &[Tile], stretch: usize) -> Vec<Vec<Cell>> {
    let mut cells = Vec::new();
    for (tile, draw_style) in tiles.iter().zip(draw_styles(tiles)) {
        for part in 0..stretch {
            let glyph = widened(&tile.glyph, part, stretch);
            let (character, reversed) = match draw_style {
                None => (' ', false),
                _ if glyph == [0; CELL] => (' ', false),
                Some(DrawStyle::Bars) => bar(&tile.glyph, &glyph),
                Some(DrawStyle::Blocks) => nearest_block(&glyph),
                Some(DrawStyle::Dots) => (braille(&glyph), false),
            };
            cells.push(Cell::new(character, tile.ink, reversed));
        }
    }
    cells.chunks(COLUMNS * stretch).map(<[_]>::to_vec).collect()
}

/// Finds the shapes by flood fill, and returns the style of each tile that is part of one.
fn draw_styles(tiles: &[Tile]) -> Vec<Option<DrawStyle>> {
    let is_picture = |tile: &Tile| tile.character.is_none() && tile.glyph != [0; CELL];
    let mut draw_styles = vec![None; tiles.len()];
    for first in 0..tiles.len() {
        if draw_styles[first].is_some() || !is_picture(&tiles[first]) {
            continue;
        }
        draw_styles[first] = Some(DrawStyle::Bars);
        let (mut shape, mut done) = (vec![first], 0);
        while let Some(&at) = shape.get(done) {
            done += 1;
            let beside = [at.wrapping_sub(1), at + 1].into_iter();
            let beside = beside.filter(|other| other / COLUMNS == at / COLUMNS);
            for other in beside.chain([at.wrapping_sub(COLUMNS), at + COLUMNS]) {
                let joins = |tile: &Tile| is_picture(tile) && tile.ink == tiles[first].ink;
                if tiles.get(other).is_some_and(joins) && draw_styles[other].is_none() {
                    draw_styles[other] = Some(DrawStyle::Bars);
                    shape.push(other);
                }
            }
        }
        let draw_style = draw_style(tiles, &shape);
        shape
            .iter()
            .for_each(|&at| draw_styles[at] = Some(draw_style));
    }
    draw_styles
}

fn draw_style(tiles: &[Tile], shape: &[usize]) -> DrawStyle {
    let glyphs = || shape.iter().map(|&at| &tiles[at].glyph);
    let extent = |of: fn(&usize) -> usize| {
        let areas = || shape.iter().map(of);
        areas().max().unwrap_or(0) - areas().min().unwrap_or(0) + 1
    };
    let (width, height) = (extent(|at| at % COLUMNS), extent(|at| at / COLUMNS));
    let is_dense = glyphs().map(pixels).sum::<u32>() as usize >= 24 * shape.len();
    if glyphs().all(|glyph| is_track(glyph) || nearest_character(glyph) < '\u{2800}') {
        DrawStyle::Bars
    } else if is_dense && height >= 4 && width <= height {
        DrawStyle::Blocks
    } else {
        DrawStyle::Dots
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

/// Cuts a glyph into `parts` vertical strips, and returns strip `part` stretched to the full width.
fn widened(glyph: &Glyph, part: usize, parts: usize) -> Glyph {
    let pixel = |line: u8, x: usize| line >> (7 - (part * CELL + x) / parts) & 1;
    glyph.map(|line| (0..CELL).fold(0, |bits, x| bits << 1 | pixel(line, x)))
}

/// Returns the character for `part` of a meter's glyph, and whether it is in reverse video.
fn bar(whole: &Glyph, part: &Glyph) -> (char, bool) {
    let columns = part.iter().fold(0, |all, line| all | line);
    let rows = (whole.iter()).fold(0_u8, |all, &line| all << 1 | u8::from(line != 0));
    let thicknesses = [Thickness::Tall, Thickness::Thick, Thickness::Slim];
    let is_level = rows == 0xff || thicknesses.map(Thickness::last_rows).contains(&rows);
    let width = columns.count_ones();
    let is_solid = pixels(part) == width * rows.count_ones();
    match nearest_character(whole) {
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

/// Returns the block character, perhaps in reverse video, that differs from `glyph` in the fewest pixels.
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
