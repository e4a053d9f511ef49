//! Judges a run. It passes only if every limit was checked over the whole run and no alarm limit was broken.
//!
//! Add a [`StatsCollector`] to a bench as an observer, feed the bench, and then call [`Verdict::of`].
//! [`Verdict::of_log`] does all three for a file.

mod arming;
mod channel;
mod channel_stats;
mod close_ups;
mod collector;
mod coverage;
mod sample_stats;
mod step_tracker;
mod steps;
#[cfg(test)]
mod tests;
mod trace;
mod violations;
mod wording;

use std::sync::Arc;

use foldhash::HashSet;
use indicatif::HumanCount;

pub(crate) use channel::{ChannelVerdict, Grade};
pub(crate) use close_ups::{CloseUp, MAX_CHANNELS as MAX_IN_CLOSE_UP};
pub(crate) use collector::StatsCollector;
pub(crate) use sample_stats::SampleStats;
pub(crate) use steps::StepStats;
pub(crate) use trace::{TimeSlice, Trace};
pub(crate) use violations::Episode;
pub(crate) use wording::{format_value, level_word};

use crate::base::clock::Moment;
use crate::base::names::{NamePattern, nearest};
use crate::import::{Findings, LogPlayer, Timeline, format_duration};
use crate::model::bench::Bench;
use crate::model::config::{Config, Limits, Rules};
use crate::model::expr::Operand;
use channel_stats::ChannelStats;

/// Limits the "did you mean" hints, since each compares a name with all the others.
const MAX_HINTS: usize = 50;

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
    /// Problems that fail the run as a whole, such as lost samples.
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
        let collector = bench.remove_observer::<StatsCollector>();
        let (start, earlier) = collector.as_ref().map(|it| it.opened).unwrap_or_default();
        let closed = collector.map(|collector| collector.close(end, bench));
        let (mut all_stats, close_ups) = closed.unwrap_or_default();
        all_stats.extend(unmatched_globs(bench.config(), &all_stats));
        let mut verdict = Self {
            title: bench.config().title.clone(),
            name: None,
            input,
            bench_file,
            start,
            end,
            samples: bench.samples() - earlier,
            channels: grade_channels(all_stats, bench, end),
            close_ups,
            defects: findings.losses(&timeline),
            remarks: findings.remarks.clone(),
            timeline,
        };
        if bench.refused() > 0 {
            let count = HumanCount(bench.refused());
            verdict.defects.push(format!(
                "samples not judged, for lack of max_channels: {count}"
            ));
        }
        verdict.note_if_nothing_was_judged();
        verdict
            .remarks
            .extend(verdict.channels.iter().flat_map(ChannelVerdict::remarks));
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
        player.run(&mut bench, |_, _| Ok(true))?;
        let (timeline, findings) = (player.timeline.clone(), &player.findings);
        Ok(Self {
            name: player.name(),
            ..Self::of(
                &mut bench, player.now, timeline, findings, input, bench_file,
            )
        })
    }

    fn has_judged(&self) -> bool {
        self.channels.iter().any(|channel| {
            let judged = &channel.stats.judged;
            channel.grade() >= Grade::Pass && judged.count > judged.faults
        })
    }

    fn note_if_nothing_was_judged(&mut self) {
        let has_limits = self.channels.iter().any(|it| it.stats.has_limits());
        if self.samples == 0 {
            self.defects.push("there were no samples".to_owned());
        } else if !self.has_judged() {
            self.remarks.push(match has_limits {
                true => "nothing was judged: no limit met a good value".to_owned(),
                false => "the bench file has no limits, so nothing was judged".to_owned(),
            });
        }
    }

    pub fn has_passed(&self) -> bool {
        let mut grades = self.channels.iter().map(ChannelVerdict::grade);
        self.defects.is_empty() && grades.all(|grade| grade < Grade::Incomplete)
    }

    pub fn graded(&self, grade: Grade) -> impl Iterator<Item = &ChannelVerdict> {
        self.channels
            .iter()
            .filter(move |channel| channel.grade() == grade)
    }

    /// Returns the result as the reports print it.
    pub fn word(&self) -> &'static str {
        if self.has_passed() { "PASS" } else { "FAIL" }
    }

    pub fn duration(&self) -> String {
        format_duration(self.end - self.start)
    }

    /// Summarises in one line which channels failed, were incomplete or had warnings.
    pub fn summary(&self) -> String {
        if self.samples == 0 {
            return "there were no samples".to_owned();
        }
        let some = |grade, one: &str, many: &str| {
            let names = Vec::from_iter(self.graded(grade).map(|it| &*it.stats.name));
            match names[..] {
                [] => None,
                [name] => Some(format!("{name} {one}")),
                [first, second] => Some(format!("{first} and {second} {many}")),
                _ => Some(format!("{} channels {many}", names.len())),
            }
        };
        let parts = [
            some(Grade::Fail, "failed", "failed"),
            some(
                Grade::Incomplete,
                "was not judged over the whole run",
                "were not judged over the whole run",
            ),
            (!self.defects.is_empty()).then(|| "the run is incomplete".to_owned()),
            some(Grade::Warning, "has warnings", "have warnings"),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() {
            "no limit was broken".to_owned()
        } else {
            parts.join("; ")
        }
    }

    /// Returns the most important cause of the result in one line, for the screen and the list of runs.
    pub fn reason(&self) -> String {
        let of_channel = |channel: &ChannelVerdict| {
            let worst = channel.worst().filter(|_| channel.grade() == Grade::Fail);
            let cause = worst
                .map(|it| channel.describe(it))
                .or_else(|| channel.incomplete_reason())?;
            Some(format!("{}: {cause}", channel.stats.name))
        };
        let mut causes = (self.graded(Grade::Fail).filter_map(of_channel))
            .chain(self.defects.iter().cloned())
            .chain(self.graded(Grade::Incomplete).filter_map(of_channel));
        match (causes.next(), causes.count()) {
            _ if self.samples == 0 => self.summary(),
            (Some(first), 0) => first,
            (Some(first), more) => format!("{first} (and {more} more)"),
            (None, _) if self.has_judged() => self.summary(),
            (None, _) => "there was no limit to judge by".to_owned(),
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

/// Returns empty statistics for each glob that has limits but matched no channel, so that it is reported.
fn unmatched_globs(config: &Config, all_stats: &[ChannelStats]) -> Vec<ChannelStats> {
    let mut seen = HashSet::default();
    let rules = config.channels.iter();
    rules
        .filter(|rule| rule.name.exact().is_none())
        .filter(|rule| {
            rule.settings.limits != Limits::default() || !rule.settings.limit_sets().is_empty()
        })
        .filter(|rule| !all_stats.iter().any(|it| rule.name.matches(&it.name)))
        .map(|rule| Arc::from(rule.name.to_string()))
        .filter(|name: &Arc<str>| seen.insert(name.clone()))
        .map(|name| {
            // A glob matches its own text, so this finds its settings.
            let settings = config.settings_for(&name);
            let mut stats = ChannelStats {
                settings: settings.clone().into(),
                name,
                ..ChannelStats::default()
            };
            stats.steps.reconfigure(settings.limit_sets());
            stats
        })
        .collect()
}

fn grade_channels(all_stats: Vec<ChannelStats>, bench: &Bench, end: Moment) -> Vec<ChannelVerdict> {
    let came = all_stats.iter().filter(|stats| stats.samples() > 0);
    let came = Vec::from_iter(came.map(|stats| (stats.name.clone(), stats.has_limits())));
    let (rules, mut hints) = (Rules::of(&**bench.config()), 0..MAX_HINTS);
    let channel = |stats: ChannelStats| {
        let settings = rules.settings_for(&stats.name);
        let unit = bench.gauge(&stats.name, end).and_then(|gauge| gauge.unit);
        let unit = unit.as_deref().or(settings.unit.as_deref());
        let is_missed = stats.samples() == 0 && hints.next().is_some();
        ChannelVerdict {
            unit: unit.unwrap_or_default().to_owned(),
            is_optional: settings.optional == Some(true),
            hint: is_missed.then(|| hint(&stats, &came)).flatten(),
            stats,
        }
    };
    all_stats.into_iter().map(channel).collect()
}

/// Suggests why a channel had no samples. `came` lists the channels that had some, and whether each has
/// limits.
fn hint(stats: &ChannelStats, came: &[(Arc<str>, bool)]) -> Option<String> {
    let Some(expr) = &stats.settings.expr else {
        // A channel with limits of its own is not a misspelling of another.
        let unclaimed = came.iter().filter(|(_, has_limits)| !has_limits);
        let name = stats.name.replace(['*', '?'], "");
        let alike = nearest(&name, unclaimed.map(|(name, _)| &**name))?;
        return Some(format!("did you mean {alike:?}?"));
    };
    let mut inputs = expr.operands().iter().map(|operand| match operand {
        Operand::Channel(name) => NamePattern::Exact(name.clone()),
        Operand::Aggregate(_, pattern) => pattern.clone(),
    });
    let missing = inputs.find(|input| !came.iter().any(|(name, _)| input.matches(name)))?;
    Some(format!("nor did its input {:?}", missing.to_string()))
}
