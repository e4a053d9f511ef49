//! The verdict for a CI server: a test case for the run, and one for each channel.

use std::fmt::{self, Write};

use super::escaped;
use crate::verdict::{Channel, Figures, Grade, Verdict, figure};

pub(crate) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let suite = escaped(verdict.title.as_deref().unwrap_or("blockgauge"));
    let totals = format!(
        r#"name="{suite}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        verdict.channels.len() + 1,
        verdict.graded(Grade::Fail).count()
            + verdict.graded(Grade::Incomplete).count()
            + usize::from(!verdict.defects.is_empty()),
        verdict.graded(Grade::Excused).count(),
        (verdict.end - verdict.start).as_secs_f64(),
    );
    let timeline = &verdict.timeline;
    let start = (!timeline.is_elapsed)
        .then(|| timeline.spell(timeline.start, r#" timestamp="%Y-%m-%dT%H:%M:%S""#));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        "<testsuites {totals}>\n  <testsuite {totals}{}>",
        start.unwrap_or_default()
    )?;
    if let Some(name) = verdict.name.as_deref().map(escaped) {
        writeln!(
            out,
            r#"    <properties><property name="run" value="{name}"/></properties>"#
        )?;
    }

    writeln!(
        out,
        r#"    <testcase classname="{suite}" name="(the run is complete)">"#
    )?;
    failure("incomplete", None, &verdict.defects, out)?;
    output(&verdict.remarks, out)?;
    for channel in &verdict.channels {
        writeln!(
            out,
            r#"    <testcase classname="{suite}" name="{}">"#,
            escaped(&channel.account.name)
        )?;
        let (mut said, complaints) = (
            vec![figures(channel, &channel.account.judged)],
            verdict.complaints(channel),
        );
        said.extend(channel.account.steps.all.iter().map(|step| {
            let (figures, result) = (figures(channel, &step.judged), step.result());
            format!(
                "when {} ({}): {figures}, {result}",
                step.when(),
                step.limits()
            )
        }));
        match channel.grade() {
            Grade::Fail => {
                let worst = channel.worst().filter(|_| !channel.never_came());
                let worst = worst.map(|worst| verdict.complaint(channel, worst));
                failure("alarm", worst.as_ref(), &complaints, out)?;
            }
            Grade::Incomplete => failure("incomplete", None, &complaints, out)?,
            Grade::Excused => {
                let cause = complaints.first().map_or("no samples", String::as_str);
                writeln!(out, r#"      <skipped message="{}"/>"#, escaped(cause))?;
            }
            Grade::Unlimited | Grade::Pass | Grade::Warning => said.extend(complaints),
        }
        output(&said, out)?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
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

/// Ends a test case.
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

fn figures(channel: &Channel, judged: &Figures) -> String {
    let extremes = judged.spread().map(|spread| {
        let [lowest, _, highest] = spread.map(|value| channel.with_unit(&figure(value)));
        format!(", min {lowest}, max {highest}")
    });
    format!(
        "count {}, faults {}{}",
        judged.count,
        judged.faults,
        extremes.unwrap_or_default()
    )
}
