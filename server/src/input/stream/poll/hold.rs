//! Holds answers back until it is clear that no other line could be the answer instead.
//!
//! After each answer the poller listens for a second line, a *rival*, before it sends the next
//! query. That *settling time* is short, and grows where there is a reason for doubt:
//!
//! | When | Settling time | An answer is released |
//! |---|---|---|
//! | As a rule | A few milliseconds | After it |
//! | In a trial: the first round, and the one after a rival | Longer | After the whole trial |
//! | After a command, which may have a reply | What the query usually takes | With the next answer, or after a pause |
//! | After a failed trial, and for a query that had a rival | The time-out | After it |

use std::time::Duration;

use super::{Answer, Poll};
use crate::base::clock::Moment;

/// The longest usual settling time. It is more than the 16 ms for which a USB adapter may keep bytes.
const MAX_USUAL_SETTLING: Duration = Duration::from_millis(25);
/// The usual settling times of a round take at most one part in this many of `every`.
const SETTLING_SHARE: u32 = 4;
/// A rival that comes within this time is always noticed in a trial.
const TRIAL_SETTLING: Duration = Duration::from_millis(300);
/// The longest wait for a rival that there is no evidence of.
const MAX_PRECAUTION: Duration = Duration::from_secs(1);
/// The longest settling time.
const MAX_SETTLING: Duration = Duration::from_secs(5);
/// The most lone answers that a query needs in a row to be trusted again.
const MAX_DOUBTS: u8 = 4;
/// A learned settling time shrinks by one part in this many with each lone answer.
const DECAY: u32 = 64;
/// How many answers after a command may be its reply, or be displaced by it.
const ANSWERS_AFTER_COMMAND: u8 = 2;

#[derive(Debug)]
pub(super) struct Hold {
    timeout: Duration,
    usual_settling: Duration,
    habits: Vec<Habit>,
    /// The answers of earlier queries, and those of the present one.
    earlier: Vec<Answer>,
    present: Vec<Answer>,
    /// When the held answers are released, if no query is sent first.
    release_at: Moment,
    /// How many more answers the trial lasts.
    trial_left: usize,
    has_had_rival: bool,
    /// How many commands may still reply, and for how many more answers that is expected.
    replies: usize,
    after_command: u8,
}

/// What has been seen of one query's answers.
#[derive(Clone, Debug, Default)]
struct Habit {
    /// The longest that an answer has lately taken.
    latency: Option<Duration>,
    last_answer: Option<Moment>,
    /// The settling time that would have caught the lines that followed its answers.
    settling: Duration,
    /// Whether it may be the cause of a failed trial.
    is_suspect: bool,
    /// Rises with each rival and falls with each lone answer. An answer counts only at zero.
    doubts: u8,
}

impl Hold {
    pub fn new(poll: &Poll) -> Self {
        let queries = poll.queries.len();
        let share = poll.every / (SETTLING_SHARE * queries as u32);
        Self {
            timeout: poll.timeout,
            usual_settling: share.min(MAX_USUAL_SETTLING),
            habits: vec![Habit::default(); queries],
            earlier: Vec::new(),
            present: Vec::new(),
            release_at: Moment::START,
            trial_left: queries,
            has_had_rival: false,
            replies: 0,
            after_command: 0,
        }
    }

    /// Returns the first query whose answers have rivals.
    pub fn ambiguous_query(&self) -> Option<usize> {
        self.habits.iter().position(|habit| habit.doubts > 0)
    }

    /// Notes a command. `is_asking` means that a query went before it and is not yet settled.
    pub fn expect_reply(&mut self, is_asking: bool) {
        self.replies = self.replies.saturating_add(1);
        self.after_command = ANSWERS_AFTER_COMMAND + u8::from(is_asking);
    }

    pub fn expects_reply(&self) -> bool {
        self.after_command > 0
    }

    /// Returns how many commands may still reply.
    pub fn replies(&self) -> usize {
        self.replies
    }

    /// Whether `query` has ever had a lone answer.
    pub fn has_answered(&self, query: usize) -> bool {
        self.habits[query].latency.is_some()
    }

    /// Stops expecting replies, and returns how many there could have been.
    pub fn forget_replies(&mut self) -> usize {
        self.after_command = 0;
        std::mem::take(&mut self.replies)
    }

    /// Whether the held answers are held for more than a precaution.
    pub fn has_cause_for_doubt(&self) -> bool {
        let is_doubted = |answer: &Answer| self.habits[answer.query].is_doubted();
        self.expects_reply()
            || self.trial_left > 0 && self.has_had_rival
            || self.present.iter().any(is_doubted)
    }

    /// Notes the first answer to `query` after a time-out. An instrument that sends two lines for
    /// one query upsets the count of overdue answers, so there it takes a second one to be sure.
    pub fn answered_again(&mut self, query: usize) {
        if self.ambiguous_query().is_some() {
            self.habits[query].doubts = self.habits[query].doubts.max(2);
        }
    }

    /// Holds a line of the present query's answer.
    pub fn push(&mut self, answer: Answer) {
        if self.present.is_empty() {
            self.habits[answer.query].last_answer = Some(answer.arrived);
        }
        self.present.push(answer);
    }

    /// Returns how long to listen after an answer to `query`.
    pub fn settling_time(&self, query: usize) -> Duration {
        let habit = &self.habits[query];
        let with_margin = |latency: Duration| latency * 3 / 2 + MAX_USUAL_SETTLING;
        let for_trial = match self.trial_left {
            0 => Duration::ZERO,
            // If a rival was taken for the last answer, the real one is still to come.
            1 => {
                let slowest = self.habits.iter().filter_map(|habit| habit.latency).max();
                with_margin(slowest.unwrap_or_default()).clamp(TRIAL_SETTLING, MAX_PRECAUTION)
            }
            _ => TRIAL_SETTLING / self.habits.len() as u32,
        };
        let for_reply = match habit.latency {
            _ if !self.expects_reply() => Duration::ZERO,
            Some(latency) => with_margin(latency),
            None => self.timeout.min(MAX_PRECAUTION),
        };
        let for_doubt = match habit.is_doubted() {
            true => self.timeout.max(TRIAL_SETTLING),
            false => self.usual_settling,
        };
        let longest = habit.settling.max(for_trial).max(for_reply).max(for_doubt);
        longest.min(MAX_SETTLING)
    }

    /// Notes a harmless line after the answer to `query`, which the next query must not receive.
    pub fn trailing_line(&mut self, query: usize, now: Moment) {
        self.habits[query].learn_settling(now, MAX_SETTLING);
    }

    /// Notes a line that no query is waiting for, during the settling time of `query` or between
    /// queries. Returns the held answers, which are all in doubt.
    pub fn rival(&mut self, query: Option<usize>, now: Moment) -> Vec<Answer> {
        if self.replies > 0 {
            self.replies -= 1;
            if self.replies == 0 {
                self.after_command = 0;
            }
            return self.take();
        }
        self.has_had_rival = true;
        let is_on_trial = !self.earlier.is_empty() || self.trial_left > 0 && query.is_some();
        if !query.is_some_and(|query| self.habits[query].is_doubted()) {
            for habit in &mut self.habits {
                habit.is_suspect |= is_on_trial;
                habit.learn_settling(now, TRIAL_SETTLING);
            }
            self.trial_left = if is_on_trial { 0 } else { self.habits.len() };
        }
        match query {
            Some(query) if !self.present.is_empty() => self.ambiguous(query),
            _ => self.take(),
        }
    }

    /// Notes that `query` had two possible answers, and returns the held answers.
    pub fn ambiguous(&mut self, query: usize) -> Vec<Answer> {
        let doubts = &mut self.habits[query].doubts;
        *doubts = (*doubts + 1).min(MAX_DOUBTS);
        self.take()
    }

    /// Ends the settling time of `query`, which was `sent` then. Returns the answers that are
    /// certain, and those that are still in doubt and so given up.
    pub fn settled(&mut self, query: usize, sent: Moment, now: Moment) -> [Vec<Answer>; 2] {
        let habit = &mut self.habits[query];
        habit.is_suspect = false;
        let Some(first) = self.present.first() else {
            return Default::default();
        };
        let latency = habit.latency.unwrap_or_default() * 3 / 4;
        habit.latency = Some(latency.max(first.arrived - sent));
        habit.settling -= habit.settling / DECAY;
        habit.doubts = habit.doubts.saturating_sub(1);
        let given_up = match habit.doubts {
            0 => Vec::new(),
            _ => std::mem::take(&mut self.present),
        };
        self.after_command = self.after_command.saturating_sub(1);
        if !self.expects_reply() {
            self.replies = 0;
        }
        let certain = if self.trial_left > 0 {
            self.trial_left -= 1;
            self.release_at = now + self.timeout.min(MAX_PRECAUTION);
            Vec::new()
        } else if self.expects_reply() {
            self.release_at = now + TRIAL_SETTLING;
            std::mem::take(&mut self.earlier)
        } else {
            self.take()
        };
        self.earlier.append(&mut self.present);
        [certain, given_up]
    }

    /// Returns when the held answers are certain, if nothing is sent or received until then.
    pub fn release_at(&self) -> Option<Moment> {
        (!self.earlier.is_empty()).then_some(self.release_at)
    }

    /// Whether the held answers need no further answer to confirm them.
    pub fn is_confirmed(&self) -> bool {
        self.trial_left == 0 && !self.expects_reply()
    }

    /// Removes and returns the held answers, oldest first.
    pub fn take(&mut self) -> Vec<Answer> {
        self.earlier.append(&mut self.present);
        std::mem::take(&mut self.earlier)
    }
}

impl Habit {
    fn is_doubted(&self) -> bool {
        self.is_suspect || self.doubts > 0
    }

    /// Lengthens the settling time to catch a line like the one that came `now`, if that was
    /// `within` this time of the last answer.
    fn learn_settling(&mut self, now: Moment, within: Duration) {
        let gap = self.last_answer.map(|answer| now - answer);
        if let Some(gap) = gap.filter(|gap| *gap <= within) {
            self.settling = self.settling.max((2 * gap).min(within));
        }
    }
}
