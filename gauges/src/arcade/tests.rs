use crc::{CRC_32_ISO_HDLC, Crc};
use fastrand::Rng;

use super::cabinet::LONGEST_TURN;
use super::*;
use crate::font;
use crate::frame::{AMBER, COLUMNS, Frame, HOST_ROW, RED};
use crate::games::probe::{String, Vec, row_text, runs, shows};
use crate::games::{Buttons, Kind, Sounds};

/// Each word is a number of steps and the initials of the buttons held.
const RECORDINGS: [(Kind, &str, u32); 3] = [
    (
        Kind::Invaders,
        "90 40F 25LF 60F 3R 8 3R 120F 70RF 200F 110LF 30 300F 45R 900F 600",
        0x10a46455,
    ),
    (
        Kind::Lander,
        "80 30L 20F 25RU 40 15F 600 40FL 1B 900 1R 60RF 500",
        0xae8cc0bb,
    ),
    (
        Kind::Space94,
        "50 1F 20 60LF 100F 130RF 45 200U 70LF 400F 1B 200 1F 300RF",
        0x1f797924,
    ),
];

fn steps(recording: &str) -> impl Iterator<Item = Buttons> {
    recording.split(' ').flat_map(|word| {
        let (count, initials) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
        let bits = initials
            .chars()
            .map(|initial| 1 << "LRUFB".find(initial).unwrap());
        core::iter::repeat_n(Buttons(bits.sum()), count.parse().unwrap())
    })
}

fn run(cabinet: &mut Cabinet, recording: &str) -> HighScores {
    let mut scores = HighScores::default();
    for buttons in steps(recording) {
        cabinet.step(buttons, &mut scores);
    }
    scores
}

fn drawn(cabinet: &Cabinet) -> Frame {
    let mut frame = Frame::EMPTY;
    cabinet.draw(&HighScores::default(), &mut frame);
    frame
}

/// A changed rule, picture or random stream changes these sums: look at the game, then record the new ones.
#[test]
fn recorded_buttons_replay_to_the_recorded_frames() {
    let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    let sums = RECORDINGS.map(|(kind, recording, _)| {
        let (mut cabinet, mut scores) = (Cabinet::play(kind, 94), HighScores::default());
        let (mut digest, mut frame) = (crc.digest(), Frame::EMPTY);
        for buttons in steps(recording) {
            digest.update(&[cabinet.step(buttons, &mut scores).0, frame.scroll.offset]);
            cabinet.draw(&scores, &mut frame);
            // Rows 1 and 2 hold the lander's widgets, whose look has tests of its own.
            for cells in [&frame.codes, &frame.colors] {
                digest.update(&cells[..COLUMNS]);
                digest.update(&cells[3 * COLUMNS..]);
            }
            for sprite in frame.sprites.iter().flatten() {
                digest.update([sprite.x, sprite.y].map(i16::to_le_bytes).as_flattened());
                digest.update(sprite.bitmap.as_flattened());
            }
        }
        assert!(!cabinet.has_left());
        digest.finalize()
    });
    assert_eq!(sums, RECORDINGS.map(|(_, _, sum)| sum));
}

#[test]
fn a_frame_owes_nothing_to_what_was_drawn_before_and_leaves_the_hosts_row_alone() {
    for (kind, recording, _) in RECORDINGS {
        let (mut cabinet, mut scores) = (Cabinet::play(kind, 94), HighScores::default());
        for buttons in steps(recording).step_by(3) {
            cabinet.step(buttons, &mut scores);
            let (mut card, mut clean) = (Frame::EMPTY, Frame::EMPTY);
            crate::testcard::draw(&mut card, crate::Grid::FULL);
            let host = COLUMNS * HOST_ROW..;
            clean.codes[host.clone()].copy_from_slice(&card.codes[host.clone()]);
            clean.colors[host.clone()].copy_from_slice(&card.colors[host.clone()]);
            let mut dirty = card.clone();
            cabinet.draw(&scores, &mut dirty);
            cabinet.draw(&scores, &mut clean);
            assert!(dirty == clean, "{kind:?}");
            assert_eq!(dirty.codes[host.clone()], card.codes[host.clone()]);
            assert_eq!(dirty.colors[host.clone()], card.colors[host]);
        }
    }
}

#[test]
fn every_scene_keeps_the_font_an_amber_and_a_red() {
    for kind in Kind::ALL {
        let mut cabinet = Cabinet::autopilot(kind, 1);
        for _ in 0..3 {
            let frame = drawn(&cabinet);
            let mut charset = frame.charset;
            font::install(&mut charset);
            assert!(charset == frame.charset, "{kind:?}");
            assert!(matches!(
                frame.palette[usize::from(RED)],
                [0xe0..=0xff, ..0x70, ..0x70]
            ));
            assert!(matches!(
                frame.palette[usize::from(AMBER)],
                [0xe0..=0xff, 0xa0..0xd0, ..0x70]
            ));
            run(&mut cabinet, "250");
        }
    }
}

#[test]
fn random_buttons_never_panic_a_game() {
    let mut frame = Frame::EMPTY;
    for (kind, seed) in Kind::ALL
        .into_iter()
        .flat_map(|kind| (0..60).map(move |seed| (kind, seed)))
    {
        let (mut rng, mut scores) = (Rng::with_seed(seed), HighScores::default());
        let mut cabinet = Cabinet::play(kind, rng.u64(..));
        for _ in 0..400 {
            // Back is kept rare, so that games get far.
            let buttons = Buttons(rng.u8(..)).since(if rng.u8(..40) == 0 {
                Buttons::NONE
            } else {
                Buttons::BACK
            });
            let before = cabinet.clone();
            for _ in 0..rng.u8(1..40) {
                cabinet.step(buttons, &mut scores);
            }
            cabinet.draw(&scores, &mut frame);
            if cabinet.has_left() {
                cabinet = before;
            }
        }
    }
}

#[test]
fn the_demo_shows_the_games_in_turn_and_heeds_no_button() {
    let (mut demo, mut scores) = (Cabinet::demo(7), HighScores::default());
    let mut kinds = Vec::new();
    for step in 0..7 * LONGEST_TURN {
        demo.step(Buttons(step as u8), &mut scores);
        kinds.push(demo.kind());
    }
    let turns: Vec<_> = kinds.chunk_by(Kind::eq).take(6).collect();
    assert!(turns.iter().map(|turn| turn[0]).eq(Kind::ALL.repeat(2)));
    assert!(
        turns
            .iter()
            .all(|turn| (24..=50).contains(&(turn.len() / 60)))
    );
    assert!(!demo.has_left() && !demo.is_played());
    assert_eq!(scores, HighScores::default(), "only people set high scores");
}

#[test]
fn an_autopilot_plays_on_after_its_game_is_over() {
    for kind in Kind::ALL {
        let (mut cabinet, mut scores, mut frame) = (
            Cabinet::autopilot(kind, 2),
            HighScores::default(),
            Frame::EMPTY,
        );
        for minute in 0..30 {
            let mut sounds = Sounds::NONE;
            for _ in 0..60 {
                (0..60).for_each(|_| sounds |= cabinet.step(Buttons::NONE, &mut scores));
                cabinet.draw(&scores, &mut frame);
            }
            assert!(
                sounds.intersects(Sounds::HIT | Sounds::THRUST),
                "{kind:?}, minute {minute}"
            );
        }
    }
}

#[test]
fn a_high_score_is_shared_kept_and_belongs_to_its_game() {
    let mut scores = run(&mut Cabinet::play(Kind::Space94, 1), "1 1F 1500F");
    let high = scores.get(Kind::Space94);
    assert!(high > 0 && scores.get(Kind::Invaders) == 0);
    let (mut other, mut frame) = (Cabinet::play(Kind::Space94, 2), Frame::EMPTY);
    other.step(Buttons::NONE, &mut scores);
    other.draw(&scores, &mut frame);
    assert_eq!(row_text(&frame, 0)[17..22].parse(), Ok(high));
}

#[test]
fn back_goes_one_level_out_at_each_press() {
    for (kind, stays, leaves) in [
        (Kind::Invaders, "100F", "1B"),
        (Kind::Lander, "100F 50B 5", "1B"),
        (Kind::Lander, "1B 1 1L 1B 1", "1B"),
        (Kind::Space94, "1 1F 50 300B 1", "1B"),
    ] {
        let mut cabinet = Cabinet::play(kind, 1);
        run(&mut cabinet, stays);
        assert!(!cabinet.has_left(), "{kind:?} after {stays}");
        run(&mut cabinet, leaves);
        assert!(cabinet.has_left(), "{kind:?} after {stays} {leaves}");
    }
}

#[test]
fn a_demo_says_so_at_every_step_and_a_played_game_does_not() {
    for kind in Kind::ALL {
        let mut demo = Cabinet::autopilot(kind, 1);
        for _ in 0..12 {
            assert!(shows(&drawn(&demo), "DEMO"), "{kind:?}");
            run(&mut demo, "30");
        }
        assert!(!shows(&drawn(&Cabinet::play(kind, 1)), "DEMO"));
    }
}

#[test]
fn only_a_game_that_beats_a_high_score_is_celebrated() {
    let ending = |scores: &mut HighScores, recording: &str| {
        let (mut cabinet, mut frame) = (Cabinet::play(Kind::Space94, 1), Frame::EMPTY);
        let sounds: Vec<_> = steps(recording)
            .map(|buttons| cabinet.step(buttons, scores))
            .collect();
        let has_tune = sounds.ends_with(&[Sounds::TUNE]);
        cabinet.draw(scores, &mut frame);
        (
            String::from(row_text(&frame, 15).trim_matches(['#', ' '])),
            has_tune,
            shows(&frame, "NEW!"),
        )
    };
    let (short, long, longest) = (
        "1500F 1B 5",
        "7000F 1B 5",
        "200F 60LF 200F 60RF 300LF 300RF 200LF 300RF 200LF 300RF 4000F 1B 5",
    );
    let mut scores = HighScores::default();
    assert_eq!(
        ending(&mut scores, long),
        ("THE BEST EVER".into(), true, false)
    );
    let (words, has_tune, is_new) = ending(&mut scores, long);
    assert!(
        words.starts_with("BEST EVER") && !has_tune && !is_new,
        "a tie"
    );
    assert_eq!(
        ending(&mut scores, longest),
        ("THE BEST EVER".into(), true, true)
    );
    scores.start_day();
    ending(&mut scores, short);
    assert!(ending(&mut scores, long).0.starts_with("THE BEST TODAY!"));
    assert!(ending(&mut scores, short).0.starts_with("TODAY"));
}

#[test]
fn the_landers_instruments_follow_its_flight() {
    let readouts = |cabinet: &Cabinet| {
        let frame = drawn(cabinet);
        [
            ("FUEL", 0, 1),
            ("HEIGHT", 0, 2),
            ("SINK", 21, 1),
            ("DRIFT", 21, 2),
        ]
        .map(|(label, column, row)| {
            let text = row_text(&frame, row);
            assert!(text[column..].starts_with(label));
            text[column + 15..column + 19]
                .trim()
                .parse::<i32>()
                .unwrap()
        })
    };
    let mut cabinet = Cabinet::play(Kind::Lander, 1);
    let [fuel, _, sink, drift] = readouts(&cabinet);
    assert_eq!((fuel, sink), (100, 0));
    run(&mut cabinet, "70 100F");
    let [fuel, height, ..] = readouts(&cabinet);
    assert_eq!(fuel, 70);
    let bar_end = runs(&drawn(&cabinet), 11)
        .into_iter()
        .find(|run| run.start >= 56)
        .map(|run| run.end);
    assert_eq!(bar_end, Some(56 + 45), "70% of 64 pixels");
    run(&mut cabinet, "60 20R");
    let [_, lower, sink, pushed] = readouts(&cabinet);
    assert!(
        lower != height && sink == 23 && (10..=12).contains(&(pushed - drift)),
        "{sink}, {pushed}"
    );
}

#[test]
fn names_lead_back_to_their_game_or_button() {
    assert_eq!(
        ["invaders", "lander", "space94", "pong"].map(Kind::from_name),
        [
            Some(Kind::Invaders),
            Some(Kind::Lander),
            Some(Kind::Space94),
            None
        ]
    );
    let bits = ["left", "right", "up", "fire", "back", "down"]
        .map(|name| Buttons::from_name(name).map(|button| button.0));
    assert_eq!(bits, [Some(1), Some(2), Some(4), Some(8), Some(16), None]);
}
