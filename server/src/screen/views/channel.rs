//! One channel: its value, its statistics and its trend.

use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::text::{clip, width};
use blockgauge_gauges::theme::{BAR, GOOD};
use blockgauge_gauges::widgets::DigitSize;

use super::Look;
use super::canvas::large_font;
use super::snapshots::with_snapshot;
use super::trend::{self, Lane, Sheet};
use super::words::printable;
use crate::model::bench::{Column, Gauge, Trace, Trend};

/// The `channel/NAME` view.
pub fn channel(look: &Look, gauge: &Gauge, trend: &Trend, blink: bool) -> Frame {
    let trace = Trace {
        gauge: gauge.clone(),
        follows: None,
        columns: Column::widen(&trend.columns, gauge.settings.armed_when.is_some()),
        reach: 0,
    };
    channel_chart(look, Grid::FULL, &trace, &[], trend.span.duration(), blink)
}

/// The same at a column a pixel, with the channel that its setpoint follows `behind` it.
pub(crate) fn channel_chart(
    look: &Look,
    grid: Grid,
    trace: &Trace,
    behind: &[Trace],
    span: Duration,
    blink: bool,
) -> Frame {
    let (mut frame, mut sheet) = (Frame::EMPTY, Sheet::new());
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
            // No row is left for the ends of the scale, so they stand in the top one.
            let range = lane.ends().join(" to ");
            canvas.title(
                if width(&range) + 6 <= grid.columns() {
                    "Trend"
                } else {
                    ""
                },
                &clip(&range, grid.columns()),
            );
            lane.draw(&mut canvas, &mut sheet, row..axis_row);
            return trend::live_axis(&mut canvas, axis_row, span, None);
        }
        let is_labelled = trace.gauge.settings.label.is_some();
        let name = printable(if is_labelled { &trace.gauge.name } else { "" });
        canvas.title(&look.printable_title(), &clip(&name, grid.columns() / 2));
        canvas.statistics(gauge, row);
        if row + 6 < axis_row {
            lane.draw_framed(&mut canvas, &mut sheet, row + 2..axis_row);
            trend::live_axis(&mut canvas, axis_row, span, None);
        }
    });
    sheet.print(&mut frame);
    frame
}
