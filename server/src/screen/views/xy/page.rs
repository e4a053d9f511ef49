//! Draws an XY page. Channels in one unit share a vertical scale, and each of the others has its own.

use blockgauge_gauges::Quality;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::page::span;
use blockgauge_gauges::theme::{MUTED, STALE, STRONG, TEXT};
use blockgauge_gauges::widgets::{Scale, readout::LEAST_WIDTH};

use super::path::{Path, Plane};
use crate::model::bench::Gauge;
use crate::screen::views::page::{PageContext, Region};
use crate::screen::views::plot::{
    Legend, PixelLayer, Ruling, TRACE_INKS, ends, fit_scale, have_like_scales, horizontal_axis,
};
use crate::screen::views::snapshots::with_snapshots;
use crate::screen::views::words::number;

/// Draws `paths` against `x`, and returns where each channel is.
pub(crate) fn xy_page(context: PageContext, x: &Gauge, paths: &[Path]) -> (Frame, Vec<Region>) {
    let (mut frame, mut layer) = (Frame::EMPTY, PixelLayer::new());
    let mut canvas = context.canvas(&mut frame);
    let rows = 1 + paths.len()..canvas.end_row - 2;
    let across = paths.iter().filter_map(|path| path.extremes(0, x));
    let x_scale = fit_scale(&[(x, span(across.flat_map(<[f64; 2]>::from)))]);
    let scales = Vec::from_iter(paths.iter().map(|path| scale_of(path, paths)));
    let ruling = Ruling::new(scales[0], rows.clone());
    let is_shared = scales.iter().all(|scale| *scale == ruling.scale);

    let mut regions = Vec::new();
    let gauges = paths.iter().map(|path| &path.gauge).chain([x]);
    with_snapshots(gauges.clone(), |snapshots| {
        for (place, gauge) in gauges.enumerate() {
            let (row, ink) = match place < paths.len() {
                true => (1 + place, TRACE_INKS[place]),
                false => (rows.end + 1, TEXT),
            };
            let range = match scales.get(place) {
                Some(&scale) if !is_shared => format!(" {}", ends(scale).join(" to ")),
                _ => String::new(),
            };
            Legend::new(snapshots, place).draw(&mut canvas, &range, ink, row);
            regions.push(Region::of(gauge, canvas.rows(row, 1)));
        }
    });
    horizontal_axis(&mut canvas, x_scale, rows.end, "");
    ruling.draw_grid(&mut canvas);
    if is_shared {
        ruling.draw_limits(&mut canvas, paths.iter().map(|path| &path.gauge));
    }

    let mut arrows = Vec::new();
    // The first path is drawn last, in front.
    for (place, path) in paths.iter().enumerate().rev() {
        let plane = Plane {
            scales: [x_scale, scales[place]],
            width: context.grid.width(),
            rows: rows.clone(),
        };
        let qualities = [x.quality, path.gauge.quality];
        let ink = if qualities.contains(&Quality::Stale) {
            STALE
        } else {
            TRACE_INKS[place]
        };
        arrows.extend(
            path.draw(&mut layer, &plane, ink)
                .into_iter()
                .map(|arrow| (arrow, ink)),
        );
        if qualities == [Quality::Good; 2] {
            let level = path.gauge.shown_level();
            path.mark_present(&mut layer, &plane, level.map_or(STRONG, |it| it.color()));
        }
    }
    if is_shared {
        ruling.label_ticks(&mut canvas, |column, row| layer.is_clear(column, row));
        // Further in, the low end would pass for a label of the x axis.
        let is_free = |column, row| column < LEAST_WIDTH && layer.is_clear(column, row);
        ruling.label_ends(&mut canvas, is_free);
    }
    if let Some(seconds) = paths.iter().filter_map(|path| path.cut_to).reduce(f64::min) {
        let note = format!("last {} s", number(seconds, 2));
        canvas.write_right(canvas.columns(), rows.start, &note, MUTED);
    }
    for ((column, row, icon), ink) in arrows {
        layer.clear(column, row);
        canvas.icon(column, row, icon, ink);
    }
    layer.render(&mut frame);
    (frame, regions)
}

/// Returns the vertical scale of `path`, which is one of `paths`.
fn scale_of(path: &Path, paths: &[Path]) -> Scale {
    let shares = |other: &&Path| {
        other.gauge.name == path.gauge.name || have_like_scales(&other.gauge, &path.gauge)
    };
    let sharing = paths.iter().filter(shares);
    fit_scale(&Vec::from_iter(
        sharing.map(|it| (&it.gauge, it.extremes(1, &it.gauge))),
    ))
}
