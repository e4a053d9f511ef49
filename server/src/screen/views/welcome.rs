//! The welcome screen, shown before the first sample: the one thing to do, and an example gauge that moves.

use std::f64::consts::TAU;
use std::net::SocketAddr;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::page::{Canvas, enlarged_width};
use blockgauge_gauges::theme::{BAR, GOOD, INKS, MUTED, STRONG, TEXT, WARNING};
use blockgauge_gauges::widgets::{Area, Meter, Scale};

use super::words::{printable, wrap};
use super::{Look, sources};
use crate::base::clock::Moment;
use crate::input::{SourceKind, SourceReport};

/// The seconds in which the example's bar goes up and down once.
const SWING_SECONDS: f64 = 5.0;
/// The rows of the example gauge, with its caption and the blank row below.
const EXAMPLE_ROWS: usize = 4;

/// Draws what to send and where, and the state of the other sources. `udp` are the addresses of the UDP sources.
pub(crate) fn welcome(
    look: &Look,
    grid: Grid,
    udp: &[SocketAddr],
    reports: &[SourceReport],
    clock: Moment,
) -> Frame {
    let mut frame = Frame::EMPTY;
    let mut canvas = look.canvas(&mut frame, grid);
    let others = reports.iter().filter(|it| it.kind != SourceKind::Udp);
    let others = Vec::from_iter(others.take(3));
    let problem = others.iter().find_map(|report| report.detail.as_deref());
    let lines = instruction(grid, udp.first(), problem);

    // The logo, and then the example, are left out if the text needs their room.
    let text_rows = lines.len() + others.len() + usize::from(!others.is_empty());
    let times = (grid.columns() / 10).min(4) & !1;
    let logo_rows = times + 2;
    let spare = canvas.end_row.saturating_sub(text_rows);
    let mut row = 2;
    if times > 0 && spare >= logo_rows + EXAMPLE_ROWS {
        row = (spare - logo_rows - EXAMPLE_ROWS) / 2;
        logo(&mut canvas, row, times);
        row += logo_rows;
    } else {
        canvas.title("Blockgauge", "");
    }
    if spare >= row + EXAMPLE_ROWS {
        example(&mut canvas, row, clock);
        row += EXAMPLE_ROWS;
    }
    for (line, color) in lines {
        if row < canvas.end_row {
            canvas.write_centered(row, &line, color);
        }
        row += 1;
    }
    for (row, report) in (row + 1..canvas.end_row).zip(others) {
        sources::headline(&mut canvas, report, row);
    }
    frame
}

/// Returns the lines that say what to do, each with its colour. A source's `problem` comes before all else.
fn instruction(grid: Grid, udp: Option<&SocketAddr>, problem: Option<&str>) -> Vec<(String, u8)> {
    let target = match udp {
        Some(address) => format!(
            "{} UDP {address}",
            if grid.rows() < 16 { "on" } else { "to" }
        ),
        None => "and it becomes a gauge".to_owned(),
    };
    let problem = problem.map(printable);
    let paragraphs = match &problem {
        Some(problem) => vec![("Waiting for data", STRONG), (problem, WARNING)],
        None if grid.rows() < 16 => {
            let address = udp.map(|_| (&*target, TEXT));
            [("Waiting for data", STRONG)]
                .into_iter()
                .chain(address)
                .collect()
        }
        None => vec![
            ("Waiting for data", STRONG),
            ("Send a line such as", TEXT),
            ("Flow: 7.3 l/min", GOOD),
            (&target, TEXT),
        ],
    };
    let gap = (grid.rows() >= 20).then(String::new);
    let mut lines = Vec::new();
    for (text, color) in paragraphs {
        let paragraph = gap.clone().into_iter().chain(wrap(text, grid.columns()));
        lines.extend(paragraph.map(|line| (line, color)));
    }
    lines
}

fn logo(canvas: &mut Canvas, row: usize, times: usize) {
    let width = enlarged_width("BLOCKGAUGE", times);
    let column = (canvas.columns() - width) / 2;
    canvas.write_enlarged(column, row, "BLOCK", times, STRONG);
    canvas.write_enlarged(column + width / 2, row, "GAUGE", times, BAR);
}

/// Draws a bar that swings. It has no label, scale or number, so that it cannot be read as a measurement.
fn example(canvas: &mut Canvas, row: usize, clock: Moment) {
    let turns = (clock - Moment::START).as_secs_f64() / SWING_SECONDS;
    let meter = Meter {
        value: Some(0.5 - 0.35 * (turns * TAU).cos()),
        peak: Some((0.0, 0.85)),
        ticks: true,
        inks: INKS,
        ..Meter::new(Scale::linear(0.0, 1.0))
    };
    let width = (canvas.columns() - 2).min(30);
    let area = Area {
        column: (canvas.columns() - width) / 2,
        row,
        width,
        height: 1,
    };
    meter.draw(canvas.frame, &mut canvas.kit, area);
    let caption = match canvas.columns() {
        ..26 => "not a reading",
        _ => "an example, not a reading",
    };
    canvas.write_centered(row + 2, caption, MUTED);
}
