//! Decides whether a line is the answer, a late answer, a rival to the answer, or chatter.

use std::time::Duration;

use super::{
    AMBIGUOUS, DEFAULT_ANSWER_GAP, Ending, Failure, Judge, Phase, Poller, Received, STRAY,
};
use crate::input::decoders::Fit;

/// How many lines without a reading are kept while a query waits.
const MAX_REMARKS: usize = 8;
/// How long unasked lines may delay a query, so that an instrument that never stops is still asked.
const MAX_BACKLOG: Duration = Duration::from_secs(10);

impl Poller {
    /// Decides what a line is. It came at `last_byte`.
    pub(super) fn line(&mut self, whole: &[u8], ending: Ending, judge: &mut Judge<'_>) {
        let is_unasked = std::mem::take(&mut self.is_line_unasked);
        let mut text = self.chatter.strip(whole);
        if text.is_empty() {
            return;
        }
        if ending == Ending::Terminator && self.sent.is_some() && self.poll.answer_gap.is_none() {
            // If a pause was taken for the end, this is the rest of that answer.
            if std::mem::replace(&mut self.ending, ending) == Ending::Pause {
                let held = self.hold.take();
                self.give_up(held, STRAY);
                return self.reject(text, STRAY);
            }
        }
        if is_unasked {
            return self.reject(text, STRAY);
        }
        if !self.needs_matching {
            self.received.push(Received::Answer(self.answer(text)));
            return self.receive_frame(self.last_byte);
        }
        let query = self.query(self.query);
        let mut fit = judge(text, query);
        // What looks like a prompt may be a part of the answer that a pattern expects.
        if fit == Fit::None && text != whole && query.pattern.is_some() {
            fit = judge(whole, query);
            text = if fit == Fit::None { text } else { whole };
        }
        let mut overdue = self.overdue.queries().iter();
        if overdue.any(|&query| judge(text, self.query(query)) != Fit::None) {
            return self.late_line(text, fit);
        }
        match self.phase {
            Phase::AwaitingAnswer => self.first_line(text, fit),
            _ => self.further_line(text, fit, judge),
        }
    }

    /// Discards a line that may be an overdue answer.
    fn late_line(&mut self, text: &[u8], fit: Fit) {
        self.reject(text, STRAY);
        let since = self.last_byte;
        let quiet = match self.phase {
            Phase::AwaitingAnswer if fit != Fit::None => {
                self.overdue.add(self.query);
                self.overdue.quiet_period(self.poll.timeout, since)
            }
            Phase::Draining { quiet, since: last } => {
                let slowest = (quiet - self.poll.timeout).max(since - last);
                self.overdue.confirm_slowness(slowest) + self.poll.timeout
            }
            _ => return self.overdue.arrived(),
        };
        self.overdue.arrived();
        let (phase, until) = match self.overdue.queries() {
            [] => (Phase::Idle, since + DEFAULT_ANSWER_GAP),
            _ => (Phase::Draining { since, quiet }, since + quiet),
        };
        let due = self.sent.map_or(until, |sent| sent + self.poll.every);
        (self.phase, self.deadline, self.is_repeat) = (phase, until.max(due), true);
    }

    /// Takes a line that came while the present query had no answer.
    fn first_line(&mut self, text: &[u8], fit: Fit) {
        if fit == Fit::None && self.query(self.query).names_its_answer() {
            if self.remarks.len() < MAX_REMARKS {
                self.remarks.push(text.to_vec());
            }
            // The decoder lists it with the reason why it gives no reading.
            if !self.chatter.is_status_line(text) {
                self.received.push(Received::Answer(self.answer(text)));
            }
            return;
        }
        let was_unanswered = self.failures[self.query].is_unanswered;
        if self.hold.replies() > 0 && (was_unanswered || !self.hold.has_answered(self.query)) {
            // This query may have no answer, so a command's reply is as likely.
            self.overdue
                .timed_out(self.query, self.sent.unwrap_or(self.last_byte));
            self.overdue.add_replies(self.hold.forget_replies() - 1);
            return self.late_line(text, fit);
        }
        if was_unanswered {
            self.hold.answered_again(self.query);
        }
        // An instrument answers in order, so the overdue answers will not come.
        self.overdue.clear();
        self.failures[self.query] = Failure::default();
        for remark in self.remarks.drain(..) {
            self.chatter.learn_status_line(remark);
        }
        let since = self.last_byte;
        self.hold.push(self.answer(text));
        if fit == Fit::Ambiguous {
            let held = self.hold.ambiguous(self.query);
            self.give_up(held, AMBIGUOUS);
        }
        self.phase = Phase::Settling { since };
        self.deadline = since + self.hold.settling_time(self.query);
    }

    /// Takes a line that no query is waiting for.
    fn further_line(&mut self, text: &[u8], fit: Fit, judge: &mut Judge<'_>) {
        let now = self.last_byte;
        let mut fits_any = || {
            let mut queries = self.poll.queries.iter();
            queries.any(|query| judge(text, query) >= Fit::Reading)
        };
        let Phase::Settling { since } = self.phase else {
            if self.phase == Phase::Idle && fits_any() {
                let held = self.hold.rival(None, now);
                self.give_up(held, AMBIGUOUS);
                // A backlog is longer than was counted, so more lines may follow.
                if self.is_repeat && self.sent.is_some_and(|sent| now - sent < MAX_BACKLOG) {
                    self.deadline = self.deadline.max(now + DEFAULT_ANSWER_GAP);
                }
            }
            if !self.chatter.is_status_line(text) {
                self.reject(text, STRAY);
            }
            return;
        };
        if !self.query(self.query).names_its_answer() {
            self.hold.trailing_line(self.query, now);
            self.hold.push(self.answer(text));
        } else if fit >= Fit::Reading {
            let reason = match self.hold.expects_reply() {
                true => STRAY,
                false => AMBIGUOUS,
            };
            let held = self.hold.rival(Some(self.query), now);
            self.give_up(held, reason);
            self.reject(text, reason);
        } else if fits_any() {
            self.hold.trailing_line(self.query, now);
        } else {
            return self.chatter.learn_status_line(text.to_vec());
        }
        let settled = now + self.hold.settling_time(self.query);
        self.deadline = self.deadline.max(settled.min(since + self.poll.timeout));
    }
}
