//! Arranges samples in the rows of a wide or a long table.

use std::io::{self, Write};

use super::encoder::Encoder;
use super::options::{ExportOptions, Shape, Take, TimeBase};
use super::point::{Point, TableSpec};
use crate::base::columnar::ColumnType;
use crate::import::{KEPT_COLUMN, KEPT_WORDS, RUN_COLUMNS};

/// A column of a wide table, or the rows of a long one that hold the same.
struct Series {
    /// The encoder's numbers for its texts.
    channel: u32,
    unit: Option<u32>,
    is_derived: bool,
    /// Its cell in the wide row that is being built.
    cell: Option<f64>,
}

pub(super) struct Rows<W: Write + Send> {
    encoder: Encoder<W>,
    series: Vec<Series>,
    is_long: bool,
    is_elapsed: bool,
    /// The records of a wide row are at most this many microseconds apart.
    joins_within: i64,
    /// The times of the first and the last record in the wide row that is being built.
    span: Option<(i64, i64)>,
    is_thinned: bool,
    /// The texts `all` and `extremes`, if the table has the column `kept`.
    kept: Option<[u32; 2]>,
    /// The texts of the present run, if the table has their columns.
    run: Option<[Option<u32>; 2]>,
}

impl<W: Write + Send> Rows<W> {
    pub fn new(out: W, spec: &TableSpec, options: &ExportOptions) -> io::Result<Self> {
        use ColumnType::{Number, Text, Timestamp};
        let is_long = options
            .shape
            .map_or(spec.is_long_by_default, |it| it == Shape::Long);
        let is_elapsed = spec.is_elapsed || options.time == Some(TimeBase::Elapsed);
        let headings = Vec::from_iter(spec.columns.iter().map(|column| column.heading()));
        let mut columns = vec![("time", if is_elapsed { Number } else { Timestamp })];
        match is_long {
            true => columns.extend([("channel", Text), ("value", Number), ("unit", Text)]),
            false => columns.extend(headings.iter().map(|heading| (&**heading, Number))),
        }
        columns.extend(spec.has_kept.then_some((KEPT_COLUMN, Text)));
        if spec.has_runs {
            columns.extend(RUN_COLUMNS.map(|heading| (heading, Text)));
        }
        let mut encoder = Encoder::new(out, options.format.unwrap_or_default(), &columns)?;
        let takes_means = options.every.is_some() && options.take != Some(Take::Last);
        let series = spec.columns.iter().map(|column| Series {
            channel: encoder.add_text(&column.channel),
            unit: (!column.unit.is_empty()).then(|| encoder.add_text(&column.unit)),
            is_derived: column.is_derived || takes_means,
            cell: None,
        });
        Ok(Self {
            series: series.collect(),
            is_long,
            is_elapsed,
            // The recorder puts the records of one arrival a microsecond apart.
            joins_within: i64::from(options.every.is_none()),
            span: None,
            is_thinned: false,
            kept: spec
                .has_kept
                .then(|| KEPT_WORDS.map(|text| encoder.add_text(text))),
            run: spec.has_runs.then_some([None; 2]),
            encoder,
        })
    }

    /// Names the run of the following rows.
    pub fn begin_run(&mut self, name: &str, id: &str) -> io::Result<()> {
        self.end_wide_row()?;
        if let Some(run) = &mut self.run {
            *run = [name, id].map(|text| Some(self.encoder.add_text(text)));
        }
        Ok(())
    }

    /// Adds the samples of one record. In a wide table, records that arrived together share a row if they have no
    /// channel in common.
    pub fn add(&mut self, record: &[Point]) -> io::Result<()> {
        if self.is_long {
            return record.iter().try_for_each(|point| self.add_long_row(point));
        }
        let Some(now) = record.last().map(|point| point.time) else {
            return Ok(());
        };
        let is_apart = self
            .span
            .is_some_and(|(_, last)| now < last || now > last + self.joins_within);
        if is_apart || record.iter().any(|point| self.is_filled(point)) {
            self.end_wide_row()?;
        }
        for point in record {
            // One record may have several samples of a channel.
            if self.is_filled(point) {
                self.end_wide_row()?;
            }
            self.series[point.column as usize].cell = Some(point.value);
            self.is_thinned |= point.is_thinned;
            self.span.get_or_insert((now, now)).1 = now;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.end_wide_row()?;
        self.encoder.finish()
    }

    fn is_filled(&self, point: &Point) -> bool {
        self.series[point.column as usize].cell.is_some()
    }

    fn add_long_row(&mut self, point: &Point) -> io::Result<()> {
        let series = &self.series[point.column as usize];
        self.encoder.time(point.time, self.is_elapsed);
        self.encoder.text(Some(series.channel));
        self.encoder.number(Some(point.value), series.is_derived);
        self.encoder.text(series.unit);
        self.end_row(point.is_thinned)
    }

    fn end_wide_row(&mut self) -> io::Result<()> {
        let Some((first, _)) = self.span.take() else {
            return Ok(());
        };
        self.encoder.time(first, self.is_elapsed);
        for series in &mut self.series {
            self.encoder.number(series.cell.take(), series.is_derived);
        }
        let is_thinned = std::mem::take(&mut self.is_thinned);
        self.end_row(is_thinned)
    }

    fn end_row(&mut self, is_thinned: bool) -> io::Result<()> {
        if let Some(kept) = self.kept {
            self.encoder.text(Some(kept[usize::from(is_thinned)]));
        }
        for &text in self.run.iter().flatten() {
            self.encoder.text(text);
        }
        self.encoder.end_row()
    }
}
