//! Plays the entries of a recording's events file.

use std::sync::Arc;
use std::time::Duration;

use super::state::{LogPlayer, moment_of};
use super::test_events::play_test_event;
use crate::base::clock::Moment;
use crate::import::file_reader::FileReader;
use crate::import::journal;
use crate::model::bench::Bench;
use crate::model::config::Config;
use crate::model::source_event::SourceEvent;
use crate::recording::format::{
    ALARM_NAME, Gap, JournalEntry, JournalEvent, SegmentStart, SourceNote,
};

impl LogPlayer {
    pub(super) fn play_entry(
        &mut self,
        entry: JournalEntry,
        bench: &mut Bench,
    ) -> anyhow::Result<()> {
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
            JournalEvent::Hints { channel, hints } => bench.restore_hints(channel, hints),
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
        (self.name, self.script_test) = (start.name, start.test);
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

    fn starts_fresh(&self) -> bool {
        self.log.isolates_named_runs && self.name.is_some()
    }

    /// Stops at the end of the selected range. The remaining events are still scanned, because a gap is
    /// logged some time after it began.
    pub(super) fn stop_at(&mut self, until: Moment) -> anyhow::Result<()> {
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
