//! Exports a log's calibrated values.
//!
//! A table's header depends on the whole log, since a channel can appear or change its unit at any time. So the log
//! is played to its end first, while its values wait in a [`Spool`].

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::columns::Column;
use super::options::{ExportOptions, TimeBase};
use super::point::{Point, TableColumn, TableSpec};
use super::runs::{RunLabel, RunLabels};
use super::spool::Spool;
use super::table::TableWriter;
use super::values::{Collector, Item, MAX_TRACKS, items};
use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::import::{LogPlayer, LogSource, ReadProgress, Timeline};
use crate::model::bench::Bench;

/// With the time column, this is a spreadsheet's limit.
const MAX_COLUMNS: usize = 16_383;
const CHUNK_BYTES: usize = 256 << 10;

/// A log that has been read, and is ready to be written as a table.
pub(crate) struct LogExport {
    log: LogSource,
    options: ExportOptions,
    spec: TableSpec,
    spool: Option<Spool>,
    unpacker: Unpacker,
    /// The losses and remarks to show to the user.
    pub findings: Vec<String>,
    /// Describes the damage to a file, if that has left the table incomplete.
    pub damage: Option<String>,
}

impl LogExport {
    /// Reads the log. Gives up with a broken pipe once the table `is_wanted` no more.
    pub fn scan(
        log: LogSource,
        options: ExportOptions,
        with_units: bool,
        progress: ReadProgress,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Self> {
        let mut player = LogPlayer::open(&log, progress)?;
        if player.timeline.is_elapsed && options.time == Some(TimeBase::Clock) {
            bail!("the log has elapsed times and no dates, so it cannot be given clock times");
        }
        let mut bench = player.bench_at_range_start()?;
        let mut spool = Some(Spool::new());
        let mut collected = play(&mut player, &mut bench, |chunk| {
            spool = spool.take().and_then(|spool| spool.with(chunk));
            match is_wanted() {
                true => Ok(true),
                false => Err(io::ErrorKind::BrokenPipe.into()),
            }
        })?;
        if bench.refused() > 0 {
            bail!("there are more channels than max_channels: raise it in a bench file");
        }
        let columns = &mut collected.columns;
        // The tables of one bench's runs must line up. Another log keeps its own order.
        let order = if log.isolates_named_runs || player.name().is_some() {
            bench.channels().for_each(|(name, _)| columns.include(name));
            columns.in_fixed_order(bench.config())
        } else {
            Vec::from_iter(0..columns.list.len())
        };
        let table_columns = order.iter().map(|&index| {
            let Column { channel, unit } = columns.list[index].clone();
            let keys = bench.settings_of(&channel);
            TableColumn {
                shows_unit: with_units || columns.is_split(&channel),
                is_derived: keys.calibrate.is_some()
                    || keys.expr.is_some()
                    || keys.tare == Some(true),
                channel,
                unit,
            }
        });
        let spec = TableSpec {
            columns: table_columns.collect(),
            is_elapsed: player.timeline.is_elapsed,
            start: player.timeline.start,
            lateness: collected.lateness as i64,
            // Scripts rely on the columns of an export that makes no choice.
            has_runs: log.path.is_dir() && options != ExportOptions::default(),
            ..TableSpec::default()
        };
        let runs = match spec.has_runs {
            true => run_starts(&log, &collected, &player.timeline)?,
            false => Vec::new(),
        };
        let mut findings = player.findings.losses(&player.timeline);
        findings.append(&mut player.findings.remarks);
        Ok(Self {
            unpacker: Unpacker {
                tracks: collected.columns.destinations(&order),
                runs: runs.into_iter(),
                run_id: None,
                time: player.timeline.start,
                timeline: player.timeline.clone(),
                left: collected.count,
            },
            log,
            options,
            spec,
            spool,
            findings,
            damage: player.findings.damage.take(),
        })
    }

    pub fn write(self, out: impl Write + Send, mut progress: ReadProgress) -> Result<()> {
        let mut unpacker = self.unpacker;
        let mut table = TableWriter::new(out, &self.spec, &self.options)?;
        if let Some(spool) = self.spool {
            spool.read(|chunk, done, total| {
                progress.advance_to(done, total);
                unpacker.unpack(chunk, &mut table).map(drop)
            })?;
        } else {
            let mut player = LogPlayer::open(&self.log, progress)?;
            let mut bench = player.bench_at_range_start()?;
            play(&mut player, &mut bench, |chunk| {
                unpacker.unpack(chunk, &mut table)
            })?;
        }
        if unpacker.left > 0 {
            bail!("the log was cut short while it was being exported");
        }
        Ok(table.finish()?)
    }
}

/// Plays the log, and hands its packed values to `take` until that returns `false`.
fn play(
    player: &mut LogPlayer,
    bench: &mut Bench,
    mut take: impl FnMut(&[u8]) -> io::Result<bool>,
) -> Result<Collector> {
    let mut hand_over = |collector: &mut Collector| {
        if collector.columns.list.len() > MAX_COLUMNS
            || collector.columns.track_count() > MAX_TRACKS
        {
            bail!("there are more than {MAX_COLUMNS} channels, which is too many for a table");
        }
        let wants_more = take(&collector.packed)?;
        collector.packed.clear();
        Ok(wants_more)
    };
    let mut collector = Collector::default();
    collector.set_section(player.section_origin());
    bench.add_observer(collector);
    bench.stop_drawing();
    player.run_in_long_steps(bench, |bench, player| {
        let Some(collector) = bench.observer::<Collector>() else {
            return Ok(true);
        };
        collector.end_record();
        collector.set_section(player.section_origin());
        Ok(collector.packed.len() < CHUNK_BYTES || hand_over(collector)?)
    })?;
    let mut collector = *bench.remove_observer::<Collector>().unwrap_or_default();
    hand_over(&mut collector)?;
    Ok(collector)
}

/// Returns the run of each section that was played, and the time at which that run began.
fn run_starts(
    log: &LogSource,
    collected: &Collector,
    timeline: &Timeline,
) -> io::Result<Vec<(RunLabel, i64)>> {
    let labels = RunLabels::of(&log.path)?;
    let start_of = |(began, file): &(Moment, PathBuf)| {
        let run = labels.find(file);
        let start = timeline.micros(*began) - run.offset;
        (run, start)
    };
    Ok(collected.sections.iter().map(start_of).collect())
}

/// Adds packed values to a table.
struct Unpacker {
    /// Each track's column in the table, and the conversion to that column's unit.
    tracks: Vec<(u32, Conversion)>,
    /// What [`run_starts`] gave for the sections that are still to come.
    runs: std::vec::IntoIter<(RunLabel, i64)>,
    run_id: Option<String>,
    timeline: Timeline,
    time: i64,
    /// The number of values still to come. A recording that is growing is cut off where the scan ended.
    left: u64,
}

impl Unpacker {
    /// Returns whether more values are to come.
    fn unpack(
        &mut self,
        chunk: &[u8],
        table: &mut TableWriter<impl Write + Send>,
    ) -> io::Result<bool> {
        for item in items(chunk) {
            match item {
                _ if self.left == 0 => break,
                Item::Value(track, value) => {
                    let Some((column, conversion)) = self.tracks.get(track) else {
                        return Err(io::Error::other(
                            "the log changed while it was being exported",
                        ));
                    };
                    self.left -= 1;
                    table.add(Point {
                        time: self.time,
                        value: conversion.apply(value),
                        column: *column,
                        is_thinned: false,
                    })?;
                }
                Item::Time(moment) => self.time = self.timeline.micros(moment),
                Item::EndOfRecord => table.end_record()?,
                Item::Section => self.begin_section(table)?,
            }
        }
        Ok(self.left > 0)
    }

    fn begin_section(&mut self, table: &mut TableWriter<impl Write + Send>) -> io::Result<()> {
        match self.runs.next() {
            Some((run, start)) if self.run_id.as_ref() != Some(&run.id) => {
                table.begin_run(&run.name, self.run_id.insert(run.id).as_str(), start)
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;
    use std::time::Duration;

    use super::*;
    use crate::export::Shape;

    /// Enough rows for several chunks. `b` begins late, and changes its unit twice.
    fn long_log(rows: usize) -> String {
        let row = |row: usize| match row {
            ..1000 => format!("{row},{row},\n"),
            1000..20_000 => format!("{row},{row},{row} mV\n"),
            20_000..25_000 => format!("{row},NaN,{row} V\n"),
            _ => format!("{row},{row},{row} kg\n"),
        };
        "time (ms),a,b\n".to_owned() + &String::from_iter((0..rows).map(row))
    }

    fn scan(path: &Path, options: ExportOptions) -> LogExport {
        let log = LogSource {
            path: path.to_owned(),
            ..LogSource::default()
        };
        LogExport::scan(log, options, true, ReadProgress::hidden(), || true).unwrap()
    }

    fn written(export: LogExport) -> Result<Vec<u8>> {
        let mut table = Vec::new();
        export.write(&mut table, ReadProgress::hidden())?;
        Ok(table)
    }

    fn without_spool(export: LogExport) -> LogExport {
        assert!(export.spool.is_some());
        LogExport {
            spool: None,
            ..export
        }
    }

    #[test]
    fn a_log_too_long_for_the_spool_is_read_again_and_gives_the_same_table() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("first.csv"), long_log(30_000)).unwrap();
        fs::write(folder.path().join("second.csv"), long_log(10)).unwrap();
        let by_run = ExportOptions {
            shape: Some(Shape::Long),
            every: Some(Duration::from_millis(700)),
            ..ExportOptions::default()
        };
        for options in [ExportOptions::default(), by_run] {
            let spooled = written(scan(folder.path(), options)).unwrap();
            let read_again = written(without_spool(scan(folder.path(), options))).unwrap();
            assert!(spooled.len() > 1000 && spooled == read_again, "{options:?}");
        }
    }

    #[test]
    fn a_log_that_is_read_again_may_have_grown_but_not_shrunk() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, long_log(500)).unwrap();
        let [spooled, grown, shrunk] =
            [(); 3].map(|()| scan(file.path(), ExportOptions::default()));
        fs::write(&file, long_log(30_000)).unwrap();
        assert!(written(without_spool(grown)).unwrap() == written(spooled).unwrap());
        fs::write(&file, long_log(499)).unwrap();
        let error = written(without_spool(shrunk)).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
}
