//! The verdict as one HTML file, with no script and nothing to fetch.

use std::fmt::{self, Write};

use indicatif::HumanCount;

use super::ledger::Violation;
use super::plot;
use super::verdict::{Channel, Grade, Verdict, escaped, level_word, number};
use crate::base::clock::Moment;

const STYLE: &str = include_str!("report.css");

pub(super) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let title = escaped(verdict.title.as_deref().unwrap_or("Bench check"));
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
    list("alarm", "Incomplete", &verdict.defects, out)?;
    list("none", "Notes", &verdict.remarks, out)?;
    let mut channels: Vec<_> = verdict.channels.iter().enumerate().collect();
    if !channels.is_empty() {
        overview(&channels, out)?;
    }
    channels.retain(|(_, channel)| channel.grade() != Grade::Absent);
    channels.sort_by_key(|(_, channel)| std::cmp::Reverse(channel.grade()));
    for (index, channel) in channels {
        section(verdict, index, channel, out)?;
    }
    let version = env!("CARGO_PKG_VERSION");
    writeln!(
        out,
        "<footer>Blockgauge {version}. A plot goes through the lowest and highest sample of each slice of time, so it hides no spike. Grey marks on its axis are faults.</footer>\n</main>\n</html>"
    )
}

fn facts(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let total = |count: fn(&Channel) -> u64| {
        HumanCount(verdict.channels.iter().map(count).sum()).to_string()
    };
    let figures = [
        ("Samples", HumanCount(verdict.samples).to_string()),
        ("Duration", verdict.duration()),
        ("Alarms", total(|channel| channel.account.alarms)),
        ("Warnings", total(|channel| channel.account.warnings)),
        ("Faults", total(|channel| channel.account.faults)),
    ];
    let timeline = &verdict.timeline;
    let span = format!(
        "{} to {} ({})",
        timeline.full(Moment::START),
        timeline.full(verdict.end),
        timeline.zone_name()
    );
    let origins = [
        ("Run", span),
        ("Input", verdict.input.clone()),
        ("Limits", verdict.bench_file.clone()),
    ];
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

fn badge(grade: Grade) -> String {
    let class = match grade {
        Grade::Fail => "alarm",
        Grade::Warning => "warning",
        Grade::Pass => "pass",
        Grade::Absent | Grade::Unjudged => "none",
    };
    format!(r#"<span class="badge {class}">{}</span>"#, grade.word())
}

fn heading(channel: &Channel) -> String {
    match &channel.settings.label {
        Some(label) => format!(
            "{} <small>{}</small>",
            escaped(label),
            escaped(&channel.name)
        ),
        None => escaped(&channel.name),
    }
}

fn overview(channels: &[(usize, &Channel)], out: &mut String) -> fmt::Result {
    writeln!(
        out,
        r#"<section class="wide"><table><tr><th>Channel<th>Result<th class="n">Samples<th class="n">Faults<th class="n">Min<th class="n">Mean<th class="n">Max<th>Unit"#
    )?;
    for (index, channel) in channels {
        let (account, heading) = (&channel.account, heading(channel));
        match channel.grade() {
            Grade::Absent => write!(out, "<tr><td>{heading}")?,
            _ => write!(out, r##"<tr><td><a href="#channel-{index}">{heading}</a>"##)?,
        }
        write!(out, "<td>{}", badge(channel.grade()))?;
        let counts = [account.count, account.faults].map(|count| HumanCount(count).to_string());
        let figures = [
            account.lowest.map(|low| low.0),
            account.mean(),
            account.highest.map(|high| high.0),
        ];
        for cell in counts
            .into_iter()
            .chain(figures.map(|figure| figure.map_or("–".to_owned(), number)))
        {
            write!(out, r#"<td class="n">{cell}"#)?;
        }
        writeln!(out, "<td>{}", escaped(&channel.unit))?;
    }
    writeln!(out, "</table></section>")
}

fn section(verdict: &Verdict, index: usize, channel: &Channel, out: &mut String) -> fmt::Result {
    let account = &channel.account;
    let range = match account.lowest.zip(account.highest) {
        Some((low, high)) => channel.with_unit(&format!("{} to {}", number(low.0), number(high.0))),
        None if channel.never_came() => "required, and never came".to_owned(),
        None => "every sample was a fault".to_owned(),
    };
    let (heading, badge) = (heading(channel), badge(channel.grade()));
    writeln!(
        out,
        r#"<section id="channel-{index}"><div class="title"><h2>{heading}</h2>{badge}<p>{}</p></div>"#,
        escaped(&range)
    )?;
    plot::draw(verdict, channel, out)?;
    if !account.violations.is_empty() && !channel.never_came() {
        writeln!(
            out,
            r#"<div class="wide"><table class="violations"><tr><th>Level<th>From<th>Lasted<th>Worst"#
        )?;
        for violation in &account.violations {
            violation_row(verdict, channel, violation, out)?;
        }
        if account.unlisted() > 0 {
            writeln!(
                out,
                r#"<tr><td colspan="4">and {} more"#,
                HumanCount(account.unlisted())
            )?;
        }
        writeln!(out, "</table></div>")?;
    }
    writeln!(out, "</section>")
}

fn violation_row(
    verdict: &Verdict,
    channel: &Channel,
    violation: &Violation,
    out: &mut String,
) -> fmt::Result {
    let (level, length) = (
        level_word(violation.wrong.level),
        verdict.length_of(violation),
    );
    writeln!(
        out,
        r#"<tr><td class="{level}">{level}<td>{}<td>{}<td>{}"#,
        verdict.timeline.full(violation.worst_from),
        length.trim_start_matches("for "),
        escaped(&channel.describe(violation)),
    )
}
