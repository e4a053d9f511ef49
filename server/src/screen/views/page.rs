//! A page of gauges.

use std::sync::Arc;

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, HOST_ROW};
use blockgauge_gauges::text::write_centered;
use blockgauge_gauges::widgets::{Area, LargeDigits, Meter, Thickness, Wanted};
use serde::Serialize;

use super::canvas::{self, Canvas};
use super::dial::{self, Dial, unit_cells};
use super::heads::{self, Shares};
use super::layout::{self, Block, Layout};
use super::theme::MUTED;
use super::words::{clip, printable};
use super::{Look, PagePlan, channel, columns, labels, large};
use crate::model::bench::Gauge;
use crate::model::config::Style;

/// Where a gauge is on the screen, in pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

/// Draws `gauges`, which are the channels of `plans[index]`, and says where each one is.
pub fn page(
    look: &Look,
    plans: &[PagePlan],
    index: usize,
    gauges: &[Gauge],
    blink: bool,
) -> (Frame, Vec<Region>) {
    let dials = dials(gauges, blink);
    // Gauges come before a broken bench file's message, which the `sources` view always has.
    let beside_error = layout::fit(&dials, canvas::end_row(look));
    let new_canvas = if beside_error.is_some() {
        Canvas::new
    } else {
        Canvas::bare
    };
    let layout = beside_error.or_else(|| layout::fit(&dials, HOST_ROW));
    let mut canvas = new_canvas(
        look,
        layout
            .as_ref()
            .map_or(Thickness::Slim, |layout| layout.density.thickness()),
    );
    canvas.title(
        look.title.as_deref().unwrap_or("Blockgauge"),
        &place(plans, index),
    );
    if gauges.is_empty() {
        write_centered(
            &mut canvas.frame,
            canvas.end_row / 2,
            "No channel on this page yet",
            MUTED,
        );
    }
    let areas = layout
        .map(|layout| draw(&mut canvas, &dials, &layout))
        .unwrap_or_default();
    let region = |(index, area): (usize, Area)| Region::of(&gauges[index], area);
    (canvas.frame, areas.into_iter().map(region).collect())
}

/// The page's name unless that is its number, and its number if there are others.
pub(super) fn place(plans: &[PagePlan], index: usize) -> String {
    let number = (index + 1).to_string();
    let name = plans
        .get(index)
        .filter(|plan| plan.name != number)
        .map(|plan| clip(&printable(&plan.name), 14));
    let count = (plans.len() > 1).then(|| format!("{number}/{}", plans.len()));
    name.into_iter().chain(count).collect::<Vec<_>>().join(" ")
}

/// Columns of one unit and one setting share an automatic range, so that their heights compare.
fn dials(gauges: &[Gauge], blink: bool) -> Vec<Dial<'_>> {
    let wanted: Vec<Wanted> = gauges.iter().map(dial::wanted).collect();
    let kind = |index: usize| {
        let is_column = gauges[index].settings.style == Some(Style::Column);
        is_column.then(|| {
            (
                &gauges[index].unit,
                Wanted {
                    hold: None,
                    ..wanted[index]
                },
            )
        })
    };
    let dial = |(index, gauge)| {
        let mut own: Wanted = wanted[index];
        if kind(index).is_some() {
            let alike = (0..gauges.len()).filter(|&other| kind(other) == kind(index));
            own.hold = dial::span(
                alike
                    .filter_map(|other| wanted[other].hold)
                    .flat_map(<[f64; 2]>::from),
            );
        }
        Dial::new(gauge, own, blink)
    };
    gauges.iter().enumerate().map(dial).collect()
}

/// Returns each gauge's place in `dials` and on the screen.
fn draw(canvas: &mut Canvas, dials: &[Dial], layout: &Layout) -> Vec<(usize, Area)> {
    let has = |wanted: fn(Style) -> bool| dials.iter().any(|dial| wanted(dial.style));
    canvas.kit.prepare(
        &mut canvas.frame,
        has(|style| style == Style::Bar),
        has(|style| style == Style::Column),
    );
    let digits = layout
        .density
        .digits
        .filter(|_| has(|style| style != Style::Column))
        .and_then(|size| canvas.large_digits(size));
    let shares = Shares::of(dials.iter().filter(|dial| dial.style == Style::Bar));
    let whole: Vec<&str> = dials.iter().map(|dial| dial.label.as_str()).collect();
    let mut areas = Vec::with_capacity(dials.len());
    for (block, area) in &layout.blocks {
        match block {
            Block::Bar(index) if layout.density.head_rows == 0 => {
                heads::row(
                    canvas,
                    &dials[*index],
                    &labels::shorten(&whole, *index, shares.label),
                    area.row,
                    shares,
                );
                areas.push((*index, *area));
            }
            Block::Bar(index) => {
                bar(
                    canvas,
                    &dials[*index],
                    |cells| labels::shorten(&whole, *index, cells),
                    digits,
                    layout,
                    *area,
                );
                areas.push((*index, *area));
            }
            Block::Tiles(members) => {
                for (place, &index) in members.iter().enumerate() {
                    let area = Area {
                        row: area.row,
                        height: area.height,
                        ..layout::slot(place, members.len())
                    };
                    let dial = &dials[index];
                    tile(
                        canvas,
                        dial,
                        |cells| labels::shorten(&whole, index, cells),
                        digits,
                        unit_cells(&dial.unit),
                        area,
                    );
                    areas.push((index, area));
                }
            }
            Block::Columns(members) => {
                let upright: Vec<&Dial> = members.iter().map(|&index| &dials[index]).collect();
                areas.extend(
                    members
                        .iter()
                        .copied()
                        .zip(columns::draw(canvas, &upright, *area)),
                );
            }
        }
    }
    if let [only] = dials
        && layout.end_row + 3 <= canvas.end_row
    {
        channel::statistics(canvas, only, layout.end_row + 1);
    }
    areas
}

fn bar(
    canvas: &mut Canvas,
    dial: &Dial,
    label: impl Fn(usize) -> String,
    digits: Option<LargeDigits>,
    layout: &Layout,
    area: Area,
) {
    let density = layout.density;
    let track = Area {
        row: area.row + density.head_rows,
        height: density.bar_rows,
        ..area
    };
    let meter = Meter {
        ticks: density.has_scale,
        ..dial.meter
    };
    meter.draw(&mut canvas.frame, &mut canvas.kit, track);
    if density.has_scale {
        meter.draw_scale(
            &mut canvas.frame,
            Area {
                row: track.rows().end,
                ..area
            },
        );
    }
    let head = Area {
        height: density.head_rows,
        ..area
    };
    match digits {
        Some(digits) if !density.is_stacked() => {
            let room =
                COLUMNS - 1 - layout.unit_room - large::readout_width(dial, digits.size()).max(7);
            large::beside(canvas, dial, &label(room), digits, head, layout.unit_room);
        }
        Some(_) => tile(canvas, dial, label, digits, layout.unit_room, head),
        None => heads::line(
            canvas,
            dial,
            &label(heads::label_room(dial, COLUMNS)),
            head,
            false,
        ),
    }
}

fn tile(
    canvas: &mut Canvas,
    dial: &Dial,
    label: impl Fn(usize) -> String,
    digits: Option<LargeDigits>,
    unit_room: usize,
    area: Area,
) {
    match digits {
        Some(digits) => large::stacked(
            canvas,
            dial,
            &label(area.width - (area.width / 6).max(3)),
            digits,
            area,
            unit_room,
        ),
        None => heads::line(
            canvas,
            dial,
            &label(heads::label_room(dial, area.width)),
            area,
            true,
        ),
    }
}
