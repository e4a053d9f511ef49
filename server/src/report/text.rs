//! The verdict for a terminal.

use indicatif::HumanCount;

use crate::verdict::{Channel, Figures, Grade, Verdict, figure};

const HEADINGS: [&str; 8] = [
    "channel", "count", "faults", "min", "max", "mean", "unit", "result",
];
const IS_NUMBER: [bool; 8] = [false, true, true, true, true, true, false, false];
/// A longer name has a line of its own, so that it pushes no column out of view.
const WIDEST_NAME: usize = 32;

pub(crate) fn report(verdict: &Verdict) -> String {
    let mut lines = vec![format!(
        "{}: {} samples in {}, from {} ({})",
        verdict.input,
        HumanCount(verdict.samples),
        verdict.duration(),
        verdict.timeline.full(verdict.start),
        verdict.timeline.zone_name(),
    )];
    if let Some(name) = &verdict.name {
        lines.insert(0, format!("Run: {name}"));
    }
    if !verdict.channels.is_empty() {
        lines.push(String::new());
        lines.extend(table(&verdict.channels));
    }
    for channel in &verdict.channels {
        let complaints = verdict.complaints(channel);
        if !complaints.is_empty() {
            lines.extend([String::new(), channel.account.name.to_string()]);
            lines.extend(complaints.iter().map(|complaint| format!("  {complaint}")));
        }
    }
    lines.push(String::new());
    lines.extend(
        verdict
            .remarks
            .iter()
            .map(|remark| format!("Note: {remark}")),
    );
    let defects = verdict
        .defects
        .iter()
        .filter(|_| verdict.samples > 0 || verdict.defects.len() > 1);
    lines.extend(defects.map(|defect| format!("Incomplete: {defect}")));
    let word = if verdict.has_passed() { "PASS" } else { "FAIL" };
    lines.push(format!("{word}: {}", verdict.summary()));
    // A name must not reach the terminal as a control sequence.
    lines
        .iter()
        .map(|line| line.replace(char::is_control, " ") + "\n")
        .collect()
}

fn row(name: String, judged: &Figures, unit: &str, result: String) -> [String; 8] {
    let spread = judged.spread().map(|spread| spread.map(figure));
    let [lowest, mean, highest] = spread.unwrap_or_else(|| ["-"; 3].map(String::from));
    let [count, faults] = [judged.count, judged.faults].map(|count| count.to_string());
    [
        name,
        count,
        faults,
        lowest,
        highest,
        mean,
        unit.to_owned(),
        result,
    ]
}

fn table(channels: &[Channel]) -> Vec<String> {
    let mut rows = vec![HEADINGS.map(String::from)];
    for channel in channels {
        let (account, unit) = (&channel.account, &channel.unit);
        let mark = match channel.grade() {
            Grade::Incomplete => ": FAIL",
            _ => "",
        };
        let result = format!("{}{mark}", channel.result());
        rows.push(row(account.name.to_string(), &account.judged, unit, result));
        for step in &account.steps.all {
            let result = format!("{} ({})", step.result(), step.limits());
            rows.push(row(
                format!("  {}", step.when()),
                &step.judged,
                unit,
                result,
            ));
        }
    }
    let has_own_line = |cell: &str| cell.chars().count() > WIDEST_NAME;
    let width = |column: usize| {
        rows.iter()
            .filter(|row| column > 0 || !has_own_line(&row[0]))
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: [usize; 8] = std::array::from_fn(width);
    let line = |row: &[String; 8]| {
        let cells =
            row.iter().zip(widths).zip(IS_NUMBER).map(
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
