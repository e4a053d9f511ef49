extern crate std;

use std::vec::Vec;

use proptest::prelude::*;

use super::*;
use crate::Grid;
use crate::frame::{Frame, RED, TEXT};
use crate::wire::{self, Header, Receiver};

fn unpack(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut unpacker = Unpacker::new();
    bytes
        .iter()
        .filter_map(|&byte| unpacker.push(byte).map(<[u8]>::to_vec))
        .collect()
}

fn lettered(letter: u8) -> Frame {
    let mut frame = Frame::EMPTY;
    frame.codes[0] = letter;
    frame
}

fn tell(sender: &mut FrameSender, message: BoardMessage) {
    let events: Vec<_> = message
        .packet(Grid::FULL)
        .into_iter()
        .filter_map(|byte| sender.receive(byte))
        .collect();
    assert_eq!(events, [BoardEvent::Answered]);
}

fn next(sender: &mut FrameSender, now: u64) -> Option<Vec<u8>> {
    Some(unpack(&sender.poll(now)?).remove(0))
}

/// A sender and a receiver that both hold frame 101.
fn in_step() -> (FrameSender, Receiver) {
    let (mut sender, mut receiver) = (FrameSender::new(100), Receiver::new());
    sender.show(Header::default(), &lettered(b'a'), 0);
    assert_eq!(
        DaemonMessage::parse(&next(&mut sender, 0).unwrap()),
        Ok(DaemonMessage::Query(100))
    );
    tell(
        &mut sender,
        BoardMessage::Missed {
            asked: 100,
            held: None,
        },
    );
    assert_eq!(
        receiver
            .apply(&next(&mut sender, 0).unwrap())
            .unwrap()
            .number,
        101
    );
    tell(&mut sender, BoardMessage::Confirm(101));
    (sender, receiver)
}

#[test]
fn a_small_board_asks_for_its_size_in_each_answer_and_the_answers_read_as_before() {
    let small = crate::Grid::new(30, 16).unwrap();
    let missed = |held| BoardMessage::Missed { asked: 7, held };
    for up in [
        BoardMessage::Hello,
        BoardMessage::Confirm(7),
        missed(None),
        missed(Some(6)),
    ] {
        let (mut sender, mut unpacker) = (FrameSender::new(7), Unpacker::new());
        for grid in [small, crate::Grid::FULL] {
            let mut read = None;
            for byte in up.packet(grid) {
                sender.receive(byte);
                read = unpacker
                    .push(byte)
                    .map(|bytes| BoardMessage::parse(bytes).map(|(message, _)| message));
            }
            assert_eq!((sender.grid(), read), (grid, Some(Ok(up))));
        }
    }
}

#[test]
fn a_packet_has_these_bytes() {
    assert_eq!(
        DaemonMessage::Heartbeat(7).packet(),
        [
            0x0, 0x4, 0x1, 0x2, 0x7, 0x1, 0x1, 0x5, 0xdf, 0x19, 0x89, 0x9d, 0x0
        ]
    );
}

#[test]
fn a_message_of_any_length_comes_through() {
    for length in (1..520).chain([wire::MAX_MESSAGE]) {
        let message = [0x55].repeat(length);
        assert_eq!(unpack(&packet::pack::<MAX_PACKET>(&message)), [message]);
    }
}

#[test]
fn each_message_has_these_bytes_and_reads_back() {
    let cases: [(BoardMessage, &[u8]); 8] = [
        (BoardMessage::Hello, &[1, 0x80]),
        (BoardMessage::Confirm(258), &[1, 0x81, 2, 1, 0, 0]),
        (
            BoardMessage::Missed {
                asked: 3,
                held: None,
            },
            &[1, 0x82, 3, 0, 0, 0],
        ),
        (
            BoardMessage::Missed {
                asked: 3,
                held: Some(2),
            },
            &[1, 0x82, 3, 0, 0, 0, 2, 0, 0, 0],
        ),
        (BoardMessage::Input(Input::Buttons(9)), &[1, 0x83, 9]),
        (BoardMessage::Input(Input::Turn(-1)), &[1, 0x84, 0xff]),
        (
            BoardMessage::Input(Input::Acknowledge(5)),
            &[1, 0x85, 5, 0, 0, 0],
        ),
        (BoardMessage::Input(Input::Back), &[1, 0x86]),
    ];
    for (message, bytes) in cases {
        assert_eq!(unpack(&message.packet(Grid::FULL)), [bytes]);
        assert_eq!(BoardMessage::parse(bytes), Ok((message, Grid::FULL)));
    }
    assert_eq!(
        unpack(&DaemonMessage::Query(7).packet()),
        [[1, 3, 7, 0, 0, 0]]
    );
}

#[test]
fn a_board_of_another_version_is_reported() {
    let mut sender = FrameSender::new(0);
    let hello = packet::pack::<16>(&[9, 0x80]);
    assert_eq!(
        hello.into_iter().find_map(|byte| sender.receive(byte)),
        Some(BoardEvent::OtherVersion(9))
    );
}

#[test]
fn frames_that_come_while_one_is_on_the_line_give_way_to_the_newest() {
    let (mut sender, mut receiver) = in_step();
    sender.show(Header::default(), &lettered(b'b'), 10);
    receiver.apply(&next(&mut sender, 10).unwrap()).unwrap();
    for letter in b'c'..=b'z' {
        sender.show(Header::default(), &lettered(letter), 20);
        assert_eq!(next(&mut sender, 20), None);
    }
    tell(&mut sender, BoardMessage::Confirm(102));
    receiver.apply(&next(&mut sender, 30).unwrap()).unwrap();
    assert_eq!(receiver.frame(), &lettered(b'z'));
}

#[test]
fn a_lost_difference_is_mended_by_a_difference_and_a_restart_by_a_whole_frame() {
    let (mut sender, _) = in_step();
    sender.show(Header::default(), &lettered(b'b'), 10);
    next(&mut sender, 10).unwrap();
    assert_eq!(sender.deadline(), Some(260));
    assert_eq!(
        DaemonMessage::parse(&next(&mut sender, 260).unwrap()),
        Ok(DaemonMessage::Query(102))
    );
    tell(
        &mut sender,
        BoardMessage::Missed {
            asked: 102,
            held: Some(101),
        },
    );
    assert_eq!(
        Receiver::new().apply(&next(&mut sender, 270).unwrap()),
        Err(wire::Error::WrongBase)
    );

    tell(
        &mut sender,
        BoardMessage::Missed {
            asked: 102,
            held: Some(101),
        },
    );
    assert_eq!(
        next(&mut sender, 280),
        None,
        "a repeated answer sends nothing twice"
    );

    tell(
        &mut sender,
        BoardMessage::Missed {
            asked: 103,
            held: None,
        },
    );
    let mut restarted = Receiver::new();
    restarted.apply(&next(&mut sender, 290).unwrap()).unwrap();
    assert_eq!(restarted.frame(), &lettered(b'b'));
}

#[test]
fn only_a_fresh_picture_is_vouched_for_or_sent() {
    let (mut sender, _) = in_step();
    assert_eq!(next(&mut sender, 1000), None);
    sender.heartbeat(1000);
    assert_eq!(
        DaemonMessage::parse(&next(&mut sender, 1000).unwrap()),
        Ok(DaemonMessage::Heartbeat(101))
    );

    tell(
        &mut sender,
        BoardMessage::Missed {
            asked: 101,
            held: None,
        },
    );
    assert_eq!(next(&mut sender, 5000), None);
    sender.heartbeat(6000);
    assert!(
        Receiver::new()
            .apply(&next(&mut sender, 6000).unwrap())
            .is_ok()
    );
}

#[test]
fn a_dead_picture_is_grey_and_says_so_but_keeps_its_alarm() {
    let mut frame = Frame::EMPTY;
    crate::testcard::draw(&mut frame, Grid::FULL);
    let live = frame.clone();
    mark_dead(&mut frame, Grid::FULL);
    assert_eq!(
        &frame.codes[..40],
        b" #### NO LINK: THIS PICTURE IS OLD #### "
    );
    assert_eq!(frame.codes[40..], live.codes[40..]);
    assert_eq!(frame.palette[usize::from(TEXT)], [102; 3]);
    assert_eq!(
        frame.palette[usize::from(RED)],
        live.palette[usize::from(RED)]
    );
}

proptest! {
    #[test]
    fn a_packet_is_found_after_any_noise(noise: Vec<u8>, repeats in 0..100usize, number: u32) {
        let stream = [&noise.repeat(repeats), &BoardMessage::Confirm(number).packet(Grid::FULL)[..]].concat();
        prop_assert_eq!(BoardMessage::parse(unpack(&stream).last().unwrap()), Ok((BoardMessage::Confirm(number), Grid::FULL)));
    }

    #[test]
    fn a_damaged_packet_gives_its_message_or_nothing(message in prop::collection::vec(any::<u8>(), 2..600), at: prop::sample::Index, byte: u8, how in 0..3) {
        let mut bytes = packet::pack::<MAX_PACKET>(&message).to_vec();
        prop_assert_eq!(unpack(&bytes), [&message[..]]);
        let at = at.index(bytes.len());
        match how {
            0 => bytes[at] = byte,
            1 => bytes.insert(at, byte),
            _ => _ = bytes.remove(at),
        }
        prop_assert!(unpack(&bytes).iter().all(|found| *found == message || found.is_empty()));
    }
}
