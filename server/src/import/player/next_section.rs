//! Moves from one section to the next, and notes what is unknown between them or after the last.

use std::sync::Arc;

use super::state::{LogPlayer, moment_of};
use crate::import::section::LogSection;
use crate::model::bench::Bench;

impl LogPlayer {
    pub(super) fn next_section(&mut self, bench: &mut Bench) -> anyhow::Result<()> {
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
            self.section_zero = moment_of(self.section.earliest_time().unwrap_or(start), self.zero);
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
