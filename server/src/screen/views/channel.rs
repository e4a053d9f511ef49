//! One channel: its value, its statistics and its trend.

use std::time::Duration;

use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::widgets::{Area, DigitSize, Thickness, readout};

use super::canvas::Canvas;
use super::dial::{self, Dial, unit_cells};
use super::theme::{BAR, GOOD, MUTED, TEXT};
use super::trend::{self, Lane, Sheet};
use super::words::{clip, number, printable};
use super::{Look, heads, labels, large};
use crate::model::bench::{Column, Gauge, Trace, Trend};
use crate::model::config::Style;

/// The rows of the value and its statistics, under the title.
const HEAD_ROWS: usize = 8;

/// The `channel/NAME` view.
pub fn channel(look: &Look, gauge: &Gauge, trend: &Trend, blink: bool) -> Frame {
    let trace = Trace {
        gauge: gauge.clone(),
        follows: None,
        columns: Column::widen(&trend.columns, gauge.settings.armed_when.is_some()),
        reach: 0,
    };
    channel_chart(look, &trace, &[], trend.span.duration(), blink)
}

/// The same at a column a pixel, with the channel that its setpoint follows `behind` it.
pub(crate) fn channel_chart(
    look: &Look,
    trace: &Trace,
    behind: &[Trace],
    span: Duration,
    blink: bool,
) -> Frame {
    let gauge = &trace.gauge;
    let mut canvas = Canvas::new(look, Thickness::Slim);
    let dial = Dial {
        style: Style::Bar,
        ..Dial::new(gauge, dial::wanted(gauge), blink)
    };
    let name = if gauge.settings.label.is_some() {
        clip(&printable(&gauge.name), 20)
    } else {
        String::new()
    };
    canvas.title(look.title.as_deref().unwrap_or("Blockgauge"), &name);

    let head = Area {
        column: 0,
        row: 2,
        width: COLUMNS,
        height: 3,
    };
    let unit_room = unit_cells(&dial.unit);
    match canvas.large_digits(DigitSize::Medium) {
        Some(digits) => {
            let room = (COLUMNS - 1 - unit_room)
                .saturating_sub(large::readout_width(&dial, digits.size()).max(7))
                .max(8);
            large::beside(
                &mut canvas,
                &dial,
                &labels::shorten(&[&dial.label], 0, room),
                digits,
                head,
                unit_room,
            );
        }
        None => heads::line(
            &mut canvas,
            &dial,
            &clip(&dial.label, heads::label_room(&dial, COLUMNS)),
            head,
            false,
        ),
    }
    statistics(&mut canvas, &dial, 6);

    let (mut sheet, axis_row) = (Sheet::new(), canvas.end_row - 2);
    if HEAD_ROWS + 4 < axis_row {
        let behind = behind.iter().map(|trace| (trace, GOOD));
        let lane = Lane::new(behind.chain([(trace, BAR)]).collect());
        lane.draw_framed(&mut canvas, &mut sheet, HEAD_ROWS..axis_row);
        trend::live_axis(&mut canvas, axis_row, span, None);
    }
    sheet.print(&mut canvas.frame);
    canvas.frame
}

/// The lowest, mean and highest value and the rate, in `row` and the next.
pub(super) fn statistics(canvas: &mut Canvas, dial: &Dial, row: usize) {
    let gauge = dial.gauge;
    let written = |format: readout::Format, value: Option<f64>| {
        value.map(|value| format.write(value, 9).to_string())
    };
    // The mean of whole numbers is seldom one.
    let mean_format = readout::Format::choose(dial.meter.scale, gauge.settings.decimals, false);
    let figures = [
        (
            "lowest",
            written(dial.format, gauge.seen.map(|seen| seen.low)),
        ),
        ("mean", written(mean_format, gauge.mean)),
        (
            "highest",
            written(dial.format, gauge.seen.map(|seen| seen.high)),
        ),
        (
            "rate",
            gauge.rate.map(|rate| format!("{}/s", number(rate, 2))),
        ),
    ];
    for (column, (name, figure)) in (0..).step_by(COLUMNS / 4).zip(figures) {
        canvas.write(column, row, name, MUTED);
        canvas.write(column, row + 1, figure.as_deref().unwrap_or("--"), TEXT);
    }
}
