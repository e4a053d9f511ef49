//! One channel: its value, its statistics and its trend.

use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::widgets::{Area, DigitSize, Inks, Plot, Scale, Thickness, Wanted, readout};

use super::canvas::Canvas;
use super::dial::{self, Dial, unit_cells};
use super::theme::{ALARM, BAR, MUTED, TEXT, WARNING};
use super::words::{clip, number, printable};
use super::{Look, heads, labels, large};
use crate::model::bench::{Gauge, Span, Trend};
use crate::model::config::Style;

/// The rows of the value and its statistics, under the title.
const HEAD_ROWS: usize = 8;

/// The `channel/NAME` view.
pub fn channel(look: &Look, gauge: &Gauge, trend: &Trend, blink: bool) -> Frame {
    let mut canvas = Canvas::new(look, Thickness::Slim);
    let wanted = dial::wanted(gauge);
    let dial = Dial {
        style: Style::Bar,
        ..Dial::new(gauge, wanted, blink)
    };
    let name = if gauge.settings.label.is_some() {
        clip(&printable(&gauge.name), 20)
    } else {
        String::new()
    };
    canvas.title(look.title.as_deref().unwrap_or("Blockgauge"), &name);
    canvas.kit.prepare(&mut canvas.frame, false, true);
    let plot_codes = canvas.kit.reserve(Plot::CODES);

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

    let (row, axis_row) = (HEAD_ROWS + 1, canvas.end_row - 2);
    let columns = trend
        .columns
        .map(|extent| extent.map(|extent| (extent.low, extent.high)));
    if let Some(first_code) = plot_codes.filter(|_| row + 3 < axis_row) {
        let scale = trend_scale(wanted, &columns).unwrap_or(dial.meter.scale);
        let inks = Inks {
            bar: BAR,
            ..dial.meter.inks
        };
        let plot = Plot {
            scale,
            columns,
            marks: dial.meter.marks,
            inks,
            tripped_inks: [WARNING, ALARM],
        };
        plot.draw(
            &mut canvas.frame,
            &mut canvas.kit,
            first_code,
            row,
            axis_row - row,
        );
        time_axis(&mut canvas, trend.span, axis_row);
    }
    canvas.frame
}

/// A fixed range stays as it is. An automatic one closes in on the trend, so that a small drift shows.
fn trend_scale(wanted: Wanted, columns: &[Option<(f64, f64)>]) -> Option<Scale> {
    let values = columns
        .iter()
        .flatten()
        .flat_map(|&(low, high)| [low, high]);
    let (low, high) = dial::span(values.filter(|value| !wanted.log || *value > 0.0))?;
    let is_free = wanted.min.is_none() && wanted.max.is_none() && !wanted.log;
    Some(if is_free {
        Scale::around(low, high)
    } else {
        Scale::choose(Wanted {
            hold: Some((low, high)),
            ..wanted
        })
    })
}

fn time_axis(canvas: &mut Canvas, span: Span, row: usize) {
    let (whole, half) = match span {
        Span::FortySeconds => ("-40 s", "-20 s"),
        Span::TenMinutes => ("-10 min", "-5 min"),
        Span::Hour => ("-1 h", "-30 min"),
        Span::Day => ("-24 h", "-12 h"),
        Span::Week => ("-7 days", "-3.5 days"),
    };
    canvas.write(0, row, whole, MUTED);
    canvas.write((COLUMNS - half.len()) / 2, row, half, MUTED);
    canvas.write_right(COLUMNS, row, "now", MUTED);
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
