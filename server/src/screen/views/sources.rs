//! The `sources` view: each source's state and counters, and the records that it last read or rejected.

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::page::Canvas;
use blockgauge_gauges::text::clip;
use blockgauge_gauges::theme::{GOOD, MUTED, STRONG, TEXT, WARNING};
use blockgauge_gauges::widgets::Icon;

use super::Look;
use super::words::{counted, number, printable, wrap};
use crate::input::{SourceKind, SourceReport, SourceState};

const INDENT: usize = 2;

/// A row under a source's name. When space is short, the rows with the highest `rank` are left out first.
struct DetailLine {
    text: String,
    color: u8,
    rank: usize,
}

/// Draws the `sources` view.
pub(crate) fn sources(look: &Look, grid: Grid, reports: &[SourceReport]) -> Frame {
    let (mut frame, cells) = (Frame::EMPTY, grid.columns() - INDENT);
    let mut canvas = look.canvas(&mut frame, grid);
    let count = if grid.columns() < 20 {
        reports.len().to_string()
    } else {
        counted(reports.len() as u64, "source")
    };
    canvas.title("Sources", &count);
    // Each source gets an equal number of rows whatever its traffic, so that none moves while someone reads it.
    let room = canvas.end_row - 2;
    let share = ((room + 1) / reports.len().max(1)).max(1);
    let mut shown: Vec<&SourceReport> = reports.iter().collect();
    if shown.len() > room {
        shown.sort_by_key(|report| report.state != SourceState::Lost);
        shown.truncate(room - 1);
        canvas.write(
            INDENT,
            canvas.end_row - 1,
            &format!("and {} more", reports.len() - shown.len()),
            MUTED,
        );
    }
    for (row, report) in (2..).step_by(share).zip(shown) {
        headline(&mut canvas, report, row);
        let mut lines: Vec<(usize, DetailLine)> =
            lines(report, cells).into_iter().enumerate().collect();
        lines.sort_by_key(|(_, line)| line.rank);
        lines.truncate(share.saturating_sub(2));
        lines.sort_by_key(|(place, _)| *place);
        for (row, (_, line)) in (row + 1..).zip(lines) {
            canvas.write(INDENT, row, &clip(&line.text, cells), line.color);
        }
    }
    frame
}

/// Draws a source's lamp, name and state in one row.
pub(super) fn headline(canvas: &mut Canvas, report: &SourceReport, row: usize) {
    let (icon, color) = match report.state {
        SourceState::Receiving => (Icon::On, GOOD),
        SourceState::Waiting | SourceState::Ended => (Icon::Off, MUTED),
        SourceState::Released => (Icon::Shelved, MUTED),
        SourceState::Lost => (Icon::Fault, WARNING),
    };
    canvas.icon(0, row, icon, color);
    let state = match report.state {
        SourceState::Receiving if canvas.columns() < 30 => format!("{}/s", number(report.rate, 2)),
        SourceState::Receiving => format!("receiving {}/s", number(report.rate, 2)),
        state => state.word().to_owned(),
    };
    let end = canvas.write_right(canvas.columns(), row, &state, color);
    canvas.write(
        INDENT,
        row,
        &clip(&printable(&report.name), end - INDENT - 1),
        STRONG,
    );
}

fn lines(report: &SourceReport, cells: usize) -> Vec<DetailLine> {
    let mut lines = Vec::new();
    let mut add = |text: String, color, rank| lines.push(DetailLine { text, color, rank });
    let format = report
        .format
        .map(|format| format!(", {format}"))
        .unwrap_or_default();
    let kind = match report.kind {
        // The address and the format say enough about these.
        SourceKind::Tcp | SourceKind::Modbus | SourceKind::Can => String::new(),
        kind => format!("{} ", kind.name()),
    };
    add(
        format!("{kind}{}{format}", printable(&report.address)),
        MUTED,
        2,
    );
    for line in wrap(
        &printable(report.detail.as_deref().unwrap_or_default()),
        cells,
    ) {
        add(line, WARNING, 0);
    }
    let troubles = [(report.rejected, "rejected"), (report.dropped, "dropped")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let counts = troubles.fold(
        counted(report.samples, "sample"),
        |counts, (count, word)| format!("{counts}, {} {word}", number(count as f64, 1)),
    );
    for line in wrap(&counts, cells) {
        add(line, MUTED, 1);
    }
    for (age, line) in report.lines.iter().rev().take(12).enumerate().rev() {
        add(printable(line), TEXT, 4 + 2 * age);
    }
    for (age, reject) in report.rejects.iter().rev().take(6).enumerate().rev() {
        add(
            format!("? {}", printable(&reject.record)),
            TEXT,
            3 + 4 * age,
        );
        for line in wrap(&printable(&reject.reason), cells - 2) {
            add(format!("  {line}"), WARNING, 3 + 4 * age);
        }
    }
    lines
}
