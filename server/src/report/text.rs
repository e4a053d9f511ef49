//! Formats a verdict as plain text for a terminal.

use indicatif::HumanCount;

use crate::model::verdict_kind::VerdictKind;
use crate::verdict::{
    ChannelVerdict, Grade, SampleStats, Verdict, format_band, format_limits, format_value,
};

const HEADINGS: [&str; 9] = [
    "channel", "count", "faults", "min", "max", "mean", "unit", "result", "limits",
];
const IS_NUMBER: [bool; 9] = [false, true, true, true, true, true, false, false, false];
/// A longer name goes on a line of its own, so that it does not push the columns out of view.
const WIDEST_NAME: usize = 32;

pub(crate) fn report(verdict: &Verdict) -> String {
    let mut lines = vec![format!(
        "{}: {} samples in {}, from {} ({})",
        verdict.input,
        HumanCount(verdict.samples),
        verdict.duration(),
        verdict.timeline.format_moment(verdict.start),
        verdict.timeline.zone_name(),
    )];
    if let Some(name) = &verdict.name {
        lines.insert(0, format!("Run: {name}"));
    }
    if let Some(test) = &verdict.test_name() {
        let fields = verdict
            .fields
            .iter()
            .map(|(name, value)| format!(", {name} {value}"));
        let line = format!("Test: {test}{}", String::from_iter(fields));
        lines.insert(lines.len() - 1, line);
    }
    if !(verdict.measurements.is_empty() && verdict.checks.is_empty()) {
        lines.push(String::new());
        lines.extend(test_table(verdict));
    }
    if !verdict.channels.is_empty() {
        lines.push(String::new());
        lines.extend(table(&verdict.channels));
    }
    for channel in &verdict.channels {
        let problems = verdict.problems(channel);
        if !problems.is_empty() {
            lines.extend([String::new(), channel.stats.name.to_string()]);
            lines.extend(problems.iter().map(|problem| format!("  {problem}")));
        }
    }
    lines.push(String::new());
    lines.extend(verdict.remarks.iter().map(|it| format!("Note: {it}")));
    let defects = verdict.defects.iter();
    let defects = defects.filter(|_| !verdict.is_empty() || verdict.defects.len() > 1);
    lines.extend(defects.map(|defect| format!("Incomplete: {defect}")));
    lines.extend(
        verdict
            .failures
            .iter()
            .skip(1)
            .map(|it| format!("Failed: {it}")),
    );

    lines.push(format!("{}: {}", verdict.kind().word(), verdict.summary()));
    // A name must not reach the terminal as a control sequence.
    lines
        .iter()
        .map(|line| line.replace(char::is_control, " ") + "\n")
        .collect()
}

fn row(
    name: String,
    judged: &SampleStats,
    unit: &str,
    result: String,
    limits: String,
) -> [String; 9] {
    let values = judged.min_mean_max().map(|it| it.map(format_value));
    let [lowest, mean, highest] = values.unwrap_or_else(|| ["-"; 3].map(String::from));
    let [count, faults] = [judged.count, judged.faults].map(|count| count.to_string());
    let unit = unit.to_owned();
    [
        name, count, faults, lowest, highest, mean, unit, result, limits,
    ]
}

fn table(channels: &[ChannelVerdict]) -> Vec<String> {
    let mut rows = vec![HEADINGS.map(String::from)];
    for channel in channels {
        let (stats, unit) = (&channel.stats, &channel.unit);
        let mark = match channel.grade() {
            Grade::Incomplete => ": INCOMPLETE",
            _ => "",
        };
        let result = format!("{}{mark}", channel.result());
        rows.push(row(
            stats.name.to_string(),
            &stats.judged,
            unit,
            result,
            channel.limits(),
        ));
        for step in &stats.steps.all {
            let (name, limits) = (
                format!("  {}", step.condition),
                format_limits(step.set.limits),
            );
            rows.push(row(
                name,
                &step.judged,
                unit,
                step.result().to_owned(),
                limits,
            ));
        }
    }
    align(rows, IS_NUMBER)
}

/// Returns a row for each result of a test.
fn test_table(verdict: &Verdict) -> Vec<String> {
    let mut rows =
        vec![["step", "measurement", "value", "unit", "limits", "result"].map(String::from)];
    rows.extend(
        verdict
            .measurements
            .iter()
            .chain(&verdict.checks)
            .map(|found| {
                let result = match (&found.reason, found.result) {
                    (Some(reason), result) => format!("{}: {reason}", result.word()),
                    (None, VerdictKind::Unjudged) => "no limits".to_owned(),
                    (None, _) => "pass".to_owned(),
                };
                [
                    found.place(),
                    found.name.clone(),
                    found.value.map_or("-".to_owned(), format_value),
                    found.unit.clone().unwrap_or_default(),
                    format_band(found.low, found.high).unwrap_or_default(),
                    result,
                ]
            }),
    );
    align(rows, [false, false, true, false, false, false])
}

/// Pads the cells of each column to one width. Numbers go to the right.
fn align<const N: usize>(rows: Vec<[String; N]>, is_number: [bool; N]) -> Vec<String> {
    let has_own_line = |cell: &str| cell.chars().count() > WIDEST_NAME;
    let widths: [usize; N] = std::array::from_fn(|column| {
        let fitting = rows
            .iter()
            .filter(|row| column > 0 || !has_own_line(&row[0]));
        let lengths = fitting.map(|row| row[column].chars().count());
        lengths.max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).zip(is_number).map(
                |((cell, width), is_number)| match is_number {
                    true => format!("{cell:>width$}"),
                    false => format!("{cell:width$}"),
                },
            );
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    let mut lines = Vec::new();
    for mut row in rows {
        if has_own_line(&row[0]) {
            lines.push(std::mem::take(&mut row[0]));
        }
        lines.push(line(&row));
    }
    lines
}
