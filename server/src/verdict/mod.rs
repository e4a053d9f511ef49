//! What a run comes to. It passes only if every limit was judged over the whole run, and none was broken.
//!
//! Tap a bench with a [`Ledger`], feed it, and take the [`Verdict`].

mod account;
mod arming;
mod channel;
mod close_ups;
mod coverage;
mod ledger;
mod stepping;
mod steps;
#[cfg(test)]
mod tests;
mod trace;
mod violations;

use std::sync::Arc;

use foldhash::HashSet;
use indicatif::HumanCount;

pub(crate) use account::Figures;
pub(crate) use channel::{Channel, Grade, figure, level_word};
pub(crate) use close_ups::{CloseUp, MAX_CHANNELS as MAX_IN_CLOSE_UP};
pub(crate) use ledger::Ledger;
pub(crate) use steps::Step;
pub(crate) use trace::{Slice, Trace};
pub(crate) use violations::Episode;

use crate::base::clock::Moment;
use crate::base::names::{NamePattern, nearest};
use crate::import::{Findings, Player, Timeline, lasting};
use crate::model::bench::Bench;
use crate::model::config::{Config, Limits, Rules};
use crate::model::expr::Operand;
use account::Account;

/// Looking for a name that is alike compares it with every other.
const MAX_HINTS: usize = 50;

pub(crate) struct Verdict {
    pub title: Option<String>,
    /// That of the run.
    pub name: Option<String>,
    /// What was judged, and by which file.
    pub input: String,
    pub bench_file: String,
    pub timeline: Timeline,
    pub start: Moment,
    pub end: Moment,
    pub samples: u64,
    pub channels: Vec<Channel>,
    pub close_ups: Vec<CloseUp>,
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
        let ledger = bench.remove_observer::<Ledger>();
        let (start, earlier) = ledger.as_ref().map(|it| it.opened).unwrap_or_default();
        let closed = ledger.map(|ledger| ledger.close(end, bench));
        let (mut accounts, close_ups) = closed.unwrap_or_default();
        accounts.extend(unmet_globs(bench.config(), &accounts));
        let mut verdict = Self {
            title: bench.config().title.clone(),
            name: None,
            input,
            bench_file,
            start,
            end,
            samples: bench.samples() - earlier,
            channels: channels(accounts, bench, end),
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
        verdict.say_if_nothing_was_judged();
        verdict
            .remarks
            .extend(verdict.channels.iter().flat_map(Channel::remarks));
        verdict
    }

    /// Plays all that `player` has, and judges it.
    pub fn of_log(
        player: &mut Player,
        with_close_ups: bool,
        input: String,
        bench_file: String,
    ) -> anyhow::Result<Self> {
        let mut bench = player.bench();
        player.wind_to_start(&mut bench)?;
        bench.add_observer(Ledger::since(player.from, &bench, with_close_ups));
        // What was wrong before counts, unless the first samples put it right.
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
            let judged = &channel.account.judged;
            channel.grade() >= Grade::Pass && judged.count > judged.faults
        })
    }

    fn say_if_nothing_was_judged(&mut self) {
        let channels = self.channels.iter();
        let mut limited = channels.filter(|channel| channel.account.has_limits());
        if self.samples == 0 {
            self.defects.push("there were no samples".to_owned());
        } else if !self.has_judged() {
            self.remarks.push(match limited.next() {
                Some(_) => "nothing was judged: no limit met a good value".to_owned(),
                None => "the bench file has no limits, so nothing was judged".to_owned(),
            });
        }
    }

    pub fn has_passed(&self) -> bool {
        let mut grades = self.channels.iter().map(Channel::grade);
        self.defects.is_empty() && grades.all(|grade| grade < Grade::Incomplete)
    }

    pub fn graded(&self, grade: Grade) -> impl Iterator<Item = &Channel> {
        self.channels
            .iter()
            .filter(move |channel| channel.grade() == grade)
    }

    pub fn duration(&self) -> String {
        lasting(self.end - self.start)
    }

    /// Why it passed or failed, in one line.
    pub fn summary(&self) -> String {
        if self.samples == 0 {
            return "there were no samples".to_owned();
        }
        let some = |grade, one: &str, many: &str| {
            let names = Vec::from_iter(self.graded(grade).map(|it| &*it.account.name));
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

    /// What somebody at the bench needs to know first, in one line.
    pub fn reason(&self) -> String {
        let of_channel = |channel: &Channel| {
            let worst = channel
                .worst()
                .filter(|_| channel.grade() == Grade::Fail && !channel.never_came());
            let cause = worst
                .map(|it| channel.describe(it))
                .or_else(|| channel.shortfall())?;
            Some(format!("{}: {cause}", channel.account.name))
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

    /// A violation in one line.
    pub fn complaint(&self, channel: &Channel, violation: &Episode) -> String {
        let length = match violation.is_open {
            true => "until the end".to_owned(),
            false => format!("for {}", lasting(violation.length())),
        };
        format!(
            "{:7} {} {length}: {}",
            level_word(violation.wrong.level),
            self.timeline.full(violation.from),
            channel.describe(violation),
        )
    }

    /// All that is wrong with a channel, a line each.
    pub fn complaints(&self, channel: &Channel) -> Vec<String> {
        let violations = &channel.account.violations;
        let mut lines = Vec::from_iter(channel.shortfall());
        if !channel.never_came() {
            let listed = violations.listed.iter();
            lines.extend(listed.map(|violation| self.complaint(channel, violation)));
        }
        if let more @ 1.. = violations.unlisted() {
            lines.push(format!("and {} more, none worse", HumanCount(more)));
        }
        lines
    }
}

/// An empty account for each glob with limits that fits no channel.
fn unmet_globs(config: &Config, accounts: &[Account]) -> Vec<Account> {
    let mut seen = HashSet::default();
    let rules = config.channels.iter();
    rules
        .filter(|rule| rule.name.exact().is_none())
        .filter(|rule| {
            rule.settings.limits != Limits::default() || !rule.settings.limit_sets().is_empty()
        })
        .filter(|rule| !accounts.iter().any(|it| rule.name.matches(&it.name)))
        .map(|rule| Arc::from(rule.name.to_string()))
        .filter(|name: &Arc<str>| seen.insert(name.clone()))
        .map(|name| {
            // A glob fits its own text.
            let settings = config.settings_for(&name);
            let mut account = Account {
                settings: settings.clone().into(),
                name,
                ..Account::default()
            };
            account.steps.reconfigure(settings.limit_sets());
            account
        })
        .collect()
}

fn channels(accounts: Vec<Account>, bench: &Bench, end: Moment) -> Vec<Channel> {
    let came = accounts.iter().filter(|account| account.samples() > 0);
    let came = Vec::from_iter(came.map(|account| (account.name.clone(), account.has_limits())));
    let (rules, mut hints) = (Rules::of(&**bench.config()), 0..MAX_HINTS);
    let channel = |account: Account| {
        let settings = rules.settings_for(&account.name);
        let unit = bench.gauge(&account.name, end).and_then(|gauge| gauge.unit);
        let unit = unit.as_deref().or(settings.unit.as_deref());
        let is_missed = account.samples() == 0 && hints.next().is_some();
        Channel {
            unit: unit.unwrap_or_default().to_owned(),
            is_optional: settings.optional == Some(true),
            hint: is_missed.then(|| hint(&account, &came)).flatten(),
            account,
        }
    };
    accounts.into_iter().map(channel).collect()
}

/// Why a channel may not be among those that `came`, which are given with whether they have limits.
fn hint(account: &Account, came: &[(Arc<str>, bool)]) -> Option<String> {
    let Some(expr) = &account.settings.expr else {
        // One with limits of its own is no misspelling of another.
        let unclaimed = came.iter().filter(|(_, has_limits)| !has_limits);
        let name = account.name.replace(['*', '?'], "");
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
