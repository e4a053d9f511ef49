//! A page of gauges.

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

/// Draws a page of `gauges`, and returns where each one is. `place` is all the plans and this page's index among
/// them.
pub fn page(
    look: &Look,
    grid: Grid,
    place: (&[PagePlan], usize),
    gauges: &[Gauge],
    blink: bool,
) -> (Frame, Vec<Region>) {
    let (mut frame, mut regions) = (Frame::EMPTY, Vec::new());
    with_snapshots(gauges.iter(), |snapshots| {
        let mut draw = |mut canvas: Canvas| {
            canvas.blink = blink;
            title(&mut canvas, look, place);
            canvas.page(snapshots, &large_font, &mut |index, area| {
                regions.push(Region::of(&gauges[index], area))
            })
        };
        // If the gauges do not fit above a broken bench file's error, that is left out. The `sources` view always
        // shows it.
        if !draw(look.canvas(&mut frame, grid)) {
            draw(Canvas::new(&mut frame, grid, look.theme));
        }
    });
    (frame, regions)
}

/// Draws the title row, with the page's name unless that is just its number.
pub(super) fn title(canvas: &mut Canvas, look: &Look, (plans, index): (&[PagePlan], usize)) {
    let name = plans.get(index).map(|plan| printable(&plan.name));
    let name = name.filter(|name| *name != (index + 1).to_string());
    if look.is_tile {
        let name = name.unwrap_or_else(|| format!("Page {}", index + 1));
        return canvas.title(&name, "");
    }
    canvas.page_title(
        &look.printable_title(),
        &name.unwrap_or_default(),
        index,
        plans.len(),
    );
}
