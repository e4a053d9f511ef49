//! The test card: a picture that uses every feature of a frame, and reveals mistakes in a panel's offset, rotation and
//! colour order.

use crate::frame::{
    AMBER, COLUMNS, Frame, Glyph, RED, Rgb, SPRITE_HEIGHT, SPRITE_WIDTH, Scroll, Sprite,
    SpriteBitmap, TEXT,
};
use crate::glyphs::{self, Bars, Quarters, Strokes, grid, picture};
use crate::host::{self, Tone};
use crate::{Grid, bar, font, text};

const GREEN: u8 = 3;
const BLUE: u8 = 4;
const CYAN: u8 = 5;
const MAGENTA: u8 = 6;
/// With multicolour on, this bit of a cell's colour has it drawn in pairs.
const PAIRS: u8 = 8;

const PALETTE: [Rgb; 16] = [
    [0, 0, 0],
    [255, 255, 255],
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 255],
    [0, 200, 220],
    [220, 80, 220],
    [255, 176, 0],
    [64, 64, 64],
    [128, 128, 128],
    [192, 192, 192],
    [255, 128, 128],
    [128, 255, 160],
    [128, 160, 255],
    [255, 240, 128],
    [176, 112, 56],
];

const NAMED: [(&str, u8); 4] = [
    ("RED", RED),
    ("GREEN", GREEN),
    ("BLUE", BLUE),
    ("WHITE", TEXT),
];

const BARS: Bars = Bars::solid(128);
const SLIM: Bars = Bars::slim(BARS.end());
const COLUMN_BARS: Bars = Bars::upright(SLIM.end(), 0xfe);
const STROKES: Strokes = Strokes::upright(COLUMN_BARS.end());
const LINES: Strokes = Strokes::level(STROKES.end());
const QUARTERS: Quarters = Quarters::new(LINES.end());

const CORNERS: u8 = QUARTERS.end();
const STRIPES: u8 = CORNERS + 4;
const CHECKS: u8 = STRIPES + 1;
const ARROW: u8 = CHECKS + 1;
const HITS: u8 = ARROW + 1;
const SINGLES: [Glyph; 10] = [
    [0xff, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80],
    [0xff, 0x01, 0x01, 0x01, 0x01, 0x01, 0x01, 0x01],
    [0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0xff],
    [0x01, 0x01, 0x01, 0x01, 0x01, 0x01, 0x01, 0xff],
    grid(0b00_01_10_11, 0xff),
    [0xaa, 0x55, 0xaa, 0x55, 0xaa, 0x55, 0xaa, 0x55],
    picture("...#.... ..###... .#####.. #######. ..###... ..###... ..###... ........"),
    glyphs::SMALL_CROSS,
    glyphs::LARGE_CROSS,
    glyphs::SPARK,
];

/// Replaces `frame` with the test card. A small screen gets only the border, the arrow and the named colours.
pub fn draw(frame: &mut Frame, grid: Grid) {
    *frame = Frame::EMPTY;
    frame.palette = PALETTE;
    install(&mut frame.charset);
    border(frame, grid.columns() - 1, grid.host_row() - 1);
    let advice = if grid.is_full() {
        frame.multicolor = true;
        frame.shared_colors = [8, 10];
        text::write_right(frame, COLUMNS - 1, 1, "BLOCKGAUGE TEST CARD", TEXT);
        colors(frame);
        families(frame);
        layers(frame);
        "The frame's line must show on all sides"
    } else {
        for (row, (name, color)) in (2..).zip(NAMED) {
            text::write(frame, 1, row, name, TEXT);
            bar::run(frame, &SLIM, row, 56, grid.width() as i32 - 12, color);
        }
        "Line on 4 sides"
    };
    host::draw(frame, grid, advice, Tone::Plain);
}

fn install(charset: &mut [Glyph; 256]) {
    font::install(charset);
    font::install_extras(charset);
    for bars in [BARS, SLIM, COLUMN_BARS] {
        bars.install(charset);
    }
    STROKES.install(charset);
    LINES.install(charset);
    QUARTERS.install(charset);
    charset[usize::from(CORNERS)..][..SINGLES.len()].copy_from_slice(&SINGLES);
}

/// Draws a line on the outermost pixels, which a wrong offset cuts off, and an arrow in the top left corner.
fn border(frame: &mut Frame, right: usize, bottom: usize) {
    for column in 1..right {
        frame.put(column, 0, LINES.at(0), TEXT);
        frame.put(column, bottom, LINES.at(7), TEXT);
    }
    for row in 1..bottom {
        frame.put(0, row, STROKES.at(0), TEXT);
        frame.put(right, row, STROKES.at(7), TEXT);
    }
    for (code, (column, row)) in (CORNERS..).zip([(0, 0), (right, 0), (0, bottom), (right, bottom)])
    {
        frame.put(column, row, code, TEXT);
    }
    frame.put(1, 1, ARROW, AMBER);
    text::write(frame, 2, 1, "TOP LEFT", AMBER);
}

fn colors(frame: &mut Frame) {
    for (column, (name, color)) in (2..).step_by(9).zip(NAMED) {
        let x = 8 * column as i32;
        for row in 3..5 {
            bar::run(frame, &BARS, row, x, x + 68, color);
        }
        text::write(frame, column, 5, name, TEXT);
    }
}

fn families(frame: &mut Frame) {
    for code in 0..127 {
        frame.put(
            4 + usize::from(code % 32),
            7 + usize::from(code / 32),
            code,
            TEXT,
        );
    }
    for pixel in 0..8 {
        frame.put(2 + pixel, 12, COLUMN_BARS.trailing(pixel + 1), GREEN);
        frame.put(2 + pixel, 13, COLUMN_BARS.leading(pixel + 1), CYAN);
        frame.put(11 + pixel, 12, STROKES.at(pixel), TEXT);
        frame.put(11 + pixel, 13, CHECKS, TEXT);
    }
    for mask in 1..16 {
        frame.put(
            19 + usize::from(mask),
            12,
            QUARTERS.code(mask),
            [MAGENTA, CYAN][usize::from(mask % 2)],
        );
    }
    for hit in 0..3 {
        frame.put(35 + usize::from(hit), 12, HITS + hit, AMBER);
    }
    bar::run(frame, &SLIM, 13, 163, 301, AMBER);
}

/// Draws sprites over and under single-colour, multicolour and scrolled cells, and across each edge.
fn layers(frame: &mut Frame) {
    text::write(frame, 3, 15, "FRONT BEHIND", TEXT);
    text::write(frame, 17, 15, "PAIRS", TEXT);
    text::write(frame, 28, 15, "SCROLL", TEXT);
    for row in 17..21 {
        for column in 3..15 {
            frame.put(column, row, BARS.leading(4), BLUE);
        }
        for column in 17..26 {
            frame.put(column, row, STRIPES, PAIRS | (1 + (column % 7) as u8));
        }
        text::write(frame, 28, row, "3 px down", GREEN);
    }
    frame.scroll = Scroll {
        first_row: 19,
        end_row: 21,
        offset: 3,
    };
    let sprite = |x, y, color, behind| {
        Some(Sprite {
            x,
            y,
            color,
            behind,
            bitmap: BALL,
        })
    };
    frame.sprites = [
        sprite(29, 133, 14, false),
        sprite(41, 141, 11, false),
        sprite(83, 142, 12, true),
        sprite(159, 143, AMBER, true),
        sprite(-11, 70, 13, false),
        sprite(307, 70, 15, true),
        sprite(106, -9, 9, false),
        sprite(267, 179, MAGENTA, false),
    ];
}

/// A disc with a glint at its upper left, so that a mirrored one looks wrong.
const BALL: SpriteBitmap = {
    let mut bitmap = [[0; SPRITE_WIDTH / 8]; SPRITE_HEIGHT];
    let mut at = 0;
    while at < SPRITE_WIDTH * SPRITE_HEIGHT {
        let (x, y) = (at % SPRITE_WIDTH, at / SPRITE_WIDTH);
        let disc = (2 * x).abs_diff(23).pow(2) * 10 / 13 + (2 * y).abs_diff(20).pow(2) <= 441;
        let glint = x.abs_diff(7).pow(2) + y.abs_diff(6).pow(2) <= 5;
        if disc && !glint {
            bitmap[y][x / 8] |= 0x80 >> (x % 8);
        }
        at += 1;
    }
    bitmap
};
