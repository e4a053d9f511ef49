//! A running test's panel, between a view and the status line: the step, a progress bar, and the latest results or a
//! question.
//!
//! The view is drawn for a screen that is shorter by the panel's height. The panel takes only the rows that the view
//! can spare, so no gauge moves to another page. If it can spare none, the panel replaces the title row, and a
//! question the whole view.

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{BLANK, CELL, Frame};
use blockgauge_gauges::games::Keys;
use blockgauge_gauges::glyphs::{self, SLIM};
use blockgauge_gauges::page::{Canvas, SPARE_CODES};
use blockgauge_gauges::text::{clip, width};
use blockgauge_gauges::theme::{ALARM, FAINT, GOOD, MUTED, STRONG, TEXT, TITLE, WARNING};
use blockgauge_gauges::widgets::{GlyphPool, Icon, Thickness};

use super::Look;
use super::test_progress::{TestProgress, TestResult};
use super::words::{number, printable, wrap};
use crate::base::clock::Moment;
use crate::base::view::Audience;
use crate::model::verdict_kind::VerdictKind;

/// The rows of the step's heading and the progress bar.
const HEAD_ROWS: usize = 2;
/// How long each part of a question that is longer than the screen is shown, in microseconds.
const PART_SHOWN: u64 = 3_000_000;
/// Panels at least this wide have room for the unit's name and for longer hints.
const WIDE: usize = 28;

/// A running test, for one viewer.
#[derive(Clone, Copy)]
pub(crate) struct TestPanel<'a> {
    pub test: &'a TestProgress,
    /// The length of the bar, from 0 to 1.
    pub bar: f64,
    pub audience: Audience,
    /// The controls that hints name.
    pub keys: Keys,
    /// Whether to say how a board aborts the test. The first press of that leads to the alarm list.
    pub is_under_alarms: bool,
}

impl TestPanel<'_> {
    /// Returns the part of `grid` that is left for a view, given the sizes that the view `fits` in. Returns `None` if
    /// a question needs the whole screen.
    pub fn room(&self, grid: Grid, fits: impl Fn(Grid) -> bool) -> Option<Grid> {
        let usual = (grid.rows() / 4).clamp(HEAD_ROWS, HEAD_ROWS + TestProgress::RESULTS_SHOWN);
        let least = self
            .question_lines(grid.columns())
            .map(|lines| lines.len() + 2);
        let heights = least.unwrap_or(HEAD_ROWS)..=usual.max(least.unwrap_or(0));
        let mut rooms = heights
            .rev()
            .filter_map(|rows| Grid::new(grid.columns(), grid.rows().checked_sub(rows)?));
        let without_panel = least.is_none().then_some(grid);
        rooms.find(|&room| fits(room)).or(without_panel)
    }

    /// Adds the panel to a `frame` whose view was drawn for `room`.
    pub fn draw(&self, frame: &mut Frame, grid: Grid, room: Grid) {
        // The view has given out the spare codes, so this canvas has none.
        let kit = GlyphPool::install(&mut [[0; CELL]; 256], SPARE_CODES.end, Thickness::Slim);
        let canvas = &mut Canvas {
            frame,
            kit,
            grid,
            end_row: grid.host_row(),
            blink: true,
        };
        let top = room.host_row();
        if top == canvas.end_row {
            return self.title_row(canvas);
        }
        self.heading(canvas, top);
        if let Some(lines) = self.question_lines(grid.columns()) {
            return self.question(canvas, top + 1, &lines);
        }
        let mut end = canvas.end_row;
        if self.is_under_alarms && self.keys == Keys::Buttons && self.audience == Audience::Owner {
            end -= 1;
            let hint = match grid.columns() {
                WIDE.. => "Back 3 times aborts the test",
                _ => "Back x3: abort",
            };
            canvas.write_centered(end, hint, MUTED);
        }
        let rows = top + HEAD_ROWS..end;
        let results = &self.test.results;
        for (row, result) in
            (rows.clone()).zip(&results[results.len().saturating_sub(rows.len())..])
        {
            draw_result(canvas, row, result);
        }
        if top + 1 < end {
            let place = match self.test.cycles {
                (cycle, cycles @ 2..) => format!("{cycle:>0$}/{cycles}", cycles.to_string().len()),
                _ => format!("{:>3}%", (100.0 * self.bar) as u8),
            };
            let start = canvas.write_right(grid.columns(), top + 1, &place, MUTED);
            self.draw_bar(canvas, top + 1, 0..start.saturating_sub(1));
        }
    }

    /// Draws the question as a screen of its own.
    pub fn whole_question(&self, look: &Look, grid: Grid, clock: Moment) -> Frame {
        let mut frame = Frame::EMPTY;
        let canvas = &mut Canvas::new(&mut frame, grid, look.theme);
        self.heading(canvas, 0);
        let lines = self.question_lines(grid.columns()).unwrap_or_default();
        let parts = Vec::from_iter(lines.chunks(canvas.end_row - 2));
        let turn = (clock.0 / PART_SHOWN) as usize % parts.len().max(1);
        self.question(canvas, 1, parts.get(turn).copied().unwrap_or_default());
        frame
    }

    fn question_lines(&self, columns: usize) -> Option<Vec<String>> {
        let question = self.test.question.as_ref()?;
        Some(wrap(&printable(&question.text), columns))
    }

    /// Draws `lines` in the middle of the rows from `top` on, above the answers.
    fn question(&self, canvas: &mut Canvas, top: usize, lines: &[String]) {
        let (last, columns) = (canvas.end_row - 1, canvas.columns());
        for (row, line) in (top + (last - top - lines.len()) / 2..).zip(lines) {
            canvas.write_centered(row, line, STRONG);
        }
        if self.audience == Audience::Public {
            canvas.write_centered(last, "Not answered", MUTED);
        } else if self.keys == Keys::Buttons {
            canvas.icon(0, last, Icon::Left, ALARM);
            canvas.write(2, last, "No", ALARM);
            canvas.write_right(columns - 2, last, "Yes", GOOD);
            canvas.icon(columns - 1, last, Icon::Right, GOOD);
        } else {
            canvas.write(0, last, "N: No", ALARM);
            canvas.write_right(columns, last, "Y: Yes", GOOD);
        }
    }

    fn step(&self) -> String {
        let (number, count) = self.test.steps;
        format!("{number}/{count} {}", label(&self.test.step, self.test.at))
    }

    /// Draws the step, and beside it the number of failures or else the unit's name.
    fn heading(&self, canvas: &mut Canvas, row: usize) {
        let (columns, step) = (canvas.columns(), self.step());
        let right = match self.test.failed {
            0 if self.audience == Audience::Public || columns < WIDE => String::new(),
            0 => {
                let cells = columns.saturating_sub(width(&step) + 3).max(columns / 3);
                clip(&printable(&self.test.name), cells).to_string()
            }
            failed if columns < WIDE => format!("{failed} bad"),
            failed => format!("{failed} failed"),
        };
        let color = self.test.question.as_ref().map_or(TITLE, |_| WARNING);
        canvas.heading(row, &step, &right, color);
        if self.test.failed > 0 {
            canvas.write_right(columns, row, &right, ALARM);
        }
    }

    /// Draws the step, the bar and a mark for the results so far in place of the title.
    fn title_row(&self, canvas: &mut Canvas) {
        let columns = canvas.columns();
        (0..columns).for_each(|column| canvas.frame.put(column, 0, BLANK, TEXT));
        let start = columns * 2 / 3;
        let (icon, color) = match self.test.results.last() {
            _ if self.test.failed > 0 => mark(VerdictKind::Fail),
            last => mark(last.map_or(VerdictKind::Unjudged, |last| last.result)),
        };
        canvas.icon(0, 0, icon, color);
        canvas.write(1, 0, &clip(&self.step(), start - 2), TITLE);
        self.draw_bar(canvas, 0, start..columns);
    }

    /// Draws the bar to the pixel. It must be drawn last, since it redefines two codes that no cell shows: a noisy
    /// trend leaves no spare ones.
    fn draw_bar(&self, canvas: &mut Canvas, row: usize, columns: std::ops::Range<usize>) {
        for column in columns.clone() {
            canvas.icon(column, row, Icon::Rule, FAINT);
        }
        let frame = &mut *canvas.frame;
        let mut unused = (SPARE_CODES.start..=u8::MAX)
            .rev()
            .filter(|code| !frame.codes.contains(code));
        let (Some(full), Some(tip)) = (unused.next(), unused.next()) else {
            return;
        };
        let pixels = (self.bar.clamp(0.0, 1.0) * (columns.len() * CELL) as f64).round() as usize;
        frame.charset[usize::from(full)] = glyphs::grid(0xff, SLIM);
        frame.charset[usize::from(tip)] = glyphs::grid(!(0xff >> (pixels % CELL)), SLIM);
        let color = if self.test.failed > 0 { ALARM } else { GOOD };
        for (cell, column) in columns.take(pixels.div_ceil(CELL)).enumerate() {
            let code = if cell < pixels / CELL { full } else { tip };
            frame.put(column, row, code, color);
        }
    }
}

fn label(name: &str, at: Option<f64>) -> String {
    match at {
        Some(at) => format!("{} at {}", printable(name), number(at, 4)),
        None => printable(name),
    }
}

/// Returns a result's icon and colour. The icons differ, so that a panel of one colour shows the result too.
fn mark(result: VerdictKind) -> (Icon, u8) {
    match result {
        VerdictKind::Pass => (Icon::On, GOOD),
        VerdictKind::Unjudged => (Icon::Off, MUTED),
        VerdictKind::Incomplete => (Icon::Warning, WARNING),
        VerdictKind::Fail => (Icon::Fault, ALARM),
    }
}

fn draw_result(canvas: &mut Canvas, row: usize, result: &TestResult) {
    let (icon, color) = mark(result.result);
    let reading = match result.value {
        Some(value) => format!("{} {}", number(value, 5), clip(&printable(&result.unit), 6)),
        None => "---".to_owned(),
    };
    let ink = match result.result {
        VerdictKind::Pass | VerdictKind::Unjudged => STRONG,
        _ => color,
    };
    let start = canvas.write_right(canvas.columns(), row, reading.trim_end(), ink);
    let name = label(&result.name, result.at);
    canvas.write(2, row, &clip(&name, start.saturating_sub(3)), TEXT);
    canvas.icon(0, row, icon, color);
}
