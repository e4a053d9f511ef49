//! Applies a log's samples and operator actions to a bench, using the log's own timestamps.
//!
//! The player never waits: checks and exports run it at full speed, and `playback` paces it for a replay.

pub(super) mod checkpoint;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};

use super::bound::TimeBound;
use super::file_reader::FileReader;
use super::findings::Findings;
use super::journal;
use super::progress::ReadProgress;
use super::section::{LogSection, SectionFiles};
use super::source::LogSource;
use super::test_events::play_test_event;
use super::timeline::Timeline;
use crate::base::clock::Moment;
use crate::decode::{Refusal, Sink};
use crate::model::bench::{Bench, Feed, Memory, Origin, Times};
use crate::model::config::Config;
use crate::model::source_event::SourceEvent;

use crate::recording::files::{Parts, SegmentFiles};
use crate::recording::format::{
    ALARM_NAME, Gap, JournalEntry, JournalEvent, RowTiming, SegmentStart, SourceNote,
};
use crate::setup::without_games;

/// The most rows in one step, so that a log whose time stands still cannot hold the bench's lock for long.
const ROWS_AT_ONCE: usize = 1 << 16;
/// A long step ends with the record that brings it to this many samples.
const SAMPLES_IN_LONG_STEP: usize = 1 << 12;

/// A position in a log, from which it is played one record or event at a time.
pub(crate) struct LogPlayer {
    log: LogSource,
    remaining: VecDeque<Arc<SectionFiles>>,
    section: LogSection,
    /// The bench file at the start.
    pub config: Arc<Config>,
    pub timeline: Timeline,
    /// The log time that corresponds to [`Moment::START`] in this section. It is shifted if the clock went
    /// back between sections.
    zero: i64,
    /// The start and the end of the selected range.
    pub from: Moment,
    until: Option<Moment>,
    /// The moment of the last step.
    pub now: Moment,
    /// The start of the current section. If only one file of a segment is played, earlier events are applied
    /// at this moment.
    section_start: Moment,
    /// Whether the current segment's stop event has been played.
    pub has_stopped: bool,
    /// Whether that stop was an interruption, such as a shutdown, rather than requested.
    is_interrupted: bool,
    /// The name of the run that the current segment belongs to.
    name: Option<String>,
    /// Whether another run preceded this one. `None` before the first segment.
    has_other_runs: Option<bool>,
    /// Whether the current position is in a period that was not recorded.
    is_unwatched: bool,
    /// Whether this section's rows mark the start of each record.
    marks_records: bool,
    origin: Origin,
    progress: ReadProgress,
    pub findings: Findings,
}

impl LogPlayer {
    /// Opens `log`, and reads as far as its first row.
    pub fn open(log: &LogSource, progress: ReadProgress) -> anyhow::Result<Self> {
        let mut remaining =
            SectionFiles::all_at(&log.path).with_context(|| log.path.display().to_string())?;
        for path in &log.later_segments {
            remaining
                .extend(SectionFiles::all_at(path).with_context(|| path.display().to_string())?);
        }
        Self::open_sections(log, remaining, progress)
    }

    /// Like [`Self::open`], for a caller that has listed the log's `segments`. It does not list their folder again,
    /// which would make judging every run of a folder quadratic.
    pub fn open_listed(
        log: &LogSource,
        segments: &[(SegmentFiles, Parts)],
        progress: ReadProgress,
    ) -> anyhow::Result<Self> {
        let sections = segments.iter().map(SectionFiles::of_segment);
        let mut sections = sections.collect::<Result<VecDeque<_>, _>>()?;
        if let Some(last) = sections.back_mut() {
            last.following.clone_from(&log.following);
        }
        Self::open_sections(log, sections, progress)
    }

    fn open_sections(
        log: &LogSource,
        mut remaining: VecDeque<SectionFiles>,
        progress: ReadProgress,
    ) -> anyhow::Result<Self> {
        progress
            .bar
            .set_length(remaining.iter().map(SectionFiles::bytes).sum());
        let mut findings = Findings::default();
        findings.has_own_bench = log.config.is_none();
        let default = || without_games(Config::default()).into();
        let mut config = log.config.clone().unwrap_or_else(default);
        let mut section = loop {
            let files = remaining.pop_front().context("there is nothing to read")?;
            let bar = progress.bar.clone();
            let section = LogSection::open(files, log, config.clone(), bar, &mut findings)?;
            if section.start_time().is_some() || remaining.is_empty() {
                break section;
            }
        };
        if let (None, Some(entry), Some(segment)) =
            (&log.config, section.next_entry(), &section.files.segment)
        {
            config =
                journal::bench_of(entry, &segment.folder, &mut findings)?.map_or(config, Arc::new);
        }
        // The first samples may have been measured before the segment began.
        let first = section.table().and_then(|table| table.timing());
        let times = section
            .start_time()
            .into_iter()
            .chain(first.map(|it| it.time));
        let zero = times.min().unwrap_or(0);
        let timeline = Timeline::new(zero, section.is_elapsed || section.start_time().is_none());
        let moment = |bound: Option<TimeBound>, earliest| {
            let order = log.flags.options.dates;
            bound
                .map(|it| it.moment(&timeline, earliest, order))
                .transpose()
        };
        let from = moment(log.flags.from, Moment::START)
            .context("--from")?
            .unwrap_or_default();
        let until = moment(log.flags.to, from).context("--to")?;
        if until.is_some_and(|until| until <= from) {
            bail!("--to must be later than {}", timeline.format_moment(from));
        }
        Ok(Self {
            log: log.clone(),
            remaining: remaining.into_iter().map(Arc::new).collect(),
            timeline,
            from,
            until,
            section,
            config,
            zero,
            now: Moment::START,
            section_start: Moment::START,
            has_stopped: false,
            is_interrupted: false,
            name: None,
            has_other_runs: None,
            is_unwatched: false,
            marks_records: false,
            origin: Origin {
                source: "file".into(),
                peer: None,
            },
            progress,
            findings,
        })
    }

    /// Makes a bench in the state before the first step.
    pub fn bench(&self) -> Bench {
        Bench::new(
            self.config.clone(),
            self.timeline.bench_start(),
            Memory::default(),
        )
    }

    /// Returns the run's name, if everything played so far belongs to one run.
    pub fn name(&self) -> Option<String> {
        self.name
            .clone()
            .filter(|_| self.has_other_runs == Some(false))
    }

    /// Returns the start of the current section, and a file of it that stays the same.
    pub fn section_origin(&self) -> (Moment, PathBuf) {
        let events = self
            .section
            .files
            .segment
            .as_ref()
            .map(SegmentFiles::events);
        (
            self.section_start,
            events.unwrap_or_else(|| self.section.current_file().into()),
        )
    }

    fn starts_fresh(&self) -> bool {
        self.log.isolates_named_runs && self.name.is_some()
    }

    /// Returns the moment of the next step, or `None` at the end.
    pub fn next_moment(&self) -> Option<Moment> {
        let next = self.section.next_time().map(|time| self.moment(time));
        next.filter(|&next| self.until.is_none_or(|until| next <= until))
    }

    /// Makes a bench, and plays into it everything before the selected range, since tares, delays and
    /// integrals depend on that.
    pub fn bench_at_range_start(&mut self) -> anyhow::Result<Bench> {
        let mut bench = self.bench();
        self.play_before(self.from, &mut bench)?;
        if self.from > Moment::START {
            if self.section.next_time().is_none() {
                let [from, end] = [self.from, self.now].map(|it| self.timeline.format_moment(it));
                bail!("--from is {from}, and the log ends at {end}");
            }
            self.now = self.from;
            bench.advance(self.from);
        }
        Ok(bench)
    }

    pub fn play_before(&mut self, end: Moment, bench: &mut Bench) -> anyhow::Result<()> {
        while self.next_moment().is_some_and(|next| next < end) {
            self.long_step(end, bench)?;
            bench.take_events().for_each(drop);
            self.progress.show_if_due();
        }
        Ok(())
    }

    /// Stops at the end of the selected range. The remaining events are still scanned, because a gap is
    /// logged some time after it began.
    fn stop_at(&mut self, until: Moment) -> anyhow::Result<()> {
        self.now = until;
        for remark in self.section.file.iter().flat_map(FileReader::remarks) {
            self.findings.remark(remark.clone());
        }
        while let Some(entry) = self.section.take_entry()? {
            if let JournalEvent::Gap(gap) = entry.event {
                self.add_gap(gap);
            }
        }
        Ok(())
    }

    fn add_gap(&mut self, gap: Gap) {
        let moment = |time: jiff::Timestamp| moment_of(time.as_microsecond(), self.zero);
        if moment(gap.to) >= self.from && self.until.is_none_or(|until| moment(gap.from) <= until) {
            self.findings.add_gap(gap);
        }
    }

    #[inline]
    fn moment(&self, time: i64) -> Moment {
        let moment = moment_of(time, self.zero);
        // If only one file of a segment is played, time stops at its last row.
        let is_over = self.section.row_time().is_none() && !self.section.files.has_end;
        if is_over {
            self.now
        } else {
            moment.max(self.now)
        }
    }

    /// Plays to the end of the range. Calls `after` after each step, and stops early if that returns
    /// `false`.
    pub fn run(
        &mut self,
        bench: &mut Bench,
        mut after: impl FnMut(&mut Bench, Moment) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        self.run_in_steps(Moment::START, bench, |bench, player| {
            after(bench, player.now)
        })
    }

    /// Like [`Self::run`], and faster, for a caller that need not act between all records. It calls `after` after each
    /// [long step](Self::long_step).
    pub fn run_in_long_steps(
        &mut self,
        bench: &mut Bench,
        after: impl FnMut(&mut Bench, &Self) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        self.run_in_steps(Moment(u64::MAX), bench, after)
    }

    fn run_in_steps(
        &mut self,
        step_end: Moment,
        bench: &mut Bench,
        mut after: impl FnMut(&mut Bench, &Self) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        let mut steps = 0_u32;
        while self.next_moment().is_some() {
            self.long_step(step_end, bench)?;
            bench.take_events().for_each(drop);
            if !after(bench, self)? {
                break;
            }
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(256) {
                self.progress.show_if_due();
            }
        }
        if let Some(until) = self.until.filter(|_| self.section.next_time().is_some()) {
            self.stop_at(until)?;
        }
        self.progress.bar.finish_and_clear();
        Ok(())
    }

    /// Plays the next event or the next record.
    #[cfg(test)]
    pub fn step(&mut self, bench: &mut Bench) -> anyhow::Result<()> {
        self.long_step(Moment::START, bench)
    }

    /// Plays the next event, or the next record and some thousand samples of those that follow it before `end`.
    pub fn long_step(&mut self, end: Moment, bench: &mut Bench) -> anyhow::Result<()> {
        let Some(time) = self.section.next_time() else {
            return Ok(());
        };
        self.now = self.moment(time);
        if !self.section.is_entry_next() {
            self.set_unwatched(false, bench);
            self.play_records(time, end, bench)?;
        } else if let Some(entry) = self.section.take_entry()? {
            self.play_entry(entry, bench)?;
        }
        if self.section.next_time().is_none() {
            let (records, damaged) = std::mem::take(&mut self.findings.captured_records);
            bench.note_source(
                &self.origin.source,
                SourceEvent::Read { records, damaged },
                self.now,
            );
            self.next_section(bench)?;
        }
        Ok(())
    }

    fn play_records(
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

    fn play_entry(&mut self, entry: JournalEntry, bench: &mut Bench) -> anyhow::Result<()> {
        let (now, files) = (self.now, &self.section.files);
        let is_after = self.section.row_time().is_none() && !files.has_end;
        let [first, last] = [self.section_start, now].map(|it| self.timeline.micros(it));
        if let JournalEvent::Gap(gap) = entry.event {
            let is_before = !files.has_beginning && gap.to.as_microsecond() < first;
            if !(is_before || (is_after && gap.from.as_microsecond() > last)) {
                self.add_gap(gap);
            }
        }
        if is_after {
            return Ok(());
        }
        bench.advance(now);
        if let (None, Some(segment)) = (&self.log.config, &self.section.files.segment)
            && let Some(config) = journal::bench_of(&entry, &segment.folder, &mut self.findings)?
            && config.text != bench.config().text
        {
            let calibration = |config: &Config, name: &str| config.settings_for(name).calibrate;
            for name in config.exact_names() {
                if calibration(&config, name) != calibration(bench.config(), name) {
                    let time = self.timeline.format_moment(now);
                    self.findings
                        .remark(format!("the calibration of {name:?} changed at {time}"));
                }
            }
            bench.configure(Arc::new(config), now);
        }
        // With a different bench file, an action may name a channel that does not exist. That is not an
        // error.
        match entry.event {
            JournalEvent::Start(start) => self.begin_segment(start, bench),
            JournalEvent::Acknowledge { channel } => {
                bench.acknowledge(Some(&channel), None, now);
            }
            JournalEvent::Shelve { channel, until } => {
                bench.restore_shelf(&channel, moment_of(until.as_microsecond(), self.zero), now);
            }
            JournalEvent::Unshelve { channel } => drop(bench.shelve(&channel, Duration::ZERO, now)),
            JournalEvent::Tare { channel, offset } => bench.restore_tare(&channel, offset, now),
            JournalEvent::Reset { channel } => drop(bench.reset_peaks(channel.as_deref(), now)),
            JournalEvent::Forget { channel } => drop(bench.forget(&channel, now)),
            JournalEvent::Hold { channel } => drop(bench.hold(&channel)),
            JournalEvent::Release { channel } => bench.release(&channel),
            JournalEvent::Trip(alarm) if &*alarm.channel == ALARM_NAME => {
                bench.report_failure(ALARM_NAME, Some("samples could not be recorded"), now)
            }
            JournalEvent::Clear(alarm) if &*alarm.channel == ALARM_NAME => {
                bench.report_fault(ALARM_NAME, false, now)
            }
            JournalEvent::Command { name, value } => bench.note_command(&name, value, now),
            JournalEvent::Memory(_) if self.starts_fresh() => {}
            JournalEvent::Memory(recollection) => bench.recollect(&recollection),
            JournalEvent::Source(note) => play_source_note(&note, bench, now),
            JournalEvent::Test(event) => {
                play_test_event(&event, bench, now, self.log.config.is_some())?
            }
            JournalEvent::Verdict(ruling) => self.findings.rulings.push(ruling),
            JournalEvent::Trip(alarm) if now >= self.from => self.findings.add_trip(alarm),
            JournalEvent::Pause => self.set_unwatched(true, bench),
            JournalEvent::Stop { rows, interrupted } => {
                (self.has_stopped, self.is_interrupted) = (true, interrupted);
                if self.section.files.has_beginning && self.section.rows < rows {
                    let (name, found) = (self.segment_name(), self.section.rows);
                    self.findings.add_damage(format!(
                        "take {name} had {rows} rows, and its files hold {found}"
                    ));
                }
            }
            JournalEvent::Bench { .. }
            | JournalEvent::Trip(_)
            | JournalEvent::Clear(_)
            | JournalEvent::Gap(_)
            | JournalEvent::Unknown => {}
        }
        Ok(())
    }

    fn begin_segment(&mut self, start: SegmentStart, bench: &mut Bench) {
        let is_first = self.has_other_runs.is_none();
        if is_first && start.resumed && start.name.is_some() {
            let loss = "the run began before this take, in one that is not among these";
            self.findings.add_loss(loss.to_owned());
        }
        self.has_other_runs = Some(self.has_other_runs.is_some_and(|has| has || !start.resumed));
        if !start.resumed {
            bench.cut_test_short(self.now);
        }
        bench.release_all();
        self.name = start.name;
        bench.restore_units(start.units.clone());
        let before = bench.memory().tares;
        for name in before.keys().chain(start.tares.keys()) {
            let offset = start.tares.get(name);
            if before.get(name) != offset {
                bench.restore_tare(name, offset.copied(), self.now);
            }
        }
        if let Some(alarms) = start.alarms.filter(|_| self.section.files.has_beginning) {
            let alarms = Some(*alarms).filter(|_| !self.starts_fresh());
            bench.restore_alarms(alarms.unwrap_or_default(), self.now);
        }
        self.marks_records = start.marks_records;
        self.set_unwatched(start.around_alarms_s.is_some(), bench);
    }

    #[inline]
    fn set_unwatched(&mut self, unwatched: bool, bench: &mut Bench) {
        if std::mem::replace(&mut self.is_unwatched, unwatched) != unwatched {
            bench.set_unwatched(unwatched, self.now);
        }
    }

    fn segment_name(&self) -> String {
        let segment = self.section.files.segment.as_ref();
        segment
            .map(|segment| segment.stem.clone())
            .unwrap_or_default()
    }

    fn next_section(&mut self, bench: &mut Bench) -> anyhow::Result<()> {
        let was_cut_off =
            self.section.journal.is_some() && self.section.files.has_end && !self.has_stopped;
        let (name, end) = (self.segment_name(), self.timeline.format_moment(self.now));
        if let Some(segment) = &self.section.files.segment {
            self.findings.files.add(&segment.events());
        }
        while let Some(files) = self.remaining.pop_front().map(Arc::unwrap_or_clone) {
            let (config, bar) = (bench.config().clone(), self.progress.bar.clone());
            self.section = LogSection::open(files, &self.log, config, bar, &mut self.findings)?;
            let Some(start) = self.section.start_time() else {
                continue;
            };
            let went_back = start < self.zero.saturating_add_unsigned(self.now.0);
            if went_back {
                self.zero = start.saturating_sub_unsigned(self.now.0);
                self.findings.remark(format!(
                    "the clock went back at {end}, and later times were moved up to follow on"
                ));
            }
            self.section_start = self.moment(start);
            let between = format!(
                "from {end} to {}",
                self.timeline.format_moment(self.section_start)
            );
            let is_resumed = self.section.start().is_some_and(|start| start.resumed);
            let what = if was_cut_off { "died" } else { "was restarted" };
            let interruption =
                format!("the daemon {what} while recording, and nothing is known {between}");
            if self.section_start < self.from {
                // The interruption is before the selected range.
            } else if is_resumed && !went_back {
                // Its length is known, so each channel judges it as a gap.
                self.findings.has_died |= was_cut_off;
                self.findings.remark(interruption);
                bench.note_restart();
            } else if is_resumed || was_cut_off {
                self.findings.add_loss(interruption);
            } else if self.section.files.segment.is_some() {
                self.findings
                    .remark(format!("nothing was recorded {between}"));
            }
            (self.has_stopped, self.marks_records) = (false, false);
            self.set_unwatched(self.section.files.segment.is_some(), bench);
            return Ok(());
        }
        self.findings.has_died |= was_cut_off;
        if self.name.is_some() && (was_cut_off || self.is_interrupted) {
            self.findings.add_loss(format!(
                "the run was never stopped, and nothing is known after {end}"
            ));
        } else if was_cut_off {
            self.findings.remark(format!(
                "take {name} has no stop: it is still being recorded, or the daemon died"
            ));
        }
        Ok(())
    }
}

fn play_source_note(note: &SourceNote, bench: &mut Bench, now: Moment) {
    let (records, damaged) = (note.records, note.damaged);
    let channels = note.channels.iter().map(SourceEvent::Feeds);
    for event in channels.chain([
        SourceEvent::Read { records, damaged },
        SourceEvent::Lost(note.lost),
    ]) {
        bench.note_source(&note.name, event, now);
    }
}

/// Converts a log time to a moment, given the log time `zero` of [`Moment::START`].
fn moment_of(time: i64, zero: i64) -> Moment {
    Moment(time.saturating_sub(zero).max(0) as u64)
}
