//! Turns a board's buttons and a terminal's keys into answers to a test's questions, and into aborts.
//!
//! Both must be deliberate. A press answers only after a pause in which the question has been on the screen and nothing
//! else was pressed, so one that was meant for a game, a page or the question before does not. An abort takes several
//! presses in quick succession.

use std::time::{Duration, Instant};

use blockgauge_gauges::link::Input;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The pause before a press can answer. It is longer than a reaction, and than a held key's delay before it repeats.
const PAUSE: Duration = Duration::from_millis(750);
/// The presses of an abort follow each other within this time.
const SUCCESSION: Duration = Duration::from_millis(750);
/// Two presses of a board's back button go to the alarm list and return, so an abort takes three.
const BOARD_ABORT_PRESSES: u8 = 3;

/// What a picture's status says of the running test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, TS)]
pub(crate) struct TestStatus {
    /// The number of the question that the picture shows.
    pub question: Option<u64>,
}

/// What a person at a board or a terminal asks of the running test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TestRequest {
    Answer { question: u64, yes: bool },
    Abort,
}

/// Follows what one screen shows of a test, and what is pressed there.
#[derive(Debug, Default)]
pub(crate) struct TestInput {
    shown: Option<TestStatus>,
    /// When the question appeared, or the last press since.
    pause_began: Option<Instant>,
    /// The presses of an abort so far, and when the last one was.
    abort_presses: Option<(u8, Instant)>,
}

impl TestInput {
    /// Notes what the screen shows from `now` on, and returns whether that is a new question.
    pub fn show(&mut self, test: Option<TestStatus>, now: Instant) -> bool {
        let before = self.question();
        self.shown = test;
        let is_new = self.question().is_some() && self.question() != before;
        if is_new {
            self.pause_began = Some(now);
        }
        is_new
    }

    pub fn shows_test(&self) -> bool {
        self.shown.is_some()
    }

    fn question(&self) -> Option<u64> {
        self.shown?.question
    }

    /// Takes a press that neither answers nor aborts.
    pub fn press_other(&mut self, now: Instant) {
        (self.pause_began, self.abort_presses) = (Some(now), None);
    }

    /// Takes a press of yes or no.
    pub fn press_answer(&mut self, yes: bool, now: Instant) -> Option<TestRequest> {
        let has_paused = self.pause_began.is_some_and(|began| now - began >= PAUSE);
        self.press_other(now);
        let question = self.question().filter(|_| has_paused)?;
        Some(TestRequest::Answer { question, yes })
    }

    /// Takes one of the `needed` presses of an abort.
    pub fn press_abort(&mut self, needed: u8, now: Instant) -> Option<TestRequest> {
        let earlier = (self.abort_presses).filter(|&(_, last)| now - last <= SUCCESSION);
        let presses = earlier.map_or(0, |(presses, _)| presses) + 1;
        self.press_other(now);
        self.shown?;
        self.abort_presses = (presses < needed).then_some((presses, now));
        (presses >= needed).then_some(TestRequest::Abort)
    }

    /// Takes a board's input: left is no, right is yes, and back aborts. Returns the input if it keeps its usual
    /// meaning, or else the request that it makes, if any.
    pub fn press_button(&mut self, input: Input, now: Instant) -> ButtonMeaning {
        let request = match input {
            Input::Turn(by) if self.question().is_some() => {
                let answer = self.press_answer(by > 0, now);
                return answer.map_or(ButtonMeaning::Ignored, ButtonMeaning::Test);
            }
            Input::Back => self.press_abort(BOARD_ABORT_PRESSES, now),
            Input::Buttons(0) => None,
            _ => {
                self.press_other(now);
                None
            }
        };
        request.map_or(ButtonMeaning::Usual, ButtonMeaning::Test)
    }
}

/// What a press of a board's button means at present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ButtonMeaning {
    /// What it means without a test.
    Usual,
    /// Nothing: it would have answered, but came too soon.
    Ignored,
    Test(TestRequest),
}

#[cfg(test)]
mod tests {
    use super::ButtonMeaning::{Ignored, Test, Usual};
    use super::*;

    fn asking(question: Option<u64>) -> Option<TestStatus> {
        Some(TestStatus { question })
    }

    #[test]
    fn only_a_press_after_a_pause_with_the_question_on_show_answers() {
        let (mut input, start) = (TestInput::default(), Instant::now());
        let answer = |question, yes| Test(TestRequest::Answer { question, yes });
        for (millis, question, press, meaning) in [
            (0, None, Input::Turn(1), Usual),
            // The question has only just appeared, and then a player goes on steering.
            (5000, Some(1), Input::Turn(1), Ignored),
            (5600, Some(1), Input::Buttons(2), Usual),
            (6200, Some(1), Input::Turn(-1), Ignored),
            (6900, Some(1), Input::Buttons(0), Usual),
            (7000, Some(1), Input::Turn(1), answer(1, true)),
            // A second press, however late, meets the next question.
            (9000, Some(2), Input::Turn(1), Ignored),
            (9800, Some(2), Input::Turn(-1), answer(2, false)),
        ] {
            let now = start + Duration::from_millis(millis);
            input.show(asking(question), now);
            assert_eq!(input.press_button(press, now), meaning, "at {millis} ms");
        }
    }

    #[test]
    fn three_quick_presses_of_back_abort_and_a_visit_to_the_alarm_list_does_not() {
        let aborts = |test, times: &[u64]| {
            let (mut input, start) = (TestInput::default(), Instant::now());
            input.show(test, start);
            let mut times = times.iter().map(|&at| start + Duration::from_millis(at));
            times.any(|now| input.press_button(Input::Back, now) == Test(TestRequest::Abort))
        };
        assert!(aborts(asking(None), &[0, 300, 600]));
        assert!(aborts(asking(Some(1)), &[0, 2000, 2300, 2600]));
        assert!(!aborts(asking(None), &[0, 300, 2000, 2300, 4000]));
        assert!(!aborts(None, &[0, 300, 600]));
    }
}
