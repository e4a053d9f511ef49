//! The writer that every export and download goes through.

use std::io::{self, Write};

use super::options::{ExportOptions, TimeBase};
use super::point::{Point, TableSpec};
use super::reorder::Reorderer;
use super::resample::Resampler;
use super::rows::Rows;

/// Writes samples as a table, in the form that the user chose.
pub(crate) struct TableWriter<W: Write + Send> {
    /// What is subtracted from each time, if dates become elapsed time.
    zero: Option<i64>,
    record: Vec<Point>,
    resampler: Option<Resampler>,
    /// Is there if samples come out of order and are not resampled.
    reorderer: Option<Reorderer>,
    rows: Rows<W>,
}

impl<W: Write + Send> TableWriter<W> {
    pub fn new(out: W, spec: &TableSpec, options: &ExportOptions) -> io::Result<Self> {
        let resampler = options.every.map(|every| {
            let (every, take) = (every.as_micros() as i64, options.take.unwrap_or_default());
            Resampler::new(every, take, spec.lateness, spec.columns.len())
        });
        let counts_from_start = options.time == Some(TimeBase::Elapsed) && !spec.is_elapsed;
        Ok(Self {
            zero: counts_from_start.then_some(spec.start),
            record: Vec::new(),
            reorderer: (resampler.is_none() && spec.lateness > 0)
                .then(|| Reorderer::new(spec.lateness)),
            resampler,
            rows: Rows::new(out, spec, options)?,
        })
    }

    /// Begins the rows of another run, whose elapsed time counts from `start`.
    pub fn begin_run(&mut self, name: &str, id: &str, start: i64) -> io::Result<()> {
        self.flush()?;
        self.zero = self.zero.and(Some(start));
        self.rows.begin_run(name, id)
    }

    /// Adds a sample to the present record.
    #[inline]
    pub fn add(&mut self, mut point: Point) -> io::Result<()> {
        point.time -= self.zero.unwrap_or(0);
        match &mut self.resampler {
            Some(resampler) => resampler.add(point, |row| self.rows.add(row)),
            None => {
                self.record.push(point);
                Ok(())
            }
        }
    }

    pub fn end_record(&mut self) -> io::Result<()> {
        match &mut self.reorderer {
            Some(reorderer) => reorderer.add(&self.record, |row| self.rows.add(row))?,
            None => self.rows.add(&self.record)?,
        }
        self.record.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.rows.finish()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end_record()?;
        let emit = |row: &[Point]| self.rows.add(row);
        match (&mut self.resampler, &mut self.reorderer) {
            (Some(resampler), _) => resampler.close_until(i64::MAX, emit),
            (_, Some(reorderer)) => reorderer.release_until(i64::MAX, emit),
            _ => Ok(()),
        }
    }
}
