//! The HTML report's sections for a test: its measurements, its sweeps as curves, and the commands that were sent.

use std::fmt::{self, Write};

use blockgauge_gauges::page::span;
use foldhash::HashMap;
use indicatif::HumanCount;

use super::axes::ValueAxis;
use super::digits::Digits;
use super::markup::{escaped, tone};
use crate::base::number::plain;
use crate::import::format_duration;
use crate::model::measuring::Measurement;
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{Verdict, format_value};

/// Beyond this many rows, only results that did not pass are listed.
const MAX_ROWS: usize = 300;
const MAX_CURVES: usize = 24;
/// A curve with more points than this has dots only where it failed.
const MAX_DOTS: usize = 60;

/// The results of one measurement, for every value of its sweep and every cycle.
struct Group<'a> {
    members: Vec<&'a Measurement>,
}

impl Group<'_> {
    fn values(&self) -> Vec<f64> {
        self.members.iter().filter_map(|it| it.value).collect()
    }

    fn limits(&self) -> Vec<f64> {
        [self.members[0].low, self.members[0].high]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// Returns the groups in the order in which they began, and each result's group.
fn groups<'a>(results: &[&'a Measurement]) -> (Vec<Group<'a>>, Vec<usize>) {
    let (mut groups, mut positions) = (Vec::<Group<'a>>::new(), HashMap::default());
    let position_of = |&result: &&'a Measurement| {
        let position = *positions
            .entry((&result.step, &result.name))
            .or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.members.push(result),
            None => groups.push(Group {
                members: vec![result],
            }),
        }
        position
    };
    let of_result = results.iter().map(position_of).collect();
    (groups, of_result)
}

/// Writes the table of measurements and other checks, and then a curve for each sweep.
pub(super) fn measurements(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let results = Vec::from_iter(verdict.measurements.iter().chain(&verdict.checks));
    if results.is_empty() {
        return Ok(());
    }
    let (groups, positions) = groups(&results);
    let digits = Vec::from_iter(
        groups
            .iter()
            .map(|it| Digits::fitting(&it.values(), &it.limits())),
    );
    writeln!(
        out,
        r#"<section class="wide"><h2>Measurements</h2><table class="results"><thead><tr><th>Step<th>Measurement<th class="n">Value<th>Unit<th class="n">Low<th class="n">High<th>Result<tbody>"#
    )?;
    let mut listed = 0;
    for (result, &position) in results.iter().zip(&positions) {
        if listed < MAX_ROWS || (result.reason.is_some() && listed < 2 * MAX_ROWS) {
            row(result, digits[position], out)?;
            listed += 1;
        }
    }
    write!(out, "</table>")?;
    if let more @ 1.. = (results.len() - listed) as u64 {
        write!(
            out,
            "<p>{} more results were judged and are not listed.</p>",
            HumanCount(more)
        )?;
    }
    writeln!(out, "</section>")?;
    let mut curves = String::new();
    let is_sweep = |group: &&Group<'_>| group.members[0].at.is_some() && group.values().len() > 1;
    for group in groups.iter().filter(is_sweep).take(MAX_CURVES) {
        let swept = verdict.sweeps().find(|it| it.0 == group.members[0].step);
        curve(group, swept.unwrap_or_default().1, &mut curves)?;
    }
    match curves.is_empty() {
        true => Ok(()),
        false => writeln!(out, r#"<div class="sweeps">{curves}</div>"#),
    }
}

fn row(result: &Measurement, digits: Digits, out: &mut String) -> fmt::Result {
    let (class, word) = match result.result {
        VerdictKind::Unjudged => ("none", "no limits"),
        kind => (tone(kind), kind.word()),
    };
    // A value that is out of its limits explains itself.
    let is_explained = result.value.is_some() && result.result == VerdictKind::Fail;
    let reason = result.reason.as_deref().filter(|_| !is_explained);
    let reason = reason.map(|reason| format!("<small>{}</small>", escaped(reason)));
    write!(
        out,
        r#"<tr class="{class}"><td>{}<td>{}{}<td class="n measured">{}<td>{}"#,
        escaped(&result.place()),
        escaped(&result.name),
        reason.unwrap_or_default(),
        result.value.map(|it| digits.format(it)).unwrap_or_default(),
        escaped(result.unit.as_deref().unwrap_or_default()),
    )?;
    for (name, limit) in [("Low", result.low), ("High", result.high)] {
        let limit = limit.map(plain).unwrap_or_default();
        write!(out, r#"<td class="n limits" data-name="{name}">{limit}"#)?;
    }
    writeln!(out, r#"<td><span class="badge">{word}</span>"#)
}

/// Draws a swept measurement over the values of `command`, with a line for each cycle.
fn curve(group: &Group<'_>, command: &str, out: &mut String) -> fmt::Result {
    let points = Vec::from_iter(
        group
            .members
            .iter()
            .filter_map(|it| Some((it.at?, it.value?, *it))),
    );
    let ats = span(points.iter().map(|it| it.0)).unwrap_or_default();
    let values = span(group.values().into_iter()).unwrap_or_default();
    let across = ValueAxis::covering(ats, [], false);
    let up = ValueAxis::covering(values, group.limits(), false);
    let (x, first) = (|at: f64| 100.0 - across.y(at), group.members[0]);
    writeln!(
        out,
        r#"<section><div class="title"><h2>{}</h2><p>{}</p></div><div class="plot"><svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="Over the sweep">"#,
        escaped(&first.limit_name()),
        escaped(first.unit.as_deref().unwrap_or_default()),
    )?;
    let (mut labels, mut below) = (String::new(), String::new());
    up.draw_grid(7, out, &mut labels)?;
    for (tick, label) in across.ticks(7) {
        write!(out, r#"<path class="grid" d="M{:.2} 0V100"/>"#, x(tick))?;
        write!(
            below,
            r#"<span style="left:{:.2}%">{label}</span>"#,
            x(tick)
        )?;
    }
    for limit in group.limits() {
        let (y, arrow) = (up.y(limit), up.arrow_to(limit));
        if arrow.is_none() {
            write!(out, r#"<path class="limit alarm" d="M0 {y:.2}H100"/>"#)?;
        }
        let (limit, arrow) = (format_value(limit), arrow.unwrap_or_default());
        write!(
            labels,
            r#"<span class="key alarm" style="top:{y:.2}%">{limit}{arrow}</span>"#
        )?;
    }
    write!(out, r#"<path class="course" d=""#)?;
    for cycle in points.chunk_by(|a, b| a.2.cycle == b.2.cycle) {
        for (index, &(at, value, _)) in cycle.iter().enumerate() {
            let command = if index == 0 { 'M' } else { 'L' };
            write!(out, "{command}{:.2} {:.2}", x(at), up.y(value))?;
        }
    }
    write!(out, r#""/>"#)?;
    for &(at, value, result) in &points {
        let class = match result.result {
            VerdictKind::Fail => "dot failed",
            _ if points.len() <= MAX_DOTS => "dot",
            _ => continue,
        };
        write!(
            out,
            r#"<path class="{class}" d="M{:.2} {:.2}h.001"/>"#,
            x(at),
            up.y(value)
        )?;
    }
    writeln!(
        out,
        r#"</svg>{labels}</div><div class="times">{below}</div><p class="axis">{}</p></section>"#,
        escaped(command)
    )
}

/// Writes the table of the commands that were sent.
pub(super) fn commands(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let (activity, timeline) = (&verdict.activity, &verdict.timeline);
    if activity.commands.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        r#"<section class="wide"><h2>Commands sent</h2><table class="commands"><thead><tr><th>Time<th class="n">Elapsed<th>Command<th>Value<tbody>"#
    )?;
    for sent in &activity.commands {
        let value = sent.values.map(|(first, last)| match sent.count {
            1 => format_value(first),
            count => {
                let (first, last) = (format_value(first), format_value(last));
                format!(
                    "{first} to {last}, {} values in {}",
                    HumanCount(count),
                    format_duration(sent.to - sent.from)
                )
            }
        });
        writeln!(
            out,
            r#"<tr><td>{}<td class="n">{:.3} s<td>{}<td>{}"#,
            timeline.format_moment(sent.from),
            (sent.from - verdict.start).as_secs_f64(),
            escaped(&sent.name),
            value.unwrap_or_default(),
        )?;
    }
    write!(out, "</table>")?;
    if let more @ 1.. = activity.unlisted {
        write!(
            out,
            "<p>{} more followed. The recording has them all.</p>",
            HumanCount(more)
        )?;
    }
    writeln!(out, "</section>")
}
