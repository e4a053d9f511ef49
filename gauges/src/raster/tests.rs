extern crate std;

use core::convert::Infallible;
use std::{string::String, vec, vec::Vec};

use fastrand::Rng;

use super::*;
use crate::frame::HEIGHT;
use crate::{
    frame::{Scroll, Sprite},
    wire::random,
};

struct Canvas {
    pixels: Vec<Rgb888>,
    painted: usize,
}

impl Canvas {
    fn of(frame: &Frame) -> Self {
        let mut canvas = Self {
            pixels: vec![Rgb888::MAGENTA; WIDTH * HEIGHT],
            painted: 0,
        };
        let Ok(()) = draw(frame, Grid::FULL, &mut canvas);
        canvas
    }

    /// Compares with a picture of palette indexes, where `.` is 0.
    #[track_caller]
    fn shows(&self, left: usize, top: usize, picture: &[&str]) {
        let letter = |pixel: &Rgb888| char::from(b".123456789abcdef"[usize::from(pixel.r())]);
        let seen: Vec<String> = (top..top + picture.len())
            .map(|y| {
                self.pixels[y * WIDTH + left..][..picture[0].len()]
                    .iter()
                    .map(letter)
                    .collect()
            })
            .collect();
        assert_eq!(seen, picture);
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(WIDTH as u32, HEIGHT as u32)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels {
            assert!((0..WIDTH as i32).contains(&at.x));
            self.pixels[at.y as usize * WIDTH + at.x as usize] = color;
            self.painted += 1;
        }
        Ok(())
    }
}

const WEDGE: u8 = 200;
const PAIRS: u8 = 201;

fn scene() -> Frame {
    let mut frame = Frame::EMPTY;
    frame.palette = core::array::from_fn(|index| [index as u8, 0, 0]);
    frame.charset[usize::from(WEDGE)] = [0x80, 0xc0, 0xe0, 0xf0, 0xf8, 0xfc, 0xfe, 0xff];
    frame.charset[usize::from(PAIRS)] = [0b00_01_10_11; 8];
    frame
}

fn block(x: i16, y: i16, color: u8, behind: bool) -> Option<Sprite> {
    Some(Sprite {
        x,
        y,
        color,
        behind,
        bitmap: [[0xff; 3]; 21],
    })
}

#[test]
fn a_cell_shows_its_glyph_in_its_colour_on_the_background() {
    let mut frame = scene();
    frame.background = 6;
    frame.put(1, 1, WEDGE, 12);
    let canvas = Canvas::of(&frame);
    #[rustfmt::skip]
    canvas.shows(7, 7, &[
        "66666",
        "6c666",
        "6cc66",
        "6ccc6",
    ]);
    assert_eq!(canvas.painted, WIDTH * HEIGHT);
}

#[test]
fn pairs_need_the_switch_and_bit_3_and_only_the_upper_two_are_foreground() {
    let mut frame = scene();
    frame.shared_colors = [4, 5];
    frame.put(0, 0, PAIRS, 0xb);
    frame.put(1, 0, PAIRS, 3);
    Canvas::of(&frame).shows(0, 0, &["...bb.bb...33.33"]);
    frame.multicolor = true;
    Canvas::of(&frame).shows(0, 0, &["..445533...33.33"]);
    let solid: String = (-1..16)
        .map(|x| {
            if is_foreground(&frame, x, 0) {
                '#'
            } else {
                '.'
            }
        })
        .collect();
    assert_eq!(solid, ".....####...##.##");
    assert!(!is_foreground(&frame, 320, 0) && !is_foreground(&frame, 4, 200));
}

#[test]
fn sprites_stack_by_number_and_hide_behind_foreground() {
    let mut frame = scene();
    frame.put(0, 0, WEDGE, 1);
    frame.sprites[0] = block(-19, 1, 2, true);
    frame.sprites[1] = block(2, 3, 3, false);
    #[rustfmt::skip]
    Canvas::of(&frame).shows(0, 0, &[
        "1.......",
        "11222...",
        "11122...",
        "11332333",
        "11333333",
    ]);
}

#[test]
fn the_scroll_uncovers_background_and_cuts_at_its_end() {
    let mut frame = scene();
    for row in 0..3 {
        frame.put(0, row, WEDGE, row as u8 + 1);
    }
    frame.scroll = Scroll {
        first_row: 1,
        end_row: 2,
        offset: 5,
    };
    #[rustfmt::skip]
    Canvas::of(&frame).shows(0, 7, &[
        "1111",
        "....",
        "....",
        "....",
        "....",
        "....",
        "2...",
        "22..",
        "222.",
        "3...",
    ]);
    assert!(!is_foreground(&frame, 0, 12) && is_foreground(&frame, 0, 13));
}

#[test]
fn neither_sprites_nor_the_scroll_touch_the_hosts_row() {
    let mut frame = scene();
    frame.put(39, 24, WEDGE, 1);
    frame.scroll = Scroll {
        first_row: 0,
        end_row: 25,
        offset: 3,
    };
    frame.sprites[5] = block(314, 191, 2, false);
    #[rustfmt::skip]
    Canvas::of(&frame).shows(312, 190, &[
        "........",
        "..222222",
        "1.......",
        "11......",
    ]);
}

#[test]
fn a_repaint_touches_only_what_changed() {
    let cells_painted = |change: fn(&mut Frame)| {
        let (mut old, mut new) = (scene(), scene());
        old.put(3, 3, WEDGE, 1);
        new.put(3, 3, WEDGE, 1);
        change(&mut new);
        let mut canvas = Canvas::of(&old);
        let Ok(()) = redraw(&old, &new, Grid::FULL, &mut canvas);
        (canvas.painted - WIDTH * HEIGHT) / (CELL * CELL)
    };
    assert_eq!(cells_painted(|_| {}), 0);
    assert_eq!(cells_painted(|frame| frame.put(39, 24, WEDGE, 1)), 1);
    assert_eq!(
        cells_painted(|frame| frame.charset[usize::from(WEDGE)][0] = 0),
        1
    );
    assert_eq!(
        cells_painted(|frame| frame.sprites[0] = block(8, 8, 1, false)),
        9
    );
}

#[test]
fn a_repaint_equals_a_full_paint() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let mut frame = random::frame(rng);
        let mut canvas = Canvas::of(&frame);
        for step in 0..12 {
            let old = frame.clone();
            random::change(&mut frame, rng);
            let Ok(()) = redraw(&old, &frame, Grid::FULL, &mut canvas);
            assert!(
                canvas.pixels == Canvas::of(&frame).pixels,
                "seed {seed}, step {step}"
            );
        }
    }
}
