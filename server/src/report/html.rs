//! Writes a verdict as a self-contained HTML page, with no scripts and no external resources.

use std::fmt::{self, Write};

use indicatif::HumanCount;

use super::axes::TimeAxis;
use super::channel_table::{badge, has_section, heading, overview, range};
use super::markup::{escaped, tone};
use super::plot::{self, Plot, Size};
use super::{notes, test_results};
use crate::import::format_duration;
use crate::model::config::STEP_CHANNEL;
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{
    ChannelVerdict, CloseUp, Episode, Grade, MAX_IN_CLOSE_UP, Verdict, level_word,
};

const STYLE: &str = include_str!("report.css");

pub(crate) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let title = verdict.name.as_ref().or(verdict.title.as_ref());
    let title = escaped(title.map_or("Bench check", String::as_str));
    let word = verdict.kind().word();
    let class = tone(verdict.kind());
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
    writeln!(out, "{}", notes::PLACE)?;
    test_results::measurements(verdict, out)?;
    let mut channels: Vec<_> = verdict.channels.iter().enumerate().collect();
    channels.retain(|(_, channel)| is_reported(channel));
    if !channels.is_empty() {
        overview(&channels, out)?;
    }
    list("none", "Remarks", &verdict.remarks, out)?;
    // A single sample is no curve, and the table of violations already gives it.
    for close_up in verdict
        .close_ups
        .iter()
        .filter(|it| it.trace.slices.len() > 1 && it.trace.range().is_some())
    {
        close_up_section(verdict, close_up, out)?;
    }
    channels.retain(|(_, channel)| has_section(channel));
    channels.sort_by_key(|(_, channel)| std::cmp::Reverse(channel.shown_grade()));
    for (index, channel) in channels {
        section(verdict, index, channel, out)?;
    }
    test_results::commands(verdict, out)?;
    let version = env!("CARGO_PKG_VERSION");
    writeln!(
        out,
        "<footer>Blockgauge {version}. A plot goes through the lowest and highest sample of each slice of time, so it hides no spike. Grey marks on its axis are faults, and on a grey ground the limits were not armed.</footer>\n</main>\n</html>"
    )
}

/// The test's step is shown above each plot, and so is no channel here unless it has limits.
fn is_reported(channel: &ChannelVerdict) -> bool {
    &*channel.stats.name != STEP_CHANNEL || channel.stats.is_checked()
}

/// Writes the run's totals, its time span and its inputs.
fn facts(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let total = |count: fn(&ChannelVerdict) -> u64| {
        HumanCount(verdict.channels.iter().map(count).sum()).to_string()
    };
    let mut figures = vec![
        ("Samples", HumanCount(verdict.samples).to_string()),
        ("Duration", verdict.duration()),
        ("Alarms", total(|channel| channel.stats.violations.alarms)),
        (
            "Warnings",
            total(|channel| channel.stats.violations.warnings),
        ),
        ("Faults", total(|channel| channel.stats.judged.faults)),
    ];
    let count = |result| verdict.results(result).count();
    let passed = count(VerdictKind::Pass);
    if let all @ 1.. = passed + count(VerdictKind::Fail) + count(VerdictKind::Incomplete) {
        figures.insert(0, ("Passed", format!("{passed} of {all}")));
    }
    let timeline = &verdict.timeline;
    let span = format!(
        "{} to {} ({})",
        timeline.format_moment(verdict.start),
        timeline.format_moment(verdict.end),
        timeline.zone_name()
    );
    let bench = verdict.title.clone().filter(|_| verdict.name.is_some());
    let mut subject = Vec::from_iter(verdict.test_name().map(|test| ("Test", test)));
    subject.extend(
        verdict
            .fields
            .iter()
            .map(|(name, value)| (&**name, value.clone())),
    );
    let mut origins = Vec::from_iter(bench.map(|title| ("Bench", title)));
    origins.extend([
        ("Run", span),
        ("Input", verdict.input.clone()),
        ("Limits", verdict.bench_file.clone()),
    ]);
    let lists = [
        ("subject", subject),
        ("figures", figures),
        ("origins", origins),
    ];
    for (class, facts) in lists.iter().filter(|(_, facts)| !facts.is_empty()) {
        write!(out, r#"<dl class="{class}">"#)?;
        for (name, fact) in facts {
            let (name, fact) = (escaped(name), escaped(fact));
            write!(out, "<div><dt>{name}</dt><dd>{fact}</dd></div>")?;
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
    let others = verdict
        .channels
        .iter()
        .enumerate()
        .filter(|&(index, channel)| {
            index != close_up.channel_index && channel.stats.samples() > 0 && is_reported(channel)
        });
    let left_out = others
        .clone()
        .filter(|&(index, _)| index >= MAX_IN_CLOSE_UP)
        .count();
    let shown = others.filter_map(|(index, it)| Some((it, close_up.traces.get(index)?)));
    for (channel, trace) in [(own, &close_up.trace)].into_iter().chain(shown) {
        let Some(range) = trace.range().map(|values| range(channel, values)) else {
            continue;
        };
        writeln!(out, "<h3>{} <em>{range}</em></h3>", heading(channel))?;
        let plot = Plot {
            channel,
            trace,
            time,
            size: Size::Strip,
            cursor: Some(alarm.to),
            dots: &[],
            setpoint: &[],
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
    let setpoint = verdict
        .activity
        .setpoints
        .iter()
        .find(|it| *it.readback == *stats.name);
    let key = setpoint.map(|it| {
        format!(
            r#"<span class="setpoint">set by {}</span>"#,
            escaped(&it.command)
        )
    });
    let key = key.unwrap_or_default();
    writeln!(
        out,
        r#"<section id="channel-{index}"><div class="title"><h2>{heading}</h2>{badge}{key}<p>{text}</p></div>"#,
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
            setpoint: setpoint.map_or(&[], |it| &it.changes),
        };
        plot::steps(&verdict.activity.steps, plot.time, out)?;
        plot.draw(out)?;
        plot::times(plot.time, out)?;
    }
    if !channel.episodes().is_empty() {
        writeln!(
            out,
            r#"<table class="violations"><thead><tr><th>Level<th>From<th>Lasted<th>Worst<tbody>"#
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
