//! Exports a log as a CSV table of calibrated values, with a column for each channel.
//!
//! The log is read twice: once to find the columns for the header, and once to write the rows.

mod columns;

use std::io::Write;
use std::sync::Arc;

use anyhow::bail;

use crate::base::clock::Moment;
use crate::base::number::rounded;
use crate::import::{LogPlayer, LogSource, ReadProgress, Timeline};
use crate::model::bench::Observer;
use crate::model::config::ValueInfo;
use crate::recording::format::{TimeWriter, push_cell, push_value};
use columns::{Column, Columns};

/// With the time column, this is a spreadsheet's limit.
const MAX_COLUMNS: usize = 16_383;
/// The significant digits of a derived value: more than any instrument has, and few enough to hide
/// floating-point error.
const DERIVED_DIGITS: usize = 12;

pub(crate) struct CsvExport {
    log: LogSource,
    columns: Columns,
    header: String,
    steps: u64,
    /// The columns from left to right, each with whether its values are calibrated, tared or computed.
    layout: Vec<(usize, bool)>,
    /// The losses and remarks to show to the user.
    pub findings: Vec<String>,
    /// Describes the damage to a file, if that has left the table incomplete.
    pub damage: Option<String>,
}

impl CsvExport {
    /// Makes the first pass, which finds the columns and counts the steps.
    pub fn scan(log: LogSource, with_units: bool, progress: ReadProgress) -> anyhow::Result<Self> {
        let mut player = LogPlayer::open(&log, progress)?;
        let (mut bench, mut steps) = (player.bench_at_range_start()?, 0);
        bench.add_observer(Columns::default());
        player.run(&mut bench, |bench, _| {
            steps += 1;
            let columns = bench.observer::<Columns>();
            if columns.is_some_and(|columns| columns.list.len() > MAX_COLUMNS) {
                bail!("there are more than {MAX_COLUMNS} channels, which is too many for a table");
            }
            Ok(true)
        })?;
        if bench.refused() > 0 {
            bail!("there are more channels than max_channels: raise it in a bench file");
        }
        let mut findings = player.findings.losses(&player.timeline);
        findings.append(&mut player.findings.remarks);
        let mut columns = *bench.remove_observer::<Columns>().unwrap_or_default();
        // The tables of one bench's runs must line up. Another log keeps its own order.
        let order = if log.isolates_named_runs || player.name().is_some() {
            bench.channels().for_each(|(name, _)| columns.include(name));
            columns.in_fixed_order(bench.config())
        } else {
            Vec::from_iter(0..columns.list.len())
        };
        let (mut header, mut layout) = (String::from("time"), Vec::new());
        for index in order {
            let Column { channel, unit } = &columns.list[index];
            let keys = bench.settings_of(channel);
            let is_derived =
                keys.calibrate.is_some() || keys.expr.is_some() || keys.tare == Some(true);
            layout.push((index, is_derived));
            header.push(',');
            if !unit.is_empty() && (with_units || columns.is_split(channel)) {
                push_cell(&mut header, &format!("{channel} ({unit})"));
            } else {
                push_cell(&mut header, channel);
            }
        }
        Ok(Self {
            log,
            columns,
            header,
            steps,
            layout,
            findings,
            damage: player.findings.damage,
        })
    }

    pub fn write(self, mut out: impl Write, progress: ReadProgress) -> anyhow::Result<()> {
        writeln!(out, "{}", self.header)?;
        let mut steps = self.steps;

        let mut player = LogPlayer::open(&self.log, progress)?;
        let mut bench = player.bench_at_range_start()?;
        let rows = RowBuilder::new(self.columns, self.layout, player.timeline.clone());
        bench.add_observer(rows);
        // A recording that is still growing is cut off where the first pass ended.
        player.run(&mut bench, |bench, _| {
            steps -= 1;
            if let Some(rows) = bench.observer::<RowBuilder>() {
                rows.end_record();
                if steps == 0 {
                    rows.end_row();
                }
                out.write_all(rows.text.as_bytes())?;
                rows.text.clear();
            }
            Ok(steps > 0)
        })?;
        out.flush()?;
        if steps > 0 {
            bail!("the log was cut short while it was being exported");
        }
        Ok(())
    }
}

/// Appends a derived value without floating-point noise: 31 rather than 31.000000000000007.
fn push_derived(line: &mut String, value: Option<f64>) {
    let start = line.len();
    push_value(line, value);
    if let Some(value) = value.filter(|_| line.len() - start > DERIVED_DIGITS + 2) {
        line.replace_range(start.., &rounded(value, DERIVED_DIGITS));
    }
}

/// Builds a row from each record. Records that arrived together share a row if they have no channel in
/// common.
struct RowBuilder {
    columns: Columns,
    layout: Vec<(usize, bool)>,
    timeline: Timeline,
    times: TimeWriter,
    /// The values of the present record, by column.
    record: Vec<(usize, Option<f64>)>,
    /// The time at which the present record was measured.
    measured: Moment,
    /// The cells of the row being built. `Some(None)` is a fault.
    cells: Vec<Option<Option<f64>>>,
    /// The times of that row's first and last records.
    span: Option<(Moment, Moment)>,
    text: String,
}

impl RowBuilder {
    fn new(columns: Columns, layout: Vec<(usize, bool)>, timeline: Timeline) -> Self {
        Self {
            cells: vec![None; columns.list.len()],
            columns: columns.again(),
            layout,
            timeline,
            times: TimeWriter::default(),
            record: Vec::new(),
            measured: Moment::START,
            span: None,
            text: String::new(),
        }
    }

    fn end_record(&mut self) {
        let (mut record, now) = (std::mem::take(&mut self.record), self.measured);
        // The recorder puts the records of one arrival a microsecond apart.
        let is_apart = self
            .span
            .is_some_and(|(_, last)| now < last || now.0 > last.0 + 1);
        let is_filled = |&(column, _): &(usize, _)| self.cells[column].is_some();
        if is_apart || record.iter().any(is_filled) {
            self.end_row();
        }
        for (column, value) in record.drain(..) {
            // One record may have several samples of a channel.
            if self.cells[column].is_some() {
                self.end_row();
            }
            self.cells[column] = Some(value);
            self.span.get_or_insert((now, now)).1 = now;
        }
        self.record = record;
    }

    fn end_row(&mut self) {
        let Some((first, _)) = self.span.take() else {
            return;
        };
        match self.timeline.micros(first) {
            micros if self.timeline.is_elapsed => {
                push_value(&mut self.text, Some(micros as f64 / 1e6))
            }
            micros => self.times.push(&mut self.text, micros),
        }
        for &(column, is_derived) in &self.layout {
            self.text.push(',');
            match self.cells[column].take() {
                Some(value) if is_derived => push_derived(&mut self.text, value),
                Some(value) => push_value(&mut self.text, value),
                None => {}
            }
        }
        self.text.push('\n');
    }
}

impl Observer for RowBuilder {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.measured = now;
        let (column, conversion) = self.columns.find(channel);
        if column < self.cells.len() {
            self.record
                .push((column, value.map(|value| conversion.apply(value))));
        }
    }

    fn value_info(&mut self, now: Moment, channel: &Arc<str>, info: ValueInfo<'_>) {
        self.columns.value_info(now, channel, info);
    }
}
