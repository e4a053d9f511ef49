//! The state machine that sends the queries and keeps their deadlines. `lines` decides what each
//! line is.

mod lines;

use std::time::Duration;

use super::chatter::{Chatter, is_error_message};
use super::framer::{AnswerFramer, is_line_end};
use super::hold::Hold;
use super::overdue::Overdue;
use super::{Answer, Poll, Query, Received};
use crate::base::clock::Moment;
use crate::input::decoders::Fit;

/// A silence that no instrument makes within a line.
const DEFAULT_ANSWER_GAP: Duration = Duration::from_millis(50);

const STRAY: &str = "a late or unasked answer";
const AMBIGUOUS: &str = "two lines could be the answer: give the query a `pattern`";
const UNENDED: &str = "an answer without a line end: a pause ends the next ones";

/// Tells how well a line would serve as the answer to a query.
pub type Judge<'a> = dyn FnMut(&[u8], &Query) -> Fit + 'a;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// The present query will be sent at the deadline.
    Idle,
    /// The query has been sent, and times out at the deadline.
    AwaitingAnswer,
    /// An answer came at `since`. It stands unless a rival comes before the deadline.
    Settling { since: Moment },
    /// Late answers are being discarded. The last of them came at `since`, and the query is sent
    /// again at the deadline.
    Draining { since: Moment, quiet: Duration },
}

/// What is known of how the instrument ends its answers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Unknown,
    Terminator,
    Pause,
}

/// How one query has failed.
#[derive(Clone, Debug, Default)]
struct Failure {
    /// Whether it timed out and has not been answered since.
    is_unanswered: bool,
    /// The last line that came in place of an answer.
    remark: Option<Vec<u8>>,
    /// A line after which no answer has ever come, however late.
    refusal: Option<Vec<u8>>,
}

/// The polling state of one instrument, since its port was opened.
#[derive(Debug)]
pub struct Poller {
    poll: Poll,
    /// Whether any answer's meaning depends on its query. If not, every line is read.
    needs_matching: bool,
    framer: AnswerFramer,
    ending: Ending,
    last_byte: Moment,
    /// Whether the unfinished line began before the present query was sent.
    is_line_unasked: bool,
    chatter: Chatter,
    overdue: Overdue,
    hold: Hold,
    phase: Phase,
    deadline: Moment,
    query: usize,
    /// When the last query was sent, and whether it is to be sent again.
    sent: Option<Moment>,
    is_repeat: bool,
    round_start: Moment,
    /// The lines without a reading that have come since then.
    remarks: Vec<Vec<u8>>,
    failures: Vec<Failure>,
    received: Vec<Received>,
}

impl Poller {
    /// Creates a poller. `mid_stream` means that the instrument was already sending when the port
    /// opened.
    pub fn new(poll: Poll, mid_stream: bool, now: Moment) -> Self {
        Self {
            needs_matching: poll.queries.iter().any(Query::names_its_answer),
            framer: AnswerFramer::new(poll.terminator.as_deref(), mid_stream),
            ending: match poll.terminator {
                Some(_) => Ending::Terminator,
                None => Ending::Unknown,
            },
            last_byte: now,
            is_line_unasked: false,
            chatter: Chatter::new(&poll.queries),
            overdue: Overdue::default(),
            hold: Hold::new(&poll),
            phase: Phase::Idle,
            deadline: now,
            query: 0,
            sent: None,
            is_repeat: false,
            round_start: now,
            remarks: Vec::new(),
            failures: vec![Failure::default(); poll.queries.len()],
            received: Vec::new(),
            poll,
        }
    }

    /// Returns when [`Self::receive`] and [`Self::next_query`] must be called, even if nothing comes.
    pub fn deadline(&self) -> Moment {
        let release = self.hold.release_at().filter(|_| self.phase == Phase::Idle);
        let others = [release, self.end_by_pause()].into_iter().flatten();
        others.fold(self.deadline, Moment::min)
    }

    /// Returns the query with this index.
    pub fn query(&self, index: usize) -> &Query {
        &self.poll.queries[index]
    }

    /// Returns the lines that have been decided since the last call.
    pub fn take_received(&mut self) -> Vec<Received> {
        std::mem::take(&mut self.received)
    }

    /// Returns the query to send now, if any.
    pub fn next_query(&mut self, now: Moment) -> Option<&[u8]> {
        if now < self.deadline || self.is_asking() {
            return None;
        }
        if let Phase::Draining { since, quiet } = self.phase
            && self.overdue.waited(now - since, quiet)
        {
            for failure in &mut self.failures {
                failure.refusal = failure.remark.clone();
            }
            self.framer.end();
        }
        if self.hold.is_confirmed() {
            self.release();
        }
        if !self.is_mid_line() {
            // Padding or a prompt is no part of the answer.
            self.framer.end();
            self.is_line_unasked = false;
        } else if self.needs_matching && self.overdue.queries().is_empty() {
            self.is_line_unasked = true;
        }
        if std::mem::take(&mut self.is_repeat) {
            self.round_start = now;
        }
        self.remarks.clear();
        (self.phase, self.sent) = (Phase::AwaitingAnswer, Some(now));
        self.deadline = now + self.poll.timeout;
        Some(&self.poll.queries[self.query].send)
    }

    /// Notes a command that was sent, which the instrument may echo or reply to.
    pub fn command_sent(&mut self, command: &[u8]) {
        if self.needs_matching {
            self.chatter.expect_echo(command);
            self.hold.expect_reply(self.is_asking());
            self.overdue.add_replies(1);
        }
    }

    /// Takes all the bytes that have come until `now`, split anywhere or none, and then handles the
    /// deadlines that have passed.
    pub fn receive(&mut self, bytes: &[u8], now: Moment, judge: &mut Judge<'_>) {
        if now >= self.last_byte + DEFAULT_ANSWER_GAP {
            self.chatter.learn_prompt(self.framer.unfinished());
        }
        if !bytes.is_empty() {
            self.last_byte = now;
        }
        for &byte in bytes {
            if let Some(line) = self.framer.push(byte) {
                self.line(&line, Ending::Terminator, judge);
            }
        }
        if self.end_by_pause().is_some_and(|end| now >= end)
            && let Some(line) = self.framer.end()
        {
            self.line(&line, Ending::Pause, judge);
        }
        if self.phase == Phase::AwaitingAnswer && now >= self.deadline {
            self.time_out(now, judge);
        }
        if let Phase::Settling { since } = self.phase
            && now >= self.deadline
        {
            self.end_settling(since, now);
        }
        if self.phase == Phase::Idle && self.hold.release_at().is_some_and(|at| now >= at) {
            self.release();
        }
    }

    /// Takes a binary frame as the answer. A frame identifies its own fields, so it needs no
    /// matching.
    pub fn receive_frame(&mut self, now: Moment) {
        if self.phase == Phase::AwaitingAnswer {
            self.failures[self.query].is_unanswered = false;
            self.advance(now);
        }
    }

    /// Notes that the stream has ended, so that no rival to a held answer can come.
    pub fn close(&mut self) {
        self.end_hold();
    }

    /// Describes the first query that gives no reading, and how to fix that.
    pub fn trouble(&self, has_baud_rate: bool) -> Option<String> {
        let text = |bytes| String::from_utf8_lossy(bytes);
        if let Some(query) = self.hold.ambiguous_query() {
            return Some(format!(
                "two lines could be the answer to {:?}. Give the query a `pattern` that fits only its reading",
                text(&self.query(query).send)
            ));
        }
        let query = self.failures.iter().position(|it| it.is_unanswered)?;
        let has_remark = self.failures[query].remark.is_some();
        let advice = match (!self.framer.unfinished().is_empty(), has_baud_rate) {
            _ if has_remark => "What comes gives no reading: check the query, or its `pattern`",
            (true, true) => {
                "Bytes come, but no end: set `answer_gap`, or check the terminator and the baud rate"
            }
            (true, false) => "Bytes come, but no end: set `answer_gap`, or check the terminator",
            (false, true) => {
                "Check the query, its line end and the baud rate, or raise the timeout"
            }
            (false, false) => "Check the query and its line end, or raise the timeout",
        };
        let timeout = humantime::format_duration(self.poll.timeout);
        let send = text(&self.query(query).send);
        Some(format!("no answer to {send:?} in {timeout}. {advice}"))
    }

    fn is_asking(&self) -> bool {
        matches!(self.phase, Phase::AwaitingAnswer | Phase::Settling { .. })
    }

    /// Whether a line has begun that is neither padding nor a prompt.
    fn is_mid_line(&self) -> bool {
        let rest = self.chatter.without_prompts(self.framer.unfinished());
        rest.iter().any(u8::is_ascii_graphic)
    }

    /// Returns when a pause will end the unfinished line, if one can.
    fn end_by_pause(&self) -> Option<Moment> {
        let learned = (self.ending == Ending::Pause).then_some(DEFAULT_ANSWER_GAP);
        let gap = self.poll.answer_gap.or(learned)?;
        (!self.framer.unfinished().is_empty()).then(|| self.last_byte + gap)
    }

    fn end_settling(&mut self, since: Moment, now: Moment) {
        // A rival may be half way along a slow line.
        let line_end = (self.last_byte + DEFAULT_ANSWER_GAP).min(since + self.poll.timeout);
        if self.is_mid_line() && now < line_end {
            self.deadline = line_end;
            return;
        }
        let [certain, doubtful] = self.hold.settled(self.query, self.sent.unwrap_or(now), now);
        self.received
            .extend(certain.into_iter().map(Received::Answer));
        self.give_up(doubtful, AMBIGUOUS);
        if !self.hold.expects_reply() {
            self.chatter.forget_commands();
        }
        self.advance(now);
    }

    fn time_out(&mut self, now: Moment, judge: &mut Judge<'_>) {
        if self.learn_pause(now, judge) {
            return;
        }
        self.end_hold();
        let failure = &mut self.failures[self.query];
        let is_unusual = |line: &Vec<u8>| !self.chatter.is_status_line(line);
        failure.remark = self.remarks.drain(..).rfind(is_unusual);
        failure.is_unanswered = true;
        let is_refused = (failure.remark.as_deref())
            .is_some_and(|line| is_error_message(line) || failure.refusal == failure.remark);
        // An error message may be the reply to a command.
        if !is_refused || self.hold.expects_reply() {
            let is_first = self.overdue.queries().is_empty();
            self.overdue.timed_out(self.query, self.sent.unwrap_or(now));
            if is_first {
                self.overdue.add_replies(self.hold.replies());
            }
        }
        self.advance(now);
    }

    /// At a time-out, checks whether an answer has come without a line end from an instrument that
    /// has never sent one. Returns whether that ended the wait.
    fn learn_pause(&mut self, now: Moment, judge: &mut Judge<'_>) -> bool {
        let query = &self.poll.queries[self.query];
        if self.ending != Ending::Unknown
            || now < self.last_byte + DEFAULT_ANSWER_GAP
            || self.framer.unfinished().is_empty()
            || judge(self.framer.unfinished(), query) == Fit::None
        {
            return false;
        }
        let expects_line_end = query.send.last().is_some_and(is_line_end);
        let Some(line) = self.framer.end() else {
            return false;
        };
        self.ending = Ending::Pause;
        if expects_line_end {
            // It may as well be an answer that broke off.
            self.reject(&line, UNENDED);
            self.is_line_unasked = false;
            self.advance(now);
        } else {
            self.line(&line, Ending::Pause, judge);
        }
        self.phase != Phase::AwaitingAnswer
    }

    /// Moves on to the next query, or to the wait for the next round.
    fn advance(&mut self, now: Moment) {
        self.phase = Phase::Idle;
        self.query = (self.query + 1) % self.poll.queries.len();
        self.deadline = now;
        if self.query == 0 {
            // Rounds that were missed are not made up for.
            self.round_start = (self.round_start + self.poll.every).max(now);
            self.deadline = self.round_start;
        }
    }

    fn answer(&self, text: &[u8]) -> Answer {
        Answer {
            query: self.query,
            text: text.to_vec(),
            arrived: self.last_byte,
        }
    }

    /// Decides on the held answers when no further answer can confirm them.
    fn end_hold(&mut self) {
        if self.hold.has_cause_for_doubt() {
            let held = self.hold.take();
            self.give_up(held, STRAY);
        } else {
            self.release();
        }
    }

    fn release(&mut self) {
        let held = self.hold.take();
        self.received.extend(held.into_iter().map(Received::Answer));
    }

    fn give_up(&mut self, answers: Vec<Answer>, reason: &'static str) {
        let reject = |answer: Answer| Received::Rejected(answer.text, reason);
        self.received.extend(answers.into_iter().map(reject));
    }

    fn reject(&mut self, text: &[u8], reason: &'static str) {
        self.received
            .push(Received::Rejected(text.to_vec(), reason));
    }
}
