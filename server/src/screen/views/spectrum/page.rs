//! Draws a spectrum page.

use std::ops::Range;

use blockgauge_gauges::Quality;
use blockgauge_gauges::frame::{BLANK, CELL, COLUMNS, Frame};
use blockgauge_gauges::glyphs::{self, Strokes};
use blockgauge_gauges::page::{Canvas, Snapshot};
use blockgauge_gauges::text::width;
use blockgauge_gauges::theme::{BAR, FAINT, FAULT, MUTED, STALE, STRONG, TEXT, TITLE};
use blockgauge_gauges::widgets::{DigitSize, Icon, Scale, ScaleRequest, hatched, readout};

use super::{Analysis, Bars};
use crate::model::bench::Gauge;
use crate::model::config::{self, SpectrumPage};
use crate::model::signal::Flaw;
use crate::screen::views::canvas::large_font;
use crate::screen::views::page::{PageContext, Region};
use crate::screen::views::plot::{Ruling, horizontal_axis};
use crate::screen::views::snapshots::with_snapshot;
use crate::screen::views::words::{number, wrap};

/// The pixel columns of a cell that a bar fills, which leave a gap to the next.
const BAR_COLUMNS: u8 = 0xfe;
/// The ratio of the ends of a logarithmic scale: 80 dB.
const LOG_RANGE: f64 = 1e4;

/// Draws the spectrum of `gauge`, with a bar in each column, and returns where the channel is.
pub(crate) fn spectrum_page(
    context: PageContext,
    page: &SpectrumPage,
    gauge: &Gauge,
    analysis: &Analysis,
    bars: &Bars,
) -> (Frame, Vec<Region>) {
    let mut frame = Frame::EMPTY;
    let mut canvas = context.canvas(&mut frame);
    let (first_row, size) = match canvas.end_row {
        19.. => (2, Some(DigitSize::Medium)),
        13.. => (1, Some(DigitSize::Small)),
        _ => (1, None),
    };
    let (row, unit) = with_snapshot(gauge, |gauge| {
        let strongest = strongest(gauge, page, analysis);
        let row = canvas.headline(&strongest, first_row, size, &large_font);
        (row, gauge.unit.to_owned())
    });
    let axis_row = canvas.end_row - 1;
    if let Some((low, high)) = analysis.band {
        horizontal_axis(&mut canvas, Scale::linear(low, high), axis_row, " Hz");
    }
    match &analysis.spectrum {
        Ok(_) => {
            // A larger screen has a row above the bars for the top of their scale.
            let rows = row + usize::from(size.is_some())..axis_row;
            let ruling = Ruling::new(scale(page, bars), rows);
            draw_bars(&mut canvas, &ruling, analysis, bars, gauge.quality);
            label(&mut canvas, &ruling, row, &unit, analysis, gauge.quality);
        }
        Err(flaw) => explain(&mut canvas, row..axis_row, *flaw, gauge.quality),
    }
    let area = canvas.rows(1, axis_row);
    (frame, vec![Region::of(gauge, area)])
}

/// Returns the channel's gauge with the strongest frequency in place of its value.
fn strongest<'a>(gauge: &Snapshot<'a>, page: &SpectrumPage, analysis: &Analysis) -> Snapshot<'a> {
    // The frequency is good to about a tenth of the resolution.
    let decimals = (page.span.as_secs_f64() * 1.5)
        .log10()
        .ceil()
        .clamp(0.0, 3.0);
    Snapshot {
        label: gauge.label,
        unit: "Hz",
        min: Some(0.0),
        max: Some(analysis.band.map_or(100.0, |band| band.1)),
        decimals: Some(decimals as u8),
        value: analysis.peak.map(|peak| peak.hz),
        quality: gauge.quality,
        age: gauge.age,
        level: gauge.level,
        unacknowledged: gauge.unacknowledged,
        latched: gauge.latched,
        shelved_for: gauge.shelved_for,
        ..Snapshot::default()
    }
}

fn scale(page: &SpectrumPage, bars: &Bars) -> Scale {
    let log = page.scale == config::Scale::Log;
    let scale = Scale::choose(ScaleRequest {
        min: (!log).then_some(0.0),
        max: page.max,
        log,
        hold: Some((0.0, bars.ceiling())),
    });
    match log {
        true => Scale::log(scale.max() / LOG_RANGE, scale.max()),
        false => scale,
    }
}

/// Draws each bar from a family of partly filled cells, so that a gliding bar changes cells and no glyph.
fn draw_bars(
    canvas: &mut Canvas,
    ruling: &Ruling,
    analysis: &Analysis,
    bars: &Bars,
    quality: Quality,
) {
    let Some(first) = canvas.kit.reserve(glyphs::Bars::CODES + Strokes::CODES) else {
        return;
    };
    let fills = glyphs::Bars::upright(first, BAR_COLUMNS);
    let marks = Strokes::level(fills.end()).masked(BAR_COLUMNS);
    fills.install(&mut canvas.frame.charset);
    marks.install(&mut canvas.frame.charset);
    let is_stale = quality == Quality::Stale;
    if is_stale {
        for glyph in &mut canvas.frame.charset[first.into()..fills.end().into()] {
            *glyph = hatched(*glyph);
        }
    }
    ruling.draw_grid(canvas);
    let (scale, rows) = (ruling.scale, ruling.rows.clone());
    let strongest = analysis.peak.and(bars.strongest());
    for (column, bar) in bars.bars.iter().enumerate() {
        let mut put =
            |cell: usize, code, ink| canvas.frame.put(column, rows.end - 1 - cell, code, ink);
        let Some(bar) = bar else {
            // The band is above half the sample rate.
            (1..rows.len()).for_each(|cell| put(cell, BLANK, FAINT));
            put(0, Icon::Fault.code(), FAINT);
            continue;
        };
        let ink = match quality {
            Quality::Stale => STALE,
            _ if strongest == Some(column) => TITLE,
            _ => BAR,
        };
        // Even an empty band has a pixel, which tells it from an unknown one.
        let [height, mark] =
            [bar.height, bar.mark()].map(|it| scale.pixel(it, rows.len() * CELL).max(1));
        for cell in 0..height.div_ceil(CELL) {
            put(cell, fills.trailing(height - cell * CELL), ink);
        }
        if !is_stale && mark.div_ceil(CELL) > height.div_ceil(CELL) {
            put(
                (mark - 1) / CELL,
                marks.at(CELL - 1 - (mark - 1) % CELL),
                STRONG,
            );
        }
        if scale.is_over(bar.height) {
            put(rows.len() - 1, Icon::Up.code(), STRONG);
        }
    }
}

/// Labels the bars' scale at the right, where no bar or mark is in the way, and writes the strongest wave's level.
fn label(
    canvas: &mut Canvas,
    ruling: &Ruling,
    top_row: usize,
    unit: &str,
    analysis: &Analysis,
    quality: Quality,
) {
    let (scale, columns) = (ruling.scale, canvas.columns());
    let with_unit = |value: &str| format!("{value} {unit}").trim_end().to_owned();
    let top = with_unit(&readout::tick(scale.max(), scale));
    let ticks = ruling.ticks().into_iter();
    let ticks = ticks.map(|tick| {
        (
            ruling.y(tick) / CELL,
            readout::tick(tick, scale).to_string(),
        )
    });
    for (row, text) in ticks.chain([(top_row, top.clone())]) {
        let is_free = |column: usize| {
            let cell = row * COLUMNS + column;
            canvas.frame.codes[cell] == BLANK || canvas.frame.colors[cell] == FAINT
        };
        let places = (0..(columns + 1).saturating_sub(width(&text))).rev();
        // The top of the scale is written wherever it fits, and the others only at the edge.
        let mut places = places.take(if row == top_row { columns } else { 1 });
        if let Some(column) = places.find(|&first| (first..first + width(&text)).all(is_free)) {
            canvas.write(column, row, &text, MUTED);
        }
    }
    if let Some(peak) = analysis.peak.filter(|_| top_row < ruling.rows.start) {
        let level = format!("{} RMS", with_unit(&number(peak.rms, 2)));
        let forms = [format!("strongest {level}"), level];
        if let Some(text) = forms
            .iter()
            .find(|text| width(text) + width(&top) < columns)
        {
            let is_stale = quality == Quality::Stale;
            canvas.write(0, top_row, text, if is_stale { STALE } else { TEXT });
        }
    }
}

/// Writes in `rows` why there are no bars.
fn explain(canvas: &mut Canvas, rows: Range<usize>, flaw: Option<Flaw>, quality: Quality) {
    let (forms, ink) = match (flaw, quality) {
        (None, Quality::Stale) => (vec!["No spectrum: no samples".to_owned()], STALE),
        (None, _) => (vec!["Collecting samples".to_owned()], MUTED),
        (Some(flaw), _) => (
            vec![format!("No spectrum: {flaw}"), flaw.to_string()],
            FAULT,
        ),
    };
    let forms = Vec::from_iter(
        forms
            .iter()
            .map(|text| wrap(text, canvas.columns().min(32))),
    );
    let fitting = forms.iter().find(|lines| lines.len() <= rows.len());
    let lines = fitting.unwrap_or(&forms[forms.len() - 1]);
    let first = rows.start + rows.len().saturating_sub(lines.len()) / 2;
    for (row, line) in (first..rows.end).zip(lines) {
        canvas.write_centered(row, line, ink);
    }
}
