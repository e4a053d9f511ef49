//! Draws a meter. One line of its cells is built in layers (track, ticks, limits, peaks, bar), and then repeated over
//! the meter's thickness.

use super::brackets::Track;
use super::glyph_pool::{Families, TRACK};
use super::{Area, GlyphPool, Icon, Meter};
use crate::bar;
use crate::frame::{CELL, COLUMNS, Frame, Glyph};
use crate::glyphs::grid;

impl Meter {
    /// Draws the meter across `area`, with its bar growing to the right.
    pub fn draw(&self, frame: &mut Frame, kit: &mut GlyphPool, area: Area) {
        let Some([last, others]) = kit.level(frame) else {
            return;
        };
        let last_row = area.rows().end.saturating_sub(1).max(area.row);
        let top = area.row * CELL + others.across.leading_zeros() as usize;
        let bottom = (last_row + 1) * CELL - last.across.trailing_zeros() as usize;
        let track = Track {
            upright: false,
            start: area.column,
            cells: area.width.clamp(1, COLUMNS),
            across: top.saturating_sub(1)..bottom + 1,
        };
        let meter = self.with_brackets(frame, &track);
        for (rows, families, ticks) in [
            (area.row..last_row, others, false),
            (last_row..area.rows().end, last, self.ticks),
        ] {
            if !rows.is_empty() {
                let strip = Strip::draw(
                    Self { ticks, ..meter },
                    frame,
                    kit,
                    families,
                    area.width,
                    false,
                );
                for row in rows {
                    for (column, &(code, ink)) in area.columns().zip(&strip) {
                        frame.put(column, row, code, ink);
                    }
                }
            }
        }
    }

    /// Draws the meter as a column in `area`, with its bar growing upward.
    pub fn draw_upright(&self, frame: &mut Frame, kit: &mut GlyphPool, area: Area) {
        let Some(families) = kit.upright(frame) else {
            return;
        };
        let track = Track {
            upright: true,
            start: area.row,
            cells: area.height.clamp(1, COLUMNS),
            across: (area.column * CELL).saturating_sub(1)..area.columns().end * CELL + 1,
        };
        let meter = self.with_brackets(frame, &track);
        let strip = Strip::draw(meter, frame, kit, families, area.height, true);
        for (row, (code, ink)) in area.rows().zip(strip) {
            area.columns()
                .for_each(|column| frame.put(column, row, code, ink));
        }
    }
}

/// One line of a meter's cells while it is built, from the left or from the top.
struct Strip<'a> {
    meter: Meter,
    frame: &'a mut Frame,
    kit: &'a mut GlyphPool,
    families: Families,
    upright: bool,
    pixels: usize,
    cells: [(u8, u8); COLUMNS],
    /// For each marked cell, the code of a full bar with the mark cut out.
    notches: [Option<u8>; COLUMNS],
}

impl<'a> Strip<'a> {
    /// Builds the line, and returns each cell's code and colour.
    fn draw(
        meter: Meter,
        frame: &'a mut Frame,
        kit: &'a mut GlyphPool,
        families: Families,
        cells: usize,
        upright: bool,
    ) -> [(u8, u8); COLUMNS] {
        let cells = cells.clamp(1, COLUMNS);
        let track = if upright {
            kit.define(frame, grid(0x44, 0x22))
        } else {
            None
        };
        let mut strip = Self {
            meter: Meter {
                scale: meter.scale.with_zero_on_edge(cells),
                ..meter
            },
            frame,
            kit,
            families,
            upright,
            pixels: cells * CELL,
            cells: [(track.unwrap_or(TRACK), meter.inks.track); COLUMNS],
            notches: [None; COLUMNS],
        };
        strip.track();
        strip.peaks();
        if let Some(value) = meter.value {
            strip.bar(value);
            strip.arrow(value);
        }
        strip.cells
    }

    /// Converts a pixel that is counted from the scale's low end to one that is counted from the left or top.
    fn place(&self, pixel: usize) -> usize {
        let pixel = pixel.min(self.pixels - 1);
        if self.upright {
            self.pixels - 1 - pixel
        } else {
            pixel
        }
    }

    fn pixel(&self, value: f64) -> usize {
        self.meter.scale.pixel(value, self.pixels)
    }

    /// Builds a glyph from bit masks along and across the track.
    fn glyph(&self, along: u8, across: u8) -> Glyph {
        if self.upright {
            grid(across, along)
        } else {
            grid(along, across)
        }
    }

    fn track(&mut self) {
        let Meter {
            scale,
            marks,
            inks,
            ticks,
            ..
        } = self.meter;
        for (limit, ink, high) in marks.limits(inks) {
            // A cell is on the side of the limit that its middle is on.
            let below = (self.pixel(limit) + CELL / 2 - 1) / CELL;
            for cell in if high {
                below..self.pixels / CELL
            } else {
                0..below
            } {
                self.cells[self.place(cell * CELL) / CELL].1 = ink;
            }
        }
        if let Some(band) = self.meter.band {
            // The track between the brackets takes their colour, in the cells that lie wholly within.
            let first = band.low.map_or(0, |low| self.pixel(low).div_ceil(CELL));
            let end = band.high.map_or(self.pixels, |high| self.pixel(high)) / CELL;
            for cell in first..end {
                self.cells[self.place(cell * CELL) / CELL].1 = band.ink;
            }
        }
        let across = self.families.across;
        for tick in ticks.then(|| scale.ticks()).into_iter().flatten() {
            let place = self.place(self.pixel(tick));
            let glyph = self.glyph(0x80 >> (place % CELL), across & 0x1f);
            if let Some(code) = self.kit.define(self.frame, glyph) {
                self.cells[place / CELL] = (code, inks.scale);
            }
        }
        for (limit, ink, _) in marks.limits(inks) {
            self.mark(
                limit,
                ink,
                across & if across & 0x80 == 0 { 0x66 } else { 0xcc },
                0,
            );
        }
        if let Some(setpoint) = marks.setpoint {
            self.mark(setpoint, inks.setpoint, 0x7c, 0x38);
        }
    }

    /// Marks `value` with the pixels `across` the track, and `beside` them on either side.
    fn mark(&mut self, value: f64, ink: u8, across: u8, beside: u8) {
        if self.meter.scale.is_under(value) || self.meter.scale.is_over(value) {
            return;
        }
        let place = self.place(self.pixel(value));
        // A wide mark is moved by a pixel so that it stays within one cell.
        let margin = usize::from(beside != 0);
        let along = 0x80 >> (place % CELL).clamp(margin, CELL - 1 - margin);
        let glyph = combine(
            self.glyph(along, across),
            self.glyph(along << 1 | along >> 1, beside),
            |a, b| a | b,
        );
        let notched = combine(
            self.frame.charset[usize::from(self.families.bars.full())],
            glyph,
            |bar, mark| bar & !mark,
        );
        // The mark and its notched bar are both defined whatever the value is, so that the character set does not
        // change as the bar moves.
        let plain = self.families.strokes.at(place);
        self.cells[place / CELL] = (self.kit.define(self.frame, glyph).unwrap_or(plain), ink);
        self.notches[place / CELL] = self.kit.define(self.frame, notched);
    }

    fn peaks(&mut self) {
        let Some((low, high)) = self.meter.peak else {
            return;
        };
        let origin = self.meter.scale.origin(self.pixels);
        let (low, high) = (self.pixel(low), self.pixel(high));
        for last_filled in [
            (low < origin).then_some(low),
            (high > origin).then(|| high - 1),
        ]
        .into_iter()
        .flatten()
        {
            let place = self.place(last_filled);
            self.cells[place / CELL] = (self.families.strokes.at(place), self.meter.inks.peak);
        }
    }

    fn bar(&mut self, value: f64) {
        let ends = [self.meter.scale.origin(self.pixels), self.pixel(value)];
        let [a, b] = ends.map(|end| if self.upright { self.pixels - end } else { end } as i32);
        let family = self.families.bars;
        for (cell, mut code) in bar::cells(family, a.min(b), a.max(b), self.pixels) {
            if self.meter.hatched {
                let hatched = combine(
                    self.frame.charset[usize::from(code)],
                    HATCH,
                    |bar, hatch| bar & hatch,
                );
                code = self.kit.define(self.frame, hatched).unwrap_or(code);
            } else if code == family.full() {
                code = self.notches[cell].unwrap_or(code);
            }
            self.cells[cell] = (code, self.meter.inks.bar);
        }
    }

    /// Draws an arrow at the end of the track if `value` is off the scale there.
    fn arrow(&mut self, value: f64) {
        let (end, icon) = match (
            self.meter.scale.is_under(value),
            self.meter.scale.is_over(value),
            self.upright,
        ) {
            (true, _, false) => (0, Icon::Left),
            (true, _, true) => (0, Icon::Down),
            (_, true, false) => (self.pixels, Icon::Right),
            (_, true, true) => (self.pixels, Icon::Up),
            _ => return,
        };
        self.cells[self.place(end) / CELL] = (icon.code(), self.meter.inks.bar);
    }
}

const HATCH: Glyph = [0x33, 0x66, 0xcc, 0x99, 0x33, 0x66, 0xcc, 0x99];

/// Returns `glyph` with the hatching that shows a stale value.
pub fn hatched(glyph: Glyph) -> Glyph {
    combine(glyph, HATCH, |pixels, hatch| pixels & hatch)
}

/// Whether `glyph` is a piece of a hatched bar.
pub fn is_hatched(glyph: &Glyph) -> bool {
    combine(*glyph, HATCH, |pixels, hatch| pixels & !hatch) == [0; CELL]
}

fn combine(a: Glyph, b: Glyph, operation: fn(u64, u64) -> u64) -> Glyph {
    operation(u64::from_ne_bytes(a), u64::from_ne_bytes(b)).to_ne_bytes()
}
