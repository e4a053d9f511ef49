//! Steps through a log: to the start of its range, by one step, or to its end.

use anyhow::bail;

use super::state::LogPlayer;
use crate::base::clock::Moment;
use crate::model::bench::Bench;
use crate::model::source_event::SourceEvent;

impl LogPlayer {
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
}
