//! Seeded frames for property tests, with values out of range too.

use fastrand::Rng;

use crate::frame::{CELLS, Frame, SPRITES, Scroll, Sprite};

/// A frame of noise.
pub fn frame(rng: &mut Rng) -> Frame {
    let mut frame = Frame::EMPTY;
    rng.fill(&mut frame.codes);
    rng.fill(&mut frame.colors);
    rng.fill(frame.charset.as_flattened_mut());
    rng.fill(frame.palette.as_flattened_mut());
    frame.multicolor = rng.bool();
    frame.scroll = scroll(rng);
    frame.sprites = core::array::from_fn(|_| rng.bool().then(|| sprite(rng)));
    frame
}

/// Makes up to three changes, of any kind.
pub fn change(frame: &mut Frame, rng: &mut Rng) {
    for _ in 0..rng.u8(..4) {
        let (cell, slot) = (rng.usize(..CELLS), rng.usize(..SPRITES));
        let stretch = cell..rng.usize(cell..=CELLS.min(cell + 300));
        match rng.u8(..13) {
            0 => frame.codes[cell] = rng.u8(..),
            1 => frame.colors[cell] = rng.u8(..),
            2 => frame.codes[stretch].fill(rng.u8(..)),
            3 => frame.colors[stretch].fill_with(|| rng.u8(..2)),
            4 => frame.charset[rng.usize(..256)][rng.usize(..8)] = rng.u8(..),
            5 => frame.palette[rng.usize(..16)][rng.usize(..3)] = rng.u8(..),
            6 => frame.background = rng.u8(..),
            7 => frame.multicolor ^= true,
            8 => frame.shared_colors[rng.usize(..2)] = rng.u8(..),
            9 => frame.scroll = scroll(rng),
            10 => frame.sprites[slot] = None,
            11 => frame.sprites[slot] = Some(sprite(rng)),
            _ => {
                if let Some(sprite) = &mut frame.sprites[slot] {
                    sprite.x = sprite.x.wrapping_add(rng.i16(-3..=3));
                    sprite.behind = rng.bool();
                }
            }
        }
    }
}

fn scroll(rng: &mut Rng) -> Scroll {
    Scroll {
        first_row: rng.u8(..27),
        end_row: rng.u8(..40),
        offset: rng.u8(..10),
    }
}

fn sprite(rng: &mut Rng) -> Sprite {
    let mut place = |limit| match rng.u8(..20) {
        0 => i16::MIN,
        1 => i16::MAX,
        _ => rng.i16(-30..limit),
    };
    Sprite {
        x: place(330),
        y: place(210),
        color: rng.u8(..),
        behind: rng.bool(),
        bitmap: core::array::from_fn(|_| [rng.u8(..), rng.u8(..), rng.u8(..)]),
    }
}
