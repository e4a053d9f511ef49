use std::collections::VecDeque;
use std::time::Duration;

use proptest::prelude::*;

use super::register::WordOrder;
use super::request::Exception;
use super::*;
use crate::base::clock::Moment;
use crate::decode::Label;
use crate::decode::raw::{Scaling, Type};

const EVERY: Duration = Duration::from_millis(100);
const TIMEOUT: Duration = Duration::from_millis(500);

fn holding(device: u8, start: u16, kind: Type) -> Register {
    let count = kind.bytes() as u16 / 2;
    Register {
        span: Span {
            device,
            area: Area::Holding,
            start,
            count,
        },
        kind,
        order: WordOrder::Abcd,
        scaling: Scaling::NONE,
    }
}

fn plan(registers: impl IntoIterator<Item = Register>) -> Vec<Block> {
    let entry = |register| ReadEntry {
        register,
        label: Label::default(),
    };
    Block::plan(registers.into_iter().map(entry).collect())
}

#[test]
fn neighbours_share_a_request_up_to_the_limit_and_a_gap_is_never_read() {
    let floats = (0..70).map(|index| holding(1, 2 * index, Type::F32));
    let others = [
        holding(1, 141, Type::U16),
        holding(2, 142, Type::U16),
        holding(1, 0, Type::U16),
    ];
    let spans: Vec<_> = plan(floats.chain(others))
        .iter()
        .map(|block| block.span.to_string())
        .collect();
    assert_eq!(
        spans,
        [
            "device 1, holding 0 to 123",
            "device 1, holding 124 to 139",
            "device 1, holding 141",
            "device 2, holding 142"
        ]
    );
}

#[test]
fn each_order_is_read_and_written_as_its_letters_say() {
    use WordOrder::*;
    for (order, bytes) in [
        (Abcd, b"ABCD"),
        (Cdab, b"CDAB"),
        (Badc, b"BADC"),
        (Dcba, b"DCBA"),
    ] {
        let register = Register {
            order,
            ..holding(1, 0, Type::U32)
        };
        let value = u32::from_be_bytes(*b"ABCD").into();
        assert_eq!(register.read(register.span, bytes), value);
        assert_eq!(register.write(value).unwrap(), bytes);
    }
}

#[test]
fn an_answer_is_found_behind_an_echo_and_no_damaged_one_is() {
    let mut request = Request::new(Protocol::Rtu);
    request.read(holding(1, 0, Type::U16).span).unwrap();
    assert_eq!(request.bytes(), b"\x01\x03\x00\x00\x00\x01\x84\x0A");
    let answer = *b"\x01\x03\x02\x00\x01\x79\x84";
    let heard = [request.bytes(), b"\0", &answer].concat();
    assert_eq!(request.answer_in(&heard), Some(Ok(&[0, 1][..])));
    assert_eq!(
        request.answer_in(b"\x01\x83\x02\xC0\xF1"),
        Some(Err(Exception(2)))
    );
    for bit in 0..8 * answer.len() {
        let mut damaged = answer;
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(request.answer_in(&damaged), None);
    }
}

#[test]
fn on_a_line_that_echoes_a_write_needs_a_second_copy() {
    let mut request = Request::new(Protocol::Rtu);
    let register = holding(1, 0, Type::U16);
    let message = register.write_message(3.0).unwrap();
    for line_echoes in [false, true] {
        request.read(register.span).unwrap();
        let heard = request.bytes().repeat(line_echoes.into());
        request.learn_echo(&heard);
        assert!(request.after_echo(&heard).is_empty());

        request.write(&message, false).unwrap();
        let copy = request.bytes().to_vec();
        request.learn_echo(&copy);
        assert_eq!(request.answer_in(&copy).is_some(), !line_echoes);
        assert!(matches!(request.answer_in(&copy.repeat(2)), Some(Ok(_))));
    }
    let refused = [request.bytes(), b"\x01\x86\x02\xC3\xA1"].concat();
    assert_eq!(request.answer_in(&refused), Some(Err(Exception(2))));
}

#[test]
fn a_wrong_id_is_named() {
    let mut request = Request::new(Protocol::Tcp);
    request.read(holding(1, 0, Type::U16).span).unwrap();
    let own = request.bytes()[1];
    let answer = |transaction, unit| [0, transaction, 0, 0, 0, 5, unit, 3, 2, 0, 7];
    assert_eq!(request.answer_in(&answer(own, 1)), Some(Ok(&[0, 7][..])));
    for (heard, mismatch) in [
        (answer(own, 255), Mismatch::Unit(255)),
        (answer(0, 1), Mismatch::Transaction),
    ] {
        assert_eq!(request.answer_in(&heard), None);
        assert_eq!(request.mismatch_in(&heard), Some(mismatch));
    }

    let mut request = Request::new(Protocol::Rtu);
    request.read(holding(2, 0, Type::U16).span).unwrap();
    let mismatch = |heard| request.mismatch_in(heard);
    assert_eq!(
        mismatch(b"\x01\x03\x02\x00\x01\x79\x84"),
        Some(Mismatch::Unit(1))
    );
    assert_eq!(mismatch(b"\x01\x03\x02\x00\x01\x79\x85"), None);
}

#[test]
fn a_busy_device_is_asked_again_soon_and_then_at_its_usual_pace() {
    let blocks = plan([holding(1, 0, Type::U16)]);
    let every = Duration::from_secs(1);
    let mut schedule = Schedule::new(&blocks, every, TIMEOUT, Protocol::Rtu, Moment::START);
    let asked = [6, 5, 6, 6, 6, 6, 6].map(|code| {
        let (turn, now) = schedule.next().unwrap();
        assert!(schedule.is_believed(turn, now));
        assert!(!schedule.answered(turn, Some(Exception(code)), now));
        now
    });
    assert_eq!(
        asked,
        [0, 25, 100, 300, 900, 1000, 2000].map(Moment::from_millis)
    );
    assert_eq!(schedule.failures().count(), 1);
    assert!(schedule.answered(0, None, Moment::from_millis(3000)));
    assert_eq!(schedule.failures().count(), 0);
}

#[test]
fn devices_that_a_gateway_cannot_reach_leave_most_of_the_line_to_one_that_answers() {
    let blocks = plan((1..5).map(|device| holding(device, 0, Type::U16)));
    let mut now = Moment::START;
    let mut schedule = Schedule::new(&blocks, EVERY, TIMEOUT, Protocol::Tcp, now);
    let (mut reads, mut faults) = (0, Vec::new());
    while now < Moment::from_millis(60_000) {
        let (turn, start) = schedule.next().unwrap();
        now = now.max(start);
        let device = schedule.block(turn).span.device;
        if device == 1 {
            reads +=
                u32::from(schedule.is_believed(turn, now) && schedule.answered(turn, None, now));
        } else {
            now = now + 3 * EVERY;
            let is_fault = schedule.unreachable(turn, Exception(11), now);
            faults.extend((device == 2).then_some(is_fault));
        }
    }
    assert!(reads > 480, "{reads} of 600");
    assert_eq!(faults[..3], [false, true, true]);
}

/// Polls an RTU bus for a minute. Each device answers its requests in turn, after `delay`, or never.
/// Gives the times at which each believed answer came, what was asked, and what it really answered.
fn poll(
    blocks: &[Block],
    mut delay: impl FnMut(Span) -> Option<Duration>,
) -> Vec<(Moment, Span, Span)> {
    let mut now = Moment::START;
    let mut schedule = Schedule::new(blocks, EVERY, TIMEOUT, Protocol::Rtu, now);
    let (mut coming, mut believed) = (VecDeque::<(Moment, Span)>::new(), Vec::new());
    while now < Moment::from_millis(60_000) {
        let (turn, start) = schedule.next().unwrap();
        now = now.max(start);
        if coming.front().is_some_and(|(at, _)| *at <= now) {
            coming.retain(|(at, _)| *at > now);
            schedule.heard_stray(now);
            continue;
        }
        let asked = schedule.block(turn).span;
        let free = coming.back().map_or(now, |(at, _)| *at);
        coming.extend(delay(asked).map(|delay| (free + delay, asked)));
        match coming.pop_front_if(|(at, _)| *at <= now + TIMEOUT) {
            Some((at, answered)) => {
                now = at;
                if schedule.is_believed(turn, now) {
                    schedule.answered(turn, None, now);
                    believed.push((now, asked, answered));
                }
            }
            None => {
                now = now + TIMEOUT;
                schedule.missed(turn, Failure::Silence, now);
            }
        }
    }
    believed
}

#[test]
fn silent_devices_leave_most_of_the_line_to_one_that_answers() {
    let dead =
        (2..6).flat_map(|device| (0..5).map(move |index| holding(device, 10 * index, Type::U16)));
    let blocks = plan(dead.chain([holding(1, 0, Type::U16)]));
    let believed = poll(&blocks, |span| {
        (span.device == 1).then_some(Duration::from_millis(5))
    });
    assert!(believed.len() > 420, "{} of 600", believed.len());
    let longest_gap = believed.windows(2).map(|pair| pair[1].0 - pair[0].0).max();
    assert!(
        longest_gap.unwrap() <= TIMEOUT + 2 * EVERY,
        "{longest_gap:?}"
    );
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_late_answer_is_never_taken_for_another_blocks(stall in 501..4000_u64, one_in in 2..40_usize, phase in 0..40_usize) {
        let blocks = plan([0, 10, 20].map(|start| holding(1, start, Type::U16)));
        let mut count = phase;
        let believed = poll(&blocks, |_| {
            count += 1;
            Some(Duration::from_millis(if count % (10 * one_in) == 0 { stall } else { 5 }))
        });
        prop_assert!(believed.len() > 50);
        prop_assert!(believed.iter().all(|(_, asked, answered)| asked == answered));
    }
}
