//! Writes a verdict as a self-contained HTML page, with no scripts and no external resources.

use std::fmt::{self, Write};

use indicatif::HumanCount;

use super::axes::TimeAxis;
use super::escaped;
use super::plot::{self, Plot, Size};
use crate::import::format_duration;
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{
    ChannelVerdict, CloseUp, Episode, Grade, MAX_IN_CLOSE_UP, SampleStats, StepStats, Trace,
    Verdict, format_limits, format_value, level_word,
};

const STYLE: &str = include_str!("report.css");
const FIGURES: [&str; 5] = ["Samples", "Faults", "Min", "Mean", "Max"];

pub(crate) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let title = verdict.name.as_ref().or(verdict.title.as_ref());
    let title = escaped(title.map_or("Bench check", String::as_str));
    let word = verdict.kind().word();
    let class = match verdict.kind() {
        VerdictKind::Pass => "pass",
        VerdictKind::Unjudged => "none",
        VerdictKind::Incomplete => "warning",
        VerdictKind::Fail => "alarm",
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
    let reasons = verdict.graded(Grade::Incomplete).filter_map(|channel| {
        let (name, reason) = (&channel.title, channel.incomplete_reason()?);
        Some(format!("{name} – {reason}"))
    });
    let incomplete = Vec::from_iter(verdict.defects.iter().cloned().chain(reasons));
    list("alarm", "Failed", &verdict.failures, out)?;
    list("warning", "Incomplete", &incomplete, out)?;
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

/// Writes the run's totals, its time span and its inputs.
fn facts(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let total = |count: fn(&ChannelVerdict) -> u64| {
        HumanCount(verdict.channels.iter().map(count).sum()).to_string()
    };
    let figures = [
        ("Samples", HumanCount(verdict.samples).to_string()),
        ("Duration", verdict.duration()),
        ("Alarms", total(|channel| channel.stats.violations.alarms)),
        (
            "Warnings",
            total(|channel| channel.stats.violations.warnings),
        ),
        ("Faults", total(|channel| channel.stats.judged.faults)),
    ];
    let timeline = &verdict.timeline;
    let span = format!(
        "{} to {} ({})",
        timeline.format_moment(verdict.start),
        timeline.format_moment(verdict.end),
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

fn badge(channel: &ChannelVerdict) -> String {
    let class = match channel.grade() {
        Grade::Fail => "alarm",
        Grade::Incomplete | Grade::Warning => "warning",
        Grade::Pass => "pass",
        Grade::Excused | Grade::Unlimited => "none",
    };
    format!(r#"<span class="badge {class}">{}</span>"#, channel.result())
}

fn heading(channel: &ChannelVerdict) -> String {
    let name = escaped(&channel.stats.name);
    match &channel.stats.settings.label {
        Some(label) => format!("{} <small>{name}</small>", escaped(label)),
        None => name,
    }
}

fn has_section(channel: &ChannelVerdict) -> bool {
    channel.stats.samples() > 0 || channel.grade() == Grade::Fail
}

/// Writes the table with a row for each channel and each limit set.
fn overview(channels: &[(usize, &ChannelVerdict)], out: &mut String) -> fmt::Result {
    write!(
        out,
        r#"<section class="wide"><table class="overview"><tr><th>Channel<th>Result"#
    )?;
    for name in FIGURES {
        write!(out, r#"<th class="n">{name}"#)?;
    }
    writeln!(out, "<th>Unit<th>Limits")?;
    for (index, channel) in channels {
        let (judged, heading) = (&channel.stats.judged, heading(channel));
        match has_section(channel) {
            true => write!(out, r##"<tr><td><a href="#channel-{index}">{heading}</a>"##)?,
            false => write!(out, "<tr><td>{heading}")?,
        }
        write!(out, "<td>{}", badge(channel))?;
        figure_cells(judged, channel, &channel.limits(), out)?;
        for step in &channel.stats.steps.all {
            let (when, limits) = (escaped(&step.condition), format_limits(step.set.limits));
            let class = step_class(step, channel);
            write!(
                out,
                r#"<tr class="step"><td>{when}<td><span class="badge {class}">{}</span>"#,
                step.result()
            )?;
            figure_cells(&step.judged, channel, &limits, out)?;
        }
    }
    writeln!(out, "</table></section>")
}

fn step_class(step: &StepStats, channel: &ChannelVerdict) -> &'static str {
    let is_incomplete = step.never_applied() || step.has_gap;
    match step.broken {
        Some(level) => level_word(level),
        None if is_incomplete && !channel.is_optional() => "warning",
        None if is_incomplete => "none",
        None => "pass",
    }
}

fn figure_cells(
    judged: &SampleStats,
    channel: &ChannelVerdict,
    limits: &str,
    out: &mut String,
) -> fmt::Result {
    let counts = [judged.count, judged.faults].map(|count| HumanCount(count).to_string());
    let values = judged.min_mean_max().map(|it| it.map(format_value));
    let values = values.unwrap_or_else(|| ["–"; 3].map(String::from));
    for (name, cell) in FIGURES.iter().zip(counts.into_iter().chain(values)) {
        write!(out, r#"<td class="n" data-name="{name}">{cell}"#)?;
    }
    writeln!(
        out,
        r#"<td>{}<td class="limits">{limits}"#,
        escaped(&channel.unit)
    )
}

fn range(channel: &ChannelVerdict, (lowest, highest): (f64, f64)) -> String {
    escaped(&channel.with_unit(&match lowest == highest {
        true => format_value(lowest),
        false => format!("{} to {}", format_value(lowest), format_value(highest)),
    }))
}

/// Writes a stack of plots around one alarm, with the alarmed channel on top.
fn close_up_section(verdict: &Verdict, close_up: &CloseUp, out: &mut String) -> fmt::Result {
    let (own, alarm) = (&verdict.channels[close_up.channel_index], &close_up.alarm);
    writeln!(
        out,
        r#"<section class="close-up"><div class="title"><h2>{}</h2><span class="badge alarm">close-up</span><p>{}, at {}</p></div>"#,
        heading(own),
        escaped(&own.describe(alarm)),
        verdict.timeline.format_moment(alarm.to),
    )?;
    let time = TimeAxis {
        timeline: &verdict.timeline,
        from: close_up.from,
        to: close_up.to,
    };
    let unseen = Trace::default();
    let others = verdict.channels.iter().enumerate();
    let others =
        others.filter(|&(index, it)| index != close_up.channel_index && it.stats.samples() > 0);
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

/// Writes one channel's plot of the whole run, and its table of violations.
fn section(
    verdict: &Verdict,
    index: usize,
    channel: &ChannelVerdict,
    out: &mut String,
) -> fmt::Result {
    let stats = &channel.stats;
    let extremes = stats.judged.extremes();
    let text = match (channel.incomplete_reason(), extremes) {
        (Some(reason), _) => escaped(&reason),
        (None, Some([low, high])) => range(channel, (low.0, high.0)),
        (None, None) => "no good value".to_owned(),
    };
    let (heading, badge) = (heading(channel), badge(channel));
    writeln!(
        out,
        r#"<section id="channel-{index}"><div class="title"><h2>{heading}</h2>{badge}<p>{text}</p></div>"#,
    )?;
    if stats.trace.range().is_some() {
        let plot = Plot {
            channel,
            trace: &stats.trace,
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
    if !channel.episodes().is_empty() {
        writeln!(
            out,
            r#"<table class="violations"><tr><th>Level<th>From<th>Lasted<th>Worst"#
        )?;
        for episode in channel.episodes() {
            episode_row(verdict, channel, episode, out)?;
        }
        if let more @ 1.. = stats.violations.unlisted() {
            let more = HumanCount(more);
            writeln!(out, r#"<tr><td colspan="4">and {more} more, none worse"#)?;
        }
        writeln!(out, "</table>")?;
    }
    writeln!(out, "</section>")
}

fn episode_row(
    verdict: &Verdict,
    channel: &ChannelVerdict,
    episode: &Episode,
    out: &mut String,
) -> fmt::Result {
    let level = level_word(episode.violation.level);
    let mark = match channel.worst() == Some(episode) {
        true => r#" class="worst""#,
        false => "",
    };
    let length = match episode.is_open {
        true => "until the end".to_owned(),
        false => format_duration(episode.length()),
    };
    writeln!(
        out,
        r#"<tr{mark}><td class="{level}">{level}<td>{}<td>{length}<td>{}"#,
        verdict.timeline.format_moment(episode.from),
        escaped(&channel.describe(episode)),
    )
}
