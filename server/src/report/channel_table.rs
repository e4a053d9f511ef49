//! The HTML report's table of channels, and how it names a channel and writes its figures.

use std::fmt::{self, Write};

use indicatif::HumanCount;

use super::axes::all_limits;
use super::digits::Digits;
use super::markup::escaped;
use crate::verdict::{ChannelVerdict, Grade, SampleStats, StepStats, format_limits, level_word};

const FIGURES: [&str; 5] = ["Samples", "Faults", "Min", "Mean", "Max"];

pub(super) fn badge(channel: &ChannelVerdict) -> String {
    let class = match channel.shown_grade() {
        Grade::Fail => "alarm",
        Grade::Incomplete | Grade::Warning => "warning",
        Grade::Pass => "pass",
        Grade::Excused | Grade::Unlimited => "none",
    };
    format!(r#"<span class="badge {class}">{}</span>"#, channel.result())
}

pub(super) fn heading(channel: &ChannelVerdict) -> String {
    let name = escaped(&channel.stats.name);
    match &channel.stats.settings.label {
        Some(label) => format!("{} <small>{name}</small>", escaped(label)),
        None => name,
    }
}

pub(super) fn has_section(channel: &ChannelVerdict) -> bool {
    channel.stats.samples() > 0 || channel.grade() == Grade::Fail
}

/// Writes the table with a row for each channel and each limit set.
pub(super) fn overview(channels: &[(usize, &ChannelVerdict)], out: &mut String) -> fmt::Result {
    write!(
        out,
        r#"<section class="wide"><h2>Channels</h2><table class="overview"><thead><tr><th>Channel<th>Result"#
    )?;
    for name in FIGURES {
        write!(out, r#"<th class="n">{name}"#)?;
    }
    writeln!(out, "<th>Unit<th>Limits<tbody>")?;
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
        None if step.is_for_other_test => "none",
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
    let values = judged.min_mean_max().map(|[min, mean, max]| {
        let digits = digits_of(channel, [min, max]);
        [
            digits.format(min),
            digits.format_mean(mean),
            digits.format(max),
        ]
    });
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

pub(super) fn range(channel: &ChannelVerdict, (lowest, highest): (f64, f64)) -> String {
    let digits = digits_of(channel, [lowest, highest]);
    escaped(&channel.with_unit(&match lowest == highest {
        true => digits.format(lowest),
        false => format!("{} to {}", digits.format(lowest), digits.format(highest)),
    }))
}

fn digits_of(channel: &ChannelVerdict, extremes: [f64; 2]) -> Digits {
    Digits::fitting(&extremes, &Vec::from_iter(all_limits(channel)))
}
