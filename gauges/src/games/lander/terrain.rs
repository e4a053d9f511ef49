//! The mountains and the landing pad. They are stored as the tiles that are drawn, so collisions match the picture to
//! the pixel.

use core::ops::Range;

use fastrand::Rng;

use super::art::{self, color};
use crate::frame::{COLUMNS, Frame, Glyph, HOST_ROW, WIDTH};
use crate::games::shape::{Point, Shape};

/// The highest row that mountains reach.
const TOP_ROW: usize = 10;
const ROWS: usize = HOST_ROW - TOP_ROW;
/// Heights at cell edges are multiples of this, so that a few glyphs draw any ridge.
const GRAIN: i32 = 4;
const STEEPEST: i32 = 3;
const HIGHEST: i32 = 8 * TOP_ROW as i32 + GRAIN;
const LOWEST: i32 = 8 * HOST_ROW as i32 - 3 * GRAIN;
/// The hog's ledge, in cells.
const LEDGE: usize = 3;

/// The number of ridge tiles for each slope: one for each height at which the line can cross a cell.
const STARTS: i32 = STEEPEST + 2;
const LINES: usize = ((2 * STEEPEST + 1) * STARTS) as usize;
/// Tile 0 is the steepest climb from its cell's top left corner, which leaves the cell empty. So it serves as the sky.
const SKY: u8 = 0;
const PAD: u8 = LINES as u8;
const STILT: u8 = PAD + 1;
const SHADES: u8 = STILT + 1;
pub const TILE_COUNT: usize = SHADES as usize + art::SHADES.len();
static TILES: [Glyph; TILE_COUNT] = tiles();

#[derive(Clone, Debug)]
pub struct Terrain {
    /// The ridge's y at each cell edge.
    heights: [u8; COLUMNS + 1],
    tiles: [[u8; COLUMNS]; ROWS],
    pad: Range<usize>,
    ledge: usize,
}

impl Terrain {
    pub fn new(rng: &mut Rng, pad_cells: usize) -> Self {
        let shelf_cells = pad_cells + LEDGE;
        let first = usize::from(rng.u8(3..(COLUMNS - shelf_cells - 2) as u8));
        let last = first + shelf_cells;
        let level = 8 * rng.i32(18..22);
        let mut heights = [level as u8; COLUMNS + 1];
        ridge(rng, level, heights[..first].iter_mut().rev());
        ridge(rng, level, heights[last + 1..].iter_mut());
        // The hog stands on the side nearer the screen's edge, out of the way of the approach.
        let (ledge, pad) = if first + last < COLUMNS {
            (first, first + LEDGE)
        } else {
            (last - LEDGE, first)
        };
        let mut terrain = Self {
            heights,
            tiles: [[SKY; COLUMNS]; ROWS],
            pad: pad..pad + pad_cells,
            ledge,
        };
        (0..COLUMNS).for_each(|column| terrain.lay(rng, column));
        terrain
    }

    /// The pad's pixel columns.
    pub fn pad(&self) -> Range<i32> {
        8 * self.pad.start as i32..8 * self.pad.end as i32
    }

    /// The y of the pad's top pixels.
    pub fn pad_height(&self) -> i32 {
        i32::from(self.heights[self.pad.start])
    }

    /// The left edge of the hog's ledge.
    pub fn ledge(&self) -> i32 {
        8 * self.ledge as i32
    }

    /// The y of the highest peak.
    pub fn summit(&self) -> i32 {
        i32::from(
            self.heights
                .iter()
                .fold(u8::MAX, |summit, y| summit.min(*y)),
        )
    }

    /// The ridge's y at a pixel column.
    pub fn height_at(&self, x: i32) -> i32 {
        let x = x.clamp(0, WIDTH as i32 - 1);
        let (start, rise) = self.segment(x as usize / 8);
        start + rise * (x % 8) / 8
    }

    /// Whether a shape on the screen has a pixel in common with these cells.
    pub fn touches(&self, shape: &Shape, (x, top): Point) -> bool {
        let column = x as usize / 8;
        shape.0.iter().zip(top..).any(|(pixels, y)| {
            let Some(tiles) = self.tiles.get((y as usize / 8).wrapping_sub(TOP_ROW)) else {
                return false;
            };
            let ground = [0, 1, 2, 3].map(|cell| {
                let tile = tiles.get(column + cell).unwrap_or(&SKY);
                TILES[usize::from(*tile)][y as usize % 8]
            });
            u32::from_be_bytes(ground) & pixels >> (x % 8) != 0
        })
    }

    /// Draws with [`TILE_COUNT`] codes from `first_code` on.
    pub fn draw(&self, frame: &mut Frame, first_code: u8, pad_color: u8) {
        frame.charset[usize::from(first_code)..][..TILE_COUNT].copy_from_slice(&TILES);
        for (tiles, row) in self.tiles.iter().zip(TOP_ROW..) {
            for (column, &tile) in tiles.iter().enumerate() {
                let color = match tile {
                    SKY => continue,
                    PAD => pad_color,
                    STILT.. => color::DIM,
                    _ => color::RIDGE,
                };
                frame.put(column, row, first_code + tile, color);
            }
        }
    }

    fn segment(&self, column: usize) -> (i32, i32) {
        let start = i32::from(self.heights[column]);
        (start, i32::from(self.heights[column + 1]) - start)
    }

    fn lay(&mut self, rng: &mut Rng, column: usize) {
        let (start, rise) = self.segment(column);
        let mut depth = 0;
        for row in 0..ROWS {
            let from_top = start - 8 * (TOP_ROW + row) as i32;
            if from_top.min(from_top + rise) >= 8 {
                continue;
            }
            let is_on_ridge = from_top.max(from_top + rise - 1) >= 0;
            depth += i32::from(!is_on_ridge);
            self.tiles[row][column] = match depth {
                0 if self.pad.contains(&column) => PAD,
                0 => ((rise / GRAIN + STEEPEST) * STARTS + (from_top + rise.max(0)) / GRAIN) as u8,
                // The sun is at the left, so slopes that fall to the right are hatched.
                1..=3 if rise > 0 => SHADES + depth as u8 - 1,
                1 if self.pad.contains(&column) => STILT,
                _ if rng.u8(..5) == 0 => SHADES + rng.u8(3..art::SHADES.len() as u8),
                _ => SKY,
            };
        }
    }
}

/// Fills `heights` with a random walk away from the pad: up to a peak, down to a valley, and so on. It is never level.
fn ridge<'a>(rng: &mut Rng, mut y: i32, heights: impl Iterator<Item = &'a mut u8>) {
    let (mut direction, mut goal) = (-1, HIGHEST + rng.i32(0..48));
    for height in heights {
        if (goal - y) * direction < GRAIN {
            direction = -direction;
            goal = (y + direction * rng.i32(16..72)).clamp(HIGHEST, LOWEST);
        }
        y = (y + direction * GRAIN * rng.i32(1..=STEEPEST)).clamp(HIGHEST, LOWEST);
        *height = y as u8;
    }
}

const fn tiles() -> [Glyph; TILE_COUNT] {
    let mut tiles = [[0; 8]; TILE_COUNT];
    let mut tile = 0;
    while tile < TILE_COUNT {
        tiles[tile] = match tile as u8 {
            PAD => art::PAD,
            STILT => art::STILT,
            SHADES.. => art::SHADES[tile - SHADES as usize],
            _ => {
                let rise = GRAIN * (tile as i32 / STARTS - STEEPEST);
                let lower_end = GRAIN * (tile as i32 % STARTS);
                line(
                    if rise > 0 {
                        lower_end - rise
                    } else {
                        lower_end
                    },
                    rise,
                )
            }
        };
        tile += 1;
    }
    tiles
}

/// Builds the glyph of an unbroken line that starts `start` pixels below the cell's top left corner, and ends `rise`
/// pixels lower.
const fn line(start: i32, rise: i32) -> Glyph {
    let mut glyph = [0; 8];
    let mut pixel = 0;
    while pixel < 64 {
        let (x, y) = (pixel % 8, pixel / 8);
        let (from, to) = (start + rise * x / 8, start + rise * (x + 1) / 8);
        let (top, end) = if from < to { (from, to) } else { (to, from) };
        if y == top || (top < y && y < end) {
            glyph[y as usize] |= 0x80 >> x;
        }
        pixel += 1;
    }
    glyph
}
