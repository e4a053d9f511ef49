//! Polls simulated instruments on virtual time.

use std::collections::VecDeque;

use super::*;
use crate::input::decoders::Fit;

/// What an instrument sends: pieces, each after a wait in milliseconds.
type Reply = Vec<(u64, String)>;

const READINGS: [(&str, &str); 3] = [("V?", "12.0"), ("A?", "0.5"), ("W?", "6")];

fn reading(query: &str) -> &'static str {
    READINGS.iter().find(|it| it.0 == query).unwrap().1
}

fn at_once(text: impl Into<String>) -> Reply {
    vec![(3, text.into())]
}

fn plain(query: &str) -> Reply {
    at_once(format!("{}\r\n", reading(query)))
}

fn poll_of(queries: usize, every: u64, timeout: u64) -> Poll {
    let query = |(send, _): &(&str, &str)| Query {
        send: format!("{send}\n").into(),
        name: Some(send.to_lowercase()),
        pattern: None,
    };
    Poll {
        queries: READINGS[..queries].iter().map(query).collect(),
        every: Duration::from_millis(every),
        timeout: Duration::from_millis(timeout),
        terminator: None,
        answer_gap: None,
    }
}

fn pattern(text: &str) -> Option<Pattern> {
    Some(Pattern(regex::Regex::new(text).unwrap()))
}

/// Takes any line that ends in a number for a reading, as the text formats take `VOLT 12`.
fn judge(text: &[u8], query: &Query) -> Fit {
    let fits = |line: &&str| match &query.pattern {
        Some(Pattern(regex)) => regex.is_match(line),
        None => line.rsplit(' ').next().unwrap().parse::<f64>().is_ok(),
    };
    match str::from_utf8(text).unwrap().lines().filter(fits).count() {
        0 => Fit::None,
        1 => Fit::Reading,
        _ => Fit::Ambiguous,
    }
}

struct Run {
    poller: Poller,
    /// For each query, when it was sent and the readings that it got.
    asked: Vec<Vec<Moment>>,
    readings: Vec<Vec<String>>,
}

impl Run {
    /// Polls for `seconds`. The instrument handles one line at a time, in order. `commands` are the
    /// times at which `VOLT 9` is sent.
    fn new(
        poll: Poll,
        seconds: u64,
        commands: &[u64],
        mut instrument: impl FnMut(&str) -> Reply,
    ) -> Self {
        let mut now = Moment::START;
        let mut asked = vec![Vec::new(); poll.queries.len()];
        let mut readings = vec![Vec::new(); poll.queries.len()];
        let mut poller = Poller::new(poll.clone(), false, now);
        let mut commands: VecDeque<_> =
            commands.iter().map(|&at| Moment::from_millis(at)).collect();
        let mut coming = VecDeque::<(Moment, String)>::new();
        while now < Moment::from_millis(1000 * seconds) {
            let mut sent = Vec::new();
            if commands.pop_front_if(|at| *at <= now).is_some() {
                poller.command_sent(b"VOLT 9\n");
                sent.push("VOLT 9".to_owned());
            }
            let mut bytes = String::new();
            while let Some((_, piece)) = coming.pop_front_if(|(at, _)| *at <= now) {
                bytes += &piece;
            }
            poller.receive(bytes.as_bytes(), now, &mut judge);
            if let Some(send) = poller.next_query(now) {
                asked[poll.queries.iter().position(|it| it.send == send).unwrap()].push(now);
                sent.push(str::from_utf8(send).unwrap().trim().to_owned());
            }
            for (wait, piece) in sent.iter().flat_map(|line| instrument(line)) {
                let free = coming.back().map_or(now, |(at, _)| *at);
                coming.push_back((free + Duration::from_millis(wait), piece));
            }
            for received in poller.take_received() {
                if let Received::Answer(Answer { query, text, .. }) = received
                    && judge(&text, &poll.queries[query]) != Fit::None
                {
                    readings[query].push(String::from_utf8(text).unwrap());
                }
            }
            let events = [coming.front().map(|it| it.0), commands.front().copied()];
            assert!(poller.deadline() > now, "it would spin at {now:?}");
            now = events
                .into_iter()
                .flatten()
                .fold(poller.deadline(), Moment::min);
        }
        Self {
            poller,
            asked,
            readings,
        }
    }

    /// Returns how many readings each query got, after checking that all are its own.
    #[track_caller]
    fn counts(&self, case: impl std::fmt::Debug) -> Vec<usize> {
        for (got, (query, own)) in self.readings.iter().zip(READINGS) {
            let wrong = got.iter().find(|text| *text != own);
            assert_eq!(wrong, None, "{query} in {case:?}");
        }
        self.readings.iter().map(Vec::len).collect()
    }

    fn trouble(&self) -> String {
        self.poller.trouble(true).unwrap_or_default()
    }
}

#[test]
fn chatter_and_padding_cost_no_reading_and_do_not_change_the_pace() {
    let habits: [&[(u64, &str)]; 9] = [
        &[(3, "@\n")],
        &[(3, "OK\r"), (80, "@\r")],
        &[(3, "@\r\n"), (10, "=>\r\n")],
        &[(3, "@\r\n"), (60, "DONE\r\n")],
        &[(3, "%\r\n@\r\nSCPI> ")],
        &[(1, "%\r\n"), (9, "@\r\n"), (40, "PSU1> ")],
        &[(3, "@\r\n>")],
        &[(3, "@\n\0\0\0")],
        &[(3, "\0\x13@\0\r\n\x11")],
    ];
    for habit in habits {
        let run = Run::new(poll_of(2, 500, 300), 10, &[], |query| {
            let fill = |text: &str| text.replace('@', reading(query)).replace('%', query);
            habit
                .iter()
                .map(|&(wait, text)| (wait, fill(text)))
                .collect()
        });
        let asked: Vec<_> = run.asked.iter().map(Vec::len).collect();
        assert_eq!(
            (run.counts(habit), asked),
            (vec![20, 20], vec![20, 20]),
            "{habit:?}"
        );
        assert_eq!(run.trouble(), "");
    }
}

#[test]
fn of_two_lines_that_could_be_the_answer_neither_is_read_until_a_pattern_settles_it() {
    for (queries, gap) in [(1, 0), (1, 700), (2, 10), (2, 200), (3, 700)] {
        let instrument =
            |query: &str| vec![(3, "0\r".into()), (gap, format!("{}\r", reading(query)))];
        let run = Run::new(poll_of(queries, 1000, 1000), 30, &[], instrument);
        assert_eq!(run.counts(gap), vec![0; queries]);
        assert!(run.trouble().contains("`pattern`"), "{}", run.trouble());

        let mut poll = poll_of(queries, 1000, 1000);
        for query in &mut poll.queries {
            query.pattern = pattern(r"\.|6");
        }
        let run = Run::new(poll, 30, &[], instrument);
        assert!(run.counts(gap).iter().all(|&count| count > 10));
    }
}

#[test]
fn an_ambiguous_query_costs_only_its_own_channel() {
    let run = Run::new(poll_of(2, 500, 300), 10, &[], |query| match query {
        "V?" => vec![(3, "0\n".into()), (200, "12.0\n".into())],
        _ => plain(query),
    });
    assert!(matches!(run.counts(())[..], [0, (15..)]));
    assert!(
        run.trouble()
            .starts_with(r#"two lines could be the answer to "V?\n""#)
    );
}

#[test]
fn a_terminator_ends_an_answer_of_several_lines() {
    let poll = Poll {
        terminator: Some(";FF".into()),
        ..poll_of(2, 500, 300)
    };
    let run = Run::new(poll, 10, &[], |query| match query {
        "V?" => vec![(3, "V?\r\n12.0\r\n;F".into()), (3, "F".into())],
        _ => at_once("0\n0.5;FF"),
    });
    assert!(matches!(run.counts(())[..], [(15..), 0]));
}

#[test]
fn polling_goes_on_after_a_command_whether_or_not_it_has_a_reply() {
    let replies = [
        vec![],
        at_once("OK\n"),
        at_once("9\n"),
        vec![(150, "9\n".into())],
    ];
    for (reply, queries) in replies.iter().flat_map(|it| [(it, 1), (it, 2)]) {
        for time in 1000..1100 {
            let run = Run::new(poll_of(queries, 100, 1000), 3, &[time], |line| match line {
                "VOLT 9" => reply.clone(),
                query => plain(query),
            });
            assert!(run.counts((reply, time)).iter().all(|&count| count > 20));
            let pauses = run.asked[0][2..].windows(2).map(|pair| pair[1] - pair[0]);
            assert!(
                pauses.max().unwrap() < Duration::from_millis(250),
                "{reply:?} at {time}"
            );
        }
    }
}

#[test]
fn a_pause_ends_the_answers_of_an_instrument_that_sends_no_line_end() {
    let instrument = |query: &str| {
        let bytes = reading(query).chars();
        bytes.map(|byte| (10, byte.to_string())).collect()
    };
    let mut poll = poll_of(2, 500, 300);
    assert_eq!(
        Run::new(poll.clone(), 10, &[], instrument).counts(()),
        [19, 20]
    );
    for query in &mut poll.queries {
        query.send.pop();
    }
    assert_eq!(Run::new(poll, 10, &[], instrument).counts(()), [20, 20]);
}

#[test]
fn a_pause_within_a_line_does_not_end_it() {
    for first_pause in [200, 350] {
        let mut pause = first_pause;
        let run = Run::new(poll_of(2, 1000, 300), 10, &[], |query| {
            let (start, end) = reading(query).split_at(1);
            vec![
                (3, start.into()),
                (std::mem::replace(&mut pause, 200), format!("{end}\n")),
            ]
        });
        assert!(run.counts(first_pause).iter().all(|&count| count >= 8));
    }
}

#[test]
fn a_query_that_gives_no_reading_does_not_silence_the_others() {
    for (reply, at_least) in [
        ("", 15),
        ("-113,\"Undefined header\"\n", 58),
        ("WAIT\n", 55),
    ] {
        let run = Run::new(poll_of(2, 500, 100), 30, &[], |query| match query {
            "V?" => at_once(reply),
            _ => plain(query),
        });
        let count = run.counts(reply)[1];
        assert!(count >= at_least, "{count} with {reply:?}");
        assert!(run.trouble().starts_with(r#"no answer to "V?\n" in 100ms"#));
    }
}

#[test]
fn answers_that_name_themselves_are_all_read_but_a_cut_one() {
    let mut poll = poll_of(1, 500, 100);
    poll.queries[0].name = None;
    let mut poller = Poller::new(poll, true, Moment::START);
    poller.receive(b"d:1", Moment::START, &mut judge);
    poller.next_query(Moment::START);
    poller.receive(b"5\na:1\nb:2\n", Moment::START, &mut judge);
    let answer = |text: &str| {
        Received::Answer(Answer {
            query: 0,
            text: text.into(),
            arrived: Moment::START,
        })
    };
    assert_eq!(poller.take_received(), [answer("a:1"), answer("b:2")]);
}

#[test]
fn the_tail_of_an_unasked_line_is_not_an_answer() {
    let run = Run::new(poll_of(1, 500, 100), 5, &[], {
        let mut tail = "";
        move |_| {
            vec![
                (3, format!("{}12.0\n", std::mem::replace(&mut tail, "00\n"))),
                (490, "15".into()),
            ]
        }
    });
    assert_eq!(run.counts(()), [10]);
}

#[test]
fn an_endless_answer_is_dropped_and_named() {
    let run = Run::new(poll_of(1, 500, 100), 2, &[], |_| {
        at_once("x".repeat(100_000))
    });
    assert_eq!(run.counts(()), [0]);
    assert!(run.trouble().ends_with("the terminator and the baud rate"));
}

/// Each instrument has some habits, is always slow at some queries, ignores some, loses an answer
/// now and then, and stalls once.
#[test]
fn no_instrument_gets_a_value_onto_another_channel_or_is_asked_too_often() {
    let mut total = 0;
    for seed in 0..1000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let slow = random.u64(101..2000);
        let delays = [
            None,
            Some(3),
            Some(3),
            Some(3),
            Some(40),
            Some(40),
            Some(slow),
        ];
        let delays = [(); 3].map(|()| random.choice(delays).unwrap());
        let echoes = random.bool();
        let before = random.choice(["", "", "OK\r\n", "BUSY\r", "\0\0"]).unwrap();
        let after = ["", "", "=>\r\n", "SCPI> ", "\0\0\0", "READY\n", "0\r\n"];
        let after = random.choice(after).unwrap();
        let reply_to_command = random.choice(["", "OK\n", "9\n"]).unwrap();
        let commands = [random.u64(0..20_000), random.u64(20_000..40_000)];
        let (stall_at, lose_at) = (random.usize(0..60), random.usize(60..200));
        // Nothing can tell a number that replies to a command from an answer that is lost just then.
        let lose_at = if reply_to_command == "9\n" {
            0
        } else {
            lose_at
        };
        let every = random.choice([50, 200, 1000]).unwrap();
        let mut step = 0;
        let run = Run::new(poll_of(3, every, 100), 60, &commands, |line| {
            let mut reply = Reply::from_iter(echoes.then(|| (1, format!("{line}\r\n"))));
            let Some(query) = READINGS.iter().position(|it| it.0 == line) else {
                reply.push((3, reply_to_command.into()));
                return reply;
            };
            step += 1;
            reply.push((1, before.into()));
            if let Some(delay) = delays[query].filter(|_| step != lose_at) {
                let stall = if step == stall_at { 3000 } else { 0 };
                reply.push((delay + stall, format!("{}\r\n", reading(line))));
                reply.push((2, after.into()));
            }
            reply
        });
        total += run.counts(seed).iter().sum::<usize>();
        let most = 60_000 / every as usize + 1;
        assert!(
            run.asked.iter().all(|times| times.len() <= most),
            "seed {seed}"
        );
    }
    assert!(total > 100_000, "only {total} answers were read");
}
