//! The lander's four instruments, which are drawn with the gauge widgets.

use core::fmt::Write;

use crate::frame::{AMBER, Frame, RED, TEXT};
use crate::games::STEPS_PER_SECOND;
use crate::games::lander::{PIXEL, Readings, TANK, color};
use crate::text;
use crate::widgets::{Area, GlyphPool, Inks, Marks, Meter, Scale, Thickness};

const FIRST_CODE: u8 = 192;
const LABEL_CELLS: usize = 7;
const BAR_CELLS: usize = 8;
const VALUE_CELLS: usize = 4;
const LOW_FUEL: i32 = 20;

struct Instrument {
    label: &'static str,
    /// Its first column, and its row.
    place: (usize, usize),
    value: i32,
    range: (i32, i32),
    marks: Marks,
    color: u8,
}

/// Draws the instruments in rows 1 and 2. Speeds are in pixels a second, and green while they are safe to land at.
pub fn draw(frame: &mut Frame, readings: Readings) {
    let Readings {
        fuel,
        height,
        sink,
        drift,
        difficulty,
    } = readings;
    let per_second = |speed: i32| speed * STEPS_PER_SECOND as i32 / PIXEL;
    let limit = |speed: i32| Some(f64::from(per_second(speed)));
    let verdict = |is_safe: bool| if is_safe { color::GREEN } else { RED };
    // Rounded up, so that it reads 0 only when the tank is empty.
    let percent = (100 * fuel + TANK - 1) / TANK;
    let instruments = [
        Instrument {
            label: "FUEL",
            place: (0, 1),
            value: percent,
            range: (0, 100),
            marks: Marks {
                warn_low: Some(LOW_FUEL.into()),
                ..Marks::default()
            },
            color: if percent < LOW_FUEL {
                AMBER
            } else {
                color::CYAN
            },
        },
        Instrument {
            label: "HEIGHT",
            place: (0, 2),
            value: height,
            range: (0, 140),
            marks: Marks::default(),
            color: color::CYAN,
        },
        Instrument {
            label: "SINK",
            place: (21, 1),
            value: per_second(sink),
            range: (-80, 80),
            marks: Marks {
                alarm_high: limit(difficulty.sink_limit),
                ..Marks::default()
            },
            color: verdict(sink < difficulty.sink_limit),
        },
        Instrument {
            label: "DRIFT",
            place: (21, 2),
            value: per_second(drift),
            range: (-80, 80),
            marks: Marks {
                alarm_low: limit(-difficulty.drift_limit),
                alarm_high: limit(difficulty.drift_limit),
                ..Marks::default()
            },
            color: verdict(drift.abs() < difficulty.drift_limit),
        },
    ];
    let mut kit = GlyphPool::install(&mut frame.charset, FIRST_CODE, Thickness::Slim);
    for instrument in instruments {
        instrument.draw(frame, &mut kit);
    }
}

impl Instrument {
    fn draw(self, frame: &mut Frame, kit: &mut GlyphPool) {
        let (first, row) = self.place;
        let column = first + LABEL_CELLS;
        text::write(frame, first, row, self.label, color::RIDGE);
        let meter = Meter {
            value: Some(self.value.into()),
            marks: self.marks,
            inks: Inks {
                bar: self.color,
                track: color::DIM,
                ..Inks::PLAIN
            },
            ..Meter::new(Scale::linear(self.range.0.into(), self.range.1.into()))
        };
        meter.draw(
            frame,
            kit,
            Area {
                column,
                row,
                width: BAR_CELLS,
                height: 1,
            },
        );
        let mut digits = heapless::String::<VALUE_CELLS>::new();
        if write!(digits, "{}", self.value).is_ok() {
            text::write_right(frame, column + BAR_CELLS + VALUE_CELLS, row, &digits, TEXT);
        }
    }
}
