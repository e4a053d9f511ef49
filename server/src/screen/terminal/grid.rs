//! A buffer of coloured terminal cells, and the escape sequences that update the terminal from one buffer to the
//! next.

use std::io::{self, Write};

use blockgauge_gauges::frame::Rgb;
use crossterm::style::{Attribute, Color, SetAttribute, SetBackgroundColor, SetForegroundColor};
use crossterm::terminal::{Clear, ClearType};
use crossterm::{cursor::MoveTo, queue};

/// A terminal's size in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Window {
    pub columns: usize,
    pub rows: usize,
}

/// How many colours the terminal supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ColorDepth {
    None,
    Indexed,
    True,
}

impl ColorDepth {
    pub fn of_environment() -> Self {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        match variable("COLORTERM").to_str() {
            _ if !variable("NO_COLOR").is_empty() => Self::None,
            Some("truecolor" | "24bit") => Self::True,
            _ => Self::Indexed,
        }
    }

    fn color(self, [r, g, b]: Rgb) -> Option<Color> {
        match self {
            Self::None => None,
            Self::Indexed => Some(Color::AnsiValue(nearest_of_256([r, g, b]))),
            Self::True => Some(Color::Rgb { r, g, b }),
        }
    }
}

/// Returns the nearest colour of xterm's colour cube and grey ramp. The first 16 are left out, since users change
/// them.
fn nearest_of_256(color: Rgb) -> u8 {
    const STEPS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let steps = color.map(|part| (0..6).min_by_key(|&step| STEPS[step].abs_diff(part)));
    let steps = steps.map(Option::unwrap_or_default);
    let mean = color.map(usize::from).iter().sum::<usize>() / 3;
    let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
    let distance = |other: Rgb| -> u32 {
        let gaps = color.iter().zip(other).map(|(a, b)| a.abs_diff(b));
        gaps.map(|gap| u32::from(gap).pow(2)).sum()
    };
    if distance([8 + 10 * grey; 3]) < distance(steps.map(|step| STEPS[step])) {
        232 + grey
    } else {
        (16 + 36 * steps[0] + 6 * steps[1] + steps[2]) as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub character: char,
    pub ink: Rgb,
    /// Reverse video, which also works without colours.
    pub reversed: bool,
}

impl Cell {
    pub const BLANK: Self = Self::new(' ', [0; 3], false);

    /// Creates a cell. All blanks compare equal, so that none is rewritten for a change of colour.
    pub const fn new(character: char, ink: Rgb, reversed: bool) -> Self {
        let is_blank = character == ' ' && !reversed;
        Self {
            character,
            ink: if is_blank { [0; 3] } else { ink },
            reversed,
        }
    }
}

/// A rectangle of cells within the window, and the background colour of the whole window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CellGrid {
    pub rows: Vec<Vec<Cell>>,
    pub ground: Rgb,
    /// The window's column and row of the first cell.
    pub corner: (usize, usize),
}

impl CellGrid {
    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// Writes text as far as it fits. Only characters that are sure to be one column wide get through.
    pub fn write(&mut self, column: usize, row: usize, text: &str, ink: Rgb, reversed: bool) {
        let cells = self.rows.get_mut(row).into_iter().flatten().skip(column);
        for (cell, character) in cells.zip(text.chars()) {
            let is_plain = matches!(character, ' '..='~' | '°'..='ÿ' | '←'..='↓');
            *cell = Cell::new(if is_plain { character } else { '?' }, ink, reversed);
        }
    }

    /// Writes the cells that differ from `shown`, or all of them on a cleared window.
    pub fn write_changes(
        &self,
        shown: Option<&Self>,
        depth: ColorDepth,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let shape = |grid: &Self| (grid.ground, grid.corner, grid.rows.len(), grid.width());
        let shown = shown.filter(|shown| shape(shown) == shape(self));
        let mut pen = Pen {
            out,
            depth,
            at: None,
            ink: None,
            reversed: false,
        };
        if shown.is_none() {
            queue!(pen.out, SetAttribute(Attribute::Reset))?;
            if let Some(ground) = depth.color(self.ground) {
                queue!(pen.out, SetBackgroundColor(ground))?;
            }
            queue!(pen.out, Clear(ClearType::All))?;
        }
        for (y, row) in self.rows.iter().enumerate() {
            for (x, cell) in row.iter().enumerate() {
                // Not every terminal clears to the ground's colour, so blanks are written too.
                if shown.is_none_or(|shown| shown.rows[y][x] != *cell) {
                    pen.put((self.corner.0 + x, self.corner.1 + y), *cell)?;
                }
            }
        }
        pen.reverse(false)
    }
}

/// Tracks the terminal's cursor and attributes, to leave out redundant escape sequences.
struct Pen<'a> {
    out: &'a mut Vec<u8>,
    depth: ColorDepth,
    at: Option<(usize, usize)>,
    ink: Option<Color>,
    reversed: bool,
}

impl Pen<'_> {
    fn put(&mut self, (x, y): (usize, usize), cell: Cell) -> io::Result<()> {
        if self.at != Some((x, y)) {
            queue!(self.out, MoveTo(x as u16, y as u16))?;
        }
        if let Some(ink) = self.depth.color(cell.ink)
            && cell != Cell::BLANK
            && self.ink.replace(ink) != Some(ink)
        {
            queue!(self.out, SetForegroundColor(ink))?;
        }
        self.reverse(cell.reversed)?;
        // Terminals disagree on the width of some signs. One that is drawn wide must not push its row along.
        let is_narrow = matches!(cell.character, ' '..='ÿ' | '─'..='▟' | '\u{2800}'..='⣿');
        self.at = is_narrow.then_some((x + 1, y));
        write!(self.out, "{}", cell.character)
    }

    fn reverse(&mut self, reversed: bool) -> io::Result<()> {
        match (std::mem::replace(&mut self.reversed, reversed), reversed) {
            (false, true) => queue!(self.out, SetAttribute(Attribute::Reverse)),
            (true, false) => queue!(self.out, SetAttribute(Attribute::NoReverse)),
            _ => Ok(()),
        }
    }
}
