//! Draws one channel outside a page's layout, such as the heading over a trend, or a standalone gauge.

use super::view::GaugeView;
use super::{Canvas, Fonts, Snapshot, heads, labels, large};
use crate::text::{self, Line, width};
use crate::theme::{MUTED, TEXT};
use crate::widgets::readout::{Format, LEAST_WIDTH};
use crate::widgets::{DigitSize, Meter};

impl Canvas<'_> {
    /// Returns the cells that [`Self::line`] has for a label.
    pub fn label_room(&self, gauge: &Snapshot) -> usize {
        self.label_room_in(gauge, self.columns())
    }

    /// Returns the cells that [`Self::line_in`] has for a label.
    pub fn label_room_in(&self, gauge: &Snapshot, cells: usize) -> usize {
        heads::label_room(&GaugeView::plain(gauge, self.grid), cells, self.grid)
    }

    /// Draws `label`, and the badges and readout of `gauge`, across `row`. Returns the column after the label.
    pub fn line(&mut self, gauge: &Snapshot, label: &str, row: usize) -> usize {
        self.line_in(gauge, label, row, self.columns())
    }

    /// Like [`Self::line`], in the first `cells` of the row.
    pub fn line_in(&mut self, gauge: &Snapshot, label: &str, row: usize, cells: usize) -> usize {
        let area = self.rows(row, 1).with_columns(0, cells);
        heads::line(
            self,
            &GaugeView::plain(gauge, self.grid),
            label,
            area,
            false,
        )
    }

    /// Draws the label, the badges and a large readout of `size` from `row` on. If that is too wide, draws one line of
    /// normal text.
    ///
    /// Returns the row after it.
    pub fn headline(
        &mut self,
        gauge: &Snapshot,
        row: usize,
        size: Option<DigitSize>,
        fonts: Fonts,
    ) -> usize {
        let view = GaugeView::plain(gauge, self.grid);
        let label = |cells| labels::shorten(&[gauge.label], 0, cells);
        let columns = self.columns();
        let room = |size| {
            let readout = large::readout_width(&view, size).max(LEAST_WIDTH);
            (columns - 1 - view.unit_cells).saturating_sub(readout)
        };
        let font = size
            .filter(|&size| self.grid.is_full() || room(size) >= width(gauge.label).clamp(6, 8))
            .map(fonts);
        match font
            .as_ref()
            .and_then(|font| font.install(self.frame, &mut self.kit))
        {
            Some(digits) => {
                let area = self.rows(row, digits.size().rows());
                let label = label(room(digits.size()).max(8));
                large::beside(self, &view, &label, digits, area, view.unit_cells);
                area.rows().end
            }
            None => {
                self.line(gauge, &label(self.label_room(gauge)), row);
                row + 1
            }
        }
    }

    /// Draws the lowest and highest value, and the mean and the rate if they fit, in `row` and the next.
    pub fn statistics(&mut self, gauge: &Snapshot, row: usize) {
        statistics(self, &GaugeView::plain(gauge, self.grid), row);
    }

    /// Draws a standalone gauge in the first three rows: its heading, its bar and its scale.
    pub(crate) fn lone_gauge(&mut self, gauge: &Snapshot) {
        let view = GaugeView::plain(gauge, self.grid);
        let meter = Meter {
            ticks: true,
            ..view.meter()
        };
        let [track, scale] = [1, 2].map(|row| self.rows(row, 1));
        let label = text::clip(gauge.label, self.label_room(gauge));
        self.line(gauge, &label, 0);
        meter.draw(self.frame, &mut self.kit, track);
        meter.draw_scale(self.frame, scale);
    }
}

pub(super) fn statistics(canvas: &mut Canvas, view: &GaugeView, row: usize) {
    let gauge = view.gauge;
    let count = match canvas.columns() {
        ..24 => 2,
        24..36 => 3,
        _ => 4,
    };
    let pitch = canvas.columns() / count;
    let written = |format: Format, value: Option<f64>| {
        value.map(|value| text::clip(&format.write(value, (pitch - 1).min(9)), pitch))
    };
    // The mean of whole numbers needs decimals.
    let mean_format = Format::choose(view.scale, gauge.decimals, false);
    // Each figure comes with the fewest table columns in which it is shown.
    let figures = [
        (
            2,
            "lowest",
            written(view.format, gauge.seen.map(|(low, _)| low)),
        ),
        (3, "mean", written(mean_format, gauge.mean)),
        (
            2,
            "highest",
            written(view.format, gauge.seen.map(|(_, high)| high)),
        ),
        (4, "rate", gauge.rate.map(rate)),
    ];
    let figures = figures.iter().filter(|(least, ..)| count >= *least);
    for (column, (_, name, figure)) in (0..).step_by(pitch).zip(figures) {
        canvas.write(column, row, name, MUTED);
        canvas.write(column, row + 1, figure.as_deref().unwrap_or("--"), TEXT);
    }
}

/// Formats a sample rate with two significant digits, or as a whole number from 10 on.
fn rate(rate: f64) -> Line {
    let decimals = [10.0, 1.0, 0.1, 0.01, 0.001]
        .iter()
        .filter(|&&step| rate < step)
        .count();
    let digits = Format::Fixed(decimals).write(rate, LEAST_WIDTH);
    let has_zeros = digits.contains('.') && !digits.contains('e');
    let digits = if has_zeros {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        &digits
    };
    text::format(format_args!("{digits}/s"))
}
