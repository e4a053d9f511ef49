//! What a run comes to, and the words that all three reports use for it.

use std::sync::Arc;

use indicatif::HumanCount;

use super::ledger::{Account, Ledger, Violation};
use crate::base::clock::Moment;
use crate::model::bench::{Bench, Cause, Level};
use crate::model::config::{ChannelSettings, Limits};
use crate::store::import::{Findings, Timeline, lasting};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grade {
    /// It never had a good value, and is not required.
    Absent,
    /// There was nothing to judge it by.
    Unjudged,
    Pass,
    Warning,
    Fail,
}

impl Grade {
    pub fn word(self) -> &'static str {
        match self {
            Self::Absent => "no data",
            Self::Unjudged => "no limits",
            Self::Pass => "pass",
            Self::Warning => "warning",
            Self::Fail => "FAIL",
        }
    }
}

pub(super) struct Channel {
    pub name: Arc<str>,
    pub settings: ChannelSettings,
    pub unit: String,
    pub account: Account,
}

impl Channel {
    pub fn never_came(&self) -> bool {
        self.account.count == 0 && self.settings.required == Some(true)
    }

    pub fn grade(&self) -> Grade {
        let is_judged =
            self.settings.limits != Limits::default() || self.settings.required == Some(true);
        match self.account {
            _ if self.never_came() => Grade::Fail,
            Account { alarms: 1.., .. } => Grade::Fail,
            Account { warnings: 1.., .. } => Grade::Warning,
            Account { lowest: None, .. } => Grade::Absent,
            _ if is_judged => Grade::Pass,
            _ => Grade::Unjudged,
        }
    }

    /// What a key of the bench file would change in its result.
    fn advice(&self) -> Option<String> {
        let Self {
            name,
            settings,
            account,
            ..
        } = self;
        let fell_silent = |violation: &Violation| violation.wrong.cause == Cause::Silent;
        if account.count > 1
            && settings.stale_after.is_none()
            && account.violations.iter().any(fell_silent)
        {
            return Some(format!(
                "if {name} is meant to pause this long, give it a stale_after"
            ));
        }
        let is_excused = settings.required != Some(true) && settings.limits != Limits::default();
        (is_excused && account.faults > 0).then(|| {
            format!("{name} had faults (no number, outside `valid`, or in another unit), which fail only with required = true")
        })
    }

    /// The limit that a violation broke, by its key.
    pub fn limit(&self, violation: &Violation) -> Option<(&'static str, f64)> {
        let limits = self.settings.limits;
        let (key, limit) = match (violation.wrong.level, violation.wrong.cause) {
            (Level::Alarm, Cause::High) => ("alarm_high", limits.alarm_high),
            (Level::Alarm, Cause::Low) => ("alarm_low", limits.alarm_low),
            (Level::Warning, Cause::High) => ("warn_high", limits.warn_high),
            (Level::Warning, Cause::Low) => ("warn_low", limits.warn_low),
            (_, Cause::Silent | Cause::Fault) => return None,
        };
        limit.map(|limit| (key, limit))
    }

    /// What was wrong, such as `7.2 bar, above alarm_high 6`.
    pub fn describe(&self, violation: &Violation) -> String {
        let side = match violation.wrong.cause {
            Cause::High => "above",
            Cause::Low => "below",
            Cause::Silent => return "required, and silent".to_owned(),
            Cause::Fault => return "required, and faulty".to_owned(),
        };
        let (key, limit) = self.limit(violation).unwrap_or(("its limit", f64::NAN));
        let extreme = violation.wrong.extreme.map(|extreme| {
            // Rounding must not make it look as if the limit had been kept.
            let digits = if number(extreme) == number(limit) {
                extreme.to_string()
            } else {
                number(extreme)
            };
            format!("{}, ", self.with_unit(&digits))
        });
        let limit = if limit.is_nan() {
            String::new()
        } else {
            format!(" {}", number(limit))
        };
        format!("{}{side} {key}{limit}", extreme.unwrap_or_default())
    }

    pub fn with_unit(&self, digits: &str) -> String {
        format!("{digits} {}", self.unit).trim_end().to_owned()
    }
}

pub(super) struct Verdict {
    pub title: Option<String>,
    /// What was judged, and by which file.
    pub input: String,
    pub bench_file: String,
    pub timeline: Timeline,
    pub end: Moment,
    pub samples: u64,
    pub channels: Vec<Channel>,
    /// What fails the run as a whole.
    pub defects: Vec<String>,
    pub remarks: Vec<String>,
}

impl Verdict {
    /// Takes the ledger out of a bench whose run is over.
    pub fn of(
        bench: &mut Bench,
        end: Moment,
        timeline: Timeline,
        findings: &Findings,
        input: String,
        bench_file: String,
    ) -> Self {
        bench.advance(end);
        let accounts = bench.remove_tap::<Ledger>().unwrap_or_default().close();
        let channel = |(name, account): (Arc<str>, Account)| {
            let unit = bench.gauge(&name, end).and_then(|gauge| gauge.unit);
            Channel {
                settings: bench.config().settings_for(&name),
                unit: unit.as_deref().unwrap_or_default().to_owned(),
                name,
                account,
            }
        };
        let mut verdict = Self {
            title: bench.config().title.clone(),
            input,
            bench_file,
            end,
            samples: bench.samples(),
            channels: accounts.into_iter().map(channel).collect(),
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
        let is_judged = |channel: &Channel| channel.grade() >= Grade::Pass;
        if verdict.samples == 0 {
            verdict.defects.push("there were no samples".to_owned());
        } else if !verdict.channels.iter().any(is_judged) {
            // One renamed column must not turn every later run into a pass.
            let mut rules = bench.config().channels.iter();
            if rules.any(|rule| rule.settings.limits != Limits::default()) {
                let defect = "nothing was judged: no channel with a limit had a good value";
                verdict.defects.push(defect.to_owned());
            } else {
                let remark = "the bench file has no limits, so nothing was judged";
                verdict.remarks.push(remark.to_owned());
            }
        }
        verdict
            .remarks
            .extend(verdict.channels.iter().filter_map(Channel::advice));
        verdict
    }

    pub fn has_passed(&self) -> bool {
        self.defects.is_empty() && self.graded(Grade::Fail).next().is_none()
    }

    pub fn graded(&self, grade: Grade) -> impl Iterator<Item = &Channel> {
        self.channels
            .iter()
            .filter(move |channel| channel.grade() == grade)
    }

    pub fn duration(&self) -> String {
        lasting(self.end - Moment::START)
    }

    /// Why it passed or failed, in one line.
    pub fn summary(&self) -> String {
        let some = |grade, one: &str, many: &str| {
            let names: Vec<_> = self.graded(grade).map(|channel| &*channel.name).collect();
            match names[..] {
                [] => None,
                [name] => Some(format!("{name} {one}")),
                [first, second] => Some(format!("{first} and {second} {many}")),
                _ => Some(format!("{} channels {many}", names.len())),
            }
        };
        let defect = match self.samples {
            0 => Some("there were no samples".to_owned()),
            _ => (!self.defects.is_empty()).then(|| "the run is incomplete".to_owned()),
        };
        let parts = [
            some(Grade::Fail, "failed", "failed"),
            defect,
            some(Grade::Warning, "has warnings", "have warnings"),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() {
            "no limit was broken".to_owned()
        } else {
            parts.join("; ")
        }
    }

    /// How long a violation lasted.
    pub fn length_of(&self, violation: &Violation) -> String {
        match violation.to {
            Some(to) => format!("for {}", lasting(to - violation.worst_from)),
            None => "until the end".to_owned(),
        }
    }

    /// All that is wrong with a channel, a line each.
    pub fn complaints(&self, channel: &Channel) -> Vec<String> {
        if channel.never_came() {
            return vec!["required, and never came".to_owned()];
        }
        let line = |violation: &Violation| {
            let mut line = format!(
                "{:7} {} {}: {}",
                level_word(violation.wrong.level),
                self.timeline.full(violation.worst_from),
                self.length_of(violation),
                channel.describe(violation),
            );
            if violation.from < violation.worst_from {
                line += &format!(" (a warning from {})", self.timeline.full(violation.from));
            }
            line
        };
        let more = Some(channel.account.unlisted()).filter(|&more| more > 0);
        let more = more.map(|more| format!("and {} more", HumanCount(more)));
        channel
            .account
            .violations
            .iter()
            .map(line)
            .chain(more)
            .collect()
    }
}

pub(super) fn level_word(level: Level) -> &'static str {
    match level {
        Level::Warning => "warning",
        Level::Alarm => "alarm",
    }
}

/// Seven digits at most.
pub(super) fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.6e}").parse().unwrap_or(value);
    match rounded.abs() {
        0.0 => "0".to_owned(),
        1e-4..1e7 => rounded.to_string(),
        1e7..1e15 => format!("{value:.0}"),
        _ => format!("{rounded:e}"),
    }
}

/// A user's text for XML and HTML, which have no place for control characters.
pub(super) fn escaped(text: &str) -> String {
    let is_forbidden =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_double_quoted_attribute(&text.replace(is_forbidden, " ")).into_owned()
}
