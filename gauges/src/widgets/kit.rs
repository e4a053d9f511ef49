//! The glyphs that widgets draw with.
//!
//! Whatever moves has a fixed code, so a difference between two frames holds cells and no glyphs.
//! Marks that stand still are defined as they are needed, in the codes that are left.

use crate::frame::{Frame, Glyph};
use crate::glyphs::{Bars, SLIM, Strokes, grid, picture};

const FIRST_FIXED: u8 = 200;
pub(super) const BARS: Bars = Bars::solid(FIRST_FIXED);
pub(super) const UPRIGHT_BARS: Bars = Bars::upright(BARS.end(), 0xff);
pub(super) const STROKES: Strokes = Strokes::upright(UPRIGHT_BARS.end());
pub(super) const TRACK: u8 = STROKES.end();
const FIRST_ICON: u8 = TRACK + 1;

/// How much of its row a level bar fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thickness {
    /// All of it, so that rows join into a tall bar.
    Solid,
    /// So little that bars on neighbouring rows stay apart.
    Slim,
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
    /// Its code in a scene that has a [`Kit`].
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

/// The widgets' share of a scene's character set: the codes from 200 on, and spare ones below.
#[derive(Debug)]
pub struct Kit {
    thickness: Thickness,
    /// Spare codes are reserved from here up.
    lowest_free: u8,
    /// Marks are defined from the fixed codes down to here.
    lowest_mark: u8,
    level_strokes: Option<Strokes>,
}

impl Kit {
    /// Defines the fixed glyphs, and keeps the codes from `first_spare` up to them for marks.
    pub fn install(charset: &mut [Glyph; 256], first_spare: u8, thickness: Thickness) -> Self {
        let (bars, strokes, track) = match thickness {
            Thickness::Solid => (BARS, STROKES, grid(0x44, 0x22)),
            Thickness::Slim => (
                Bars::slim(FIRST_FIXED),
                STROKES.masked(SLIM),
                grid(0x44, 0x10),
            ),
        };
        bars.install(charset);
        strokes.install(charset);
        UPRIGHT_BARS.install(charset);
        charset[usize::from(TRACK)] = track;
        for (slot, (_, glyph)) in charset[usize::from(FIRST_ICON)..].iter_mut().zip(ICONS) {
            *slot = glyph;
        }
        Self {
            thickness,
            lowest_free: first_spare.min(FIRST_FIXED),
            lowest_mark: FIRST_FIXED,
            level_strokes: None,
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
            (self.lowest_mark..FIRST_FIXED).find(|&code| frame.charset[usize::from(code)] == glyph);
        if known.is_some() || self.lowest_mark == self.lowest_free {
            return known;
        }
        self.lowest_mark -= 1;
        frame.charset[usize::from(self.lowest_mark)] = glyph;
        Some(self.lowest_mark)
    }

    /// The strokes that mark an upright bar's peak, installed on the first call.
    pub fn level_strokes(&mut self, frame: &mut Frame) -> Option<Strokes> {
        if self.level_strokes.is_none() {
            let strokes = Strokes::level(self.reserve(Strokes::CODES)?);
            strokes.install(&mut frame.charset);
            self.level_strokes = Some(strokes);
        }
        self.level_strokes
    }

    pub(super) fn thickness(&self) -> Thickness {
        self.thickness
    }
}
