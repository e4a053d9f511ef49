//! A trend page. Traces that can share a scale are overlaid in one lane, and the lanes are stacked.

use blockgauge_gauges::frame::{CELL, Frame};
use blockgauge_gauges::glyphs;
use blockgauge_gauges::theme::MUTED;

use super::Lane;
use super::axis::{held_axis, live_axis, trigger_x};
use crate::model::bench::{Chart, Hold, Trace};
use crate::screen::views::LocalTime;
use crate::screen::views::page::{PageContext, Region};
use crate::screen::views::plot::{Legend, PixelLayer, TRACE_INKS, have_like_scales};
use crate::screen::views::snapshots::with_snapshots;

/// Draws `chart`, and returns where each channel is.
pub(crate) fn trend_page(
    context: PageContext,
    chart: &Chart,
    local: &LocalTime,
) -> (Frame, Vec<Region>) {
    let (mut frame, mut layer) = (Frame::EMPTY, PixelLayer::new());
    let mut canvas = context.canvas(&mut frame);
    let (axis_row, span) = (canvas.end_row - 1, chart.window.span);
    match chart.hold {
        Hold::Never => live_axis(&mut canvas, axis_row, span, None),
        Hold::Waiting => live_axis(&mut canvas, axis_row, span, Some("no trigger yet")),
        Hold::Held(time) => held_axis(&mut canvas, axis_row, span, time, local),
    }
    let lanes = lanes(&chart.traces);
    let (mut row, mut regions) = (1, Vec::new());
    let mut plot_rows = axis_row - row - chart.traces.len();
    for (number, lane) in lanes.iter().enumerate() {
        let height = plot_rows.div_ceil(lanes.len() - number);
        plot_rows -= height;
        let range = format!(" {}", lane.ends().join(" to "));
        let has_range = with_snapshots(
            lane.traces.iter().map(|(trace, _)| &trace.gauge),
            |gauges| {
                let mut has_range = false;
                for (place, &(trace, ink)) in lane.traces.iter().enumerate() {
                    let is_last = place + 1 == gauges.len();
                    let range = if is_last { &range } else { "" };
                    let mut legend = Legend::new(gauges, place);
                    legend.is_held = matches!(chart.hold, Hold::Held(_));
                    has_range = legend.draw(&mut canvas, range, ink, row);
                    let area = canvas.rows(row, 1 + if is_last { height } else { 0 });
                    regions.push(Region::of(&trace.gauge, area));
                    row += 1;
                }
                has_range
            },
        );
        lane.draw(&mut canvas, &mut layer, row..row + height);
        if !has_range {
            lane.draw_ends(&mut canvas, &layer, row..row + height);
        }
        let x = trigger_x(&canvas);
        if let Hold::Held(_) = chart.hold
            && let Some(code) = canvas
                .kit
                .define(canvas.frame, glyphs::grid(0x80 >> (x % CELL), 0xaa))
        {
            let column = x / CELL;
            for row in row + 1..row + height - 1 {
                canvas.frame.put(column, row, code, MUTED);
            }
        }
        row += height;
    }
    layer.render(&mut frame);
    (frame, regions)
}

fn lanes(traces: &[Trace]) -> Vec<Lane<'_>> {
    let mut groups: Vec<Vec<&Trace>> = Vec::new();
    for trace in traces {
        let fits = |group: &&mut Vec<&Trace>| group.iter().any(|other| share_scale(trace, other));
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(trace),
            None => groups.push(vec![trace]),
        }
    }
    let mut inks = TRACE_INKS.into_iter().cycle();
    // The first colour goes to the trace in front.
    let lane = |group: Vec<_>| {
        let mut inked: Vec<_> = group.into_iter().rev().zip(&mut inks).collect();
        inked.reverse();
        Lane::new(inked)
    };
    groups.into_iter().map(lane).collect()
}

/// Returns whether two traces belong in one lane: one is the other's setpoint, or their scales are alike.
fn share_scale(one: &Trace, other: &Trace) -> bool {
    let follows = |one: &Trace, other: &Trace| one.follows.as_ref() == Some(&other.gauge.name);
    follows(one, other) || follows(other, one) || have_like_scales(&one.gauge, &other.gauge)
}
