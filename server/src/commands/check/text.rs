//! The verdict for a terminal.

use indicatif::HumanCount;

use super::verdict::{Channel, Verdict, number};
use crate::base::clock::Moment;

const HEADINGS: [&str; 8] = [
    "channel", "count", "faults", "min", "max", "mean", "unit", "result",
];
const IS_NUMBER: [bool; 8] = [false, true, true, true, true, true, false, false];

pub(super) fn report(verdict: &Verdict) -> String {
    let mut lines = vec![format!(
        "{}: {} samples in {}, from {} ({})",
        verdict.input,
        HumanCount(verdict.samples),
        verdict.duration(),
        verdict.timeline.full(Moment::START),
        verdict.timeline.zone_name(),
    )];
    if !verdict.channels.is_empty() {
        lines.push(String::new());
        lines.extend(table(&verdict.channels));
    }
    for channel in &verdict.channels {
        let complaints = verdict.complaints(channel);
        if !complaints.is_empty() {
            lines.extend([String::new(), channel.name.to_string()]);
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

fn table(channels: &[Channel]) -> Vec<String> {
    let row = |channel: &Channel| {
        let account = &channel.account;
        let figure = |value: Option<f64>| value.map_or("-".to_owned(), number);
        [
            channel.name.to_string(),
            account.count.to_string(),
            account.faults.to_string(),
            figure(account.lowest.map(|(value, _)| value)),
            figure(account.highest.map(|(value, _)| value)),
            figure(account.mean()),
            channel.unit.clone(),
            channel.grade().word().to_owned(),
        ]
    };
    let rows: Vec<_> = [HEADINGS.map(String::from)]
        .into_iter()
        .chain(channels.iter().map(row))
        .collect();
    let width = |column: usize| {
        rows.iter()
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
    rows.iter().map(line).collect()
}
