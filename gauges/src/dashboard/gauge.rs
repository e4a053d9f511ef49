//! A single gauge as an embedded-graphics `Drawable`, for programs that lay out their own display.

use core::marker::PhantomData;

use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::Channel;
use crate::frame::{CELL, COLUMNS, Frame};
use crate::page::{Canvas, SPARE_CODES, Snapshot};
use crate::widgets::{GlyphPool, Thickness};
use crate::{Grid, Moment, Quality, Theme, raster, theme};

/// The rows of cells that a gauge takes: label and readout, bar, and scale.
const ROWS: usize = 3;

/// A label and a readout over a horizontal bar and its scale: 24 pixels high, and 128 to 320 wide.
///
/// It paints its whole bounding box, so drawing it again replaces the old picture. Drawing puts a whole frame on the
/// stack.
///
/// ```
/// use blockgauge_gauges::{Channel, Gauge};
/// use embedded_graphics::prelude::*;
/// # let mut display = blockgauge_gauges::raster::Plot(|_, _, _| {});
///
/// const FUEL: Channel = Channel::new("Fuel").unit("%").warn_low(15.0);
/// Gauge::new(&FUEL, 62.0).at(Point::new(10, 37)).width(200).draw(&mut display)?;
/// # Ok::<(), core::convert::Infallible>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Gauge<'a, C> {
    snapshot: Snapshot<'a>,
    blink: bool,
    top_left: Point,
    columns: usize,
    theme: Theme,
    color: PhantomData<C>,
}

impl<'a, C> Gauge<'a, C> {
    /// Creates a gauge for one raw value, which is judged alone. [`Dashboard::gauge`](crate::Dashboard::gauge) returns
    /// one with peaks, age and alarm state.
    pub fn new(channel: &'a Channel, raw: f64) -> Self {
        let (value, mut judge) = (channel.value_of(raw), channel.judge());
        if let Some(value) = value {
            judge.judge(value, Moment::START);
            judge.trip_due(Moment(u64::MAX));
        }
        let snapshot = Snapshot {
            quality: value.map_or(Quality::Fault, |_| Quality::Good),
            value,
            bar: value,
            level: judge.tripped().map(|condition| condition.level),
            ..channel.snapshot()
        };
        Self::of(snapshot, true)
    }

    pub(super) fn of(snapshot: Snapshot<'a>, blink: bool) -> Self {
        Self {
            snapshot,
            blink,
            top_left: Point::zero(),
            columns: Grid::SMALLEST.columns(),
            theme: Theme::Bench,
            color: PhantomData,
        }
    }

    /// Moves the gauge's top left corner to any pixel.
    pub fn at(self, top_left: Point) -> Self {
        Self { top_left, ..self }
    }

    /// Sets the width in pixels, which is rounded down to a multiple of 8 and clamped to between 128 and 320.
    pub fn width(self, pixels: u32) -> Self {
        let columns = (pixels as usize / CELL).clamp(Grid::SMALLEST.columns(), COLUMNS);
        Self { columns, ..self }
    }

    /// Sets the colour theme.
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }
}

impl<C> Dimensions for Gauge<'_, C> {
    fn bounding_box(&self) -> Rectangle {
        let cells = Size::new(self.columns as u32, ROWS as u32);
        Rectangle::new(self.top_left, cells * CELL as u32)
    }
}

impl<C: PixelColor + From<Rgb888>> Drawable for Gauge<'_, C> {
    type Color = C;
    type Output = ();

    fn draw<D: DrawTarget<Color = C>>(&self, target: &mut D) -> Result<(), D::Error> {
        let mut frame = Frame::EMPTY;
        let grid = Grid::new(self.columns, Grid::SMALLEST.rows()).unwrap_or(Grid::SMALLEST);
        let mut canvas = Canvas::new(&mut frame, grid, self.theme);
        canvas.blink = self.blink;
        canvas.kit = GlyphPool::install(
            &mut canvas.frame.charset,
            SPARE_CODES.start,
            Thickness::Thick,
        );
        canvas.lone_gauge(&self.snapshot);
        theme::adapt_to::<C>(&mut frame);
        let target = &mut target.translated(self.top_left);
        raster::draw_corner(&frame, self.columns, ROWS, target)
    }
}
