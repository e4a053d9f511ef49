extern crate std;

use std::vec::Vec;

use fastrand::Rng;
use proptest::prelude::*;

use super::*;
use crate::frame::{Scroll, Sprite};

fn numbered(number: u32) -> Header {
    Header {
        number,
        ..Header::default()
    }
}

fn whole(header: &Header, frame: &Frame) -> Vec<u8> {
    encode_whole(header, frame, &mut [0; MAX_MESSAGE]).to_vec()
}

/// Frame 8, from frame 7.
fn difference(base: &Frame, frame: &Frame) -> Vec<u8> {
    encode_difference(&numbered(8), 7, base, frame, &mut [0; MAX_MESSAGE]).to_vec()
}

fn holding(frame: &Frame) -> Receiver {
    let mut receiver = Receiver::new();
    receiver.apply(&whole(&numbered(7), frame)).unwrap();
    receiver
}

fn with_runs(runs: &[u8]) -> Vec<u8> {
    [&difference(&Frame::EMPTY, &Frame::EMPTY), runs].concat()
}

#[test]
fn the_header_has_these_bytes() {
    let header = Header {
        number: 0x0403_0201,
        alarm: true,
        never_idle: false,
        game: true,
        playing: false,
        last_event: 0x0807_0605,
        sounds: 0x42,
    };
    assert_eq!(
        whole(&header, &Frame::EMPTY),
        [1, 0, 5, 0x42, 1, 2, 3, 4, 5, 6, 7, 8]
    );
    let header = Header {
        never_idle: true,
        playing: true,
        ..Header::default()
    };
    assert_eq!(whole(&header, &Frame::EMPTY)[2], 10);
}

#[test]
fn the_example_in_the_manual_has_these_bytes() {
    let mut frame = Frame::EMPTY;
    frame.codes[42..44].copy_from_slice(b"Hi");
    frame.colors[..20].fill(5);
    let message = difference(&Frame::EMPTY, &frame);
    assert_eq!(
        message[..16],
        [1, 1, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 7, 0, 0, 0]
    );
    assert_eq!(message[16..], [0x2a, 1, 0x48, 0x69, 0x83, 0xbc, 0x93, 5]);
}

#[test]
fn each_part_lies_where_the_manual_says() {
    let mut frame = Frame::EMPTY;
    frame.charset[1][2] = 0xaa;
    frame.palette[15] = [1, 2, 3];
    (frame.background, frame.multicolor, frame.shared_colors) = (4, true, [5, 6]);
    frame.scroll = Scroll {
        first_row: 7,
        end_row: 8,
        offset: 2,
    };
    let mut bitmap = [[0; 3]; 21];
    bitmap[20][2] = 0x55;
    frame.sprites[7] = Some(Sprite {
        x: -2,
        y: 258,
        color: 9,
        behind: true,
        bitmap,
    });

    let mut image = [0; 4655];
    let runs = &whole(&numbered(0), &frame)[12..];
    runs::read(runs, image::SIZE, |run| {
        image[run.start..][..run.bytes.len()].copy_from_slice(run.bytes)
    })
    .unwrap();
    assert_eq!(image[2010], 0xaa);
    assert_eq!(image[4093..4103], [1, 2, 3, 4, 1, 5, 6, 7, 8, 2]);
    assert_eq!(image[4145..4151], [3, 9, 0xfe, 0xff, 2, 1]);
    assert_eq!(image[4654], 0x55);
}

#[test]
fn a_moved_sprite_costs_its_position_alone() {
    let mut base = Frame::EMPTY;
    let sprite = Sprite {
        x: 10,
        y: 20,
        color: 1,
        behind: false,
        bitmap: [[0x5a; 3]; 21],
    };
    base.sprites[0] = Some(sprite);
    let mut frame = base.clone();
    frame.sprites[0] = Some(Sprite {
        x: 11,
        y: 22,
        ..sprite
    });
    assert_eq!(difference(&base, &frame)[16..], [0x90, 0x09, 2, 11, 0, 22]);
}

#[test]
fn twenty_bars_that_each_cross_a_cell_edge_take_under_170_bytes() {
    let mut frame = Frame::EMPTY;
    for row in 2..22 {
        frame.put(20, row, 200, 3);
        frame.put(21, row, 193, 0);
    }
    assert!(difference(&Frame::EMPTY, &frame).len() < 170);
}

#[test]
fn a_run_may_cross_from_one_part_into_the_next() {
    let mut receiver = holding(&Frame::EMPTY);
    receiver
        .apply(&with_runs(&[0x83, 0xe7, 1, b'z', 9]))
        .unwrap();
    assert_eq!(
        (receiver.frame().codes[999], receiver.frame().colors[0]),
        (b'z', 9)
    );
}

#[test]
fn a_refusal_names_its_cause() {
    let refusal = |message: &[u8]| holding(&Frame::EMPTY).apply(message).unwrap_err();
    assert_eq!(refusal(&[2]), Error::Version(2));
    assert_eq!(refusal(&[]), Error::Malformed);
    assert_eq!(
        refusal(&[1, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
        Error::Malformed
    );
    assert_eq!(refusal(&with_runs(&[0, 1, b'x'])), Error::Malformed);
    assert_eq!(
        refusal(&with_runs(&[0x92, 0x2e, 1, 0, 0])),
        Error::Malformed
    );

    let mut receiver = Receiver::new();
    assert_eq!(receiver.apply(&with_runs(&[])), Err(Error::WrongBase));
    receiver.apply(&whole(&numbered(6), &Frame::EMPTY)).unwrap();
    assert_eq!(receiver.apply(&with_runs(&[])), Err(Error::WrongBase));
}

proptest! {
    #[test]
    fn any_sequence_of_frames_survives(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let mut frame = random::frame(rng);
        let mut receiver = holding(&frame);
        for number in 8..16 {
            let base = frame.clone();
            match rng.u8(..8) {
                0 => frame = random::frame(rng),
                1 => frame = Frame::EMPTY,
                _ => random::change(&mut frame, rng),
            }
            let header = Header { number, alarm: rng.bool(), never_idle: rng.bool(), game: rng.bool(), playing: rng.bool(), last_event: rng.u32(..), sounds: rng.u8(..) };
            let buffer = &mut [0; MAX_MESSAGE];
            let message = match rng.u8(..6) {
                0 => encode_whole(&header, &frame, buffer),
                _ => encode_difference(&header, number - 1, &base, &frame, buffer),
            };
            prop_assert_eq!(receiver.apply(message), Ok(header));
            prop_assert_eq!(receiver.frame(), &frame);
        }
    }

    #[test]
    fn no_bytes_panic_the_decoder_and_a_refusal_changes_nothing(seed: u64, noise: Vec<u8>) {
        let rng = &mut Rng::with_seed(seed);
        let base = random::frame(rng);
        let mut damaged = difference(&base, &random::frame(rng));
        damaged.truncate(rng.usize(1..=damaged.len()));
        let at = rng.usize(..damaged.len());
        damaged[at] = rng.u8(..);
        for message in [damaged, with_runs(&noise), noise] {
            let mut receiver = holding(&base);
            if receiver.apply(&message).is_err() {
                prop_assert_eq!(receiver.frame(), &base);
                prop_assert_eq!(receiver.header(), Some(numbered(7)));
            }
        }
    }
}
