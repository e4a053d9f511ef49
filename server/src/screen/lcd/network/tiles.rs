//! Turns frames into a panel's drawing commands: filled rectangles, and runs of the 8 × 8 tiles that changed.
//!
//! Each tile carries its own few colours, so a panel keeps nothing from one command to the next.

use blockgauge_gauges::frame::{CELL, Frame, Rgb, TEXT};
use blockgauge_gauges::link::mark_dead;
use blockgauge_gauges::{Grid, raster};
use embedded_graphics::pixelcolor::{IntoStorage, Rgb565, Rgb888};

use super::channel::MAX_BODY;

/// The most pixels on either side of a panel. One line of a rectangle fits its buffer.
pub const MAX_SIDE: u16 = 1024;
/// The most tiles in a run, which fill that same buffer.
const MAX_RUN: usize = 16;
/// The first byte of a command that fills a rectangle. Any other is the number of tiles in a run.
const FILL: u8 = 0;

/// The kinds of message: part of a picture, the end of one, and what to paint when the link is lost.
const PART: u8 = 1;
const END: u8 = 2;
const NOTICE: u8 = 3;

/// RGB565 pixels, by rows.
type Tile = [u16; CELL * CELL];
type Command = Vec<u8>;

/// Remembers what one panel shows. The screen is in the middle of it.
pub struct TileEncoder {
    width: usize,
    height: usize,
    grid: Grid,
    shown: Option<Frame>,
    tiles: Vec<Tile>,
}

impl TileEncoder {
    /// Returns the encoder for a panel of so many pixels, unless that is too small or too large.
    pub fn new(width: u16, height: u16) -> Option<Self> {
        let grid = Grid::fitting(width.into(), height.into())?;
        (width.max(height) <= MAX_SIDE).then(|| Self {
            width: width.into(),
            height: height.into(),
            grid,
            shown: None,
            tiles: vec![[0; _]; grid.columns() * grid.rows()],
        })
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Returns the bodies of the messages that make the panel show `frame`.
    pub fn encode(&mut self, frame: &Frame) -> Vec<Vec<u8>> {
        let before = self.shown.replace(frame.clone());
        let (mut bodies, mut commands) = (Vec::new(), Vec::new());
        if before.as_ref().is_none_or(|old| !has_same_look(old, frame)) {
            bodies.push(self.notice(frame));
        }
        let before = before.filter(|old| old.background_color() == frame.background_color());
        if before.is_none() {
            let ground = rgb565(frame.background_color());
            commands.push(fill([0, 0, self.width, self.height], ground));
            self.tiles.fill([ground; _]);
        }
        let changed = rasterise(before.as_ref(), frame, self.grid, &mut self.tiles);
        let columns = self.grid.columns();
        let rows = self.tiles.chunks(columns).zip(changed.chunks(columns));
        for (row, (tiles, changed)) in rows.enumerate() {
            let mut column = 0;
            for span in changed.chunk_by(PartialEq::eq) {
                if span[0] {
                    commands.extend(self.runs(column, row, &tiles[column..][..span.len()]));
                }
                column += span.len();
            }
        }

        let mut body = vec![PART];
        for command in commands {
            if body.len() + command.len() > MAX_BODY {
                bodies.push(std::mem::replace(&mut body, vec![PART]));
            }
            body.extend(command);
        }
        body[0] = END;
        bodies.push(body);
        bodies
    }

    /// Returns the message that the panel keeps, and paints when the link is lost.
    ///
    /// It has a board's warning in the top row. A panel cannot fade a picture that it does not hold, so the other rows
    /// are struck through, except the bottom one with its alarms.
    fn notice(&self, frame: &Frame) -> Vec<u8> {
        let (grid, mut dead) = (self.grid, frame.clone());
        mark_dead(&mut dead, grid);
        let mut tiles = self.tiles.clone();
        rasterise(None, &dead, grid, &mut tiles);
        let grey = rgb565(dead.palette[usize::from(TEXT)]);
        let lines = (1..grid.host_row()).map(|row| {
            let (x, y) = self.corner(0, row);
            fill([x, y + 3, grid.width(), 1], grey)
        });
        let commands = self.runs(0, 0, &tiles[..grid.columns()]).chain(lines);
        std::iter::once(NOTICE).chain(commands.flatten()).collect()
    }

    /// Returns the commands that paint `tiles` side by side, from this cell on.
    fn runs(&self, column: usize, row: usize, tiles: &[Tile]) -> impl Iterator<Item = Command> {
        tiles.chunks(MAX_RUN).enumerate().map(move |(index, run)| {
            let (x, y) = self.corner(column + index * MAX_RUN, row);
            let mut command = vec![run.len() as u8];
            command.extend(words([x, y]));
            run.iter().for_each(|tile| push_tile(tile, &mut command));
            command
        })
    }

    /// Returns the panel's pixel at the top left of a cell.
    fn corner(&self, column: usize, row: usize) -> (usize, usize) {
        (
            (self.width - self.grid.width()) / 2 + column * CELL,
            (self.height - self.grid.height()) / 2 + row * CELL,
        )
    }
}

/// Whether two frames have the same colours and letters, and so the same notice.
fn has_same_look(a: &Frame, b: &Frame) -> bool {
    let letters = usize::from(b' ')..=usize::from(b'Z');
    (a.palette, a.background) == (b.palette, b.background)
        && a.charset[letters.clone()] == b.charset[letters]
}

/// Draws `frame` into `tiles`, which show `before` if that is given. Returns for each tile whether it changed.
fn rasterise(before: Option<&Frame>, frame: &Frame, grid: Grid, tiles: &mut [Tile]) -> Vec<bool> {
    let mut changed = vec![false; tiles.len()];
    let mut target = raster::Plot(|x, y, color| {
        let (index, color) = (y / CELL * grid.columns() + x / CELL, rgb565(color));
        let pixel = &mut tiles[index][y % CELL * CELL + x % CELL];
        changed[index] |= std::mem::replace(pixel, color) != color;
    });
    let Ok(()) = match before {
        Some(before) => raster::redraw(before, frame, grid, &mut target),
        None => raster::draw(frame, grid, &mut target),
    };
    changed
}

/// Appends a tile: the number of its colours, the colours, and each pixel's index among them in the fewest bits.
fn push_tile(tile: &Tile, out: &mut Command) {
    let mut colors = Vec::new();
    let indexes = tile.map(|pixel| {
        let known = colors.iter().position(|&color| color == pixel);
        known.unwrap_or_else(|| {
            colors.push(pixel);
            colors.len() - 1
        }) as u32
    });
    out.push(colors.len() as u8);
    out.extend(colors.iter().flat_map(|color| color.to_le_bytes()));
    // A frame has 16 colours, so a row of eight pixels takes at most four bytes.
    let depth = colors.len().next_power_of_two().ilog2() as usize;
    for row in indexes.chunks(CELL) {
        let bits = row.iter().fold(0, |bits, index| bits << depth | index);
        out.extend(&bits.to_be_bytes()[4 - depth..]);
    }
}

/// Returns the command that fills the rectangle of this x, y, width and height.
fn fill(rectangle: [usize; 4], color: u16) -> Command {
    let fields = words(rectangle).chain(color.to_le_bytes());
    std::iter::once(FILL).chain(fields).collect()
}

fn words<const N: usize>(numbers: [usize; N]) -> impl Iterator<Item = u8> {
    (numbers.into_iter()).flat_map(|number| (number as u16).to_le_bytes())
}

fn rgb565([red, green, blue]: Rgb) -> u16 {
    Rgb565::from(Rgb888::new(red, green, blue)).into_storage()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tile_that_changed_is_sent() {
        let mut frame = Frame::EMPTY;
        frame.palette[1] = [255, 0, 0];
        frame.charset[200] = [0xf0, 0, 0, 0, 0, 0, 0, 1];
        let mut encoder = TileEncoder::new(320, 240).unwrap();
        encoder.encode(&frame);
        // A blank cell looks the same in any colour.
        frame.put(0, 0, b' ', 1);
        assert_eq!(encoder.encode(&frame), [[END]]);

        frame.put(2, 1, 200, 1);
        let (run, colors) = ([END, 1, 16, 0, 28, 0], [2, 0x00, 0xf8, 0, 0]);
        let rows = [0x0f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xfe];
        assert_eq!(
            encoder.encode(&frame),
            [[&run[..], &colors, &rows].concat()]
        );
    }

    #[test]
    fn the_largest_run_and_the_largest_notice_each_fit_a_message() {
        let encoder = TileEncoder::new(MAX_SIDE, MAX_SIDE).unwrap();
        let noisy: Tile = std::array::from_fn(|index| index as u16 % 16);
        assert!(
            encoder
                .runs(0, 0, &[noisy; 40])
                .all(|run| run.len() < MAX_BODY)
        );

        let mut frame = Frame::EMPTY;
        frame.charset.fill([0x55; CELL]);
        frame.palette = std::array::from_fn(|index| [16 * index as u8; 3]);
        assert!(encoder.notice(&frame).len() <= MAX_BODY);
    }
}
