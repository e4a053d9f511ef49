//! A channel's history: a column of cells for each stretch of time.

use super::{Icon, Inks, Kit, Marks, Scale, readout};
use crate::frame::{CELL, COLUMNS, Frame, Glyph};
use crate::glyphs::grid;
use crate::{bar, text};

/// The lowest and highest sample of each of 40 stretches of time, across the whole screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// The values that its height spans.
    pub scale: Scale,
    /// Oldest first; `None` stays empty.
    pub columns: [Option<(f64, f64)>; COLUMNS],
    /// Drawn as lines behind the columns.
    pub marks: Marks,
    /// Its colours.
    pub inks: Inks,
    /// The colours of a column that passes a warning limit, and an alarm limit.
    pub tripped_inks: [u8; 2],
}

impl Plot {
    /// The codes that it needs to have reserved, and redefines for each frame.
    pub const CODES: u8 = COLUMNS as u8;

    /// Draws it in `height` rows from `row` on, with the [`Self::CODES`] codes from `first_code` on.
    pub fn draw(
        &self,
        frame: &mut Frame,
        kit: &mut Kit,
        first_code: u8,
        row: usize,
        height: usize,
    ) {
        let Some(families) = kit.upright(frame) else {
            return;
        };
        let pixels = height.max(1) * CELL;
        let y = |value: f64| row * CELL + pixels - 1 - self.scale.pixel(value, pixels - 1);
        let on_scale = |value: f64| !self.scale.is_under(value) && !self.scale.is_over(value);

        let ends = [self.scale.min(), self.scale.max()];
        let ticks = self.scale.ticks();
        let every = (ticks.len() + 1).div_ceil(height.max(3) / 3 + 1);
        let is_clear_of_ends = |tick: &&f64| {
            ends.iter()
                .all(|&end| (y(end) / CELL).abs_diff(y(**tick) / CELL) > 1)
        };
        let ticks = ticks
            .iter()
            .skip(every - 1)
            .step_by(every)
            .filter(is_clear_of_ends)
            .chain(&ends);
        let mut line = |row: usize, glyph: Glyph, ink: u8| {
            if let Some(code) = kit.define(frame, glyph) {
                (0..COLUMNS).for_each(|column| frame.put(column, row, code, ink));
            }
        };
        let dotted = ticks.clone().map(|&tick| (tick, self.inks.track));
        let setpoint = self
            .marks
            .setpoint
            .map(|setpoint| (setpoint, self.inks.setpoint));
        for (value, ink) in dotted.chain(setpoint).filter(|line| on_scale(line.0)) {
            line(y(value) / CELL, grid(0x88, 0x80 >> (y(value) % CELL)), ink);
        }
        let limits = || {
            self.marks
                .limits(self.inks)
                .filter(|limit| on_scale(limit.0))
                .map(|(limit, ink, _)| (y(limit), ink))
        };
        for (at, ink) in limits() {
            // Limits in one row of cells share its glyph, and the alarm's colour.
            let in_row = limits().filter(|(other, _)| other / CELL == at / CELL);
            line(
                at / CELL,
                grid(
                    0xf0,
                    in_row.fold(0, |rows, (other, _)| rows | 0x80 >> (other % CELL)),
                ),
                ink,
            );
        }
        for &tick in ticks {
            let (label, label_row) = (readout::tick(tick, self.scale), y(tick) / CELL);
            let covers =
                |&(low, high): &(f64, f64)| (y(high) / CELL..=y(low) / CELL).contains(&label_row);
            if !self.columns[..label.len()].iter().flatten().any(covers) {
                text::write(frame, 0, label_row, &label, self.inks.scale);
            }
        }

        for (column, extent) in self.columns.iter().enumerate() {
            let Some((low, high)) = *extent else { continue };
            let (top, bottom) = (y(high).min(y(low)), y(low));
            let ink = self.ink(low, high);
            if top / CELL == bottom / CELL {
                // No fixed glyph floats inside a cell, so the column has one of its own.
                let code = first_code + column as u8;
                frame.charset[usize::from(code)] =
                    grid(0xff, (0xff >> (top % CELL)) & (0xff << (7 - bottom % CELL)));
                frame.put(column, top / CELL, code, ink);
            } else {
                bar::run_down(
                    frame,
                    &families.bars,
                    column,
                    top as i32,
                    bottom as i32 + 1,
                    ink,
                );
            }
            if self.scale.is_over(high) {
                frame.put(column, top / CELL, Icon::Up.code(), ink);
            }
            if self.scale.is_under(low) {
                frame.put(column, bottom / CELL, Icon::Down.code(), ink);
            }
        }
    }

    fn ink(&self, low: f64, high: f64) -> u8 {
        let [warning, alarm] = self.tripped_inks;
        self.marks
            .limits(Inks {
                warning,
                alarm,
                ..self.inks
            })
            .filter(|&(limit, _, is_high)| if is_high { high > limit } else { low < limit })
            .last()
            .map_or(self.inks.bar, |(_, ink, _)| ink)
    }
}
