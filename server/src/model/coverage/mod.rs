//! Finds a channel's gaps: the periods without a good sample, counted only while a limit applies.
//!
//! Memory is fixed. Each gap is judged when it ends, except against what is known only later: the pace for the
//! first few gaps, and the run's length. For those it is enough to keep the longest candidate.

mod pace;

use std::time::Duration;

use crate::base::clock::Moment;
use crate::base::keys::LONGEST;
use pace::{BURST, Pace};

/// Without a key that says otherwise, a gap may last this many of the channel's usual intervals.
const USUAL_INTERVALS: u32 = 5;
/// It may always last this long, or half of a shorter run.
const LEAST_ALLOWED: Duration = Duration::from_secs(1);
const ALLOWED_FOR_ONE_SAMPLE: Duration = Duration::from_secs(10);

/// What is known to have kept samples away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outage {
    LostSource,
    Restart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gap {
    pub from: Moment,
    pub length: Duration,
    pub outage: Option<Outage>,
    /// The limit set that applied last in it.
    pub set: Option<u8>,
}

/// A gap that was too long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LongGap {
    pub gap: Gap,
    pub allowed: Duration,
    /// The key that set `allowed`.
    pub key: Option<&'static str>,
}

/// The keys that say how long a channel's gaps may be.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct GapRule {
    pub max_gap: Option<Duration>,
    pub stale_after: Option<Duration>,
}

impl GapRule {
    /// Whether the channel has `stale_after = "never"`, so that its silence is no gap.
    pub fn never_goes_stale(self) -> bool {
        self.stale_after == Some(LONGEST)
    }

    /// Returns the longest gap that a key allows, and that key.
    pub fn allowed(self) -> Option<(Duration, &'static str)> {
        let stale_after = self.stale_after.filter(|_| !self.never_goes_stale());
        let max_gap = self.max_gap.map(|it| (it, "max_gap"));
        max_gap.or(stale_after.map(|it| (it, "stale_after")))
    }
}

/// Adds up the time for which it runs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stopwatch {
    counted: Duration,
    running_since: Option<Moment>,
}

impl Stopwatch {
    pub fn elapsed(&self, now: Moment) -> Duration {
        self.counted
            + self
                .running_since
                .map_or(Duration::ZERO, |since| now - since)
    }

    #[inline]
    pub fn set_running(&mut self, now: Moment, is_running: bool) {
        self.counted = self.elapsed(now);
        let since = self.running_since.map_or(now, |since| since.max(now));
        self.running_since = is_running.then_some(since);
    }
}

/// What a channel's gaps came to over a run.
#[derive(Default)]
pub(crate) struct GapSummary {
    pub too_long: Option<LongGap>,
    /// The longest gap that was allowed, but that a reader of the report should know about.
    pub notable: Option<Gap>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Coverage {
    pub rule: GapRule,
    /// The time before a sample that the sample stands for. A figure of a spectrum has no value while its window fills,
    /// but its first value covers that time.
    pub window: Duration,
    pace: Pace,
    last_good: Moment,
    /// The present gap. Its length is on the stopwatch.
    open: Gap,
    stopwatch: Stopwatch,
    /// The outage that is going on.
    outage: Option<Outage>,
    /// The longest gap beyond what a key allows.
    beyond_key: Option<LongGap>,
    /// The longest gap beyond what the pace allows, which [`LEAST_ALLOWED`] may yet excuse.
    beyond_pace: Option<LongGap>,
    /// The longest gap from before the pace was settled.
    early: Gap,
    longest: Gap,
    longest_outage: Gap,
}

impl Coverage {
    /// Starts afresh, but keeps what it knows of the pace.
    pub fn forget_gaps(&mut self) {
        *self = Self {
            pace: std::mem::take(&mut self.pace),
            ..Self::default()
        };
    }

    /// Returns the longest gap that the channel's pace allows, if that is known.
    pub fn allowed_by_pace(&self) -> Option<Duration> {
        self.pace.confirmed().map(|usual| usual * USUAL_INTERVALS)
    }

    /// Sets whether time counts as a gap from `now` on, and under which circumstances.
    pub fn set_counting(
        &mut self,
        now: Moment,
        is_counting: bool,
        outage: Option<Outage>,
        set: Option<u8>,
    ) {
        if self.stopwatch.elapsed(now).is_zero() {
            self.open = Gap {
                from: now,
                ..Gap::default()
            };
        }
        self.stopwatch.set_running(now, is_counting);
        self.outage = outage;
        if outage.is_some() {
            self.pace.interrupt();
        }
        if is_counting {
            (self.open.outage, self.open.set) = (self.open.outage.max(outage), set);
        }
    }

    /// Drops the time that the present gap has lasted, unless an outage caused it.
    pub fn excuse_gap(&mut self) {
        if self.open.outage.is_none() {
            self.stopwatch = Stopwatch::default();
        }
    }

    /// Adds the time before `now` for which the channel was awaited, but not yet known by name.
    pub fn add_initial_gap(&mut self, now: Moment, length: Duration) {
        if self.stopwatch.running_since.is_some() {
            self.stopwatch.counted += length;
            self.open.from = Moment(now.0.saturating_sub(length.as_micros() as u64));
        }
    }

    #[inline]
    pub fn add_sample(&mut self, at: Moment, is_good: bool) {
        // A gap is judged by the pace before it.
        if is_good {
            self.end_gap_covering(at, self.window);
        }
        let was_settled = self.pace.is_settled();
        self.pace.note(at);
        if !was_settled && self.pace.is_settled() {
            let early = std::mem::take(&mut self.early);
            self.judge(early);
        }
    }

    /// Adds good samples in order. Those that end a gap of no consequence within a burst only move the times on.
    pub fn add_good_samples(&mut self, mut times: &[Moment]) {
        while let [first, rest @ ..] = times {
            self.add_sample(*first, true);
            let harmless = self.longest_harmless_gap(*first).as_micros() as u64;
            let (count, last) = self.pace.note_burst(rest, harmless);
            if let Some(last) = last {
                (self.last_good, self.open.from) = (last, last);
                self.stopwatch.running_since = self.stopwatch.running_since.and(Some(last));
            }
            times = &rest[count..];
        }
    }

    /// Returns a length up to which a gap from the sample at `last` would be neither kept nor too long.
    fn longest_harmless_gap(&self, last: Moment) -> Duration {
        let Stopwatch {
            counted,
            running_since,
        } = self.stopwatch;
        let is_usual = self.last_good == last && counted.is_zero() && self.outage.is_none();
        match (running_since, self.rule.allowed(), self.pace.usual) {
            _ if !is_usual || !self.pace.is_settled() => Duration::ZERO,
            (None, ..) => BURST,
            (Some(since), ..) if since != last || self.rule.never_goes_stale() => Duration::ZERO,
            (_, Some((allowed, _)), _) => allowed.min(self.longest.length),
            (_, None, usual) => {
                (usual.unwrap_or_default() * USUAL_INTERVALS).min(self.longest.length)
            }
        }
    }

    /// Ends the present gap, and starts the next.
    #[inline]
    pub fn end_gap(&mut self, at: Moment) {
        self.end_gap_covering(at, Duration::ZERO);
    }

    /// Like [`Self::end_gap`], where the last `covered` of the time is no gap.
    #[inline]
    fn end_gap_covering(&mut self, at: Moment, covered: Duration) {
        // A late sample may be from before time that has already been counted. That time stays counted.
        let elapsed = self.stopwatch.elapsed(at);
        let length = elapsed.min(at - self.last_good);
        self.last_good = self.last_good.max(at);
        self.stopwatch = Stopwatch {
            counted: elapsed - length,
            running_since: self.stopwatch.running_since.map(|since| since.max(at)),
        };
        let gap = Gap {
            length: length.saturating_sub(covered),
            ..self.open
        };
        (self.open.from, self.open.outage) = (at, self.outage);
        keep_longer(&mut self.longest, gap);
        if gap.outage.is_some() {
            keep_longer(&mut self.longest_outage, gap);
        }
        self.judge(gap);
    }

    #[inline(always)]
    fn judge(&mut self, gap: Gap) {
        match (self.rule.allowed(), self.pace.usual) {
            (Some((allowed, key)), _) => {
                keep_if_beyond(&mut self.beyond_key, gap, allowed, Some(key))
            }
            _ if self.rule.never_goes_stale() => {
                keep_if_beyond(&mut self.beyond_pace, gap, Duration::ZERO, None)
            }
            (_, Some(usual)) if self.pace.is_settled() && gap.length <= usual => {}
            (_, Some(usual)) if self.pace.is_settled() => {
                keep_if_beyond(&mut self.beyond_pace, gap, usual * USUAL_INTERVALS, None);
            }
            _ => keep_longer(&mut self.early, gap),
        }
    }

    /// Judges the gaps of a run that lasted `length` until `end`. `has_lead_in` says that it began before its
    /// first sample, as a run does that requests start and stop.
    pub fn close(&mut self, end: Moment, length: Duration, has_lead_in: bool) -> GapSummary {
        self.end_gap(end);
        let by_pace = match self.pace.usual {
            // Otherwise the time that the two requests take would decide a script's quick test.
            _ if has_lead_in && self.pace.is_one_batch() => BURST * USUAL_INTERVALS,
            Some(usual) => usual * USUAL_INTERVALS,
            None if self.early.outage.is_some() => Duration::ZERO,
            None => ALLOWED_FOR_ONE_SAMPLE,
        };
        keep_if_beyond(&mut self.beyond_pace, self.early, by_pace, None);
        let least = LEAST_ALLOWED.min(length / 2);
        let beyond_pace = self
            .beyond_pace
            .filter(|it| it.gap.length > least)
            .map(|it| LongGap {
                allowed: it.allowed.max(least),
                ..it
            });
        let is_unusual =
            self.rule.allowed().is_some() && self.longest.length > by_pace.max(LEAST_ALLOWED);
        let notable = if is_unusual {
            self.longest
        } else {
            self.longest_outage
        };
        GapSummary {
            too_long: self.beyond_key.or(beyond_pace),
            notable: Some(notable).filter(|gap| !gap.length.is_zero()),
        }
    }
}

#[inline]
fn keep_longer(longest: &mut Gap, gap: Gap) {
    if gap.length > longest.length {
        *longest = gap;
    }
}

#[inline]
fn keep_if_beyond(
    longest: &mut Option<LongGap>,
    gap: Gap,
    allowed: Duration,
    key: Option<&'static str>,
) {
    if gap.length > allowed && longest.is_none_or(|longest| gap.length > longest.gap.length) {
        *longest = Some(LongGap { gap, allowed, key });
    }
}
