//! The image of a frame: all its fields laid out as one array of bytes. The runs in a message address this array.

use super::{Error, runs};
use crate::frame::{CELL, CELLS, Frame, SPRITES, Scroll, Sprite, SpriteBitmap};

const REGISTERS: usize = 7;
const SPRITE_HEADER: usize = 6;
const BITMAP: usize = size_of::<SpriteBitmap>();
/// The image's length.
pub const SIZE: usize =
    2 * CELLS + 256 * CELL + 16 * 3 + REGISTERS + SPRITES * (SPRITE_HEADER + BITMAP);

const SHOWN: u8 = 1;
const BEHIND: u8 = 2;

/// The end of the image: the parts that a [`Frame`] does not already hold as plain bytes.
struct Tail {
    registers: [u8; REGISTERS],
    sprite_headers: [[u8; SPRITE_HEADER]; SPRITES],
    bitmaps: [SpriteBitmap; SPRITES],
}

impl Tail {
    fn of(frame: &Frame) -> Self {
        let mut tail = Self {
            registers: [
                frame.background,
                frame.multicolor.into(),
                frame.shared_colors[0],
                frame.shared_colors[1],
                frame.scroll.first_row,
                frame.scroll.end_row,
                frame.scroll.offset,
            ],
            sprite_headers: Default::default(),
            bitmaps: Default::default(),
        };
        for (index, sprite) in frame.sprites.iter().enumerate() {
            if let Some(sprite) = sprite {
                let flags = if sprite.behind { SHOWN | BEHIND } else { SHOWN };
                let (x, y) = (sprite.x.to_le_bytes(), sprite.y.to_le_bytes());
                tail.sprite_headers[index] = [flags, sprite.color, x[0], x[1], y[0], y[1]];
                tail.bitmaps[index] = sprite.bitmap;
            }
        }
        tail
    }

    fn store(&self, frame: &mut Frame) {
        let [background, multicolor, a, b, first_row, end_row, offset] = self.registers;
        frame.background = background;
        frame.multicolor = multicolor != 0;
        frame.shared_colors = [a, b];
        frame.scroll = Scroll {
            first_row,
            end_row,
            offset,
        };
        for (index, sprite) in frame.sprites.iter_mut().enumerate() {
            let [flags, color, x0, x1, y0, y1] = self.sprite_headers[index];
            *sprite = (flags & SHOWN != 0).then(|| Sprite {
                x: i16::from_le_bytes([x0, x1]),
                y: i16::from_le_bytes([y0, y1]),
                color,
                behind: flags & BEHIND != 0,
                bitmap: self.bitmaps[index],
            });
        }
    }
}

fn parts<'a>(frame: &'a Frame, tail: &'a Tail) -> [&'a [u8]; 7] {
    [
        &frame.codes,
        &frame.colors,
        frame.charset.as_flattened(),
        frame.palette.as_flattened(),
        &tail.registers,
        tail.sprite_headers.as_flattened(),
        tail.bitmaps.as_flattened().as_flattened(),
    ]
}

fn parts_mut<'a>(frame: &'a mut Frame, tail: &'a mut Tail) -> [&'a mut [u8]; 7] {
    [
        &mut frame.codes,
        &mut frame.colors,
        frame.charset.as_flattened_mut(),
        frame.palette.as_flattened_mut(),
        &mut tail.registers,
        tail.sprite_headers.as_flattened_mut(),
        tail.bitmaps.as_flattened_mut().as_flattened_mut(),
    ]
}

/// Writes the runs that turn the image of `old` into that of `new`.
pub fn write_changes(old: &Frame, new: &Frame, out: &mut runs::MessageWriter) {
    let (old_tail, new_tail) = (Tail::of(old), Tail::of(new));
    let mut offset = 0;
    for (old, new) in parts(old, &old_tail).into_iter().zip(parts(new, &new_tail)) {
        out.changes(offset, old, new);
        offset += new.len();
    }
}

/// Applies runs to a frame's image.
pub fn apply(runs: &[u8], frame: &mut Frame) -> Result<(), Error> {
    let mut tail = Tail::of(frame);
    let mut parts = parts_mut(frame, &mut tail);
    runs::read(runs, SIZE, |mut run| {
        for part in &mut parts {
            if let Some(room) = part.get_mut(run.start..) {
                let (here, later) = run.bytes.split_at(room.len().min(run.bytes.len()));
                room[..here.len()].copy_from_slice(here);
                if later.is_empty() {
                    break;
                }
                run.bytes = later;
            }
            run.start = run.start.saturating_sub(part.len());
        }
    })?;
    tail.store(frame);
    Ok(())
}
