//! Allocates the character codes that widgets draw with, and defines the icons.
//!
//! Whatever moves is drawn from a whole family of glyphs that is installed in advance, so the difference between two
//! frames holds only cells and no glyphs. Marks that do not move are defined one by one, in the codes that are left.

use crate::frame::{Frame, Glyph};
use crate::glyphs::{Bars, SLIM, Strokes, grid, picture};

pub(super) const TRACK: u8 = 240;
const FIRST_ICON: u8 = TRACK + 1;

/// How much of its rows a horizontal bar fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thickness {
    /// Several rows that join, and stop short of the text below.
    Tall,
    /// One row, clear of the text above and below.
    Thick,
    /// One row, so thin that bars on neighbouring rows stay apart.
    Slim,
}

impl Thickness {
    /// Returns the pixel rows that a bar fills in its last row of cells, with bit 7 at the top.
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

/// An icon of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    /// Beyond a warning limit.
    Warning,
    /// Beyond an alarm limit.
    Alarm,
    /// An unacknowledged alarm.
    Bell,
    /// A stale value.
    Stale,
    /// A sensor fault.
    Fault,
    /// Alarms are shelved for a time.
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
    /// A piece of a horizontal rule.
    Rule,
}

/// The icons in the order of [`Icon`], each with the character that stands for it in plain text.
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
    /// Returns the icon's code in a scene that has a [`GlyphPool`].
    pub const fn code(self) -> u8 {
        FIRST_ICON + self as u8
    }

    /// Returns the character that stands for `glyph` in plain text, if the glyph is an icon.
    pub fn character(glyph: &Glyph) -> Option<char> {
        ICONS
            .iter()
            .find(|(_, icon)| icon == glyph)
            .map(|&(character, _)| character)
    }
}

/// The widgets' part of a scene's character set: the icons from 240 on, and the spare codes below them. Ranges are
/// allocated from the bottom up, and single glyphs from the top down.
#[derive(Debug)]
pub struct GlyphPool {
    thickness: Thickness,
    /// The next code that [`Self::reserve`] gives out.
    lowest_free: u8,
    /// The last code that [`Self::define`] gave out.
    lowest_mark: u8,
    /// The families for a horizontal meter's last row, and for its other rows, once they are installed.
    level: Option<[Families; 2]>,
    upright: Option<Families>,
}

impl GlyphPool {
    /// Defines the icons, and creates a pool of the codes from `first_spare` up to them.
    ///
    /// Horizontal meters need 23 codes, or 38 if they are tall, and vertical ones need 23.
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

    /// Installs the families for horizontal (`level`) meters, vertical (`upright`) ones or both, before single glyphs
    /// can use up the codes.
    pub fn prepare(&mut self, frame: &mut Frame, level: bool, upright: bool) {
        if level {
            self.level(frame);
        }
        if upright {
            self.upright(frame);
        }
    }

    /// Allocates `count` consecutive codes and returns the first, or `None` if too few are left.
    pub fn reserve(&mut self, count: u8) -> Option<u8> {
        let first = self.lowest_free;
        (count <= self.lowest_mark - first).then(|| {
            self.lowest_free += count;
            first
        })
    }

    /// Returns a code that shows `glyph`, and defines one if there is none yet. Returns `None` once the spare codes
    /// have run out.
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
