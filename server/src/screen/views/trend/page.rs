//! A page of traces: overlaid where they compare, and stacked where not.

use blockgauge_gauges::frame::{CELL, COLUMNS, Frame};
use blockgauge_gauges::glyphs::grid;
use blockgauge_gauges::text::width;
use blockgauge_gauges::widgets::{Area, Thickness};

use super::{Lane, Sheet, held_axis, live_axis};
use crate::model::bench::{Chart, Hold, TRIGGER_COLUMN, Trace};
use crate::model::config::Style;
use crate::screen::views::canvas::Canvas;
use crate::screen::views::dial::{self, Dial};
use crate::screen::views::page::{Region, place};
use crate::screen::views::theme::{MUTED, TRACES};
use crate::screen::views::words::clip;
use crate::screen::views::{Local, Look, PagePlan, heads, labels};

/// Draws `chart`, which is that of `plans[index]`, and says where each channel is.
pub(crate) fn trend_page(
    look: &Look,
    (plans, index): (&[PagePlan], usize),
    chart: &Chart,
    local: &Local,
    blink: bool,
) -> (Frame, Vec<Region>) {
    let (mut canvas, mut sheet) = (Canvas::new(look, Thickness::Slim), Sheet::new());
    let title = look.title.as_deref().unwrap_or("Blockgauge");
    canvas.title(title, &place(plans, index));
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
        let dials: Vec<_> = (lane.traces.iter())
            .map(|(trace, _)| Dial {
                style: Style::Bar,
                ..Dial::new(&trace.gauge, dial::wanted(&trace.gauge), blink)
            })
            .collect();
        let names: Vec<_> = dials.iter().map(|dial| dial.label.as_str()).collect();
        for (place, (dial, &(_, ink))) in dials.iter().zip(&lane.traces).enumerate() {
            let is_last = place + 1 == dials.len();
            let area = Area {
                column: 0,
                row,
                width: COLUMNS,
                height: 1 + if is_last { height } else { 0 },
            };
            let range = is_last.then(|| format!(" {}", lane.ends().join(" to ")));
            let label = |cells| labels::shorten(&names, place, cells);
            legend(
                &mut canvas,
                dial,
                label,
                &range.unwrap_or_default(),
                ink,
                area,
            );
            regions.push(Region::of(dial.gauge, area));
            row += 1;
        }
        lane.draw(&mut canvas, &mut sheet, row..row + height);
        if let Hold::Held(_) = chart.hold
            && let Some(code) = canvas.kit.define(&mut canvas.frame, grid(0x80, 0xaa))
        {
            let column = TRIGGER_COLUMN / CELL;
            for row in row + 1..row + height - 1 {
                canvas.frame.put(column, row, code, MUTED);
            }
        }
        row += height;
    }
    sheet.print(&mut canvas.frame);
    (canvas.frame, regions)
}

/// The name in its trace's colour, the lane's range, and the present value.
fn legend(
    canvas: &mut Canvas,
    dial: &Dial,
    label: impl Fn(usize) -> String,
    range: &str,
    ink: u8,
    area: Area,
) {
    let room = heads::label_room(dial, COLUMNS);
    let label = label(room.saturating_sub(width(range)).max(4));
    let both = clip(&format!("{label}{range}"), room);
    heads::line(canvas, dial, &both, area, false);
    canvas.write(0, area.row, &both, MUTED);
    canvas.write(0, area.row, &clip(&label, room), ink);
}

fn lanes(traces: &[Trace]) -> Vec<Lane<'_>> {
    let mut groups: Vec<Vec<&Trace>> = Vec::new();
    for trace in traces {
        let fits = |group: &&mut Vec<&Trace>| group.iter().any(|other| compare(trace, other));
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(trace),
            None => groups.push(vec![trace]),
        }
    }
    let mut inks = TRACES.into_iter().cycle();
    // The first colour goes to the trace in front.
    let lane = |group: Vec<_>| {
        let mut inked: Vec<_> = group.into_iter().rev().zip(&mut inks).collect();
        inked.reverse();
        Lane::new(inked)
    };
    groups.into_iter().map(lane).collect()
}

/// Whether one is the other's setpoint, or they have one unit, or else no unit and one fixed range.
fn compare(one: &Trace, other: &Trace) -> bool {
    let follows = |one: &Trace, other: &Trace| one.follows.as_ref() == Some(&other.gauge.name);
    let kind = |trace: &Trace| {
        let settings = &trace.gauge.settings;
        let unit = trace.gauge.unit.clone().filter(|unit| !unit.is_empty());
        let range = settings.min.zip(settings.max).filter(|_| unit.is_none());
        (unit.is_some() || range.is_some())
            .then(|| (unit, range, settings.scale.unwrap_or_default()))
    };
    follows(one, other) || follows(other, one) || (kind(one).is_some() && kind(one) == kind(other))
}
