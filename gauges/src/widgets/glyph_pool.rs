//! The glyphs that widgets draw with.
//!
//! Whatever moves comes in whole families, so a difference between two frames holds cells and no
//! glyphs. Marks that stand still are defined one by one, in the codes that are left.

use crate::frame::{Frame, Glyph};
use crate::glyphs::{Bars, SLIM, Strokes, grid, picture};

pub(super) const TRACK: u8 = 240;
const FIRST_ICON: u8 = TRACK + 1;

/// How much of its rows a level bar fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thickness {
    /// Several rows that join, and stop short of the text below.
    Tall,
    /// One row, clear of the text above and below.
    Thick,
    /// So little that bars on neighbouring rows stay apart.
    Slim,
}

impl Thickness {
    /// The pixel rows of a bar's last row of cells, bit 7 at the top.
    pub const fn last_rows(self) -> u8 {
        match self {
            Self::Tall => 0b1111_1100,
            Self::Thick => 0b0111_1110,
            Self::Slim => SLIM,
        }
    }
}

/// The families that one line of a meter's cells is drawn with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Families {
    pub bars: Bars,
    pub strokes: Strokes,
    /// The pixels across the track that a bar fills.
    pub across: u8,
}

/// A sign of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    /// Beyond a warning limit.
    Warning,
    /// Beyond an alarm limit.
    Alarm,
    /// Nobody has acknowledged it.
    Bell,
    /// An old value.
    Stale,
    /// A sensor fault.
    Fault,
    /// Alarms set aside for a time.
    Shelved,
    /// Limits switched off.
    Disarmed,
    /// An offset is subtracted.
    Tared,
    /// Off the scale's low end.
    Left,
    /// Off the scale's high end.
    Right,
    /// Off the top.
    Up,
    /// Off the bottom.
    Down,
    /// A lit lamp.
    On,
    /// A dark lamp.
    Off,
    /// A piece of a level line.
    Rule,
}

/// In the order of [`Icon`], each with the character that stands for it in plain text.
#[rustfmt::skip]
const ICONS: [(char, Glyph); 15] = [
    ('△', picture("...#.... ...#.... ..#.#... ..#.#... .#...#.. .#...#.. #######. ........")),
    ('‼', picture(".#####.. ###.###. ###.###. ###.###. #######. ###.###. .#####.. ........")),
    ('♪', picture("...#.... ..###... .#####.. .#####.. #######. ........ ...#.... ........")),
    ('◷', picture("..###... .#...#.. #..#..#. #..##.#. #.....#. .#...#.. ..###... ........")),
    ('✕', picture("##...##. ###.###. .#####.. ..###... .#####.. ###.###. ##...##. ........")),
    ('‖', picture("........ .##.##.. .##.##.. .##.##.. .##.##.. .##.##.. ........ ........")),
    ('⊘', picture("..###... .#...#.. #...#.#. #..#..#. #.#...#. .#...#.. ..###... ........")),
    ('⊤', picture("#######. #.....#. ###.###. ###.###. ###.###. ###.###. #######. ........")),
    ('◀', picture(".....#.. ....##.. ...###.. ..####.. ...###.. ....##.. .....#.. ........")),
    ('▶', picture("..#..... ..##.... ..###... ..####.. ..###... ..##.... ..#..... ........")),
    ('▲', picture("........ ...#.... ..###... .#####.. #######. ........ ........ ........")),
    ('▼', picture("........ ........ ........ #######. .#####.. ..###... ...#.... ........")),
    ('●', picture("..###... .#####.. #######. #######. #######. .#####.. ..###... ........")),
    ('○', picture("..###... .#...#.. #.....#. #.....#. #.....#. .#...#.. ..###... ........")),
    ('─', grid(0xff, 0x10)),
];

impl Icon {
    /// Its code in a scene that has a [`GlyphPool`].
    pub const fn code(self) -> u8 {
        FIRST_ICON + self as u8
    }

    /// The character that stands for `glyph` in plain text, if that is an icon.
    pub fn character(glyph: &Glyph) -> Option<char> {
        ICONS
            .iter()
            .find(|(_, icon)| icon == glyph)
            .map(|&(character, _)| character)
    }
}

/// The widgets' share of a scene's character set: the icons from 240 on, and spare codes below them.
#[derive(Debug)]
pub struct GlyphPool {
    thickness: Thickness,
    /// Spare codes are reserved from here up.
    lowest_free: u8,
    /// Marks are defined from the icons down to here.
    lowest_mark: u8,
    /// For a level meter's last row, and for its other rows.
    level: Option<[Families; 2]>,
    upright: Option<Families>,
}

impl GlyphPool {
    /// Defines the icons, and keeps the codes from `first_spare` up to them for what is drawn later.
    ///
    /// Level meters need 23 codes, or 38 if they are tall, and upright ones and trends 23.
    pub fn install(charset: &mut [Glyph; 256], first_spare: u8, thickness: Thickness) -> Self {
        charset[usize::from(TRACK)] = match thickness {
            Thickness::Tall => grid(0x44, 0x44),
            Thickness::Thick => grid(0x44, 0x24),
            Thickness::Slim => grid(0x44, 0x10),
        };
        for (slot, (_, glyph)) in charset[usize::from(FIRST_ICON)..].iter_mut().zip(ICONS) {
            *slot = glyph;
        }
        Self {
            thickness,
            lowest_free: first_spare.min(TRACK),
            lowest_mark: TRACK,
            level: None,
            upright: None,
        }
    }

    /// Installs the families of level meters, upright ones or both, before marks can take their codes.
    pub fn prepare(&mut self, frame: &mut Frame, level: bool, upright: bool) {
        if level {
            self.level(frame);
        }
        if upright {
            self.upright(frame);
        }
    }

    /// Sets `count` spare codes aside and returns the first, if so many are left.
    pub fn reserve(&mut self, count: u8) -> Option<u8> {
        let first = self.lowest_free;
        (count <= self.lowest_mark - first).then(|| {
            self.lowest_free += count;
            first
        })
    }

    /// A code that shows `glyph`, or `None` once the spare codes have run out.
    pub fn define(&mut self, frame: &mut Frame, glyph: Glyph) -> Option<u8> {
        let known =
            (self.lowest_mark..TRACK).find(|&code| frame.charset[usize::from(code)] == glyph);
        if known.is_some() || self.lowest_mark == self.lowest_free {
            return known;
        }
        self.lowest_mark -= 1;
        frame.charset[usize::from(self.lowest_mark)] = glyph;
        Some(self.lowest_mark)
    }

    pub(super) fn level(&mut self, frame: &mut Frame) -> Option<[Families; 2]> {
        if self.level.is_none() {
            let across = self.thickness.last_rows();
            let is_tall = self.thickness == Thickness::Tall;
            let bars = Bars::level(self.reserve(Bars::CODES + Strokes::CODES)?, across);
            let strokes = Strokes::upright(bars.end()).masked(if is_tall { 0xff } else { across });
            let last = Families {
                bars,
                strokes,
                across,
            }
            .install(frame);
            let solid = if is_tall {
                self.reserve(Bars::CODES)
            } else {
                None
            };
            let others = solid.map_or(last, |first| {
                Families {
                    bars: Bars::solid(first),
                    strokes,
                    across: 0xff,
                }
                .install(frame)
            });
            self.level = Some([last, others]);
        }
        self.level
    }

    pub(super) fn upright(&mut self, frame: &mut Frame) -> Option<Families> {
        if self.upright.is_none() {
            let bars = Bars::upright(self.reserve(Bars::CODES + Strokes::CODES)?, 0xff);
            self.upright = Some(
                Families {
                    bars,
                    strokes: Strokes::level(bars.end()),
                    across: 0xff,
                }
                .install(frame),
            );
        }
        self.upright
    }
}

impl Families {
    fn install(self, frame: &mut Frame) -> Self {
        self.bars.install(&mut frame.charset);
        self.strokes.install(&mut frame.charset);
        self
    }
}
