//! The `channel/NAME` view: one channel's value, statistics and trend.

use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::text::{clip, width};
use blockgauge_gauges::theme::{BAR, GOOD};
use blockgauge_gauges::widgets::DigitSize;

use super::Look;
use super::canvas::large_font;
use super::plot::PixelLayer;
use super::snapshots::with_snapshot;
use super::trend::{self, Lane};
use super::words::printable;
use crate::model::bench::Trace;

/// Draws the `channel/NAME` view. `behind` has the channel that its setpoint follows, if any.
pub(crate) fn channel(
    look: &Look,
    grid: Grid,
    trace: &Trace,
    behind: &[Trace],
    span: Duration,
    blink: bool,
) -> Frame {
    let (mut frame, mut layer) = (Frame::EMPTY, PixelLayer::new());
    let mut canvas = look.canvas(&mut frame, grid);
    canvas.blink = blink;
    let behind = behind.iter().map(|trace| (trace, GOOD));
    let lane = Lane::new(behind.chain([(trace, BAR)]).collect());
    // The empty rows between the parts, and the size of the readout.
    let (gap, size) = match grid.rows() {
        20.. => (1, Some(DigitSize::Medium)),
        14.. => (0, Some(DigitSize::Small)),
        _ => (0, None),
    };
    let axis_row = canvas.end_row - 1 - gap;
    with_snapshot(&trace.gauge, |gauge| {
        let row = canvas.headline(gauge, 1 + gap, size, &large_font) + gap;
        if size.is_none() {
            // No row is left for the ends of the scale, so they go in the title row.
            let range = lane.ends().join(" to ");
            canvas.title(
                if width(&range) + 6 <= grid.columns() {
                    "Trend"
                } else {
                    ""
                },
                &clip(&range, grid.columns()),
            );
            lane.draw(&mut canvas, &mut layer, row..axis_row);
            return trend::live_axis(&mut canvas, axis_row, span, None);
        }
        let is_labelled = trace.gauge.settings.label.is_some();
        let name = printable(if is_labelled { &trace.gauge.name } else { "" });
        canvas.title(&look.printable_title(), &clip(&name, grid.columns() / 2));
        canvas.statistics(gauge, row);
        if row + 6 < axis_row {
            lane.draw_framed(&mut canvas, &mut layer, row + 2..axis_row);
            trend::live_axis(&mut canvas, axis_row, span, None);
        }
    });
    layer.render(&mut frame);
    frame
}
