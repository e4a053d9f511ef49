//! Writes a verdict as JUnit XML for a CI server: one test case for the run's completeness, and one for each
//! channel and each result of a test.

use std::fmt::{self, Write};

use super::markup::escaped;
use crate::model::measuring::Measurement;
use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{
    ChannelVerdict, Grade, SampleStats, Verdict, format_band, format_limits, format_value,
};

pub(crate) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let suite = escaped(verdict.title.as_deref().unwrap_or("blockgauge"));
    let (run_failure, run_problems) = match verdict.kind() {
        VerdictKind::Unjudged => ("unjudged", vec![verdict.summary()]),
        _ if verdict.failures.is_empty() => ("incomplete", verdict.defects.clone()),
        _ => ("fail", [&verdict.failures[..], &verdict.defects].concat()),
    };
    let results = Vec::from_iter(verdict.measurements.iter().chain(&verdict.checks));
    let totals = format!(
        r#"name="{suite}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        verdict.channels.len() + results.len() + 1,
        verdict.graded(Grade::Fail).count()
            + verdict.graded(Grade::Incomplete).count()
            + results
                .iter()
                .filter(|found| found.reason.is_some())
                .count()
            + usize::from(!run_problems.is_empty()),
        verdict.graded(Grade::Excused).count(),
        (verdict.end - verdict.start).as_secs_f64(),
    );
    let timeline = &verdict.timeline;
    let start = (!timeline.is_elapsed)
        .then(|| timeline.format(timeline.start, r#" timestamp="%Y-%m-%dT%H:%M:%S""#));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        "<testsuites {totals}>\n  <testsuite {totals}{}>",
        start.unwrap_or_default()
    )?;
    let named = [("run", &verdict.name), ("test", &verdict.test_name())];
    let named = named
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value.as_ref()?)));
    let fields = verdict
        .fields
        .iter()
        .map(|(name, value)| (format!("field.{name}"), value));
    let properties = named.chain(fields).map(|(name, value)| {
        format!(
            r#"<property name="{}" value="{}"/>"#,
            escaped(&name),
            escaped(value)
        )
    });
    writeln!(
        out,
        r#"    <properties>{}<property name="verdict" value="{}"/></properties>"#,
        String::from_iter(properties),
        verdict.kind().word().to_lowercase(),
    )?;

    writeln!(
        out,
        r#"    <testcase classname="{suite}" name="(the run is complete)">"#
    )?;
    failure(run_failure, None, &run_problems, out)?;
    output(&verdict.remarks, out)?;
    for found in results {
        result_case(found, &suite, out)?;
    }
    for channel in &verdict.channels {
        writeln!(
            out,
            r#"    <testcase classname="{suite}" name="{}">"#,
            escaped(&channel.stats.name)
        )?;
        let (mut text, problems) = (
            vec![figures(channel, &channel.stats.judged, &channel.limits())],
            verdict.problems(channel),
        );
        text.extend(channel.stats.steps.all.iter().map(|step| {
            let figures = figures(channel, &step.judged, &format_limits(step.set.limits));
            format!("when {}: {figures}: {}", step.condition, step.result())
        }));
        match channel.grade() {
            Grade::Fail => {
                let worst = channel
                    .worst()
                    .map(|worst| verdict.describe_episode(channel, worst));
                failure("alarm", worst.as_ref(), &problems, out)?;
            }
            Grade::Incomplete => failure("incomplete", None, &problems, out)?,
            Grade::Excused => {
                let cause = problems.first().map_or("no samples", String::as_str);
                writeln!(out, r#"      <skipped message="{}"/>"#, escaped(cause))?;
            }
            Grade::Unlimited | Grade::Pass | Grade::Warning => text.extend(problems),
        }
        output(&text, out)?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn result_case(found: &Measurement, suite: &str, out: &mut String) -> fmt::Result {
    let name = escaped(&found.title());
    writeln!(out, r#"    <testcase classname="{suite}" name="{name}">"#)?;
    let kind = found.result.word().to_lowercase();
    failure(&kind, None, found.reason.as_slice(), out)?;
    let limits = format_band(found.low, found.high).map(|limits| format!("({limits})"));
    let line = found.value.map(|value| {
        let words = [Some(format_value(value)), found.unit.clone(), limits];
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    });
    output(line.as_slice(), out)
}

fn failure(kind: &str, worst: Option<&String>, lines: &[String], out: &mut String) -> fmt::Result {
    let Some(worst) = worst.or(lines.first()) else {
        return Ok(());
    };
    let message = escaped(&worst.split_whitespace().collect::<Vec<_>>().join(" "));
    writeln!(
        out,
        r#"      <failure type="{kind}" message="{message}">{}</failure>"#,
        escaped(&lines.join("\n"))
    )
}

/// Writes a test case's output and its closing tag.
fn output(lines: &[String], out: &mut String) -> fmt::Result {
    if !lines.is_empty() {
        writeln!(
            out,
            "      <system-out>{}</system-out>",
            escaped(&lines.join("\n"))
        )?;
    }
    writeln!(out, "    </testcase>")
}

fn figures(channel: &ChannelVerdict, judged: &SampleStats, limits: &str) -> String {
    let limits = (!limits.is_empty()).then(|| format!(" ({limits})"));
    let extremes = judged.min_mean_max().map(|values| {
        let [lowest, _, highest] = values.map(|value| channel.with_unit(&format_value(value)));
        format!(", min {lowest}, max {highest}")
    });
    format!(
        "count {}, faults {}{}{}",
        judged.count,
        judged.faults,
        extremes.unwrap_or_default(),
        limits.unwrap_or_default()
    )
}
