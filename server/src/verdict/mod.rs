//! Judges a run. It passes only on evidence: every limit was checked over the whole run, and no alarm tripped.
//! [`Verdict::kind`] decides among the four results, for `check` and for recorded runs alike.
//!
//! Add a [`StatsCollector`] to a bench as an observer, feed the bench, and then call [`Verdict::of`].
//! [`Verdict::of_log`] does all three for a file.

mod activity;
mod arming;
mod channel;
mod channel_stats;
mod close_ups;
mod collector;
mod evidence;
mod grading;
mod inputs;
mod sample_stats;
mod sources;
#[cfg(test)]
mod steady_tests;
mod step_tracker;
mod steps;
mod stretches;
mod test_results;
#[cfg(test)]
mod tests;
mod trace;
mod trips;
mod violations;
mod wording;

use std::mem::take;
use std::sync::Arc;

use foldhash::HashSet;
use indicatif::HumanCount;

pub(crate) use activity::{Activity, StepPeriod};
pub(crate) use channel::{ChannelVerdict, Grade};
pub(crate) use close_ups::{CloseUp, MAX_CHANNELS as MAX_IN_CLOSE_UP};
pub(crate) use collector::StatsCollector;
pub(crate) use sample_stats::SampleStats;
pub(crate) use steps::StepStats;
pub(crate) use trace::{TimeSlice, Trace};
pub(crate) use trips::describe_trip;
pub(crate) use violations::Episode;
pub(crate) use wording::{format_band, format_limits, format_value, level_word};

use crate::base::clock::Moment;
use crate::import::{Findings, LogPlayer, Timeline, format_duration};
use crate::model::bench::Bench;
use crate::model::config::Test;
use crate::model::measuring::{Fields, Measurement};
use crate::model::verdict_kind::VerdictKind;

const NO_SAMPLES: &str = "there were no samples";

/// The result of a run, with everything that the reports show.
pub(crate) struct Verdict {
    pub title: Option<String>,
    /// The run's name, such as a serial number.
    pub name: Option<String>,
    /// Descriptions of the input and of the bench file whose limits applied, for the reports.
    pub input: String,
    pub bench_file: String,
    pub timeline: Timeline,
    pub start: Moment,
    pub end: Moment,
    pub samples: u64,
    pub channels: Vec<ChannelVerdict>,
    pub close_ups: Vec<CloseUp>,
    pub activity: Activity,
    /// The test that a script performed in the run.
    pub script_test: Option<String>,
    /// The `[[test]]` that the run was, and the values of its `fields`.
    pub test: Option<String>,
    pub fields: Fields,
    /// The run's tests as the bench file has them.
    pub definitions: Vec<Arc<Test>>,
    pub measurements: Vec<Measurement>,
    /// The test's questions and envelopes, and each `until` that timed out. Their `value` is `None`.
    pub checks: Vec<Measurement>,
    /// What fails the run apart from its channels: its caller, or a recorded alarm whose samples are lost.
    pub failures: Vec<String>,
    /// What makes the run incomplete as a whole, such as lost samples.
    pub defects: Vec<String>,
    pub remarks: Vec<String>,
}

impl Verdict {
    /// Judges a finished run, and removes the [`StatsCollector`] from its bench.
    pub fn of(
        bench: &mut Bench,
        end: Moment,
        timeline: Timeline,
        findings: &Findings,
        input: String,
        bench_file: String,
    ) -> Self {
        bench.advance(end);
        bench.cut_test_short(end);
        let mut collector = bench.remove_observer::<StatsCollector>();
        let collected = collector
            .as_mut()
            .map(|it| (it.opened, take(&mut it.tests), take(&mut it.activity)));
        let ((start, earlier), tests, activity) = collected.unwrap_or_default();
        let closed = collector.map(|collector| collector.close(end, bench));
        let (all_stats, close_ups) = closed.unwrap_or_default();
        let channels = grading::grade_channels(all_stats, &tests, bench, start, end);
        let losses = findings.losses(&timeline);
        let trips = trips::standing_trips(findings, &channels, !losses.is_empty());
        let ruled = |is_failure: bool| {
            let rulings = findings.rulings.iter();
            let chosen = rulings.filter(move |it| (it.verdict == VerdictKind::Fail) == is_failure);
            chosen.map(|it| it.reason.clone())
        };
        let mut verdict = Self {
            title: bench.config().title.clone(),
            name: None,
            input,
            bench_file,
            start,
            end,
            samples: bench.samples() - earlier,
            channels,
            close_ups,
            activity,
            script_test: None,
            test: None,
            fields: Fields::new(),
            definitions: Vec::new(),
            measurements: Vec::new(),
            checks: Vec::new(),
            failures: ruled(true).chain(trips).collect(),
            defects: ruled(false).chain(losses).collect(),
            remarks: findings.remarks.clone(),
            timeline,
        };
        verdict.add_tests(&tests);
        if bench.refused() > 0 {
            let count = HumanCount(bench.refused());
            verdict.defects.push(format!(
                "samples not judged, for lack of max_channels: {count}"
            ));
        }
        verdict.note_if_nothing_was_judged();
        let (remarks, mut seen) = (
            verdict.channels.iter().flat_map(ChannelVerdict::remarks),
            HashSet::default(),
        );
        verdict
            .remarks
            .extend(remarks.filter(|remark| seen.insert(remark.clone())));
        verdict
    }

    /// Plays the selected range of a log into a new bench, and judges it.
    pub fn of_log(
        player: &mut LogPlayer,
        with_close_ups: bool,
        input: String,
        bench_file: String,
    ) -> anyhow::Result<Self> {
        let mut bench = player.bench_at_range_start()?;
        bench.add_observer(StatsCollector::new(player.from, &bench, with_close_ups));
        // A violation from before the range counts, unless the range's first samples clear it.
        player.play_before(Moment(player.from.0 + 1), &mut bench)?;
        bench.report_standing();
        bench.stop_drawing();
        player.run_in_long_steps(&mut bench, |_, _| Ok(true))?;
        let (timeline, findings) = (player.timeline.clone(), &player.findings);
        Ok(Self {
            name: player.name(),
            script_test: player.script_test(),
            ..Self::of(
                &mut bench, player.now, timeline, findings, input, bench_file,
            )
        })
    }

    /// Returns the name of the run's test, whether the daemon or a script performed it.
    pub fn test_name(&self) -> Option<String> {
        self.test.clone().or_else(|| self.script_test.clone())
    }

    fn has_judged(&self) -> bool {
        self.has_result(VerdictKind::Pass)
            || self.has_result(VerdictKind::Fail)
            || self.channels.iter().any(|channel| {
                let judged = &channel.stats.judged;
                channel.grade() >= Grade::Pass && judged.count > judged.faults
            })
    }

    fn has_checks(&self) -> bool {
        let is_limited = |it: &Measurement| it.low.or(it.high).is_some();
        self.channels.iter().any(|it| it.stats.is_checked())
            || self.measurements.iter().any(is_limited)
            || !self.checks.is_empty()
    }

    /// Whether there was nothing at all to judge. A test that only asks questions needs no samples.
    pub fn is_empty(&self) -> bool {
        self.samples == 0 && !self.has_judged()
    }

    fn note_if_nothing_was_judged(&mut self) {
        if self.is_empty() {
            self.defects.push(NO_SAMPLES.to_owned());
        } else if !self.has_judged() {
            self.remarks.push(match self.has_checks() {
                true => "nothing was judged: no limit met a good value".to_owned(),
                false => "the bench file has no limits, so nothing was judged".to_owned(),
            });
        }
    }

    /// Returns the run's result: the first of the four that applies.
    pub fn kind(&self) -> VerdictKind {
        let worst = self.channels.iter().map(ChannelVerdict::grade).max();
        if worst == Some(Grade::Fail)
            || !self.failures.is_empty()
            || self.has_result(VerdictKind::Fail)
        {
            VerdictKind::Fail
        } else if worst == Some(Grade::Incomplete)
            || !self.defects.is_empty()
            || self.has_result(VerdictKind::Incomplete)
        {
            VerdictKind::Incomplete
        } else if !self.has_checks() {
            VerdictKind::Unjudged
        } else {
            VerdictKind::Pass
        }
    }

    pub fn graded(&self, grade: Grade) -> impl Iterator<Item = &ChannelVerdict> {
        self.channels
            .iter()
            .filter(move |channel| channel.grade() == grade)
    }

    pub fn duration(&self) -> String {
        format_duration(self.end - self.start)
    }

    /// Summarises in one line which channels failed, were incomplete or had warnings.
    pub fn summary(&self) -> String {
        if self.is_empty() {
            return self.reason();
        }
        let of_test = |result| {
            let titles = Vec::from_iter(self.results(result).map(Measurement::title));
            match (&titles[..], result) {
                ([], _) => None,
                ([title], VerdictKind::Fail) => Some(format!("{title} failed")),
                ([title], _) => Some(format!("{title} was not measured")),
                (_, VerdictKind::Fail) => Some(format!("{} results failed", titles.len())),
                _ => Some(format!("{} results are missing", titles.len())),
            }
        };
        let some = |grade, one: &str, many: &str| {
            let names = Vec::from_iter(self.graded(grade).map(|it| &*it.title));
            match names[..] {
                [] => None,
                [name] => Some(format!("{name} {one}")),
                [first, second] => Some(format!("{first} and {second} {many}")),
                _ => Some(format!("{} channels {many}", names.len())),
            }
        };
        let parts = [
            self.failures.first().cloned(),
            some(Grade::Fail, "failed", "failed"),
            of_test(VerdictKind::Fail),
            of_test(VerdictKind::Incomplete),
            some(
                Grade::Incomplete,
                "was not judged over the whole run",
                "were not judged over the whole run",
            ),
            (!self.defects.is_empty()).then(|| "the run is incomplete".to_owned()),
            some(Grade::Warning, "has warnings", "have warnings"),
        ];
        match Vec::from_iter(parts.into_iter().flatten()) {
            parts if !parts.is_empty() => parts.join("; "),
            _ if self.has_judged() => "no limit was broken".to_owned(),
            _ if self.has_checks() => "no limit met a value, and all are optional".to_owned(),
            _ => "there was no limit to judge by".to_owned(),
        }
    }

    /// Returns the most important cause of the result in one line, for the screen and the list of runs.
    pub fn reason(&self) -> String {
        let of_channel = |channel: &ChannelVerdict| {
            let worst = channel.worst().filter(|_| channel.grade() == Grade::Fail);
            let cause = worst
                .map(|it| channel.describe(it))
                .or_else(|| channel.incomplete_reason())?;
            Some(format!("{}: {cause}", channel.title))
        };
        // Without any sample, that each channel lacks them is not worth saying.
        let incomplete = self.graded(Grade::Incomplete).filter(|_| self.samples > 0);
        // Nor is it that an abort left steps unmeasured.
        let unmeasured = self
            .results(VerdictKind::Incomplete)
            .filter(|_| self.defects.is_empty());
        let mut causes = (self.failures.iter().cloned())
            .chain(self.graded(Grade::Fail).filter_map(of_channel))
            .chain(
                self.results(VerdictKind::Fail)
                    .filter_map(Measurement::problem),
            )
            .chain(self.defects.iter().cloned())
            .chain(unmeasured.filter_map(Measurement::problem))
            .chain(incomplete.filter_map(of_channel));
        let allowed_gaps = self.channels.iter().filter_map(|channel| {
            Some((
                channel.stats.gaps.notable?.length,
                &channel.title,
                channel.allowed_gap.as_ref()?,
            ))
        });
        match (causes.next(), causes.count(), allowed_gaps.max()) {
            (Some(first), 0, _) => first,
            (Some(first), more, _) => format!("{first} (and {more} more)"),
            (None, _, Some((_, name, gap))) => {
                format!("{}; an allowed gap: {name} had {gap}", self.summary())
            }
            (None, _, None) => self.summary(),
        }
    }

    /// Describes an episode in one line: its level, start, duration and worst value.
    pub fn describe_episode(&self, channel: &ChannelVerdict, episode: &Episode) -> String {
        let length = match episode.is_open {
            true => "until the end".to_owned(),
            false => format!("for {}", format_duration(episode.length())),
        };
        format!(
            "{:7} {} {length}: {}",
            level_word(episode.violation.level),
            self.timeline.format_moment(episode.from),
            channel.describe(episode),
        )
    }

    /// Returns a line for each problem of a channel.
    pub fn problems(&self, channel: &ChannelVerdict) -> Vec<String> {
        let mut lines = Vec::from_iter(channel.incomplete_reason());
        lines.extend(
            channel
                .episodes()
                .iter()
                .map(|it| self.describe_episode(channel, it)),
        );
        if let more @ 1.. = channel.stats.violations.unlisted() {
            lines.push(format!("and {} more, none worse", HumanCount(more)));
        }
        lines
    }
}
