//! Plays a section's rows, a record at a time or in bulk.

use super::state::{LogPlayer, moment_of};
use crate::base::clock::Moment;
use crate::decode::{Refusal, Sink};
use crate::import::file_reader::FileReader;
use crate::model::bench::{Bench, Feed, Times};
use crate::recording::format::RowTiming;

/// The most rows in one step, so that a log whose time stands still cannot hold the bench's lock for long.
const ROWS_AT_ONCE: usize = 1 << 16;
/// A long step ends with the record that brings it to this many samples.
const SAMPLES_IN_LONG_STEP: usize = 1 << 12;

impl LogPlayer {
    /// Plays the record at `time`, and some thousand samples of those that follow it before `end` and the next event.
    pub(super) fn play_records(
        &mut self,
        mut time: i64,
        end: Moment,
        bench: &mut Bench,
    ) -> anyhow::Result<()> {
        let (mut feed, mut samples) = (bench.feed(self.now, self.origin.clone()), 0);
        loop {
            samples += self.play_record(time, &mut feed)?.max(1);
            if self.now < end && feed.may_take_steady() {
                samples += self.play_steady(end, &mut feed);
            }
            let Some(next) = self.section.row_time() else {
                return Ok(());
            };
            let moment = self.moment(next);
            let is_within = moment < end && self.until.is_none_or(|until| moment <= until);
            if !is_within || samples >= SAMPLES_IN_LONG_STEP || self.section.is_entry_next() {
                return Ok(());
            }
            (time, self.now) = (next, moment);
            feed.begin_again(moment);
        }
    }

    /// Plays rows before `end` in bulk, for as long as nothing happens in them. Returns their number.
    fn play_steady(&mut self, end: Moment, feed: &mut Feed<'_>) -> usize {
        let (zero, now, until) = (self.zero, self.now, self.until);
        let event = self.section.entry_time().unwrap_or(i64::MAX);
        let moment = |time: i64| {
            let is_within =
                |&at: &Moment| (now..end).contains(&at) && until.is_none_or(|it| at <= it);
            Some(moment_of(time, zero)).filter(|at| time < event && is_within(at))
        };
        let table = self.section.table();
        let Some((rows, last)) = table.and_then(|it| it.play_steady(moment, feed)) else {
            return 0;
        };
        (self.section.rows, self.now) = (self.section.rows + rows as u64, last);
        rows
    }

    /// Plays the record at `time`, and returns its number of samples.
    #[inline]
    fn play_record(&mut self, time: i64, feed: &mut Feed<'_>) -> anyhow::Result<usize> {
        let (mut first, mut samples) = (None, 0);
        if let Some(record) = self.section.file.as_ref().and_then(FileReader::record) {
            for (sample, hints) in record.samples() {
                samples += 1;
                if feed.hinted_sample(sample, hints).err() == Some(Refusal::Computed) {
                    self.findings.ignore_computed(sample.name);
                }
            }
            feed.end_record();
            self.section.advance(&mut self.findings)?;
            return Ok(samples);
        }
        for _ in 0..ROWS_AT_ONCE {
            let Some(table) = self.section.table() else {
                break;
            };
            let (is_whole_record, timing) = (table.is_wide(), table.timing());
            let is_marked = self.marks_records || timing.is_some();
            let row = timing.unwrap_or(RowTiming::plain(table.time(), Some(time)));
            // Without record marks, several records can share a timestamp, because of a coarse clock or a
            // high rate. A repeated channel then starts a new record.
            let is_repeated = || {
                let name = table.first_name().filter(|_| !is_whole_record);
                name.is_some_and(|name| feed.awaits_computing(name))
            };
            if first.is_some() && (row.begins_record || (!is_marked && is_repeated())) {
                break;
            }
            let arrived = first.get_or_insert(row).arrived;
            if is_marked {
                feed.restore_times(Times {
                    measured: moment_of(row.time, self.zero).min(self.now),
                    arrived: moment_of(arrived, self.zero).min(self.now),
                    taken: self.now,
                });
            }
            match table.play(feed, |name| self.findings.ignore_computed(name)) {
                Ok(count) => samples += count,
                Err(error) => return Err(error.context(self.section.current_file())),
            }
            self.section.advance(&mut self.findings)?;
            if is_whole_record {
                break;
            }
        }
        feed.end_record();
        Ok(samples)
    }
}
