//! Does to a bench what a log says was done, on the log's own time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};

use super::part::{Part, Plan};
use super::rows::Rows;
use super::{Bound, Findings, Log, Progress, Timeline, notes};
use crate::base::clock::Moment;
use crate::decode::{Refusal, Sink};
use crate::model::bench::{Bench, Memory, Origin, Times};
use crate::model::config::Config;
use crate::recording::ALARM_NAME;
use crate::recording::format::{Gap, Note, Placing, Start, What};
use crate::setup::without_games;

/// The rows that one step takes at most, so that a log whose time stands still cannot hold a lock.
const ROWS_AT_ONCE: usize = 1 << 16;

pub(crate) struct Player {
    log: Log,
    plans: VecDeque<Plan>,
    part: Part,
    /// The bench file at the start.
    pub config: Arc<Config>,
    pub timeline: Timeline,
    /// The time that [`Moment::START`] has in this part, whose clock may be behind the last one's.
    zero: i64,
    /// Where the part that is wanted begins, and where it ends.
    pub from: Moment,
    until: Option<Moment>,
    /// The moment of the last step.
    pub now: Moment,
    /// Nothing is earlier than this, though one file of a take has notes that are.
    part_start: Moment,
    pub has_stopped: bool,
    /// Whether nobody asked for that stop.
    is_interrupted: bool,
    /// That of the present take's run, and whether another run came before it.
    name: Option<String>,
    has_other_runs: Option<bool>,
    is_unwatched: bool,
    /// Whether the rows of this part say where each record begins.
    marks_records: bool,
    origin: Origin,
    progress: Progress,
    pub findings: Findings,
}

impl Player {
    /// Opens `log`, and reads as far as its first row.
    pub fn open(log: &Log, progress: Progress) -> anyhow::Result<Self> {
        let mut plans = Plan::all_at(&log.path).with_context(|| log.path.display().to_string())?;
        for path in &log.sequels {
            plans.extend(Plan::all_at(path).with_context(|| path.display().to_string())?);
        }
        progress.bar.set_length(plans.iter().map(Plan::bytes).sum());
        let mut findings = Findings::default();
        let mut config = log
            .config
            .clone()
            .unwrap_or_else(|| without_games(Config::default()).into());
        let mut part = loop {
            let plan = plans.pop_front().context("there is nothing to read")?;
            let part = Part::open(
                plan,
                log,
                config.clone(),
                progress.bar.clone(),
                &mut findings,
            )?;
            if part.start_time().is_some() || plans.is_empty() {
                break part;
            }
        };
        if let (None, Some(note), Some(take)) = (&log.config, part.next_note(), &part.plan.take) {
            config = notes::bench_of(note, &take.folder, &mut findings)?.map_or(config, Arc::new);
        }
        // The first batch may have been measured before the take began.
        let first = part.table().and_then(|table| table.placing);
        let times = part.start_time().into_iter().chain(first.map(|it| it.time));
        let zero = times.min().unwrap_or(0);
        let timeline = Timeline::new(zero, part.is_elapsed || part.start_time().is_none());
        let moment = |bound: Option<Bound>, earliest| {
            bound
                .map(|bound| bound.moment(&timeline, earliest, log.spelling.dates))
                .transpose()
        };
        let from = moment(log.from, Moment::START)
            .context("--from")?
            .unwrap_or_default();
        let until = moment(log.to, from).context("--to")?;
        if until.is_some_and(|until| until <= from) {
            bail!("--to must be later than {}", timeline.full(from));
        }
        Ok(Self {
            log: log.clone(),
            plans,
            timeline,
            from,
            until,
            part,
            config,
            zero,
            now: Moment::START,
            part_start: Moment::START,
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

    /// A bench as it was before the first step.
    pub fn bench(&self) -> Bench {
        Bench::new(
            self.config.clone(),
            self.timeline.bench_start(),
            Memory::default(),
        )
    }

    /// The name of the run, if all that has been played is of one.
    pub fn name(&self) -> Option<String> {
        self.name
            .clone()
            .filter(|_| self.has_other_runs == Some(false))
    }

    fn is_afresh(&self) -> bool {
        self.log.keeps_runs_apart && self.name.is_some()
    }

    /// When the next step is due, or `None` at the end.
    pub fn next_moment(&self) -> Option<Moment> {
        let next = self.part.next_time().map(|time| self.moment(time));
        next.filter(|&next| self.until.is_none_or(|until| next <= until))
    }

    /// Plays what comes before the wanted part, since tares, delays and integrals depend on it.
    pub fn wind_to_start(&mut self, bench: &mut Bench) -> anyhow::Result<()> {
        self.play_before(self.from, bench)?;
        if self.from > Moment::START {
            if self.part.next_time().is_none() {
                bail!(
                    "--from is {}, and the log ends at {}",
                    self.timeline.full(self.from),
                    self.timeline.full(self.now)
                );
            }
            self.now = self.from;
            bench.advance(self.from);
        }
        Ok(())
    }

    pub fn play_before(&mut self, end: Moment, bench: &mut Bench) -> anyhow::Result<()> {
        while self.next_moment().is_some_and(|next| next < end) {
            self.step(bench)?;
            bench.take_events().for_each(drop);
            self.progress.show_if_due();
        }
        Ok(())
    }

    /// Ends a log that goes on beyond the wanted part. A gap is noted some time after it began.
    fn stop_at(&mut self, until: Moment) -> anyhow::Result<()> {
        self.now = until;
        if let Some(file) = &self.part.file {
            file.remarks()
                .iter()
                .for_each(|remark| self.findings.remark(remark.clone()));
        }
        while let Some(note) = self.part.take_note()? {
            if let What::Gap(gap) = note.what {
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

    fn moment(&self, time: i64) -> Moment {
        let moment = moment_of(time, self.zero);
        // One file of a take ends with its last row.
        let is_over = self.part.row_time().is_none() && !self.part.plan.has_end;
        if is_over {
            self.now
        } else {
            moment.max(self.now)
        }
    }

    /// Plays to the end, and calls `after` after each step.
    pub fn run(
        &mut self,
        bench: &mut Bench,
        mut after: impl FnMut(&mut Bench, Moment) -> anyhow::Result<bool>,
    ) -> anyhow::Result<()> {
        let mut steps = 0_u32;
        while self.next_moment().is_some() {
            self.step(bench)?;
            bench.take_events().for_each(drop);
            if !after(bench, self.now)? {
                break;
            }
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(1024) {
                self.progress.show_if_due();
            }
        }
        if let Some(until) = self.until.filter(|_| self.part.next_time().is_some()) {
            self.stop_at(until)?;
        }
        self.progress.bar.finish_and_clear();
        Ok(())
    }

    /// Plays the next note, or the next record.
    pub fn step(&mut self, bench: &mut Bench) -> anyhow::Result<()> {
        let Some(time) = self.part.next_time() else {
            return Ok(());
        };
        self.now = self.moment(time);
        if !self.part.is_note_next() {
            self.set_unwatched(false, bench);
            self.play_record(time, bench)?;
        } else if let Some(note) = self.part.take_note()? {
            self.play_note(note, bench)?;
        }
        if self.part.next_time().is_none() {
            self.next_part(bench)?;
        }
        Ok(())
    }

    fn play_record(&mut self, time: i64, bench: &mut Bench) -> anyhow::Result<()> {
        let mut feed = bench.feed(self.now, self.origin.clone());
        if let Some(record) = self.part.file.as_ref().and_then(Rows::record) {
            for (sample, hints) in record.samples() {
                if feed.hinted_sample(sample, hints).err() == Some(Refusal::Computed) {
                    self.findings.ignore_computed(sample.name);
                }
            }
            feed.end_record();
            return self.part.advance(&mut self.findings);
        }
        let mut first = None;
        for _ in 0..ROWS_AT_ONCE {
            let Some(table) = self.part.table() else {
                break;
            };
            let is_whole_record = table.is_wide();
            let is_marked = self.marks_records || table.placing.is_some();
            let row = table
                .placing
                .unwrap_or(Placing::plain(table.time, Some(time)));
            // By a coarse clock, or in an unmarked flood, several records share a time.
            let is_repeated = || {
                table
                    .long_name()
                    .is_some_and(|name| feed.awaits_computing(name))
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
            let findings = &mut self.findings;
            let fed = table.samples(|sample| {
                if feed.sample(sample) == Err(Refusal::Computed) {
                    findings.ignore_computed(sample.name);
                }
            });
            fed.with_context(|| self.part.place())?;
            self.part.advance(&mut self.findings)?;
            if is_whole_record {
                break;
            }
        }
        feed.end_record();
        Ok(())
    }

    fn play_note(&mut self, note: Note, bench: &mut Bench) -> anyhow::Result<()> {
        let (now, plan) = (self.now, &self.part.plan);
        let is_after = self.part.row_time().is_none() && !plan.has_end;
        let (first, last) = (
            self.timeline.micros(self.part_start),
            self.timeline.micros(now),
        );
        if let What::Gap(gap) = note.what {
            let is_before = !plan.has_beginning && gap.to.as_microsecond() < first;
            if !(is_before || (is_after && gap.from.as_microsecond() > last)) {
                self.add_gap(gap);
            }
        }
        if is_after {
            return Ok(());
        }
        bench.advance(now);
        if let (None, Some(take)) = (&self.log.config, &self.part.plan.take)
            && let Some(config) = notes::bench_of(&note, &take.folder, &mut self.findings)?
            && config.text != bench.config().text
        {
            let calibration = |config: &Config, name: &str| config.settings_for(name).calibrate;
            for name in config.exact_names() {
                if calibration(&config, name) != calibration(bench.config(), name) {
                    let time = self.timeline.full(now);
                    self.findings
                        .remark(format!("the calibration of {name:?} changed at {time}"));
                }
            }
            bench.configure(Arc::new(config), now);
        }
        // Under another bench file a deed may name a channel that is not there, which is no error.
        match note.what {
            What::Start(start) => self.begin_take(start, bench),
            What::Acknowledge { channel } => drop(bench.acknowledge(Some(&channel), None, now)),
            What::Shelve { channel, until } => {
                bench.restore_shelf(&channel, moment_of(until.as_microsecond(), self.zero), now);
            }
            What::Unshelve { channel } => drop(bench.shelve(&channel, Duration::ZERO, now)),
            What::Tare { channel, offset } => bench.restore_tare(&channel, offset, now),
            What::Reset { channel } => drop(bench.reset_peaks(channel.as_deref(), now)),
            What::Forget { channel } => drop(bench.forget(&channel, now)),
            What::Trip(alarm) if &*alarm.channel == ALARM_NAME => {
                bench.report_failure(ALARM_NAME, Some("samples could not be recorded"), now)
            }
            What::Clear(alarm) if &*alarm.channel == ALARM_NAME => {
                bench.report_fault(ALARM_NAME, false, now)
            }
            What::Command { name, value } => bench.note_command(&name, value, now),
            What::Memory(_) if self.is_afresh() => {}
            What::Memory(recollection) => bench.recollect(&recollection),
            What::Pause => self.set_unwatched(true, bench),
            What::Stop { rows, interrupted } => {
                (self.has_stopped, self.is_interrupted) = (true, interrupted);
                if self.part.plan.has_beginning && self.part.rows < rows {
                    let (name, found) = (self.take_name(), self.part.rows);
                    self.findings.lose(format!(
                        "take {name} had {rows} rows, and its files hold {found}"
                    ));
                }
            }
            What::Bench { .. } | What::Trip(_) | What::Clear(_) | What::Gap(_) | What::Unknown => {}
        }
        Ok(())
    }

    fn begin_take(&mut self, start: Start, bench: &mut Bench) {
        let is_first = self.has_other_runs.is_none();
        if is_first && start.resumed && start.name.is_some() {
            let lack = "the run began before this take, in one that is not among these";
            self.findings.lose(lack.to_owned());
        }
        self.has_other_runs = Some(self.has_other_runs.is_some_and(|has| has || !start.resumed));
        self.name = start.name;
        bench.restore_units(start.units.clone());
        let before = bench.memory().tares;
        for name in before.keys().chain(start.tares.keys()) {
            let offset = start.tares.get(name);
            if before.get(name) != offset {
                bench.restore_tare(name, offset.copied(), self.now);
            }
        }
        if let Some(alarms) = start.alarms.filter(|_| self.part.plan.has_beginning) {
            let alarms = Some(*alarms).filter(|_| !self.is_afresh());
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

    fn take_name(&self) -> String {
        let take = self.part.plan.take.as_ref();
        take.map(|take| take.stem.clone()).unwrap_or_default()
    }

    fn next_part(&mut self, bench: &mut Bench) -> anyhow::Result<()> {
        let was_cut_off = self.part.notes.is_some() && self.part.plan.has_end && !self.has_stopped;
        let (name, end) = (self.take_name(), self.timeline.full(self.now));
        while let Some(plan) = self.plans.pop_front() {
            let (config, bar) = (bench.config().clone(), self.progress.bar.clone());
            self.part = Part::open(plan, &self.log, config, bar, &mut self.findings)?;
            let Some(start) = self.part.start_time() else {
                continue;
            };
            if start < self.zero.saturating_add_unsigned(self.now.0) {
                self.zero = start.saturating_sub_unsigned(self.now.0);
                self.findings.remark(format!(
                    "the clock went back at {end}, and later times were moved up to follow on"
                ));
            }
            self.part_start = self.moment(start);
            let between = format!("from {end} to {}", self.timeline.full(self.part_start));
            if self.part_start < self.from {
                // It is before the part that is wanted.
            } else if was_cut_off {
                self.findings.lose(format!(
                    "the daemon died while recording, and nothing is known {between}"
                ));
            } else if self.part.start().is_some_and(|start| start.resumed) {
                self.findings.lose(format!(
                    "the daemon was restarted while recording, and nothing is known {between}"
                ));
            } else if self.part.plan.take.is_some() {
                self.findings
                    .remark(format!("nothing was recorded {between}"));
            }
            (self.has_stopped, self.marks_records) = (false, false);
            self.set_unwatched(self.part.plan.take.is_some(), bench);
            return Ok(());
        }
        if self.name.is_some() && (was_cut_off || self.is_interrupted) {
            self.findings.lose(format!(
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

/// The moment of `time`, where [`Moment::START`] is at `zero`.
fn moment_of(time: i64, zero: i64) -> Moment {
    Moment(time.saturating_sub(zero).max(0) as u64)
}
