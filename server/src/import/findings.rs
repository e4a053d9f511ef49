//! Collects what is found while a run is read: losses, which make it incomplete, and remarks, which do not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indicatif::HumanCount;

use super::files_read::FilesRead;
use super::timeline::Timeline;
use crate::model::bench::{Bench, Level};
use crate::recording::format::{Gap, GapCause, RecordedAlarm, Ruling};
use crate::recording::gaps::Gaps;

const MAX_LISTED: usize = 50;

#[derive(Debug, Default)]
pub(crate) struct Findings {
    gaps: Gaps,
    losses: Vec<String>,
    /// The first of the losses that damage to a file caused.
    pub damage: Option<String>,
    computed: BTreeSet<String>,
    /// Notes for the user that do not affect the verdict.
    pub remarks: Vec<String>,
    /// The numbers of good and of damaged records in the captured port logs that have been read to their end.
    pub(super) captured_records: (u64, u64),
    /// The verdicts that the run's caller gave.
    pub rulings: Vec<Ruling>,
    /// The first alarm of each channel that tripped during the recording.
    pub trips: BTreeMap<Arc<str>, RecordedAlarm>,
    /// Whether the run is judged by its own copy of the bench file, under which those alarms tripped.
    pub has_own_bench: bool,
    /// Whether the daemon died during the run, so that its last rows may be missing.
    pub has_died: bool,
    pub files: FilesRead,
}

impl Findings {
    pub(super) fn add_trip(&mut self, alarm: RecordedAlarm) {
        if alarm.level == Some(Level::Alarm) {
            self.trips.entry(alarm.channel.clone()).or_insert(alarm);
        }
    }

    pub fn remark(&mut self, remark: String) {
        list(&mut self.remarks, remark);
    }

    /// Remarks, once, that the file has samples of a computed channel.
    pub(super) fn ignore_computed(&mut self, channel: &str) {
        if !self.computed.contains(channel) {
            self.computed.insert(channel.to_owned());
            self.remark(format!(
                "{channel:?} is computed, so its values in the file were left out"
            ));
        }
    }

    /// Records that samples are missing, which makes the run incomplete.
    pub fn add_loss(&mut self, loss: String) {
        list(&mut self.losses, loss);
    }

    /// Records that a file no longer holds what was written to it.
    pub(super) fn add_damage(&mut self, loss: String) {
        self.damage.get_or_insert_with(|| loss.clone());
        self.add_loss(loss);
    }

    pub fn add_gap(&mut self, gap: Gap) {
        let (from, to) = (gap.from.as_microsecond(), gap.to.as_microsecond());
        self.gaps.add(gap.cause, gap.count, from, to);
    }

    /// Records the stalls of a live `bench` as a gap.
    pub fn add_stalls(&mut self, bench: &Bench) {
        if let Some(stalls) = bench.stalls() {
            self.add_gap(Gap {
                cause: GapCause::Stalled,
                count: stalls.count,
                from: bench.time(stalls.first.from),
                to: bench.time(stalls.last.to),
            });
        }
    }

    /// Returns a description of each gap and loss.
    pub fn losses(&self, timeline: &Timeline) -> Vec<String> {
        let gaps = self.gaps.iter().map(|gap| {
            let what = match gap.cause {
                GapCause::Dropped => "datagrams dropped by the kernel",
                GapCause::Refused => "samples refused for lack of max_channels",
                GapCause::Unwritten => "samples not written to the disk",
                GapCause::UnwrittenEvents => "events not written to the disk",
                GapCause::Skipped => "samples not kept, being near no alarm",
                GapCause::Stalled => "stalls of the daemon, whose samples have no true time",
                GapCause::Unknown => "samples missing",
            };
            let [from, to] = [gap.from, gap.to]
                .map(|time| timeline.format(time.as_microsecond(), "%Y-%m-%d %H:%M:%S"));
            format!("{what}: {}, from {from} to {to}", HumanCount(gap.count))
        });
        gaps.chain(self.losses.iter().cloned()).collect()
    }
}

/// Adds `entry` unless it is a duplicate. A full list ends with "and more".
fn list(list: &mut Vec<String>, entry: String) {
    if list.len() <= MAX_LISTED && !list.contains(&entry) {
        let is_full = list.len() == MAX_LISTED;
        list.push(if is_full { "and more".into() } else { entry });
    }
}
