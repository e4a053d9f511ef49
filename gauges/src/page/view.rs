//! A gauge's presentation: the scale, number format, colour and widths that follow from its snapshot. They are computed
//! once, and shared by every layout that is tried.

use super::badges::{self, Badges};
use super::{Snapshot, Style};
use crate::text::{Line, clip, width};
use crate::theme::{self, BAR, FAULT, GOOD, STALE, STRONG};
use crate::widgets::readout::{Digits, Format, LEAST_WIDTH};
use crate::widgets::{Icon, Inks, Meter, Scale, ScaleRequest};
use crate::{Grid, Level, Quality};

/// The most cells that a number, a state's name and a unit are given.
const MOST_DIGITS: usize = 12;
const MOST_STATE: usize = 12;
const MOST_UNIT: usize = 10;

/// A snapshot together with what is derived from it for drawing.
pub(super) struct GaugeView<'a> {
    pub gauge: &'a Snapshot<'a>,
    pub style: Style,
    pub scale: Scale,
    pub format: Format,
    /// The colour of the readout.
    pub color: u8,
    /// The cells that the unit takes, with the space before it.
    pub unit_cells: usize,
    /// The cells that the readout needs anywhere in the range, so that a layout need not follow the value.
    pub widest: usize,
}

/// A readout without its unit.
pub(super) enum Reading {
    Number(Digits),
    /// A state's name, or why there is no number.
    Word(Line),
}

impl Reading {
    pub fn text(&self) -> &str {
        match self {
            Self::Number(digits) => digits,
            Self::Word(word) => word,
        }
    }
}

impl<'a> GaugeView<'a> {
    pub fn new(gauge: &'a Snapshot<'a>, wanted: ScaleRequest, grid: Grid) -> Self {
        let scale = Scale::choose(wanted);
        let format = Format::choose(scale, gauge.decimals, gauge.whole_numbers);
        let numbers = [scale.min(), scale.max()].map(|end| format.write(end, MOST_DIGITS).len());
        let states = gauge
            .states
            .iter()
            .map(|(_, name)| width(name).min(MOST_STATE));
        Self {
            gauge,
            style: gauge.style.on(grid),
            scale,
            format,
            color: match gauge.quality {
                Quality::Stale => STALE,
                Quality::Fault => FAULT,
                Quality::Good => gauge.level.map_or(STRONG, Level::color),
            },
            unit_cells: match width(gauge.unit) {
                0 => 0,
                cells => 1 + cells.min(MOST_UNIT).min(grid.columns() / 3),
            },
            widest: states.chain(numbers).fold(3, usize::max),
        }
    }

    /// Creates a view that is a horizontal bar, whatever the gauge's own style is.
    pub fn plain(gauge: &'a Snapshot<'a>, grid: Grid) -> Self {
        Self {
            style: Style::Bar,
            ..Self::new(gauge, gauge.wanted(), grid)
        }
    }

    /// Returns the unit, shortened so that it and the space before it fit in `room` cells.
    pub fn unit(&self, room: usize) -> Line {
        clip(self.gauge.unit, room.min(self.unit_cells).saturating_sub(1))
    }

    pub fn meter(&self) -> Meter {
        let gauge = self.gauge;
        Meter {
            value: gauge.bar,
            peak: gauge.peak.filter(|_| gauge.quality == Quality::Good),
            marks: gauge.marks,
            band: gauge.band,
            hatched: gauge.quality == Quality::Stale,
            inks: Inks {
                bar: if self.color == STRONG {
                    BAR
                } else {
                    self.color
                },
                ..gauge.inks()
            },
            ..Meter::new(self.scale)
        }
    }

    pub fn badges(&self, blink: bool) -> Badges {
        badges::of(
            self.gauge,
            (self.style != Style::Lamp).then_some(self.scale),
            blink,
        )
    }

    /// Formats the readout in at most `cells`. A value below [`LEAST_WIDTH`] counts as that width.
    pub fn reading(&self, cells: usize) -> Reading {
        let cells = cells.max(LEAST_WIDTH);
        // States are looked up by the last sample and not by the smoothed readout, which could lie between two states.
        let named = |value: f64| {
            self.gauge
                .states
                .iter()
                .find(|(state, _)| *state as f64 == value)
        };
        match (self.gauge.value, self.gauge.readout) {
            _ if self.gauge.quality == Quality::Fault => Reading::Word(clip("FAULT", cells)),
            (Some(value), _) if let Some((_, name)) = named(value) => {
                Reading::Word(clip(name, cells.min(MOST_STATE)))
            }
            (Some(_), _) if self.style == Style::Lamp => {
                Reading::Word(clip(if self.is_lit() { "ON" } else { "OFF" }, cells))
            }
            (Some(value), readout) => Reading::Number(
                self.format
                    .write(readout.unwrap_or(value), cells.min(MOST_DIGITS)),
            ),
            (None, _) => Reading::Word(clip("--", cells)),
        }
    }

    /// Whether the gauge is on when it is drawn as a lamp.
    pub fn is_lit(&self) -> bool {
        self.gauge.value.is_some_and(|value| value != 0.0)
    }

    /// Returns the gauge's icon when it is drawn as a small lamp.
    pub fn lamp_icon(&self) -> Icon {
        if self.is_lit() { Icon::On } else { Icon::Off }
    }

    /// Returns the gauge's colour when it is drawn as a lamp.
    pub fn lamp_color(&self) -> u8 {
        match self.color {
            STRONG if self.is_lit() => GOOD,
            STRONG => theme::MUTED,
            color => color,
        }
    }
}
