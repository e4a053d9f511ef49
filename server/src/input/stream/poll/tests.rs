use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use super::*;

/// A poller whose queries are text.
struct Poller(super::Poller);

impl Poller {
    fn new(poll: Poll, mid_stream: bool, now: Moment) -> Self {
        Self(super::Poller::new(poll, mid_stream, now))
    }

    fn next_query(&mut self, now: Moment) -> Option<&str> {
        self.0
            .next_query(now)
            .map(|send| str::from_utf8(send).unwrap())
    }
}

impl Deref for Poller {
    type Target = super::Poller;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Poller {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

const fn at(millis: u64) -> Moment {
    Moment::from_millis(millis)
}

fn poll_of(sends: &[&str]) -> Poll {
    let query = |send: &&str| Query {
        send: format!("{send}\n").into(),
        name: Some(send.to_lowercase()),
        pattern: None,
    };
    Poll {
        queries: sends.iter().map(query).collect(),
        every: Duration::from_millis(500),
        timeout: Duration::from_millis(100),
        terminator: None,
    }
}

fn two_queries() -> Poller {
    Poller::new(poll_of(&["V?", "A?"]), false, at(0))
}

fn answer(query: usize, text: &str) -> Received {
    Received::Answer(query, text.into())
}

fn stray(text: &str) -> Received {
    Received::Stray(text.into())
}

#[test]
fn queries_go_in_turn_and_rounds_keep_their_pace() {
    let mut poller = two_queries();
    assert_eq!(poller.next_query(at(0)), Some("V?\n"));
    assert_eq!(poller.next_query(at(5)), None);
    assert_eq!(poller.receive(b"12", at(10)), []);
    assert_eq!(poller.receive(b".5\r", at(11)), [answer(0, "12.5")]);
    assert_eq!(poller.next_query(at(11)), Some("A?\n"));
    assert_eq!(poller.receive(b"\n0.2\r\n", at(20)), [answer(1, "0.2")]);
    assert_eq!(poller.deadline(), at(500));
    assert_eq!(poller.next_query(at(499)), None);
    assert_eq!(poller.next_query(at(500)), Some("V?\n"));
}

#[test]
fn a_late_answer_is_not_taken_for_the_next_query() {
    let mut poller = two_queries();
    poller.next_query(at(0));
    assert_eq!(poller.next_query(at(100)), Some("A?\n"));
    assert!(
        poller
            .trouble(true)
            .unwrap()
            .starts_with(r#"no answer to "V?\n" in 100ms"#)
    );
    assert_eq!(poller.receive(b"12.5\n", at(150)), [stray("12.5")]);
    assert_eq!(poller.next_query(at(200)), None);
    assert_eq!(poller.receive(b"0.2\n", at(210)), [stray("0.2")]);
    assert_eq!(poller.next_query(at(210)), Some("A?\n"));
    assert_eq!(poller.receive(b"0.3\n", at(220)), [answer(1, "0.3")]);
    poller.next_query(at(500));
    assert_eq!(poller.receive(b"12.6\n", at(510)), [answer(0, "12.6")]);
    assert_eq!(poller.trouble(true), None);
}

#[test]
fn a_query_that_is_never_answered_does_not_silence_the_others() {
    let mut poller = two_queries();
    poller.next_query(at(0));
    poller.next_query(at(100));
    assert_eq!(poller.receive(b"0.2\n", at(110)), [stray("0.2")]);
    assert_eq!(poller.next_query(poller.deadline()), Some("A?\n"));
    assert_eq!(poller.receive(b"0.3\n", at(330)), [stray("0.3")]);
    assert_eq!(poller.next_query(at(550)), Some("A?\n"));
    assert_eq!(poller.receive(b"0.4\n", at(560)), [answer(1, "0.4")]);
}

#[test]
fn the_reply_to_a_command_is_not_taken_for_an_answer() {
    let mut poller = two_queries();
    poller.expect_answer(at(0));
    poller.next_query(at(0));
    assert_eq!(
        poller.receive(b"0\n12.5\n", at(10)),
        [stray("0"), stray("12.5")]
    );
    assert_eq!(poller.next_query(at(10)), Some("V?\n"));
}

#[test]
fn the_tail_of_an_unasked_line_is_not_an_answer() {
    let mut poller = two_queries();
    poller.receive(b"15", at(0));
    poller.next_query(at(0));
    assert_eq!(poller.receive(b"00\n", at(1)), [stray("1500")]);
}

#[test]
fn a_terminator_ends_an_answer_and_an_echo_is_passed_over() {
    let mut poll = poll_of(&["V?"]);
    poll.terminator = Some(";FF".into());
    let mut poller = Poller::new(poll, false, at(0));
    poller.next_query(at(0));
    assert_eq!(poller.receive(b"V?;FF1\n2;F", at(1)), []);
    assert_eq!(poller.receive(b"F", at(2)), [answer(0, "1\n2")]);
}

#[test]
fn answers_that_name_themselves_are_all_read_but_a_cut_one() {
    let mut poll = poll_of(&["read"]);
    poll.queries[0].name = None;
    let mut poller = Poller::new(poll, true, at(0));
    poller.next_query(at(0));
    assert_eq!(
        poller.receive(b"d:15\na:1\nb:2\n", at(1)),
        [answer(0, "a:1"), answer(0, "b:2")]
    );
}

#[test]
fn an_endless_answer_is_dropped_and_named() {
    let mut poller = two_queries();
    poller.next_query(at(0));
    assert_eq!(poller.receive(&[b'7'; 200_000], at(50)), []);
    poller.next_query(at(100));
    assert!(
        poller
            .trouble(true)
            .unwrap()
            .ends_with("the terminator and the baud rate")
    );
    assert!(poller.trouble(false).unwrap().ends_with("the terminator"));
    assert_eq!(poller.receive(b"\n", at(110)), []);
}

/// Each instrument answers in order, with its query as the answer. It is always slow at some
/// queries, ignores some, and stalls once.
#[test]
fn no_instrument_gets_an_answer_onto_the_wrong_query() {
    let mut believed = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let slow = random.u64(101..2000);
        let delays = [(); 3].map(|()| {
            random
                .choice([None, Some(3), Some(40), Some(slow)])
                .unwrap()
        });
        let stall_at = random.usize(0..60);
        let mut poller = Poller::new(poll_of(&["0?", "1?", "2?"]), false, at(0));
        let mut coming: VecDeque<(Moment, usize)> = VecDeque::new();
        let mut now = at(0);
        for step in 0..200 {
            if let Some(send) = poller.next_query(now) {
                let query = usize::from(send.as_bytes()[0] - b'0');
                let free = coming.back().map_or(now, |&(time, _)| time.max(now));
                let stall = if step == stall_at { 3000 } else { 0 };
                if let Some(delay) = delays[query] {
                    coming.push_back((free + Duration::from_millis(delay + stall), query));
                }
            }
            now = poller.deadline();
            if let Some((time, query)) = coming.pop_front_if(|(time, _)| *time <= now) {
                now = time;
                if let [Received::Answer(taken_for, _)] =
                    poller.receive(format!("{query}\n").as_bytes(), now)[..]
                {
                    assert_eq!(taken_for, query, "seed {seed}, step {step}");
                    believed += 1;
                }
            }
        }
    }
    assert!(believed > 5000, "only {believed} answers were believed");
}
