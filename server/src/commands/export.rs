//! `blockgauge export`: a recording as a calibrated table, with a column for each channel.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};
use foldhash::HashMap;

use crate::base::clock::Moment;
use crate::base::process::Exit;
use crate::model::bench::Tap;
use crate::setup::Setup;
use crate::store::import::{Log, LogFlags, Player, Progress, Timeline};
use crate::store::recording::format::{TimeWriter, push_cell, push_value};

/// With the time, as many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_383;

#[derive(Debug, clap::Args)]
#[group(id = "export-flags")]
pub(crate) struct Flags {
    /// A recording's folder or one of its files, or a CSV log
    recording: PathBuf,
    /// A bench file [default: the recording's own copy]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A new file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put each unit in its heading, as in "oil (bar)"
    #[arg(long)]
    units: bool,
    #[command(flatten)]
    log: LogFlags,
}

pub(crate) fn run(flags: &Flags) -> Result<(), Exit> {
    match export(flags) {
        // Whoever reads, such as `head`, has enough.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        done => done.map_err(Exit::usage),
    }
}

fn export(flags: &Flags) -> anyhow::Result<()> {
    let setup = flags.config.as_deref().map(Setup::load).transpose()?;
    let log = flags
        .log
        .log(flags.recording.clone(), setup.map(|setup| setup.bench));
    if log.path.exists() && !log.path.is_file() && !log.path.is_dir() {
        bail!("an export reads its input twice, so it needs a file and not a pipe");
    }
    let (columns, header, mut steps) = survey(&log, flags.units)?;
    let mut out: BufWriter<Box<dyn Write>> = BufWriter::with_capacity(
        64 << 10,
        match &flags.output {
            Some(path) => Box::new(
                File::create_new(path)
                    .with_context(|| format!("cannot make {}", path.display()))?,
            ),
            None => Box::new(io::stdout().lock()),
        },
    );
    writeln!(out, "{header}")?;

    let mut player = Player::open(&log, Progress::shown("Writing"))?;
    let mut bench = player.bench();
    player.wind_to_start(&mut bench)?;
    bench.add_tap(Rows::new(columns, player.timeline.clone()));
    // A recording that is still growing ends where the survey did.
    player.run(&mut bench, |bench, _| {
        steps -= 1;
        if let Some(rows) = bench.tap::<Rows>() {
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

/// The channels that have values, in the order of their first.
#[derive(Default)]
struct Columns(HashMap<Arc<str>, usize>);

impl Tap for Columns {
    fn value(&mut self, _: Moment, channel: &Arc<str>, _: Option<f64>) {
        if !self.0.contains_key(channel) {
            self.0.insert(channel.clone(), self.0.len());
        }
    }
}

/// Reads the log through for its columns, their header and its length in steps, and says what it lacks.
fn survey(log: &Log, with_units: bool) -> anyhow::Result<(Columns, String, u64)> {
    let mut player = Player::open(log, Progress::shown("Reading"))?;
    let (mut bench, mut steps) = (player.bench(), 0);
    player.wind_to_start(&mut bench)?;
    bench.add_tap(Columns::default());
    player.run(&mut bench, |bench, _| {
        steps += 1;
        if bench
            .tap::<Columns>()
            .is_some_and(|columns| columns.0.len() > MAX_COLUMNS)
        {
            bail!("there are more than {MAX_COLUMNS} channels, which is too many for a table");
        }
        Ok(true)
    })?;
    if bench.refused() > 0 {
        bail!("there are more channels than max_channels: raise it in a bench file");
    }
    for finding in player
        .findings
        .losses(&player.timeline)
        .iter()
        .chain(&player.findings.remarks)
    {
        eprintln!("blockgauge: {}", finding.replace(char::is_control, " "));
    }
    let columns = *bench.remove_tap::<Columns>().unwrap_or_default();
    let mut names: Vec<_> = columns.0.keys().collect();
    names.sort_by_key(|name| columns.0[*name]);
    let mut header = String::from("time");
    for name in names {
        let unit = bench.gauge(name, player.now).and_then(|gauge| gauge.unit);
        header.push(',');
        match unit.filter(|unit| with_units && !unit.is_empty()) {
            Some(unit) => push_cell(&mut header, &format!("{name} ({unit})")),
            None => push_cell(&mut header, name),
        }
    }
    Ok((columns, header, steps))
}

/// Makes a row of each record, or of the records that arrived together if they share no channel.
struct Rows {
    columns: Columns,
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
    fn new(columns: Columns, timeline: Timeline) -> Self {
        Self {
            cells: vec![None; columns.0.len()],
            columns,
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
        for cell in &mut self.cells {
            self.text.push(',');
            if let Some(value) = cell.take() {
                push_value(&mut self.text, value);
            }
        }
        self.text.push('\n');
    }
}

impl Tap for Rows {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.measured = now;
        if let Some(&column) = self.columns.0.get(channel) {
            self.record.push((column, value));
        }
    }
}
