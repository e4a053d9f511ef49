//! The verdict for a CI server: a test case for the run, and one for each channel.

use std::fmt::{self, Write};

use super::verdict::{Channel, Grade, Verdict, escaped, number};
use crate::base::clock::Moment;

pub(super) fn report(verdict: &Verdict, out: &mut String) -> fmt::Result {
    let suite = escaped(verdict.title.as_deref().unwrap_or("blockgauge"));
    let totals = format!(
        r#"name="{suite}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        verdict.channels.len() + 1,
        verdict.graded(Grade::Fail).count() + usize::from(!verdict.defects.is_empty()),
        verdict.graded(Grade::Absent).count(),
        (verdict.end - Moment::START).as_secs_f64(),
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

    writeln!(
        out,
        r#"    <testcase classname="{suite}" name="(the run is complete)">"#
    )?;
    failure("incomplete", &verdict.defects, out)?;
    output(&verdict.remarks, out)?;
    for channel in &verdict.channels {
        writeln!(
            out,
            r#"    <testcase classname="{suite}" name="{}">"#,
            escaped(&channel.name)
        )?;
        let (mut said, complaints) = (vec![figures(channel)], verdict.complaints(channel));
        match channel.grade() {
            Grade::Fail => failure("alarm", &complaints, out)?,
            Grade::Absent => writeln!(out, r#"      <skipped message="no samples"/>"#)?,
            Grade::Unjudged | Grade::Pass | Grade::Warning => said.extend(complaints),
        }
        output(&said, out)?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn failure(kind: &str, lines: &[String], out: &mut String) -> fmt::Result {
    let Some(worst) = lines
        .iter()
        .find(|line| line.starts_with(kind))
        .or(lines.first())
    else {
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

fn figures(channel: &Channel) -> String {
    let account = &channel.account;
    let extremes = account
        .lowest
        .zip(account.highest)
        .map(|((low, _), (high, _))| {
            format!(
                ", min {}, max {}",
                channel.with_unit(&number(low)),
                channel.with_unit(&number(high))
            )
        });
    format!(
        "count {}, faults {}{}",
        account.count,
        account.faults,
        extremes.unwrap_or_default()
    )
}
