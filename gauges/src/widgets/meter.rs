//! A bar on its track, level or upright, with its peaks, limits and setpoint.

use super::kit::{BARS, STROKES, TRACK, UPRIGHT_BARS};
use super::{Area, Icon, Kit, Scale, Thickness, readout};
use crate::frame::{AMBER, CELL, COLUMNS, Frame, Glyph, RED, TEXT};
use crate::glyphs::{SLIM, grid};
use crate::{bar, text};

/// The palette indexes of a meter's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inks {
    /// The bar.
    pub bar: u8,
    /// The track's dots.
    pub track: u8,
    /// Ticks and their labels.
    pub scale: u8,
    /// The peak marks.
    pub peak: u8,
    /// The setpoint's mark.
    pub setpoint: u8,
    /// Warning limits, and the track beyond them.
    pub warning: u8,
    /// Alarm limits, and the track beyond them.
    pub alarm: u8,
}

impl Inks {
    /// The colours that every scene has.
    pub const PLAIN: Self = Self {
        bar: TEXT,
        track: TEXT,
        scale: TEXT,
        peak: TEXT,
        setpoint: TEXT,
        warning: AMBER,
        alarm: RED,
    };
}

/// The values that are marked along a track.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marks {
    /// Alarms below this.
    pub alarm_low: Option<f64>,
    /// Warns below this.
    pub warn_low: Option<f64>,
    /// Warns above this.
    pub warn_high: Option<f64>,
    /// Alarms above this.
    pub alarm_high: Option<f64>,
    /// The wanted value.
    pub setpoint: Option<f64>,
}

impl Marks {
    /// Each limit with its ink and whether it is a high one, warnings first.
    pub(super) fn limits(self, inks: Inks) -> impl Iterator<Item = (f64, u8, bool)> {
        [
            (self.warn_low, inks.warning, false),
            (self.warn_high, inks.warning, true),
            (self.alarm_low, inks.alarm, false),
            (self.alarm_high, inks.alarm, true),
        ]
        .into_iter()
        .filter_map(|(limit, ink, high)| Some((limit?, ink, high)))
    }
}

/// One value on its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meter {
    /// The range, before it is widened to put zero on a cell's edge.
    pub scale: Scale,
    /// Where the bar ends; `None` leaves the track empty.
    pub value: Option<f64>,
    /// Where the low and the high peak mark stand.
    pub peak: Option<(f64, f64)>,
    /// Limits and the setpoint.
    pub marks: Marks,
    /// Whether the bar is hatched, as an old value's is.
    pub hatched: bool,
    /// Whether the track has the scale's ticks.
    pub ticks: bool,
    /// Its colours.
    pub inks: Inks,
}

impl Meter {
    /// An empty track in plain colours.
    pub fn new(scale: Scale) -> Self {
        Self {
            scale,
            value: None,
            peak: None,
            marks: Marks::default(),
            hatched: false,
            ticks: false,
            inks: Inks::PLAIN,
        }
    }

    /// Draws it across `area`, growing to the right.
    pub fn draw(&self, frame: &mut Frame, kit: &mut Kit, area: Area) {
        for row in area.rows() {
            let ticks = self.ticks && row + 1 == area.rows().end;
            if ticks || row == area.row {
                let strip = Strip::draw(Self { ticks, ..*self }, frame, kit, area.width, false);
                for (column, (code, ink)) in area.columns().zip(strip) {
                    (row..area.rows().end).for_each(|row| frame.put(column, row, code, ink));
                }
            }
        }
    }

    /// Draws it as a column in `area`, growing upward.
    pub fn draw_upright(&self, frame: &mut Frame, kit: &mut Kit, area: Area) {
        let strip = Strip::draw(*self, frame, kit, area.height, true);
        for (row, (code, ink)) in area.rows().zip(strip) {
            area.columns()
                .for_each(|column| frame.put(column, row, code, ink));
        }
    }

    /// Labels the ends, zero, and the other ticks that have room, in the first row of `area`.
    pub fn draw_scale(&self, frame: &mut Frame, area: Area) {
        let cells = area.width.min(COLUMNS);
        let scale = self.scale.with_zero_on_edge(cells);
        let ticks = scale.ticks();
        let zero = ticks.iter().filter(|tick| **tick == 0.0);
        // Every so many decades, so that the labels of a long scale stay evenly spread.
        let every = if scale.is_log() {
            (ticks.len() + 1).div_ceil(7)
        } else {
            1
        };
        let others = ticks.iter().skip(every - 1).step_by(every);
        let mut taken = 0_u64;
        for &value in [scale.min(), scale.max()].iter().chain(zero).chain(others) {
            let label = readout::tick(value, scale);
            let Some(last_start) = cells.checked_sub(label.len()) else {
                continue;
            };
            let middle = scale.pixel(value, cells * CELL) + CELL / 2;
            let start = (middle.saturating_sub(label.len() * CELL / 2) / CELL).min(last_start);
            let wanted = ((1 << label.len()) - 1) << start;
            if taken & wanted == 0 {
                taken |= wanted << 1 | wanted | wanted >> 1;
                text::write(
                    frame,
                    area.column + start,
                    area.row,
                    &label,
                    self.inks.scale,
                );
            }
        }
    }
}

/// One line of a meter's cells while it is built, from the left or from the top.
struct Strip<'a> {
    meter: Meter,
    frame: &'a mut Frame,
    kit: &'a mut Kit,
    upright: bool,
    pixels: usize,
    cells: [(u8, u8); COLUMNS],
    /// For each marked cell, the code of a full bar with the mark cut out.
    notches: [Option<u8>; COLUMNS],
}

impl<'a> Strip<'a> {
    fn draw(
        meter: Meter,
        frame: &'a mut Frame,
        kit: &'a mut Kit,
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

    /// The screen's pixel for one that is counted from the scale's low end.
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

    fn full(&self) -> u8 {
        if self.upright {
            UPRIGHT_BARS.full()
        } else {
            BARS.full()
        }
    }

    /// A glyph from masks along and across the track.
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
            let edge = self.pixel(limit);
            for middle in (CELL / 2..self.pixels)
                .step_by(CELL)
                .filter(|&middle| (middle >= edge) == high)
            {
                self.cells[self.place(middle) / CELL].1 = ink;
            }
        }
        let slim = !self.upright && self.kit.thickness() == Thickness::Slim;
        for &tick in if ticks {
            scale.ticks()
        } else {
            Default::default()
        }
        .iter()
        {
            let place = self.place(self.pixel(tick));
            let glyph = self.glyph(0x80 >> (place % CELL), if slim { 0x1c } else { 0x0f });
            if let Some(code) = self.kit.define(self.frame, glyph) {
                self.cells[place / CELL] = (code, inks.scale);
            }
        }
        for (limit, ink, _) in marks.limits(inks) {
            self.mark(limit, ink, if slim { SLIM & !0x10 } else { 0xee }, 0);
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
        let along = 0x80 >> (place % CELL);
        let glyph = combine(
            self.glyph(along, across),
            self.glyph(along << 1 | along >> 1, beside),
            |a, b| a | b,
        );
        let notched = combine(
            self.frame.charset[usize::from(self.full())],
            glyph,
            |bar, mark| bar & !mark,
        );
        // Both are defined wherever the bar is, so that no code changes as it moves.
        let plain = if self.upright {
            Icon::Rule.code()
        } else {
            STROKES.at(place)
        };
        self.cells[place / CELL] = (self.kit.define(self.frame, glyph).unwrap_or(plain), ink);
        self.notches[place / CELL] = self.kit.define(self.frame, notched);
    }

    fn peaks(&mut self) {
        let strokes = if self.upright {
            self.kit.level_strokes(self.frame)
        } else {
            Some(STROKES)
        };
        let (Some((low, high)), Some(strokes)) = (self.meter.peak, strokes) else {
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
            self.cells[place / CELL] = (strokes.at(place), self.meter.inks.peak);
        }
    }

    fn bar(&mut self, value: f64) {
        let ends = [self.meter.scale.origin(self.pixels), self.pixel(value)];
        let [a, b] = ends.map(|end| if self.upright { self.pixels - end } else { end } as i32);
        let family = if self.upright { UPRIGHT_BARS } else { BARS };
        for (cell, mut code) in bar::cells(family, a.min(b), a.max(b), self.pixels) {
            if self.meter.hatched {
                let hatched = combine(
                    self.frame.charset[usize::from(code)],
                    HATCH,
                    |bar, hatch| bar & hatch,
                );
                code = self.kit.define(self.frame, hatched).unwrap_or(code);
            } else if code == self.full() {
                code = self.notches[cell].unwrap_or(code);
            }
            self.cells[cell] = (code, self.meter.inks.bar);
        }
    }

    /// Tips the end that `value` is off with an arrow.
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

/// Whether `glyph` is a piece of a hatched bar.
pub fn is_hatched(glyph: &Glyph) -> bool {
    combine(*glyph, HATCH, |pixels, hatch| pixels & !hatch) == [0; CELL]
}

fn combine(a: Glyph, b: Glyph, operation: fn(u8, u8) -> u8) -> Glyph {
    core::array::from_fn(|y| operation(a[y], b[y]))
}
