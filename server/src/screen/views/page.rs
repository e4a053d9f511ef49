//! A page of gauges, and what every kind of page is drawn with.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{CELL, Frame};
use blockgauge_gauges::page::Canvas;
use blockgauge_gauges::widgets::Area;
use serde::Serialize;
use ts_rs::TS;

use super::canvas::large_font;
use super::snapshots::with_snapshots;
use super::words::printable;
use super::{Look, PagePlan};
use crate::model::bench::Gauge;

/// Where a gauge is on the screen, in pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Region {
    /// The channel's name.
    pub channel: Arc<str>,
    /// The left edge.
    pub x: usize,
    /// The top edge.
    pub y: usize,
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
}

impl Region {
    pub(super) fn of(gauge: &Gauge, area: Area) -> Self {
        Self {
            channel: gauge.name.clone(),
            x: area.column * CELL,
            y: area.row * CELL,
            width: area.width * CELL,
            height: area.height * CELL,
        }
    }
}

/// What a page of any kind is drawn with.
#[derive(Clone, Copy)]
pub struct PageContext<'a> {
    /// The bench's title, theme and font.
    pub look: &'a Look,
    /// The size to draw at.
    pub grid: Grid,
    /// All the pages, which the title row counts.
    pub plans: &'a [PagePlan],
    /// This page's index in `plans`.
    pub index: usize,
    /// Whether what blinks is lit.
    pub blink: bool,
    /// Whether it is a tile of a wall, whose title is its page's name.
    pub is_tile: bool,
}

impl<'a> PageContext<'a> {
    /// Returns the context of a page that has no name and no neighbours.
    pub fn new(look: &'a Look, grid: Grid) -> Self {
        Self {
            look,
            grid,
            plans: &[],
            index: 0,
            blink: true,
            is_tile: false,
        }
    }

    /// Returns a canvas on `frame` that has the title row.
    pub(super) fn canvas<'f>(&self, frame: &'f mut Frame) -> Canvas<'f> {
        self.with_title(self.look.canvas(frame, self.grid))
    }

    /// Draws the title row, with the page's name unless that is just its number.
    fn with_title<'f>(&self, mut canvas: Canvas<'f>) -> Canvas<'f> {
        canvas.blink = self.blink;
        let number = self.index + 1;
        let name = self.plans.get(self.index).map(|plan| printable(&plan.name));
        let name = name.filter(|name| *name != number.to_string());
        if self.is_tile {
            canvas.title(&name.unwrap_or_else(|| format!("Page {number}")), "");
        } else {
            let (title, name) = (self.look.printable_title(), name.unwrap_or_default());
            canvas.page_title(&title, &name, self.index, self.plans.len());
        }
        canvas
    }
}

/// Draws a page of `gauges`, and returns where each one is.
pub fn page(context: PageContext, gauges: &[Gauge]) -> (Frame, Vec<Region>) {
    let (mut frame, mut regions) = (Frame::EMPTY, Vec::new());
    with_snapshots(gauges.iter(), |snapshots| {
        let mut draw = |mut canvas: Canvas| {
            canvas.page(snapshots, &large_font, &mut |index, area| {
                regions.push(Region::of(&gauges[index], area))
            })
        };
        // If the gauges do not fit above a broken bench file's error, that is left out. The `sources` view always
        // shows it.
        if !draw(context.canvas(&mut frame)) {
            let whole = Canvas::new(&mut frame, context.grid, context.look.theme);
            draw(context.with_title(whole));
        }
    });
    (frame, regions)
}
