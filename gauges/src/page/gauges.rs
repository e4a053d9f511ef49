//! Draws a page of gauges: picks a layout, installs the glyphs that it needs, and draws each block.

use heapless::Vec;

use super::canvas::slot;
use super::heads::{self, RowWidths};
use super::layout::{self, Block, Layout};
use super::view::GaugeView;
use super::{
    Canvas, Fonts, MOST_GAUGES, SPARE_CODES, Snapshot, Style, columns, labels, large, single, span,
};
use crate::Grid;
use crate::text::Line;
use crate::theme::MUTED;
use crate::widgets::{Area, GlyphPool, LargeDigits, Meter, ScaleRequest};

/// Returns a gauge's label, shortened to a number of cells.
type Label<'a> = &'a dyn Fn(usize) -> Line;

impl Canvas<'_> {
    /// Draws `gauges` under the top row, in the most spacious layout that fits. Draws nothing and returns `false` if
    /// none fits.
    ///
    /// `placed` is called with each gauge's index and area. Use a [`Paginator`](super::Paginator) to split gauges into
    /// pages that fit.
    pub fn page(
        &mut self,
        gauges: &[Snapshot],
        fonts: Fonts,
        placed: &mut dyn FnMut(usize, Area),
    ) -> bool {
        if gauges.len() > MOST_GAUGES {
            return false;
        }
        if gauges.is_empty() {
            let whole = "No channel on this page yet";
            let is_wide = self.columns() >= whole.len();
            self.write_centered(
                self.end_row / 2,
                if is_wide { whole } else { "No channel yet" },
                MUTED,
            );
        }
        let view = |gauge| GaugeView::new(gauge, wanted(gauge, gauges, self.grid), self.grid);
        let views: Vec<_, MOST_GAUGES> = gauges.iter().map(view).collect();
        let Some(layout) = layout::fit(&views, self.grid, self.end_row) else {
            return false;
        };
        draw(self, &views, &layout, fonts, placed);
        true
    }
}

/// Returns the range that `gauge` needs. Columns with the same unit and scale settings share an automatic range, so
/// that their heights can be compared.
fn wanted(gauge: &Snapshot, page: &[Snapshot], grid: Grid) -> ScaleRequest {
    let own = gauge.wanted();
    if gauge.style.on(grid) != Style::Column {
        return own;
    }
    let is_alike = |other: &&Snapshot| {
        (other.style, other.unit, other.min, other.max, other.log)
            == (gauge.style, gauge.unit, gauge.min, gauge.max, gauge.log)
    };
    let held = page
        .iter()
        .filter(is_alike)
        .filter_map(|other| other.wanted().hold);
    ScaleRequest {
        hold: span(held.flat_map(<[f64; 2]>::from)),
        ..own
    }
}

fn draw(
    canvas: &mut Canvas,
    views: &[GaugeView],
    layout: &Layout,
    fonts: Fonts,
    placed: &mut dyn FnMut(usize, Area),
) {
    let has = |wanted: fn(Style) -> bool| views.iter().any(|view| wanted(view.style));
    let thickness = layout.density.thickness();
    canvas.kit = GlyphPool::install(&mut canvas.frame.charset, SPARE_CODES.start, thickness);
    canvas.kit.prepare(
        canvas.frame,
        has(|style| style == Style::Bar),
        has(|style| style == Style::Column),
    );
    let size = layout.density.digits;
    let font = size
        .filter(|_| has(|style| style != Style::Column))
        .map(fonts);
    let digits = font
        .as_ref()
        .and_then(|font| font.install(canvas.frame, &mut canvas.kit));
    let bars = views.iter().filter(|view| view.style == Style::Bar);
    let widths = RowWidths::of(bars, canvas.columns());
    let whole: Vec<&str, MOST_GAUGES> = views.iter().map(|view| view.gauge.label).collect();
    for &(ref block, area) in &layout.blocks {
        match *block {
            Block::Bar(index) => {
                let label = |cells| labels::shorten(&whole, index, cells);
                if layout.density.head_rows == 0 {
                    heads::row(
                        canvas,
                        &views[index],
                        &label(widths.label),
                        area.row,
                        widths,
                    );
                } else {
                    bar(canvas, &views[index], &label, digits, layout, area);
                }
                placed(index, area);
            }
            Block::Tiles(ref members) => {
                for (place, &index) in members.iter().enumerate() {
                    let area =
                        slot(place, members.len(), canvas.grid).with_rows(area.row, area.height);
                    let (view, label) =
                        (&views[index], |cells| labels::shorten(&whole, index, cells));
                    tile(canvas, view, &label, digits, view.unit_cells, area);
                    placed(index, area);
                }
            }
            Block::Columns(_) => {
                let members = (0..views.len()).filter(|&index| views[index].style == Style::Column);
                let areas = columns::draw(canvas, members.clone().map(|index| &views[index]), area);
                members
                    .zip(areas)
                    .for_each(|(index, area)| placed(index, area));
            }
        }
    }
    if let [only] = views
        && layout.end_row + 3 <= canvas.end_row
    {
        single::statistics(canvas, only, layout.end_row + 1);
    }
}

/// Draws a horizontal bar with its scale, and with its label and readout above it.
fn bar(
    canvas: &mut Canvas,
    view: &GaugeView,
    label: Label,
    digits: Option<LargeDigits>,
    layout: &Layout,
    area: Area,
) {
    let density = layout.density;
    let track = area.with_rows(area.row + density.head_rows, density.bar_rows);
    let meter = Meter {
        ticks: density.has_scale,
        ..view.meter()
    };
    meter.draw(canvas.frame, &mut canvas.kit, track);
    if density.has_scale {
        meter.draw_scale(canvas.frame, area.with_rows(track.rows().end, 1));
    }
    let head = area.with_rows(area.row, density.head_rows);
    match digits {
        Some(digits) if !density.is_stacked() => {
            let room = area.width
                - 1
                - layout.unit_room
                - large::readout_width(view, digits.size()).max(7);
            large::beside(canvas, view, &label(room), digits, head, layout.unit_room);
        }
        Some(_) => tile(canvas, view, label, digits, layout.unit_room, head),
        None => line(canvas, view, label, head, false),
    }
}

/// Draws a label and a readout without a bar: in large `digits` if there are any, and otherwise on one line.
fn tile(
    canvas: &mut Canvas,
    view: &GaugeView,
    label: Label,
    digits: Option<LargeDigits>,
    unit_room: usize,
    area: Area,
) {
    match digits {
        Some(digits) => {
            let label = label(area.width - (area.width / 6).max(3));
            large::stacked(canvas, view, &label, digits, area, unit_room);
        }
        None => line(canvas, view, label, area, true),
    }
}

/// Draws a heading on one line, with the label shortened to the room that is left for it.
fn line(canvas: &mut Canvas, view: &GaugeView, label: Label, area: Area, dotted: bool) {
    let label = label(heads::label_room(view, area.width, canvas.grid));
    heads::line(canvas, view, &label, area, dotted);
}
