//! The verdict as one HTML file, with no script and nothing to fetch.

use std::fmt::{self, Write};

use indicatif::HumanCount;

use super::axes::TimeAxis;
use super::escaped;
use super::plot::{self, Plot, Size};
use crate::import::lasting;
use crate::verdict::{
    Channel, CloseUp, Episode, Figures, Grade, MAX_IN_CLOSE_UP, Step, Trace, Verdict, figure,
    level_word,
};

const STYLE: &str = include_str!("report.css");
const FIGURES: [&str; 5] = ["Samples", "Faults", "Min", "Mean", "Max"];

pub(crate) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let title = verdict.name.as_ref().or(verdict.title.as_ref());
    let title = escaped(title.map_or("Bench check", String::as_str));
    let (class, word) = if verdict.has_passed() {
        ("pass", "PASS")
    } else {
        ("alarm", "FAIL")
    };
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{word}: {title}</title>
<style>{STYLE}</style>
<main>
<header class="{class}"><strong>{word}</strong><div><h1>{title}</h1><p>{}</p></div></header>"#,
        escaped(&verdict.summary())
    )?;
    facts(verdict, out)?;
    let shortfalls = verdict.graded(Grade::Incomplete).filter_map(|channel| {
        Some(format!(
            "{} – {}",
            channel.account.name,
            channel.shortfall()?
        ))
    });
    let incomplete = Vec::from_iter(verdict.defects.iter().cloned().chain(shortfalls));
    list("alarm", "Incomplete", &incomplete, out)?;
    list("none", "Notes", &verdict.remarks, out)?;
    let mut channels: Vec<_> = verdict.channels.iter().enumerate().collect();
    if !channels.is_empty() {
        overview(&channels, out)?;
    }
    for close_up in &verdict.close_ups {
        close_up_section(verdict, close_up, out)?;
    }
    channels.retain(|(_, channel)| has_section(channel));
    channels.sort_by_key(|(_, channel)| std::cmp::Reverse(channel.grade()));
    for (index, channel) in channels {
        section(verdict, index, channel, out)?;
    }
    let version = env!("CARGO_PKG_VERSION");
    writeln!(
        out,
        "<footer>Blockgauge {version}. A plot goes through the lowest and highest sample of each slice of time, so it hides no spike. Grey marks on its axis are faults, and on a grey ground the limits were not armed.</footer>\n</main>\n</html>"
    )
}

fn facts(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let total = |count: fn(&Channel) -> u64| {
        HumanCount(verdict.channels.iter().map(count).sum()).to_string()
    };
    let figures = [
        ("Samples", HumanCount(verdict.samples).to_string()),
        ("Duration", verdict.duration()),
        ("Alarms", total(|channel| channel.account.violations.alarms)),
        (
            "Warnings",
            total(|channel| channel.account.violations.warnings),
        ),
        ("Faults", total(|channel| channel.account.judged.faults)),
    ];
    let timeline = &verdict.timeline;
    let span = format!(
        "{} to {} ({})",
        timeline.full(verdict.start),
        timeline.full(verdict.end),
        timeline.zone_name()
    );
    let bench = verdict.title.clone().filter(|_| verdict.name.is_some());
    let mut origins = Vec::from_iter(bench.map(|title| ("Bench", title)));
    origins.extend([
        ("Run", span),
        ("Input", verdict.input.clone()),
        ("Limits", verdict.bench_file.clone()),
    ]);
    for (class, facts) in [("figures", &figures[..]), ("origins", &origins)] {
        write!(out, r#"<dl class="{class}">"#)?;
        for (name, fact) in facts {
            write!(out, "<div><dt>{name}</dt><dd>{}</dd></div>", escaped(fact))?;
        }
        writeln!(out, "</dl>")?;
    }
    Ok(())
}

fn list(class: &str, heading: &str, lines: &[String], out: &mut String) -> fmt::Result {
    if lines.is_empty() {
        return Ok(());
    }
    write!(out, r#"<aside class="{class}"><h2>{heading}</h2><ul>"#)?;
    for line in lines {
        write!(out, "<li>{}</li>", escaped(line))?;
    }
    writeln!(out, "</ul></aside>")
}

fn badge(channel: &Channel) -> String {
    let class = match channel.grade() {
        Grade::Fail | Grade::Incomplete => "alarm",
        Grade::Warning => "warning",
        Grade::Pass => "pass",
        Grade::Excused | Grade::Unlimited => "none",
    };
    format!(r#"<span class="badge {class}">{}</span>"#, channel.result())
}

fn heading(channel: &Channel) -> String {
    let name = escaped(&channel.account.name);
    match &channel.account.settings.label {
        Some(label) => format!("{} <small>{name}</small>", escaped(label)),
        None => name,
    }
}

fn has_section(channel: &Channel) -> bool {
    channel.account.samples() > 0 || channel.grade() == Grade::Fail
}

fn overview(channels: &[(usize, &Channel)], out: &mut String) -> fmt::Result {
    write!(
        out,
        r#"<section class="wide"><table class="overview"><tr><th>Channel<th>Result"#
    )?;
    for name in FIGURES {
        write!(out, r#"<th class="n">{name}"#)?;
    }
    writeln!(out, "<th>Unit")?;
    for (index, channel) in channels {
        let (judged, heading) = (&channel.account.judged, heading(channel));
        match has_section(channel) {
            true => write!(out, r##"<tr><td><a href="#channel-{index}">{heading}</a>"##)?,
            false => write!(out, "<tr><td>{heading}")?,
        }
        write!(out, "<td>{}", badge(channel))?;
        figure_cells(judged, channel, out)?;
        for step in &channel.account.steps.all {
            let (when, limits) = (escaped(step.when()), step.limits());
            let class = step_class(step, channel);
            write!(
                out,
                r#"<tr class="step"><td>{when} <small>{limits}</small><td><span class="badge {class}">{}</span>"#,
                step.result()
            )?;
            figure_cells(&step.judged, channel, out)?;
        }
    }
    writeln!(out, "</table></section>")
}

fn step_class(step: &Step, channel: &Channel) -> &'static str {
    let is_incomplete = step.never_applied() || step.is_stale();
    match step.broken {
        _ if is_incomplete && !channel.is_optional => "alarm",
        Some(level) => level_word(level),
        None if is_incomplete => "none",
        None => "pass",
    }
}

fn figure_cells(judged: &Figures, channel: &Channel, out: &mut String) -> fmt::Result {
    let counts = [judged.count, judged.faults].map(|count| HumanCount(count).to_string());
    let spread = judged.spread().map(|spread| spread.map(figure));
    let spread = spread.unwrap_or_else(|| ["–"; 3].map(String::from));
    for (name, cell) in FIGURES.iter().zip(counts.into_iter().chain(spread)) {
        write!(out, r#"<td class="n" data-name="{name}">{cell}"#)?;
    }
    writeln!(out, "<td>{}", escaped(&channel.unit))
}

fn range(channel: &Channel, (lowest, highest): (f64, f64)) -> String {
    escaped(&channel.with_unit(&match lowest == highest {
        true => figure(lowest),
        false => format!("{} to {}", figure(lowest), figure(highest)),
    }))
}

fn close_up_section(verdict: &Verdict, close_up: &CloseUp, out: &mut String) -> fmt::Result {
    let (own, alarm) = (&verdict.channels[close_up.account], &close_up.alarm);
    writeln!(
        out,
        r#"<section class="close-up"><div class="title"><h2>{}</h2><span class="badge alarm">close-up</span><p>{}, at {}</p></div>"#,
        heading(own),
        escaped(&own.describe(alarm)),
        verdict.timeline.full(alarm.to),
    )?;
    let time = TimeAxis {
        timeline: &verdict.timeline,
        from: close_up.from,
        to: close_up.to,
    };
    let unseen = Trace::default();
    let others = verdict.channels.iter().enumerate();
    let others =
        others.filter(|&(index, it)| index != close_up.account && it.account.samples() > 0);
    let shown = others
        .clone()
        .take_while(|(index, _)| *index < MAX_IN_CLOSE_UP);
    let left_out = others.count() - shown.clone().count();
    let shown = shown.map(|(index, it)| (it, close_up.traces.get(index).unwrap_or(&unseen)));
    for (channel, trace) in [(own, &close_up.trace)].into_iter().chain(shown) {
        let range = trace.range().map(|values| range(channel, values));
        let range = range.as_deref().unwrap_or("no value in this time");
        writeln!(out, "<h3>{} <em>{range}</em></h3>", heading(channel))?;
        let plot = Plot {
            channel,
            trace,
            time,
            size: Size::Strip,
            cursor: Some(alarm.to),
            dots: &[],
        };
        plot.draw(out)?;
    }
    plot::times(time, out)?;
    if left_out > 0 {
        writeln!(out, "<p>{left_out} more channels are not shown here.</p>")?;
    }
    writeln!(out, "</section>")
}

fn section(verdict: &Verdict, index: usize, channel: &Channel, out: &mut String) -> fmt::Result {
    let account = &channel.account;
    let extremes = account.judged.extremes();
    let said = match (channel.shortfall(), extremes) {
        (Some(shortfall), _) => escaped(&shortfall),
        (None, Some([low, high])) => range(channel, (low.0, high.0)),
        (None, None) => "no good value".to_owned(),
    };
    let (heading, badge) = (heading(channel), badge(channel));
    writeln!(
        out,
        r#"<section id="channel-{index}"><div class="title"><h2>{heading}</h2>{badge}<p>{said}</p></div>"#,
    )?;
    if account.trace.range().is_some() {
        let plot = Plot {
            channel,
            trace: &account.trace,
            time: TimeAxis {
                timeline: &verdict.timeline,
                from: verdict.start,
                to: verdict.end,
            },
            size: Size::Whole,
            cursor: None,
            dots: extremes.as_ref().map_or(&[], |extremes| extremes),
        };
        plot.draw(out)?;
        plot::times(plot.time, out)?;
    }
    let violations = &account.violations;
    if !violations.listed.is_empty() && !channel.never_came() {
        writeln!(
            out,
            r#"<table class="violations"><tr><th>Level<th>From<th>Lasted<th>Worst"#
        )?;
        for violation in &violations.listed {
            violation_row(verdict, channel, violation, out)?;
        }
        if let more @ 1.. = violations.unlisted() {
            let more = HumanCount(more);
            writeln!(out, r#"<tr><td colspan="4">and {more} more, none worse"#)?;
        }
        writeln!(out, "</table>")?;
    }
    writeln!(out, "</section>")
}

fn violation_row(
    verdict: &Verdict,
    channel: &Channel,
    violation: &Episode,
    out: &mut String,
) -> fmt::Result {
    let level = level_word(violation.wrong.level);
    let mark = match channel.worst() == Some(violation) {
        true => r#" class="worst""#,
        false => "",
    };
    let length = match violation.is_open {
        true => "until the end".to_owned(),
        false => lasting(violation.length()),
    };
    writeln!(
        out,
        r#"<tr{mark}><td class="{level}">{level}<td>{}<td>{length}<td>{}"#,
        verdict.timeline.full(violation.from),
        escaped(&channel.describe(violation)),
    )
}
