//! A log as a calibrated table, with a column for each channel.

use std::io::Write;
use std::sync::Arc;

use anyhow::bail;
use foldhash::HashMap;

use crate::base::clock::Moment;
use crate::base::number::rounded;
use crate::import::{Log, Player, Progress, Timeline};
use crate::model::bench::Observer;
use crate::recording::format::{TimeWriter, push_cell, push_value};

/// With the time, as many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_383;
/// More than any instrument has, and fewer than a calibration keeps true.
const WORKED_OUT_DIGITS: usize = 12;

pub(crate) struct Table {
    log: Log,
    columns: Columns,
    header: String,
    steps: u64,
    /// For each column.
    is_worked_out: Vec<bool>,
    /// What the log lacks, and what else its reader should know.
    pub findings: Vec<String>,
}

impl Table {
    /// Reads the log through for its columns, their header and its length in steps.
    pub fn survey(log: Log, with_units: bool, progress: Progress) -> anyhow::Result<Self> {
        let mut player = Player::open(&log, progress)?;
        let (mut bench, mut steps) = (player.bench(), 0);
        player.wind_to_start(&mut bench)?;
        bench.add_observer(Columns::default());
        player.run(&mut bench, |bench, _| {
            steps += 1;
            if bench
                .observer::<Columns>()
                .is_some_and(|columns| columns.0.len() > MAX_COLUMNS)
            {
                bail!("there are more than {MAX_COLUMNS} channels, which is too many for a table");
            }
            Ok(true)
        })?;
        if bench.refused() > 0 {
            bail!("there are more channels than max_channels: raise it in a bench file");
        }
        let mut findings = player.findings.losses(&player.timeline);
        findings.append(&mut player.findings.remarks);
        let columns = *bench.remove_observer::<Columns>().unwrap_or_default();
        let mut names: Vec<_> = columns.0.keys().collect();
        names.sort_by_key(|name| columns.0[*name]);
        let mut header = String::from("time");
        let mut is_worked_out = Vec::new();
        for name in names {
            let keys = bench.settings_of(name);
            is_worked_out
                .push(keys.calibrate.is_some() || keys.expr.is_some() || keys.tare == Some(true));
            let unit = bench.gauge(name, player.now).and_then(|gauge| gauge.unit);
            header.push(',');
            match unit.filter(|unit| with_units && !unit.is_empty()) {
                Some(unit) => push_cell(&mut header, &format!("{name} ({unit})")),
                None => push_cell(&mut header, name),
            }
        }
        Ok(Self {
            log,
            columns,
            header,
            steps,
            is_worked_out,
            findings,
        })
    }

    pub fn write(self, mut out: impl Write, progress: Progress) -> anyhow::Result<()> {
        let Self {
            log,
            columns,
            header,
            mut steps,
            is_worked_out,
            ..
        } = self;
        writeln!(out, "{header}")?;

        let mut player = Player::open(&log, progress)?;
        let mut bench = player.bench();
        player.wind_to_start(&mut bench)?;
        bench.add_observer(Rows::new(columns, is_worked_out, player.timeline.clone()));
        // A recording that is still growing ends where the survey did.
        player.run(&mut bench, |bench, _| {
            steps -= 1;
            if let Some(rows) = bench.observer::<Rows>() {
                rows.end_record();
                if steps == 0 {
                    rows.end_row();
                }
                out.write_all(rows.text.as_bytes())?;
                rows.text.clear();
            }
            Ok(steps > 0)
        })?;
        Ok(out.flush()?)
    }
}

/// The channels that have values, in the order of their first.
#[derive(Default)]
struct Columns(HashMap<Arc<str>, usize>);

/// Appends a value that was worked out, without what binary fractions add to it: 31, and not 31.000000000000007.
fn push_worked_out(line: &mut String, value: Option<f64>) {
    let start = line.len();
    push_value(line, value);
    if let Some(value) = value.filter(|_| line.len() - start > WORKED_OUT_DIGITS + 2) {
        line.replace_range(start.., &rounded(value, WORKED_OUT_DIGITS));
    }
}

impl Observer for Columns {
    fn value(&mut self, _: Moment, channel: &Arc<str>, _: Option<f64>) {
        if !self.0.contains_key(channel) {
            self.0.insert(channel.clone(), self.0.len());
        }
    }
}

/// Makes a row of each record, or of the records that arrived together if they share no channel.
struct Rows {
    columns: Columns,
    is_worked_out: Vec<bool>,
    timeline: Timeline,
    times: TimeWriter,
    /// The values of the present record, by column.
    record: Vec<(usize, Option<f64>)>,
    /// Its own time.
    measured: Moment,
    /// The open row. `Some(None)` is a fault.
    cells: Vec<Option<Option<f64>>>,
    /// The moments of its first record and its last.
    span: Option<(Moment, Moment)>,
    text: String,
}

impl Rows {
    fn new(columns: Columns, is_worked_out: Vec<bool>, timeline: Timeline) -> Self {
        Self {
            cells: vec![None; columns.0.len()],
            columns,
            is_worked_out,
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
        if is_apart
            || record
                .iter()
                .any(|&(column, _)| self.cells[column].is_some())
        {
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
        for (cell, &is_worked_out) in self.cells.iter_mut().zip(&self.is_worked_out) {
            self.text.push(',');
            match cell.take() {
                Some(value) if is_worked_out => push_worked_out(&mut self.text, value),
                Some(value) => push_value(&mut self.text, value),
                None => {}
            }
        }
        self.text.push('\n');
    }
}

impl Observer for Rows {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.measured = now;
        if let Some(&column) = self.columns.0.get(channel) {
            self.record.push((column, value));
        }
    }
}
