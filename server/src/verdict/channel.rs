//! One channel's result, and the words for it.

use indicatif::HumanCount;

use super::account::Account;
use super::steps::{Step, Undecided};
use super::violations::Episode;
use crate::base::number::{plain, rounded};
use crate::import::lasting;
use crate::model::bench::{Cause, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    /// It was not judged in full, and need not be.
    Excused,
    /// There was nothing to judge it by.
    Unlimited,
    Pass,
    Warning,
    /// Its limits were not judged over the whole run, which fails it.
    Incomplete,
    Fail,
}

/// Why a channel was not judged over the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lack {
    NoData,
    NeverArmed,
    /// For more than half of its armed time.
    Stale,
    /// The `when` of a limit set could not be evaluated for a sample.
    Undecided,
    /// A limit set met no good value.
    NeverApplied,
    /// For more than half of a limit set's time.
    StaleInStep,
}

pub(crate) struct Channel {
    pub account: Account,
    pub unit: String,
    pub is_optional: bool,
    /// What may explain that it never came.
    pub hint: Option<String>,
}

impl Channel {
    fn is_required(&self) -> bool {
        self.account.settings.required == Some(true)
    }

    pub fn never_came(&self) -> bool {
        self.account.samples() == 0 && self.is_required()
    }

    fn lack(&self) -> Option<Lack> {
        let Account {
            judged, coverage, ..
        } = &self.account;
        let can_fail = self
            .account
            .limits(None)
            .any(|limit| limit.0 == Level::Alarm);
        let steps = &self.account.steps;
        match judged.count {
            0 if self.account.disarmed > 0 => Some(Lack::NeverArmed),
            count if count == judged.faults => Some(Lack::NoData),
            _ if can_fail && coverage.silent() > coverage.armed / 2 => Some(Lack::Stale),
            _ if steps.undecided.is_some() => Some(Lack::Undecided),
            _ if steps.all.iter().any(Step::never_applied) => Some(Lack::NeverApplied),
            _ => (steps.all.iter().any(Step::is_stale)).then_some(Lack::StaleInStep),
        }
    }

    pub fn grade(&self) -> Grade {
        let (violations, has_limits) = (&self.account.violations, self.account.has_limits());
        match self.lack() {
            _ if self.never_came() || violations.alarms > 0 => Grade::Fail,
            Some(_) if has_limits && !self.is_optional => Grade::Incomplete,
            _ if violations.warnings > 0 => Grade::Warning,
            Some(Lack::NoData | Lack::NeverArmed) => Grade::Excused,
            _ if has_limits || self.is_required() => Grade::Pass,
            _ => Grade::Unlimited,
        }
    }

    /// Its result, in a word or two.
    pub fn result(&self) -> &'static str {
        match (self.grade(), self.lack()) {
            (Grade::Fail, _) => "FAIL",
            (Grade::Warning, _) => "warning",
            (Grade::Pass, _) => "pass",
            (Grade::Unlimited, _) => "no limits",
            (_, Some(Lack::NeverArmed)) => "never armed",
            (_, Some(Lack::Stale | Lack::StaleInStep)) => "stale",
            (_, Some(Lack::Undecided)) => "step unknown",
            (_, Some(Lack::NeverApplied)) => "never applied",
            (_, Some(Lack::NoData) | None) => "no data",
        }
    }

    /// What its limits were not judged for lack of.
    pub fn shortfall(&self) -> Option<String> {
        let Account {
            judged,
            coverage,
            steps,
            ..
        } = &self.account;
        let hint = self.hint.as_ref().map(|hint| format!("; {hint}"));
        let hint = hint.unwrap_or_default();
        if self.never_came() {
            return Some(format!("required, and never came{hint}"));
        }
        let lack = self.lack().filter(|_| self.account.has_limits())?;
        let cause = match lack {
            Lack::NoData if judged.faults > 0 => {
                "No data: every sample to be judged was a fault".to_owned()
            }
            Lack::NoData => format!("No data: it never came{hint}"),
            Lack::NeverArmed if coverage.armed.is_zero() => {
                "Never armed: its armed_when was false throughout".to_owned()
            }
            Lack::NeverArmed => "Never armed: its armed_when was false at each sample".to_owned(),
            Lack::Stale => format!("Stale: {}", self.silence()),
            Lack::Undecided => {
                let Undecided { count, set } = steps.undecided.as_ref()?;
                let (when, count) = (set.when.text(), HumanCount(*count));
                format!("Step unknown: {when} could not be evaluated for {count} of its samples")
            }
            Lack::NeverApplied => {
                let unused = steps.all.iter().filter(|step| step.never_applied());
                let whens = Vec::from_iter(unused.map(Step::when)).join(", or when ");
                format!("Never applied: it had no value when {whens}")
            }
            Lack::StaleInStep => {
                let stale = steps.all.iter().find(|step| step.is_stale())?;
                format!("Stale: {}", silence_in(stale))
            }
        };
        let excuse = if self.is_optional { " (optional)" } else { "" };
        Some(cause + excuse)
    }

    fn silence(&self) -> String {
        let coverage = &self.account.coverage;
        format!(
            "no fresh value for {} of the {} in which its limits applied",
            lasting(coverage.silent()),
            lasting(coverage.armed)
        )
    }

    /// What its result rests on, and what a key of the bench file would change in it.
    pub(super) fn remarks(&self) -> impl Iterator<Item = String> + use<> {
        let (account, lack) = (&self.account, self.lack());
        let Account { name, judged, .. } = account;
        let mut causes = account.violations.listed.iter().map(|it| it.wrong.cause);
        let fell_silent = causes.any(|cause| cause == Cause::Silent);
        let has_paused = fell_silent
            || matches!(lack, Some(Lack::Stale | Lack::StaleInStep)) && !self.is_optional;
        let is_judged = account.has_limits() && lack.is_none();
        let remarks = [
            (has_paused && judged.count > 1 && account.settings.stale_after.is_none())
                .then(|| format!("if {name} is meant to pause this long, give it a stale_after")),
            (is_judged && !fell_silent && account.has_own_limits() && !account.coverage.silent().is_zero())
                .then(|| format!("{name} had {}", self.silence())),
            (is_judged && !self.is_required() && judged.faults > 0).then(|| {
                format!("{name} had faults (no number, outside `valid`, or in another unit), which fail only with required = true")
            }),
            (judged.count > 0 && account.disarmed > 0).then(|| {
                let (armed, all) = (HumanCount(judged.count), HumanCount(account.samples()));
                format!("{name} was armed for {armed} of its {all} samples, and its figures are of those")
            }),
            (lack == Some(Lack::Undecided)).then(|| {
                format!("a `when` of {name} needs a fresh value from this run for each channel that it reads: send those in the same record, or first and with stale_after = \"never\"")
            }),
        ];
        let steps = account.steps.all.iter();
        let silent =
            steps.filter(|step| is_judged && !account.has_own_limits() && !step.silent.is_zero());
        let silent = Vec::from_iter(silent.map(|step| format!("{name} had {}", silence_in(step))));
        remarks.into_iter().flatten().chain(silent)
    }

    /// The violation that tells most: of the worst level, and of its first cause the furthest.
    pub fn worst(&self) -> Option<&Episode> {
        let listed = self.account.violations.listed.iter().rev();
        let first = listed.clone().max_by_key(|it| it.wrong.level)?.wrong;
        listed
            .filter(|it| (it.wrong.level, it.wrong.cause) == (first.level, first.cause))
            .max_by(|a, b| a.severity().total_cmp(&b.severity()))
    }

    /// What was wrong, such as `7.2 bar, above alarm_high 6`.
    pub fn describe(&self, violation: &Episode) -> String {
        let side = match violation.wrong.cause {
            Cause::High => "above",
            Cause::Low => "below",
            Cause::Silent => return "required, and silent".to_owned(),
            Cause::Fault => return "required, and faulty".to_owned(),
        };
        let limit = violation.limit();
        let extreme = violation.wrong.extreme.map(|extreme| {
            // Rounding must not make it look as if the limit had been kept.
            let digits = match limit {
                Some((_, limit)) if figure(extreme) == figure(limit) => plain(extreme),
                _ => figure(extreme),
            };
            format!("{}, ", self.with_unit(&digits))
        });
        let limit = limit.map(|(key, limit)| format!("{key} {}", figure(limit)));
        let limit = limit.as_deref().unwrap_or("its limit");
        let step = self.account.steps.get(violation.wrong.set);
        let when = step.map(|step| format!(" when {}", step.when()));
        let when = when.unwrap_or_default();
        format!("{}{side} {limit}{when}", extreme.unwrap_or_default())
    }

    pub fn with_unit(&self, digits: &str) -> String {
        format!("{digits} {}", self.unit).trim_end().to_owned()
    }
}

fn silence_in(step: &Step) -> String {
    let (silent, lasted) = (lasting(step.silent), lasting(step.lasted));
    format!(
        "no fresh value for {silent} of the {lasted} in which {}",
        step.when()
    )
}

pub(crate) fn level_word(level: Level) -> &'static str {
    match level {
        Level::Warning => "warning",
        Level::Alarm => "alarm",
    }
}

/// A value as reports give it.
pub(crate) fn figure(value: f64) -> String {
    rounded(value, 7)
}
